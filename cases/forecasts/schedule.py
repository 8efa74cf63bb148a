"""The optimised schedule as orders that can be read out."""

from datetime import datetime, timedelta
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from cases.forecasts.prefill import hour_zero
from cases.forecasts.stored import Stored
from cases.forecasts.wording import ACTIONS, crew_label
from cases.forecasts.zones import inside_stand_off
from ml.port import results
from ml.port.layouts.layout import CREW_LABELS
from portal.web.wording import say

FIRST_JOBS = 5


class Line(NamedTuple):
    job: results.Assignment
    place: str
    is_assumed: bool  # the facility was not surveyed
    action: Any
    departs_at: datetime | None  # by the clock, if the event's time is known
    needs_all_clear: bool  # the facility is inside the stand-off


class Priority(NamedTuple):
    job: results.Job
    place: str
    is_assumed: bool
    needs_all_clear: bool


class CrewOrders(NamedTuple):
    label: str
    lines: list[Line]


def crew_orders(stored: Stored) -> list[CrewOrders]:
    """Each crew that has work. Empty until the schedule has been worked out."""
    if (optimised := stored.result.strategies.get(results.OPTIMISED)) is None:
        return []
    start, inside = hour_zero(stored.forecast.incident), inside_stand_off(stored)

    def line(job: results.Assignment) -> Line:
        clock = start + timedelta(hours=job.depart_h) if start else None
        place, is_assumed = stored.place(job.facility), stored.facilities[job.facility].assumed
        return Line(job, place, is_assumed, ACTIONS[job.action], clock, job.facility in inside)

    by_crew = groupby(optimised.schedule, attrgetter("crew"))
    return [CrewOrders(crew_label(crew), [line(job) for job in jobs]) for crew, jobs in by_crew]


def priorities(stored: Stored) -> list[tuple[str, list[Priority]]]:
    """Each type of crew's jobs in order: the optimiser's lists or, until they come, the best strategy's first jobs."""
    result, inside = stored.result, inside_stand_off(stored)
    if result.optimisation:
        order, most = result.strategies[results.OPTIMISED].order, None
    else:  # random order has no list, and may be the best by a hair
        curves = (result.strategies[name] for name in ("centrality", "path_blocking"))
        order, most = min(curves, key=attrgetter("ra")).order, FIRST_JOBS

    def line(job: results.Job) -> Priority:
        place, is_assumed = stored.place(job.facility), stored.facilities[job.facility].assumed
        return Priority(job, place, is_assumed, job.facility in inside)

    by_type = [(label, [job for job in order if job.crew == crew][:most]) for crew, label in CREW_LABELS.items()]
    return [(say(label), [line(job) for job in jobs]) for label, jobs in by_type if jobs]
