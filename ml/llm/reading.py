"""Asks a model about one piece of a source, and holds the answer to the source, the ontology and physics."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from graphs.ontology.relations import Concept, allows
from graphs.spans import Span
from ml.extraction.triples import Mention, Triple
from ml.llm import questions
from ml.llm.asking import ask, make_request
from ml.llm.backend import Backend, Limits, Usage
from ml.llm.chunks import chunk
from ml.llm.questions import Example, StatedTriple
from ml.llm.quotations import Source, fold
from ml.llm.tokens import estimate_tokens
from ml.timeline.checks import finding_problems
from ml.timeline.findings import CargoFinding, FacilityFinding, Finding, Findings, SceneFinding
from ml.timeline.names import find_names, identity
from ml.timeline.plain import Plain
from portal.notices import Notice

EXAMPLE_TOKENS = 800
SHORTEST_PIECE = 240  # characters; below this a piece is not cut again
NOWHERE = Span(0, 0)


@dataclass
class Reading:
    usage: Usage
    triples: list[Triple] = field(default_factory=list)
    ungrounded: list[Triple] = field(default_factory=list)  # their passage is the whole piece
    findings: Findings = field(default_factory=Findings)  # of a text, those with no span are ungrounded
    remarks: list[Notice] = field(default_factory=list)  # on what was refused, or is in doubt


def pieces(text: str, limits: Limits) -> list[Span]:
    """Small enough to fit the context beside the longest prompt, and for the reply to hold all that is in one."""
    if not text:
        return []
    empty = make_request(questions.FindingsReply, instructions=questions.FINDINGS, material="", max_tokens=0)
    taken = limits.reply_tokens + EXAMPLE_TOKENS + estimate_tokens(empty.instructions)
    tokens = min(0.8 * (limits.context_tokens - taken), limits.reply_tokens / 2)
    return chunk(text, Span(0, len(text)), max(SHORTEST_PIECE, int(tokens * len(text) / estimate_tokens(text))))


def halves(text: str, piece: Span) -> list[Span]:
    """Smaller pieces, for one that proved too long. None, if it is small already."""
    length = piece.end - piece.start
    return chunk(text, piece, length * 2 // 3) if length > SHORTEST_PIECE else []


def read_triples(backend: Backend, text: str, piece: Span, examples: Sequence[Example] = ()) -> Reading:
    material = questions.text_material(piece.of(text), examples)
    answer = ask(backend, questions.TriplesReply, instructions=questions.TRIPLES, material=material)
    reading, source = Reading(answer.usage), Source(text, piece)
    for stated in answer.value.triples:
        words = f"{stated.subject} · {stated.relation} · {stated.object}"
        ends = {fold(stated.subject), fold(stated.object)} - {""}
        if len(ends) < 2 or not allows(stated.subject_concept, stated.relation, stated.object_concept):
            reading.remarks.append(_outside_the_ontology(words))
        elif triple := _grounded(stated, source):
            reading.triples.append(triple)
        else:
            subject = Mention(stated.subject, NOWHERE, stated.subject_concept)
            target = Mention(stated.object, NOWHERE, stated.object_concept)
            reading.ungrounded.append(Triple(subject, stated.relation, target, piece))
            reading.remarks.append(_not_in_the_source(words))
    return reading


def _grounded(stated: StatedTriple, source: Source) -> Triple | None:
    """The quotation and both ends must stand in the text, and one end inside the quotation."""
    if not (quote := source.locate(stated.quote)):
        return None

    def mention(words: str, concept: Concept) -> Mention | None:
        span = source.locate(words, near=quote)
        return Mention(span.of(source.text), span, concept) if span else None

    subject, target = mention(stated.subject, stated.subject_concept), mention(stated.object, stated.object_concept)
    if not (subject and target and (quote.overlaps(subject.span) or quote.overlaps(target.span))):
        return None
    return Triple(subject, stated.relation, target, source.passage(quote, subject.span, target.span))


def read_findings(backend: Backend, text: str, piece: Span, examples: Sequence[Example] = ()) -> Reading:
    material = questions.text_material(piece.of(text), examples)
    answer = ask(backend, questions.FindingsReply, instructions=questions.FINDINGS, material=material)
    reading, source = Reading(answer.usage, findings=Findings(**dict(answer.value))), Source(text, piece)
    scene = []
    for stated in reading.findings.scene:
        if value := _element_value(stated):
            scene.append(stated.model_copy(update={"value": value}))
        else:
            reading.remarks.append(_outside_the_ontology(f"{stated.element} · {stated.value}"))
    reading.findings.scene = scene

    plain = Plain(piece.of(text))  # 4号、5号岸桥 names 4号岸桥, though not in those words
    named = {identity(name.words) for sentence in plain.sentences for name in find_names(plain.text, sentence)}
    for finding in reading.findings.each():
        copied = [finding.time] if finding.time else []
        if isinstance(finding, SceneFinding) and finding.element not in questions.CLOSED_ELEMENTS:
            copied.append(finding.value)
        if isinstance(finding, CargoFinding):
            copied += [*filter(None, [finding.name]), *re.findall(r"\d{4}", finding.un or "")]
        copied += [name for name in _facilities_of(finding) if identity(name) not in named]
        missing = [words for words in (finding.quote, *copied) if not source.locate(words)]
        finding.span = None if missing else source.locate(finding.quote)
        reading.remarks += [*map(_not_in_the_source, missing[:1]), *finding_problems(finding)]
    return reading


def _facilities_of(finding: Finding) -> list[str]:
    if isinstance(finding, FacilityFinding):
        return [finding.name]
    return [name for key in ("facility", "working_on", "source", "target") if (name := getattr(finding, key, None))]


def _element_value(stated: SceneFinding) -> str | None:
    if (terms := questions.CLOSED_ELEMENTS.get(stated.element)) is None:
        return stated.value.strip()
    return next((term.value for term in terms if fold(stated.value) in (fold(term), fold(term.label))), None)


def read_picture(backend: Backend, jpeg: bytes, names: Sequence[str] = ()) -> Reading:
    """`names` are the facilities in the reports. Given the reports themselves, a model claims to see what they say."""
    material = "\n".join(["NAMES", *names])
    answer = ask(backend, questions.PictureReply, instructions=questions.PICTURE, material=material, pictures=[jpeg])
    reading = Reading(answer.usage, findings=Findings(**dict(answer.value)))
    # A picture has no words to cite. Its time is its own, and damage is measured from the outline.
    for facility in reading.findings.facilities:
        facility.damage_ratio = facility.damaged_area_m2 = None
    for finding in reading.findings.each():
        finding.span = finding.time = None
        reading.remarks += finding_problems(finding)
    return reading


def _outside_the_ontology(words: str) -> Notice:
    return Notice.of("Left out, because the ontology does not allow it: %(words)s", words=words[:200])


def _not_in_the_source(words: str) -> Notice:
    return Notice.of("Flagged, because it was not found in the source: “%(words)s”", words=words[:200])
