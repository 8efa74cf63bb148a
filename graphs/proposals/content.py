"""The shapes that a proposal's JSON content takes."""

import hashlib
from typing import TypedDict

from graphs.spans import Span


class MentionContent(TypedDict):
    """One end of a triple, with its offsets in the document's text."""

    text: str
    start: int
    end: int
    concept: str


class TripleContent(TypedDict):
    subject: MentionContent
    relation: str
    object: MentionContent


class ElementContent(TypedDict):
    """One of the ten scenario fields. Its evidence is the proposal's passage."""

    element: str  # a graphs.ontology.terms.ScenarioElement
    value: str


def mention_content(text: str, span: Span, concept: str) -> MentionContent:
    return {"text": text, "start": span.start, "end": span.end, "concept": concept}


def mention_span(mention: MentionContent) -> Span:
    return Span(mention["start"], mention["end"])


def wording_digest(triple: TripleContent) -> str:
    """The same for triples that say the same in the same words, wherever they stand and however they are spaced."""
    ends = (triple["subject"], triple["object"])
    parts = [triple["relation"], *("".join(end["text"].split()) + "\t" + end["concept"] for end in ends)]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def triple_extent(triple: TripleContent) -> Span | None:
    """From its first word to its last, or None if an end was not found in the text."""
    ends = [mention_span(triple["subject"]), mention_span(triple["object"])]
    if any(end.start == end.end for end in ends):
        return None
    return Span(min(end.start for end in ends), max(end.end for end in ends))


def is_stated_in(triple: TripleContent, passage: Span) -> bool:
    """A triple belongs where its object stands, since the items of a list all borrow one subject."""
    return triple_extent(triple) is not None and mention_span(triple["object"]).overlaps(passage)
