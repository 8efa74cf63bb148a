"""Send documented hours to review. A value that a person has decided on is never proposed again."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import asdict
from itertools import count
from typing import Any

from cases.incidents.models import Incident
from cases.timeline.models import Region
from graphs.proposals.adding import proposal_drop, proposals_add
from graphs.proposals.models import Flag, Kind, Proposal, ProposalQuerySet, Status
from graphs.proposals.snapshots import Key, SnapshotContent, Support
from ml.port.snapshots import Reading, Snapshot, values_of, with_values
from ml.timeline.building import Built
from ml.timeline.checks import snapshot_problems
from ml.timeline.hours import Settled
from ml.timeline.inference import on_one_clock
from portal.notices import Notice

SLOT = "hour:"


def snapshot_proposals(incident: Incident) -> ProposalQuerySet:
    return Proposal.objects.filter(kind=Kind.SNAPSHOT, document__incidents=incident).order_by("id")


def hours_propose(incident: Incident, built: Built, case_id: int | None) -> list[int]:
    """Bring the pending items in line with `built`. Returns the ids of outdated ones that could not be dropped."""
    ours = snapshot_proposals(incident).filter(slot__startswith=SLOT)
    decided = list(ours.exclude(status=Status.PENDING))
    settled = {mark for proposal in decided for mark in _decided_values(proposal, built, case_id)}
    taken = {(proposal.document_id, proposal.slot) for proposal in decided}
    documents = {document.pk: document for document in incident.documents.defer("text")}
    drawn_by = {
        region.drawn_by.username: region.drawn_by
        for region in Region.objects.filter(picture__document__incidents=incident).select_related("drawn_by")
    }

    whole = [with_values(hour, _readings(values), [built.nodes]) for hour, values in built.hours.items()]
    drafts: dict[int, list[Proposal]] = defaultdict(list)
    for (hour, values), problems in zip(built.hours.items(), snapshot_problems(whole), strict=True):
        # Nobody decides on what they filed or drew, so an item holds the word of one person only.
        shares: dict[tuple[int | None, str], dict[Key, Settled]] = defaultdict(dict)
        for key, value in values.items():
            if settled.isdisjoint(_marks(hour, value.support, value.reading.value)):
                first = value.support.evidence[0]
                author = first.by if first.picture and first.by in drawn_by else ""
                shares[documents[first.document].filed_by_id, author][key] = value
        for (_, author), share in shares.items():
            draft = _draft(
                incident, built, case_id, with_values(hour, _readings(share), [built.nodes]), share, problems
            )
            draft.added_by = drawn_by.get(author)
            prefix = f"{SLOT}{hour}:{draft.added_by_id or ''}:"
            draft.slot = next(slot for round in count() if (draft.document_id, slot := f"{prefix}{round}") not in taken)
            drafts[draft.document_id].append(draft)

    for document_id, group in drafts.items():
        proposals_add(documents[document_id], group)
    current = {(document_id, draft.slot) for document_id, group in drafts.items() for draft in group}
    pending = ours.filter(status=Status.PENDING)
    stale = [pk for pk, *slot in pending.values_list("pk", "document", "slot") if tuple(slot) not in current]
    return [proposal.pk for proposal in pending.filter(pk__in=stale) if not proposal_drop(proposal)]


def _readings(values: dict[Key, Settled]) -> dict[Key, Reading[Any]]:
    return {key: value.reading for key, value in values.items()}


def _marks(hour: int, support: Support, value: Hashable) -> Iterator[Hashable]:
    """The ways to know a value again: by its hour, or by its evidence if the hour or the facility's id has changed."""
    yield support.key, value, hour
    for evidence in support.evidence[:1]:
        place = evidence.document, evidence.span, evidence.second
        yield support.key, value, place
        yield support.key.attribute, value, place, "refused"


def _decided_values(proposal: Proposal, built: Built, case_id: int | None) -> Iterator[Hashable]:
    proposed, final = (SnapshotContent.model_validate(content) for content in (proposal.as_proposed, proposal.content))
    before, after = on_one_clock([proposed, final], built.timeline.start)
    kept = {} if proposal.status == Status.REJECTED else values_of(after)
    support = {one.key: one for one in proposed.support}
    # An approval given before the incident had its terminal belongs to no case, and so cannot train.
    is_of_another_case = case_id is not None and proposed.case != case_id
    for key, reading in values_of(before).items():
        is_refused = key not in kept or kept[key].value != reading.value
        if is_refused or not is_of_another_case or key.group in ("losses", "units"):  # which train nothing
            marks = _marks(before.hour, support.get(key, Support(key=key)), reading.value)
            yield from (mark for mark in marks if is_refused or "refused" not in mark)  # type: ignore[operator]
    if not is_of_another_case:
        yield from ((key, reading.value, after.hour) for key, reading in kept.items())


def _draft(
    incident: Incident,
    built: Built,
    case_id: int | None,
    snapshot: Snapshot,
    values: dict[Key, Settled],
    problems: Sequence[Notice],
) -> Proposal:
    support = [value.support for value in values.values()]
    evidence = [one.evidence[0] for one in support]
    objections = [one.problem for one in built.timeline.objections if one.evidence in evidence]
    content = SnapshotContent(
        case=case_id,
        incident=incident.pk,
        start=built.timeline.start,
        snapshot=snapshot.model_dump(mode="json", exclude_defaults=True),
        support=support,
        problems=[*problems, *objections],
    )
    flags = {
        Flag.UNGROUNDED: any(one.is_ungrounded for one in support),
        Flag.IMPLAUSIBLE: bool(content.problems),
        Flag.CONFLICT: any(one.rivals for one in support),
        Flag.INFERRED: any(value.reading.basis == "inferred" for value in values.values()),
    }
    first = min(evidence, key=lambda one: (one.document, one.span is None, one.span))
    start, end = first.span or (0, 0)
    return Proposal(
        kind=Kind.SNAPSHOT,
        document_id=first.document,
        passage_start=start,
        passage_end=end,
        content=content.model_dump(mode="json"),
        proposed_by=" + ".join(sorted({one.by for one in evidence}))[:200],
        flags=[flag for flag, applies in flags.items() if applies],
        notices=[asdict(problem) for problem in content.problems],
    )
