"""Tolls. Chinese ones are read by `ml.matching`, so that the timeline and the recommendation agree."""

import re
from collections.abc import Iterator

from graphs.spans import Span
from ml.matching.understanding import understand
from ml.port.snapshots import LossKind
from ml.timeline.findings import LossFinding
from ml.timeline.plain import FIGURE, figure, is_chinese
from ml.timeline.reading.account import Account
from ml.timeline.stamps import Stamp
from ml.triggers.measures import Measure

_KINDS: dict[frozenset[Measure], LossKind] = {
    frozenset({Measure.DEATHS}): "dead",
    frozenset({Measure.MISSING}): "missing",
    frozenset({Measure.DEATHS, Measure.MISSING}): "dead_or_missing",
    frozenset({Measure.SERIOUS_INJURIES, Measure.MINOR_INJURIES}): "injured",
    frozenset({Measure.SERIOUS_INJURIES}): "injured",
    frozenset({Measure.MINOR_INJURIES}): "injured",
    frozenset({Measure.EVACUATED}): "evacuated",
    frozenset({Measure.ECONOMIC_LOSS}): "cost_yuan",
}
_MAY_HOLD_A_TOLL = re.compile("[死亡伤]|遇难|失[踪联]|下落不明|疏散|转移|撤离|损失")
_ADDS = re.compile(r"新增|另有|又有|又造成|再有|\b(?:more(?! than)|another|further|additional)\b")
_BESIDES = re.compile(r"另有|\b(?:another|further)\b")  # 3人死亡,另有2人失踪
_FOUND = re.compile("失[踪联](?:人员|者|工人|船员)(?:[已均被]|全部){0,3}(?:找到|获救|寻获|救出)")
_FOUND_DEAD = re.compile(r"(?:找到|寻获)时?,?(?:[已均]|确认){1,3}(?:死亡|遇难|无生命体征)")
_FIELD = re.compile("(?:人员)?伤亡(?:情况)?:")
_REVISES = re.compile(r"[更修订]正|核[实定减]|实为|\b(?:revised|corrected|in fact)\b")

_PEOPLE = (
    r"(?:people|persons?|\w*workers?|crew(?: ?members?|men)?|fire ?fighters?|residents?|seafarers?|sailors?|passengers?"
    r"|employees?|staff|m[ae]n|wom[ae]n|guards?|drivers?|dockers?|operators?|others?|\w+m[ae]n)"
)
_GROUP = rf"(?:{FIGURE}|\b[Aa]n?\b)(?: of the {FIGURE})?(?: [a-z]+){{0,2}}? {_PEOPLE}\b"
_COUNTED = rf"(?P<who>{_GROUP}(?: and {_GROUP})?|{FIGURE}(?: more)?)"
_WERE = (
    r"(?: (?:aboard|on board|from|at|in)(?: [\w/]+){1,4}?)?(?: (?:were|was|are|is|have"
    r"|has|had|been|remain|still|reported|confirmed|also|\w+ly)){0,4}"
)
_WORDS: dict[LossKind, tuple[str, str, str]] = {  # after a count, before one, and as a noun
    "dead": (
        "killed|dead|died|lost their lives|lives (?:were )?lost",
        "kill(?:ed|ing)|death toll (?:\\w+ ){1,2}?(?:to|at|of)",
        "fatalities|deaths?|casualties",
    ),
    "injured": (
        "injured|taken to hospital|(?:had|suffered|sustained) (?:\\w+ )?injuries|hurt|wounded|hospitali[sz]ed",
        "injur(?:ed|ing)",
        "injuries|casualties",
    ),
    "missing": ("missing|unaccounted", "(?!)", "(?!)"),
    "evacuated": ("evacuated", "evacuat(?:ed|ing)|evacuation of", "evacuees"),
}
_ABOUT = r"(?:(?:about|around|some|at least|over|more than|nearly|approximately) )?"
_ENGLISH = {
    kind: re.compile(
        rf"{_COUNTED}(?:{_WERE} (?:{after})| (?:{noun}))\b"
        rf"|\b(?:{before}) {_ABOUT}{_COUNTED.replace('who', 'whom')}(?!:| hours| minutes)"
        rf"|(?P<none>\b(?i:no(?: \w+ or)? (?:{noun})|(?:nobody|no[- ]one){_WERE} (?:{after}))\b)"
        rf"(?! (?:\w+ ){{1,2}}on that)"
    )
    for kind, (after, before, noun) in _WORDS.items()
}


