"""CasRel's training data: a text with a `triple_list`, or with the `spo_list` of its Chinese data sets.

The format has no offsets. Ours adds a `span_list`, which other tools ignore, so that a word that occurs twice
comes back in its own place.
"""

import re
from bisect import bisect_left
from itertools import islice
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, field_validator

from cases.exchange.examples import End, Example, checked_text, place, relation_named, triple_of
from graphs.spans import Span
from portal.notices import InputError

MAX_PLACES = 200  # of one word in one text, that are compared
CLAUSE_END = re.compile(r"[，。；！？,;!?\n]")

Place = tuple[int, int, str]  # start, end and concept


class Statement(BaseModel):
    subject: str
    predicate: str
    object: str
    subject_type: str = ""
    object_type: str = ""

    @field_validator("object", "object_type", mode="before")
    @classmethod
    def _main_value(cls, given: Any) -> Any:
        return given.get("@value") if isinstance(given, dict) else given  # as DuIE 2.0 writes them


class Entry(BaseModel):
    text: str
    triples: list[tuple[str, str, str] | Statement] = Field(
        validation_alias=AliasChoices("triple_list", "spo_list", "triples")
    )
    span_list: list[tuple[Place, Place]] = []


def read(given: Any) -> Example:
    entry = Entry.model_validate(given)
    text = checked_text(entry.text, len(entry.triples))
    # Looked up by their words, because someone may have edited the triples and left the spans alone.
    placed: dict[tuple[str, str], list[tuple[End, End]]] = {}
    for first, second in entry.span_list:
        ends = End(Span(*first[:2]), first[2]), End(Span(*second[:2]), second[2])
        placed.setdefault((ends[0].span.of(text), ends[1].span.of(text)), []).append(ends)
    triples, stops = [], [match.start() for match in CLAUSE_END.finditer(text)]
    for each in entry.triples:
        said = each if isinstance(each, Statement) else Statement(subject=each[0], predicate=each[1], object=each[2])
        relation = relation_named(said.predicate)
        known = placed.get((said.subject, said.object))
        subject, target = known.pop(0) if known else _nearest(text, stops, said)
        triples.append(triple_of(text, subject, relation, target))
    return Example(text, triples)


def _nearest(text: str, stops: list[int], said: Statement) -> tuple[End, End]:
    """Of the places where the two stand, the closest pair; if there is a choice, in one clause and not overlapping."""
    subjects, targets = _places(text, said.subject), _places(text, said.object)
    pairs = (
        (subject, target)
        for subject in subjects
        for at in [bisect_left(targets, subject)]
        for target in targets[max(at - 2, 0) : at + 2]
    )

    def distance(pair: tuple[Span, Span]) -> tuple[bool, int, int]:
        start, end = min(span.end for span in pair), max(span.start for span in pair)
        return pair[0].overlaps(pair[1]), bisect_left(stops, end) - bisect_left(stops, start), end - start

    subject, target = min(pairs, key=distance)
    return End(subject, said.subject_type), End(target, said.object_type)


def _places(text: str, words: str) -> list[Span]:
    found = [Span(*match.span()) for match in islice(re.finditer(re.escape(words), text), MAX_PLACES)]
    if not found or not words.strip():
        raise InputError("“%(words)s” is not in the text.", words=words[:40])
    return found


def write(example: Example, number: int) -> dict[str, Any]:
    return {
        "text": example.text,
        "triple_list": [[it["subject"]["text"], it["relation"], it["object"]["text"]] for it in example.triples],
        "span_list": [[place(it["subject"]), place(it["object"])] for it in example.triples],
    }
