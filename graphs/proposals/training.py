"""What an extractor may learn from."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from django.db.models import QuerySet

from graphs.proposals.content import TripleContent, is_stated_in, triple_extent
from graphs.proposals.models import CompletePassage, Kind, Status
from graphs.sources.models import Document
from graphs.spans import Span


class LabelledPassage(NamedTuple):
    document: Document
    span: Span
    text: str
    triples: list[TripleContent]  # every one that it states, so perhaps none. Offsets count into the document.


def labelled_passages(marks: QuerySet[CompletePassage]) -> Iterator[LabelledPassage]:
    """These complete passages with their approved triples, but for those with a triple that is pending or runs out."""
    for document_id, group in groupby(marks.order_by("document", "start"), attrgetter("document_id")):
        document = Document.objects.get(pk=document_id)
        standing = document.proposals.filter(kind=Kind.TRIPLE).exclude(status=Status.REJECTED).order_by("id")
        located = [(extent, item) for item in standing if (extent := triple_extent(item.content))]
        for mark in group:
            inside = [(extent, item) for extent, item in located if is_stated_in(item.content, mark.span)]
            if all(item.status == Status.APPROVED and mark.start <= a and b <= mark.end for (a, b), item in inside):
                triples = [item.content for _, item in inside]
                yield LabelledPassage(document, mark.span, mark.span.of(document.text), triples)