def read_losses(account: Account) -> Iterator[LossFinding]:
    totals: dict[LossKind, float] = {}
    for sentence in account.plain.sentences:
        reader = _chinese if is_chinese(sentence.of(account.text)) else _english
        told: dict[LossKind, Stamp | None] = {}
        for kind, amount, position in reader(account, sentence):
            if kind == "missing" and (
                fate := _FOUND.search(account.text, position, account.plain.clause_at(position).end)
            ):
                changes: dict[LossKind, float] = {"missing": -amount}
                changes |= {"dead": amount} if _FOUND_DEAD.search(account.text, fate.start(), sentence.end) else {}
                for changed, change in changes.items() if "missing" in totals else ():
                    totals[changed] = max(totals.get(changed, 0) + change, 0)
                    yield LossFinding(kind=changed, amount=totals[changed], **account.cite(position))
                continue
            is_listed = told.get(kind) == account.stamp_for(position) and kind in told and reader is _english
            told[kind] = account.stamp_for(position)
            if is_listed or _ADDS.search(account.text, *account.plain.clause_at(position)):
                if kind not in totals and not (totals and _BESIDES.search(account.text, *sentence)):
                    continue  # "two more" than a figure that another source gave
                amount += totals.get(kind, 0)
            if amount < totals.get(kind, 0) and kind != "missing" and not _REVISES.search(account.text, *sentence):
                continue  # one place's part of the toll
            totals[kind] = amount
            yield LossFinding(kind=kind, amount=round(amount, 2), **account.cite(position))


def _chinese(account: Account, sentence: Span) -> Iterator[tuple[LossKind, float, int]]:
    words = sentence.of(account.text)
    if not _MAY_HOLD_A_TOLL.search(words):
        return
    for time in account.stamps_in(sentence):  # 18:37乘客疏散 is not 37 passengers
        end = min(time.span.end, sentence.end) - sentence.start
        words = words[: end - 1] + "时" + words[end:]
    words = _FIELD.sub(lambda label: "," * len(label[0]), words)
    part_from = words.find("其中") % (len(words) + 1)
    found: dict[tuple[LossKind, Span | None], dict[frozenset[Measure], tuple[float, int]]] = {}
    for fact in understand(words).losses:
        measures = frozenset(fact.measures)
        if fact.denied and {Measure.DEATHS, Measure.SERIOUS_INJURIES} <= measures and fact.span:  # 无人员伤亡
            at = sentence.start + fact.span.start
            nobody: list[tuple[LossKind, float, int]] = [("dead", 0, at), ("injured", 0, at)]
            yield from nobody if account.is_of_the_incident(Span(at, at + 1)) else ()
        if measures not in _KINDS or fact.forecast or not fact.span or fact.span.start >= part_from:
            continue
        span = Span(sentence.start + fact.span.start, sentence.start + fact.span.end)
        if (
            account.is_of_the_incident(span)
            and fact.amount.low is not None
            and not (fact.denied and Measure.EVACUATED in measures)
            and not re.search("[瞒迟漏]报[^,]{0,8}人", fact.text)
        ):
            stamp = account.stamp_for(span.start)
            found.setdefault((_KINDS[measures], stamp.span if stamp else None), {})[measures] = (
                fact.amount.low,
                span.start,
            )
    for (kind, _), parts in found.items():
        # The badly and the slightly hurt add up, unless all the hurt are counted too.
        whole = [part for measures, part in parts.items() if len(measures) > 1] or list(parts.values())
        yield kind, sum(amount for amount, _ in whole), whole[0][1]


def english_toll_words(account: Account) -> Iterator[Span]:
    """Where a toll is given, as in "two workers were injured"."""
    for sentence in account.plain.sentences:
        for pattern in _ENGLISH.values():
            counted = (Span(*match.span()) for match in pattern.finditer(account.text, *sentence) if not match["none"])
            yield from filter(account.has_happened, counted)


def _english(account: Account, sentence: Span) -> Iterator[tuple[LossKind, float, int]]:
    for kind, pattern in _ENGLISH.items():
        for match in pattern.finditer(account.text, *sentence):
            span = Span(*match.span())
            if match["none"] and account.is_of_the_incident(span):
                yield kind, 0, span.start
            elif not match["none"] and "casualties" not in match[0] and account.has_happened(span):
                groups = (match["who"] or match["whom"]).split(" and ")
                counts = [figure(count[0]) if (count := re.match(FIGURE, group)) else 1 for group in groups]
                at = Span(*match.span("who" if match["who"] else "whom"))
                if not any(stamp.span.overlaps(at) for stamp in account.stamps_in(sentence)):
                    yield kind, sum(count or 0 for count in counts), span.start
