"""A plan's triples, counted by section."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from cases.library.selectors import structures_of
from graphs.plans.models import Plan
from graphs.proposals.models import Kind, Status
from graphs.sources.models import Document
from graphs.spans import Span
from ml.plans.structure import Section

DEPTH = 2


class SectionRow(NamedTuple):
    title: str
    depth: int
    span: Span
    total: int
    pending: int

    @property
    def decided(self) -> int:
        return self.total - self.pending


def section_rows(document: Document) -> list[SectionRow]:
    """Those that hold a triple. Only a plan has any."""
    triples = sorted(document.proposals.filter(kind=Kind.TRIPLE).values_list("passage_start", "status"))
    every = [start for start, _ in triples]
    pending = [start for start, status in triples if status == Status.PENDING]

    def count(starts: list[int], span: Span) -> int:
        return bisect_left(starts, span.end) - bisect_left(starts, span.start)

    def rows(sections: list[Section], depth: int) -> Iterator[SectionRow]:
        for section in sections:
            if total := count(every, section.span):
                title = f"{section.number} {section.title}".strip()
                yield SectionRow(title, depth, section.span, total, count(pending, section.span))
                yield from rows(section.children if depth < DEPTH else [], depth + 1)

    structures = structures_of(Plan.objects.filter(document=document).only("id"))
    return [row for structure in structures.values() for row in rows(structure.sections, 1)]
