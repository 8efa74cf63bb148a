"""A triple in its passage."""

import re
from typing import Any

from rest_framework import serializers

from cases.review.kinds.base import Correction, ItemKind
from graphs.ontology.relations import SIGNATURES, Concept, Relation, allows
from graphs.proposals.content import MentionContent, TripleContent, mention_content
from graphs.proposals.models import Proposal
from graphs.spans import Span
from portal.accounts.models import User
from portal.fields import term_choices
from portal.notices import InputError, translatable
from portal.web.wording import say

CONTEXT = 240  # characters shown, and selectable, on each side of a passage
MENTION_MAX_LENGTH = 2000
CONCEPTS = term_choices(Concept)
REASONS = (
    translatable("Not stated in the source"),
    translatable("Wrong subject"),
    translatable("Wrong relation"),
    translatable("Wrong object"),
)


class TripleSerializer(serializers.Serializer[Any]):
    """Words of the passage. With a start, in code points of the document, they may also lie just outside it."""

    subject = serializers.CharField(max_length=MENTION_MAX_LENGTH)
    subject_start = serializers.IntegerField(required=False, min_value=0)
    subject_concept = serializers.ChoiceField(CONCEPTS, required=False)
    relation = serializers.ChoiceField(term_choices(Relation))
    object = serializers.CharField(source="target", max_length=MENTION_MAX_LENGTH)
    object_start = serializers.IntegerField(source="target_start", required=False, min_value=0)
    object_concept = serializers.ChoiceField(CONCEPTS, source="target_concept", required=False)


def with_context(text: str, passage: Span) -> Span:
    return Span(max(passage.start - CONTEXT, 0), min(passage.end + CONTEXT, len(text)))


def excerpt(text: str, passage: Span) -> dict[str, Any]:
    """What static/review/passage.js draws."""
    window = with_context(text, passage)
    return {"text": window.of(text), "offset": window.start, "passage": passage}


def triple_in(
    text: str,
    passage: Span,
    before: TripleContent | None = None,
    *,
    subject: str,
    relation: str,
    target: str,
    subject_start: int | None = None,
    subject_concept: str | None = None,
    target_start: int | None = None,
    target_concept: str | None = None,
) -> TripleContent:
    """The triple that these words make. Both ends must stand in the text, so that it carries its evidence."""
    signature = SIGNATURES[Relation(relation)]

    def end(words: str, start: int | None, concept: str | None, old: Any, usual: tuple[Concept, ...]) -> MentionContent:
        near = start if start is not None else old["start"] if old else passage.start
        span = _locate(words, text, passage if start is None else with_context(text, passage), near)
        kept = old["concept"] if old and old["concept"] in usual else usual[0].value
        return mention_content(span.of(text), span, concept or kept)

    first = end(subject, subject_start, subject_concept, before and before["subject"], signature.domain)
    second = end(target, target_start, target_concept, before and before["object"], signature.range)
    if not allows(Concept(first["concept"]), Relation(relation), Concept(second["concept"])):
        raise InputError("The ontology does not allow that relation between these two concepts.")
    if first["text"] == second["text"]:
        raise InputError("The subject and the object must differ.")
    return {"subject": first, "relation": str(relation), "object": second}


def _locate(words: str, text: str, within: Span, near: int) -> Span:
    """Where the words stand, whatever the spacing. Of several places, the nearest."""
    pattern = re.compile("(?=(" + r"\s*".join(map(re.escape, "".join(words.split()))) + "))")
    found = [Span(*match.span(1)) for match in pattern.finditer(text, *within) if match[1]]
    if not found:
        raise InputError("“%(words)s” is not in the passage. Copy the words as they stand.", words=words)
    return min(found, key=lambda candidate: abs(candidate.start - near))


def _correct(proposal: Proposal, actor: User, **words: Any) -> TripleContent:
    return triple_in(proposal.document.text, proposal.span, proposal.as_proposed, **words)


def _summary(triple: TripleContent) -> str:
    return f"{triple['subject']['text']} · {say(Relation(triple['relation']))} · {triple['object']['text']}"


def _details(proposal: Proposal, triple: TripleContent) -> dict[str, Any]:
    return {"data": excerpt(proposal.document.text, proposal.span) | {"triples": [{"content": triple}]}}


def vocabulary() -> dict[str, Any]:
    """The ontology, for the browser's editor."""
    return {
        "concepts": {concept: say(concept) for concept in Concept},
        "relations": {
            relation: {"label": say(relation), "subject": signature.domain, "object": signature.range}
            for relation, signature in SIGNATURES.items()
        },
    }


KIND = ItemKind("review/kinds/triple.html", _summary, _details, Correction(TripleSerializer, _correct), reasons=REASONS)
