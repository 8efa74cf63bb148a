"""Reviewers' corrections, as examples for later prompts."""

from collections.abc import Iterator

from django.db.models import Q

from cases.extraction.proposing import item_words
from graphs.proposals.content import triple_extent
from graphs.proposals.models import Kind, Proposal, ProposalQuerySet, Status
from graphs.proposals.snapshots import SnapshotContent
from graphs.sources.models import Purpose
from graphs.spans import Span
from ml.llm.questions import Example, text_material
from ml.llm.reading import EXAMPLE_TOKENS
from ml.llm.tokens import estimate_tokens
from ml.port.snapshots import Snapshot, values_of

MOST_CORRECTIONS = 8
LONGEST_EXAMPLE = 300  # characters


def decided_items(organisation_id: int) -> ProposalQuerySet:
    """Of the organisation's own documents only: those filed to a bureau never reach the bureau's model."""
    return Proposal.objects.filter(organisation=organisation_id).exclude(status=Status.PENDING)


def examples_for(organisation_id: int, kind: Kind) -> list[Example]:
    """The latest corrections, rejections and additions that fit the prompt. Those from plans come last.

    Scenario fields share their prompt with the timeline's findings, so corrected snapshots go with them.
    """
    changed = Q(kind=kind) & (Q(original__isnull=False) | Q(status=Status.REJECTED) | Q(added_by__isnull=False))
    if kind == Kind.ELEMENT:
        changed |= Q(kind=Kind.SNAPSHOT, original__isnull=False, status=Status.APPROVED)
    items = decided_items(organisation_id).filter(changed).with_passage().order_by("-decided_at")
    of_a_plan = Q(document__purpose=Purpose.PLAN)

    examples: list[Example] = []
    for item in [*items.exclude(of_a_plan)[:MOST_CORRECTIONS], *items.filter(of_a_plan)[:MOST_CORRECTIONS]]:
        for example in _corrected_values(item) if item.kind == Kind.SNAPSHOT else [_example(item)]:
            fits = estimate_tokens(text_material("", [*examples, example])) <= EXAMPLE_TOKENS
            if fits and example not in examples and len(examples) < MOST_CORRECTIONS:
                examples.append(example)
    return examples


def _corrected_values(item: Proposal) -> Iterator[Example]:
    """Each value that was changed or removed, with the words that it had been read from."""
    proposed = SnapshotContent.model_validate(item.as_proposed)
    before, after = (values_of(Snapshot.model_validate(one["snapshot"])) for one in (item.as_proposed, item.content))
    for support in proposed.support:
        quote = next((evidence.quote for evidence in support.evidence if evidence.span), "")
        old, new = (values[support.key].value if support.key in values else None for values in (before, after))
        if quote and old != new:
            name = (support.key.group, support.key.attribute)
            yield Example(quote[:LONGEST_EXAMPLE], [] if new is None else [(*name, str(new))], [(*name, str(old))])


def _example(item: Proposal) -> Example:
    right = [item_words(item.content)] if item.status == Status.APPROVED else []
    wrong = [words] if (words := item_words(item.as_proposed)) not in right else []
    passage: str = item.passage  # type: ignore[attr-defined]
    extent = triple_extent(item.content) if item.kind == Kind.TRIPLE else None
    last = extent.end - item.passage_start if extent else passage.find(item_words(item.content)[-1]) + 50
    end = max(last + 20, LONGEST_EXAMPLE)
    return Example(Span(end - LONGEST_EXAMPLE, end).of(passage), right, wrong)
