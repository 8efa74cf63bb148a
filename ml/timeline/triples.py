"""What an English account's event struck and what it cost. The triple extractor itself reads Chinese only."""

from collections.abc import Iterator

from graphs.ontology.relations import Concept, Relation
from graphs.ontology.terms import ScenarioElement
from graphs.spans import Span
from ml.extraction.triples import Mention, Triple
from ml.timeline.findings import Findings
from ml.timeline.plain import bilingual, is_chinese
from ml.timeline.reading.account import Account
from ml.timeline.reading.losses import english_toll_words

REACH = 1000  # characters between an event and what is put down to it

_EVENT = bilingual(
    "",
    r"""(?:fire|blaze)(?![- ]?(?:department|service|brigade|engine|truck|boat|tug|crew|station|fight|alarm))
    explosion|exploded|blast|spill|leak|collision|storm surge|typhoon|hurricane|flood""",
)


def english_triples(text: str, found: Findings) -> list[Triple]:
    """`found` is what the rules read in the text."""
    if not any(event.span and not is_chinese(event.quote) for event in found.events):
        return []
    account = Account(text)
    plain = account.plain
    events = (Span(*match.span()) for sentence in plain.sentences for match in account.told(_EVENT, sentence))
    opening = next(events, None)

    def mention(span: Span, concept: Concept) -> Mention:
        span = plain.in_source(span)
        return Mention(span.of(text), span, concept)

    triples = {}
    for relation, target, concept in _targets(account, found):
        sentence = plain.sentence_at(target.start)
        # The event of its own sentence, or else the one that the account opens with.
        own = next(account.told(_EVENT, sentence), None)
        event = Span(*own.span()) if own else opening
        if event and abs(target.start - event.start) <= REACH and not event.overlaps(target):
            first, last = sorted([sentence, plain.sentence_at(event.start)])
            passage = plain.in_source(Span(first.start, last.end))
            triples[target] = Triple(mention(event, Concept.EVENT), relation, mention(target, concept), passage)
    return list(triples.values())


def _targets(account: Account, found: Findings) -> Iterator[tuple[Relation, Span, Concept]]:
    for field in found.scene:
        is_a_place = field.element in (ScenarioElement.LOCATION, ScenarioElement.EXPOSED)
        if is_a_place and field.span and not is_chinese(field.quote):
            start = account.text.find(field.value, *account.plain.from_source(field.span))
            if start >= 0:
                yield Relation.HITS, Span(start, start + len(field.value)), Concept.PLACE
    for words in english_toll_words(account):
        yield Relation.HAS_LOSS, words, Concept.LOSS
