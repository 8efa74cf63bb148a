"""Short names, and who holds each command post."""

import re
from collections.abc import Iterator

from graphs.ontology.relations import Concept, Relation
from graphs.spans import Span
from ml.chinese.aliases import short_names
from ml.chinese.bodies import is_post, split_bodies
from ml.chinese.clauses import BRACKETED, clauses, phrases, without_marker
from ml.chinese.verbs import CERTAIN_VERB
from ml.extraction.findings import Finding, Thing, body

_POST = r"(?:总指挥长?|指挥长|副指挥|主任|组长|秘书长|召集人|指挥官)"
_ANY_POST = re.compile(_POST)
_POST_FIRST = re.compile(
    rf"(?P<post>[^，,：:由]{{0,30}}?{_POST})(?:\d{{1,2}}名)?(?:(?P<label>[：:]由?|\t)|(?:一般|分别|原则上)?由)"
)
_TAKES_OFFICE = re.compile(r"(?:共同|分别)?(?:担任|兼任|出任)")
_POST_LAST = re.compile(rf"(?:担任|兼任|出任|任(?<![主责]任)|为)(?P<post>[^，,、的]{{0,20}}?{_POST})(?=[，,、和]|$)")
_BEFORE_HOLDERS = re.compile(rf"{BRACKETED}|(?P<cut>由(?<!或由)|委派|指派|指定(?!的))")
_LONGEST_HOLDERS = 600


def aliases(text: str, block: Span) -> Iterator[Finding]:
    for full, short, _ in short_names(text, block):
        concept = concept_named(text, full)
        yield Finding(Thing(full, concept), Relation.ALIAS, Thing(short, concept))


def concept_named(text: str, name: Span) -> Concept:
    if text.endswith(("》", "预案", "方案", "办法", "条例"), *name):
        return Concept.PLAN
    if text.endswith(("事件", "事故", "灾害", "火灾", "工作"), *name):
        return Concept.EVENT
    if text.endswith(("区", "市", "县", "省", "港", "流域", "海域"), *name):
        return Concept.PLACE
    return body(text, name).concept


def post_holders(text: str, block: Span) -> Iterator[Finding]:
    if not _ANY_POST.search(text, *block):
        return
    for clause in clauses(text, block):
        if _ANY_POST.search(text, *clause):
            for post, holders in _appointments(text, without_marker(text, clause)):
                for holder in _holders(text, holders):
                    yield Finding(Thing(post, Concept.POST), Relation.HELD_BY, Thing(holder, Concept.POST))


def _appointments(text: str, clause: Span) -> Iterator[tuple[Span, Span]]:
    """Each post with its list of holders: 总指挥由…担任, 总指挥：…, or 由…任总指挥."""
    start = clause.start  # of holders not yet given a post
    for phrase in phrases(text, clause):
        if phrase.start < start:
            continue
        if first := _POST_FIRST.match(text, phrase.start, clause.end):
            limit = min(clause.end, first.end() + _LONGEST_HOLDERS)
            office = _TAKES_OFFICE.search(text, first.end(), limit)
            holders = Span(first.end(), office.start() if office else limit)
            if office or (first["label"] and is_post(holders.of(text).rstrip("等"))):
                yield Span(*first.span("post")), holders
                start = holders.end
                continue
        for last in _POST_LAST.finditer(text, *phrase):
            cuts = (cut.end() for cut in _BEFORE_HOLDERS.finditer(text, start, last.start()) if cut["cut"])
            yield Span(*last.span("post")), Span(max(cuts, default=start), last.start())
            start = last.end()
        if start > phrase.start or not is_post(phrase.of(text)):
            start = phrase.end


def _holders(text: str, span: Span) -> Iterator[Span]:
    """In 省应急厅、省水利厅主要负责同志 the organisations qualify one post."""
    start = None
    for item in split_bodies(text, span, keep_vague=True):
        start = item.start + text.startswith("由", item.start) if start is None else start
        if is_post(item.of(text)):
            if not CERTAIN_VERB.match(text, start) or text.find("的", start, item.end) > 0:
                yield Span(start, item.end)
            start = None
