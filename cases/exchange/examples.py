"""What the two formats have in common: a text, and triples whose offsets count its code points."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple, TypeVar

from django.conf import settings
from django.utils import translation

from graphs.ontology.relations import SIGNATURES, Concept, Relation
from graphs.proposals.content import MentionContent, TripleContent, mention_content
from graphs.spans import Span
from ml.tables import fold
from portal.notices import InputError
from portal.web.wording import say

MAX_TEXT_LENGTH = 100_000
MAX_TRIPLES = 2000

Named = TypeVar("Named", Relation, Concept)


class Example(NamedTuple):
    text: str
    triples: list[TripleContent]


class End(NamedTuple):
    """A subject or an object, as a file gives it."""

    span: Span
    label: str = ""


def checked_text(text: Any, triple_count: int) -> str:
    """It is never normalised, since the offsets point into it."""
    if not isinstance(text, str) or not text.strip():
        raise InputError("It has no text.")
    if len(text) > MAX_TEXT_LENGTH or triple_count > MAX_TRIPLES:
        raise InputError(
            "One entry holds at most %(characters)s characters and %(triples)s triples.",
            characters=MAX_TEXT_LENGTH,
            triples=MAX_TRIPLES,
        )
    return text


def relation_named(name: str) -> Relation:
    relation: Relation | None = _names(Relation).get(fold(name))
    if not relation:
        raise InputError("“%(name)s” is not one of Breakwater's relations.", name=name[:40])
    return relation


def triple_of(text: str, subject: End, relation: Relation, target: End) -> TripleContent:
    signature = SIGNATURES[relation]
    return {
        "subject": _mention(text, subject, relation, signature.domain),
        "relation": relation.value,
        "object": _mention(text, target, relation, signature.range),
    }


def check_span(text: str, span: Span) -> None:
    if not 0 <= span.start < span.end <= len(text):
        raise InputError("The span from %(start)s to %(end)s does not lie in the text.", start=span.start, end=span.end)


def _mention(text: str, end: End, relation: Relation, allowed: tuple[Concept, ...]) -> MentionContent:
    """A label that is not ours gives way to the relation's usual concept. A regulator sees it in any case."""
    check_span(text, end.span)
    concept = _names(Concept).get(fold(end.label), allowed[0])
    if concept not in allowed:
        raise InputError(
            "The relation “%(relation)s” cannot have “%(label)s” at that end.", relation=relation.value, label=end.label
        )
    return mention_content(end.span.of(text), end.span, concept.value)


@cache
def _names(terms: type[Named]) -> dict[str, Named]:
    """By key, and by label in each language."""
    names: dict[str, Named] = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            names |= {fold(say(term)): term for term in terms}
    return names | {fold(term.value): term for term in terms}


def shifted(triple: TripleContent, by: int) -> TripleContent:
    def moved(end: MentionContent) -> MentionContent:
        return mention_content(end["text"], Span(end["start"] + by, end["end"] + by), end["concept"])

    return {"subject": moved(triple["subject"]), "relation": triple["relation"], "object": moved(triple["object"])}


def essence(triples: Iterable[TripleContent]) -> list[tuple[Any, ...]]:
    """Equal for the same triples, in any order and however often each is given."""
    return sorted({(triple["relation"], *place(triple["subject"]), *place(triple["object"])) for triple in triples})


def digest_of(example: Example) -> str:
    return hashlib.sha256(json.dumps([example.text, essence(example.triples)]).encode()).hexdigest()


def place(end: MentionContent) -> tuple[int, int, str]:
    return end["start"], end["end"], end["concept"]
