"""Turns what was read into items for review."""

from collections.abc import Iterable
from typing import Any

from cases.extraction.models import Part
from cases.sources.services import triple_draft
from graphs.proposals.adding import proposals_add
from graphs.proposals.models import Flag, Kind, Proposal, Status
from ml.llm.quotations import Source, fold
from ml.llm.reading import Reading
from ml.timeline.findings import SceneFinding


def item_words(content: dict[str, Any]) -> tuple[str, ...]:
    """A triple or a scenario field as prompts and scores write it."""
    if "element" in content:
        return content["element"], content["value"]
    return content["subject"]["text"], content["relation"], content["object"]["text"]


def item_key(content: dict[str, Any]) -> tuple[str, ...]:
    return tuple(map(fold, item_words(content)))


def element_drafts(scene: Iterable[SceneFinding], part: Part) -> list[Proposal]:
    source = Source(part.document.text, part.span)
    drafts = []
    for finding in scene:
        start, end = source.passage(finding.span) if finding.span else part.span
        drafts.append(
            Proposal(
                kind=Kind.ELEMENT,
                content={"element": finding.element.value, "value": finding.value},
                passage_start=start,
                passage_end=end,
                proposed_by=part.engine,
                flags=[] if finding.span else [Flag.UNGROUNDED],
            )
        )
    return drafts


def reading_drafts(reading: Reading, part: Part) -> list[Proposal]:
    drafts = [triple_draft(triple, part.engine) for triple in reading.triples]
    drafts += [triple_draft(triple, part.engine, flags=[Flag.UNGROUNDED]) for triple in reading.ungrounded]
    drafts += element_drafts(reading.findings.scene, part)
    for draft in drafts:
        draft.provenance = {
            "model": part.model,
            "prompt_version": part.prompt_version,
            "prompt_tokens": reading.usage.prompt_tokens,
            "reply_tokens": reading.usage.reply_tokens,
            "seconds": round(reading.usage.seconds, 1),
        }
    return drafts


def reading_propose(reading: Reading, part: Part) -> None:
    """Add what the document has no item for yet.

    A model cuts the same fact at another place, or under another concept, each time it is asked. So the words alone
    decide what is the same. Only a pending ungrounded item does not stand in the way of a grounded one.
    """
    drafts = sorted(reading_drafts(reading, part), key=lambda draft: bool(draft.flags))
    earlier = part.document.proposals.filter(kind__in={draft.kind for draft in drafts})
    known: set[object] = set()
    doubted: set[object] = set()
    for content, original, status, flags in earlier.values_list("content", "original", "status", "flags"):
        keys = {item_key(content), item_key(original or content)}
        (doubted if status == Status.PENDING and Flag.UNGROUNDED in flags else known).update(keys)
    new = []
    for draft in drafts:
        key = item_key(draft.content)
        if key not in known and not (draft.flags and key in doubted):
            known.add(key)
            new.append(draft)
    proposals_add(part.document, new)
