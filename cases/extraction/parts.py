"""Dividing a document into parts for a model, and reading and storing one."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property

from django.db import transaction

from cases.extraction.examples import examples_for
from cases.extraction.models import Part, PartStatus, Question
from cases.extraction.proposing import reading_propose
from cases.extraction.selectors import findings_of
from cases.sources.services import document_jpeg, document_seconds
from graphs.proposals.models import Kind
from graphs.sources.models import Document
from ml.llm.backend import Backend, Limits, ModelError, TooLong, Unavailable, Usage
from ml.llm.questions import PROMPT_VERSION, Example
from ml.llm.reading import Reading, halves, pieces, read_findings, read_picture, read_triples
from portal.notices import InputError, Notice

OUTAGE = 4  # parts in a row that could not reach the model, after which the rest fail without waiting for it
MOST_NAMES = 30


def parts_plan(document: Document, round_number: int, limits: Limits) -> list[Part]:
    """Unsaved parts that together cover the whole text, and every sampled frame."""
    shared = {"document": document, "round": round_number, **document.ownership()}
    parts = [
        Part(question=question, start=piece.start, end=piece.end, **shared)
        for piece in pieces(document.text, limits)
        for question in (Question.FINDINGS, Question.TRIPLES)
    ]
    return parts + [Part(question=Question.PICTURE, second=second, **shared) for second in document_seconds(document)]


class PartReader:
    def __init__(self, document: Document, backend: Backend) -> None:
        self.document, self.backend = document, backend
        self.outages: list[Unavailable] = []  # since the model last answered
        self.has_found = False

    @cached_property
    def examples(self) -> dict[str, list[Example]]:
        kinds = {Question.TRIPLES: Kind.TRIPLE, Question.FINDINGS: Kind.ELEMENT}
        return {question: examples_for(self.document.organisation_id, kind) for question, kind in kinds.items()}

    @cached_property
    def facility_names(self) -> list[str]:
        read = (found for incident in self.document.incidents.all() for _, _, found, _ in findings_of(incident))
        names = dict.fromkeys(facility.name[:40] for found in read for facility in found.facilities if facility.span)
        return list(names)[:MOST_NAMES]

    def read(self, part: Part) -> None:
        """Ask, and store the outcome, whatever it is."""
        part.document, part.model, part.prompt_version = self.document, self.backend.model, PROMPT_VERSION
        if part.question == Question.PICTURE and not self.backend.limits.sees_pictures:
            return self._store(part, PartStatus.SKIPPED, Notice.of("The model is set to read text only."))
        if len(self.outages) >= OUTAGE:
            return self._store(part, PartStatus.FAILED, self.outages[-1].notice)
        try:
            reading = self._ask(part)
        except ModelError as error:
            self.outages = [*self.outages, error] if isinstance(error, Unavailable) else []
            _charge(part, error.usage)
            smaller = self._smaller(part) if isinstance(error, TooLong) else []
            return self._store(part, PartStatus.SPLIT if smaller else PartStatus.FAILED, error.notice, smaller=smaller)
        except InputError as error:  # a damaged frame, or a bad address in the environment
            return self._store(part, PartStatus.FAILED, error.notice)
        self.outages = []
        _charge(part, reading.usage)
        part.findings = reading.findings.model_dump(mode="json", exclude_defaults=True)
        part.found = len([*reading.findings.each(), *reading.triples, *reading.ungrounded])
        self.has_found |= bool(part.findings)
        part.remarks = [asdict(remark) for remark in reading.remarks]
        return self._store(part, PartStatus.DONE, reading=reading)

    def _ask(self, part: Part) -> Reading:
        if part.question == Question.PICTURE:
            return read_picture(self.backend, document_jpeg(self.document, at=part.second), self.facility_names)
        examples = self.examples[part.question]
        part.examples = len(examples)
        read = read_triples if part.question == Question.TRIPLES else read_findings
        return read(self.backend, self.document.text, part.span, examples)

    def _smaller(self, part: Part) -> list[Part]:
        shared = {"document": self.document, "round": part.round, "question": part.question, **part.ownership()}
        return [Part(start=start, end=end, **shared) for start, end in halves(self.document.text, part.span)]

    @transaction.atomic
    def _store(
        self,
        part: Part,
        status: PartStatus,
        error: Notice | None = None,
        *,
        reading: Reading | None = None,
        smaller: Sequence[Part] = (),
    ) -> None:
        if not Part.objects.filter(pk=part.pk, status=PartStatus.WAITING).update(status=status):
            return
        part.status, part.error = status, asdict(error) if error else None
        part.save()
        Part.objects.bulk_create(smaller)
        if reading:
            reading_propose(reading, part)


def _charge(part: Part, usage: Usage) -> None:
    part.prompt_tokens += usage.prompt_tokens
    part.reply_tokens += usage.reply_tokens
    part.seconds += usage.seconds
