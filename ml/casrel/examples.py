"""Labelled passages, and how answers are scored against them."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from graphs.spans import Span

Wording = tuple[str, str, str]


class Link(NamedTuple):
    """A triple with no concepts. The tagger takes any relations, so that public data sets can check it."""

    subject: Span
    relation: str
    object: Span

    def wording(self, text: str) -> Wording:
        return self.subject.of(text), self.relation, self.object.of(text)


class Example(NamedTuple):
    text: str
    links: list[Link]  # all that it states
    group: str = ""  # its document
    reviewed: bool = True  # false if the rules labelled it

    @property
    def wordings(self) -> list[Wording]:
        return [link.wording(self.text) for link in self.links]


class Tally(NamedTuple):
    right: int = 0
    found: int = 0
    wanted: int = 0

    @property
    def precision(self) -> float:
        return self.right / max(1, self.found)

    @property
    def recall(self) -> float:
        return self.right / max(1, self.wanted)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(1, self.found + self.wanted)


def tally(found: Iterable[Iterable[str]], wanted: Iterable[Iterable[str]]) -> Tally:
    """Exact matches in one passage. Spacing and full-width forms make no difference."""
    ours, theirs = (
        {tuple("".join(unicodedata.normalize("NFKC", part).split()) for part in triple) for triple in triples}
        for triples in (found, wanted)
    )
    return Tally(len(ours & theirs), len(ours), len(theirs))


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))
