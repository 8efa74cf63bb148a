"""What has really been seen of a forecast's event, and where that puts the port's function."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from django.utils.translation import gettext

from cases.forecasts.stored import Stored
from cases.forecasts.wording import FACILITY_STATES
from cases.incidents.models import Incident
from cases.timeline.selectors import incident_snapshots
from graphs.proposals.models import Kind, Proposal, Status
from graphs.sources.models import Document, Purpose
from graphs.terminals.models import PortCase
from ml.port.layouts.graph import build_graph
from ml.port.metrics import system_function
from ml.port.scenario import MAX_HOURS
from ml.port.snapshots import FacilityState, Snapshot, observations


class Sighting(NamedTuple):
    proposal: Proposal
    snapshot: Snapshot
    is_used: bool  # the forecast restarted from it, just as it now stands
    s: float | None  # with the facilities that nobody saw as forecast; None if it gives no facility's function
    phrases: list[str]

    @property
    def is_inferred(self) -> bool:
        functions = [state.function() for state in self.snapshot.facilities]
        return any(function and function.basis == "inferred" for function in functions)


def snapshots_of(
    incident: Incident | None, case: PortCase | None, ids: Collection[str]
) -> list[tuple[Proposal, Snapshot]]:
    """The event's snapshots, for a forecast on these facilities, in order of hour. Never a rejected one."""
    found = incident_snapshots(incident) if incident else _typed(case)
    return sorted(((proposal, _on_layout(snapshot, ids)) for proposal, snapshot in found), key=lambda p: p[1].hour)


def horizon_past(snapshots: Sequence[Snapshot], hours: int) -> int:
    """`hours` or, once the event has outrun that, whole days that leave something to forecast."""
    last = max((snapshot.hour for snapshot in snapshots), default=0)
    return hours if last < hours else min(MAX_HOURS, 24 * (last // 24 + 1))


def sightings_of(stored: Stored) -> list[Sighting]:
    """As they stand now, which may be newer than the forecast."""
    forecast = stored.forecast
    found = snapshots_of(forecast.incident, forecast.case, stored.facilities)
    if not found:
        return []
    used = {row.proposal_id: snapshot for row, snapshot in zip(forecast.used.all(), stored.snapshots, strict=True)}
    points = _functions(stored, [snapshot for _proposal, snapshot in found])
    return [
        Sighting(proposal, snapshot, used.get(proposal.pk) == snapshot, s, _describe(stored, snapshot))
        for (proposal, snapshot), s in zip(found, points, strict=True)
    ]


def _describe(stored: Stored, snapshot: Snapshot) -> list[str]:
    """What in a snapshot bears on a forecast, a phrase each."""
    phrases = [_facility_phrase(stored, state) for state in snapshot.facilities if state.status or state.function()]
    weather = snapshot.environment
    for reading, template in (
        (weather.wind_speed_ms, gettext("Wind %(value)s m/s")),
        (weather.wind_from_deg, gettext("Wind from %(value)s°")),
        (weather.temperature_c, "%(value)s °C"),
    ):
        if reading:
            phrases.append(template % {"value": f"{reading.value:g}"} + _basis([reading.basis]))
    return phrases


def _typed(case: PortCase | None) -> list[tuple[Proposal, Snapshot]]:
    if case is None:
        return []
    typed = Document.objects.filter(purpose=Purpose.OBSERVATION, organisation=case.organisation_id)
    proposals = Proposal.objects.filter(document__in=typed, kind=Kind.SNAPSHOT, content__case=case.pk)
    proposals = proposals.exclude(status=Status.REJECTED).order_by("-status", "id")  # approved last, so that they win
    return [(proposal, Snapshot.model_validate(proposal.content["snapshot"])) for proposal in proposals]


def _on_layout(snapshot: Snapshot, ids: Collection[str]) -> Snapshot:
    """A facility that has since been taken off the layout is known only by name."""
    states = [state.model_copy(update={"linked": state.linked and state.id in ids}) for state in snapshot.facilities]
    return snapshot.model_copy(update={"facilities": states})


def _functions(stored: Stored, snapshots: Sequence[Snapshot]) -> list[float | None]:
    graph, hours = build_graph(stored.layout), stored.scenario.hours
    weights = graph.capacity_weights if stored.scenario.weights == "capacity" else graph.weights
    curves = {curve.id: curve.fi for curve in stored.result.facilities}
    forecast = np.array([curves[name] for name in graph.ids]).T
    points: list[float | None] = []
    for snapshot in snapshots:
        hour = min(snapshot.hour, hours)  # one past the horizon leaves this hour unknown
        seen = observations([snapshot], graph.ids, hours).fi[hour]
        filled = np.where(np.isnan(seen), forecast[hour], seen)
        points.append(None if np.isnan(seen).all() else round(float(system_function(filled, weights)), 4))
    return points


def _facility_phrase(stored: Stored, state: FacilityState) -> str:
    facts, function = [str(FACILITY_STATES[state.status.value])] if state.status else [], state.function()
    if function:
        facts.append(gettext("%(share)s of its function lost") % {"share": f"{1 - function.value:.0%}"})
    unplaced = gettext("%(name)s (not on the site plan)") % {"name": state.name or state.id}
    bases = [reading.basis for reading in (state.status, function) if reading]
    return f"{stored.place(state.id) if state.linked else unplaced}: {', '.join(facts)}{_basis(bases)}"


def _basis(bases: Sequence[str]) -> str:
    return f" ({gettext('Inferred')})" if "inferred" in bases else ""
