"""What other parts of the product ask of an incident's timeline. What was rejected is used nowhere."""

from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import QuerySet

from cases.discussion.blind import blind_to
from cases.incidents.models import Incident
from cases.timeline.models import IncidentTimeline
from cases.timeline.proposing import snapshot_proposals
from graphs.proposals.models import Proposal, Status
from graphs.proposals.snapshots import Key, Rival, SnapshotContent, Support
from ml.port.layouts.layout import Layout
from ml.port.snapshots import EDGE_TYPES, Reading, Snapshot, values_of, with_values
from ml.timeline.building import Timeline, nodes_of
from ml.timeline.inference import Values, fill_hours, on_one_clock, scenario_fields
from portal.accounts.models import User


class Documented(NamedTuple):
    proposal: Proposal
    content: SnapshotContent
    snapshot: Snapshot  # counted from the timeline's t = 0


class Hour(NamedTuple):
    hour: int
    values: Values
    support: dict[Key, Support]  # for the values that sources give in this very hour
    documented: list[Documented]


def timeline_of(incident: Incident) -> Timeline | None:
    """None until a source has been read."""
    content = IncidentTimeline.objects.filter(incident=incident).values_list("content", flat=True).first()
    return Timeline.model_validate(content) if content else None


def incident_start(incident: Incident) -> datetime | None:
    """t = 0: the first event."""
    start = IncidentTimeline.objects.filter(incident=incident).values_list("content__start", flat=True).first()
    return datetime.fromisoformat(start) if start else None


def incident_snapshots(incident: Incident) -> list[tuple[Proposal, Snapshot]]:
    """Approved ones come last, so they win. A value whose quotation was not found counts only once it is approved."""
    usable = []
    for proposal, content, snapshot in _documented(incident):
        if proposal.status == Status.PENDING and (doubted := {one.key for one in content.support if one.is_ungrounded}):
            kept = {key: reading for key, reading in values_of(snapshot).items() if key not in doubted}
            snapshot = with_values(snapshot.hour, kept, [snapshot])
        usable.append((proposal, snapshot))
    return usable


def scenario_hints(incident: Incident) -> dict[str, Any]:
    """As much of a scenario as is known, as JSON. `origin_facility` is the id of the facility at `origin`."""
    layout = Layout.model_validate(incident.terminal.layout) if incident.terminal else None
    return scenario_fields([snapshot for _, snapshot in incident_snapshots(incident)], layout)


def hours_of(incident: Incident, timeline: Timeline, viewer: User | None = None) -> tuple[list[Hour], Snapshot]:
    """Every hour up to the last documented one, and a snapshot that names their facilities and units."""
    documented = _documented(incident, viewer)
    # A value may have been decided on under a bare name, which has been linked since.
    ids = {name: place.id for place in timeline.facilities if place.linked for name in place.called}
    stated: dict[int, Values] = {}
    support: dict[int, dict[Key, Support]] = {}
    for _, content, snapshot in documented:
        values, known = stated.setdefault(snapshot.hour, {}), support.setdefault(snapshot.hour, {})
        own = {one.key: one for one in content.support}
        for given, as_given in values_of(snapshot).items():
            key, reading = _by_id(given, as_given, ids)
            one = own.get(given, Support(key=key))
            rivals = [rival for rival in one.rivals if rival.value != reading.value]
            if key in values and values[key].value not in (reading.value, *(rival.value for rival in rivals)):
                rivals.append(Rival(value=values[key].value, evidence=known[key].evidence))
            values[key], known[key] = reading, one.model_copy(update={"key": key, "rivals": rivals})
    locations = {place.id: place.location for place in timeline.facilities if place.location}
    filled = fill_hours(stated, max(stated, default=-1), timeline.edges, locations)
    hours = [
        Hour(hour, values, support.get(hour, {}), [one for one in documented if one.snapshot.hour == hour])
        for hour, values in enumerate(filled)
    ]
    snapshots = [*(one.snapshot for one in documented), nodes_of(timeline.facilities)]
    facilities = {state.id: state for snapshot in snapshots for state in snapshot.facilities}
    units = [unit for snapshot in snapshots for unit in snapshot.units]
    return hours, Snapshot(hour=0, facilities=list(facilities.values()), units=units)


def _by_id(key: Key, reading: Reading[Any], ids: dict[str, str]) -> tuple[Key, Reading[Any]]:
    if key.attribute in ("origin", "working_on"):
        return key, reading.model_copy(update={"value": ids.get(reading.value, reading.value)})
    if key.group in EDGE_TYPES:
        key = key._replace(attribute=ids.get(key.attribute, key.attribute))
    return key._replace(id=ids.get(key.id, key.id)), reading


def as_seen_by(viewer: User | None, proposals: QuerySet[Proposal]) -> list[Proposal]:
    """For showing only. An item that the viewer may review a second time looks as it did before its first review."""
    listed = list(proposals)
    veiled = set(proposals.filter(pk__in=blind_to(viewer)).values_list("pk", flat=True)) if viewer else set()
    for proposal in listed:
        if proposal.pk in veiled:
            proposal.status, proposal.content = Status.PENDING, proposal.as_proposed
    return listed


def _documented(incident: Incident, viewer: User | None = None) -> list[Documented]:
    outdated = IncidentTimeline.objects.filter(incident=incident).values_list("outdated", flat=True).first() or []
    current = snapshot_proposals(incident).exclude(status=Status.PENDING, pk__in=outdated)
    standing = [proposal for proposal in as_seen_by(viewer, current) if proposal.status != Status.REJECTED]
    proposals = sorted(standing, key=lambda proposal: proposal.status == Status.APPROVED)
    contents = [SnapshotContent.model_validate(proposal.content) for proposal in proposals]
    return list(map(Documented, proposals, contents, on_one_clock(contents, incident_start(incident))))
