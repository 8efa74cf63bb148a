"""Asking for a forecast, asking it again with changes, and its answer as scripts get it."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.utils import timezone

from cases.forecasts.models import Engine, Forecast, UsedSnapshot
from cases.forecasts.prefill import filled_in, kept_paths, read_from
from cases.forecasts.sightings import horizon_past, snapshots_of
from cases.forecasts.stored import Stored
from cases.incidents.models import Incident
from cases.terminals.goods import listed_goods
from graphs.proposals.models import Proposal, Status
from graphs.terminals.models import Terminal
from ml.port.goods import check_cargo
from ml.port.layouts.gaps import layout_assumptions, with_assumptions, with_origin_inside
from ml.port.layouts.graph import require_facilities
from ml.port.layouts.layout import Layout
from ml.port.orders import check_orders, unsafe_pins
from ml.port.scenario import Scenario, parse_scenario
from ml.port.snapshots import Snapshot
from ml.registry.models import ModelKind
from ml.registry.versions import active_name, version_named
from portal.accounts.models import Organisation, User
from portal.accounts.scope import ownership
from portal.audit.services import audit
from portal.errors import Conflict
from portal.jobs.queues import Queue
from portal.jobs.services import job_enqueue
from portal.notices import InputError
from portal.web.wording import say

INHERITED = (
    *("terminal", "terminal_name", "incident", "case", "from_incident"),
    *("layout", "layout_edition", "scenario", "listed_goods", "engine", "model_version"),
)


def forecast_create(
    *,
    organisation: Organisation,
    actor: User | None,
    on: Terminal | Layout,
    scenario: Scenario,
    engine: str = Engine.STGNN,
    model_version: str = "",
    incident: Incident | None = None,
    based_on: Forecast | None = None,
    from_incident: Iterable[str] = (),
    optimise: bool = True,
    queue: Queue = Queue.INTERACTIVE,
) -> Forecast:
    """Store the question and queue it. Anyone who sees a terminal may forecast on it; a command brings a layout.

    It restarts from what has been seen of the incident, or of the event that `based_on` is about.
    `from_incident` names the inputs that were read from the incident's reports.
    """
    terminal, surveyed = (None, on) if isinstance(on, Layout) else (on, Layout.model_validate(on.layout))
    if incident and terminal and incident.terminal_id not in (None, terminal.pk):
        raise InputError("This incident is at another terminal.", field="incident")
    layout = with_assumptions(surveyed).changed(notes=layout_assumptions(surveyed, flooding=bool(scenario.storm)))
    require_facilities(layout)
    if scenario.origin and not scenario.storm:
        layout = with_origin_inside(layout, scenario.origin)
    model_version = model_version or active_name(ModelKind.STGNN, organisation.pk, terminal.pk if terminal else None)
    version_named(ModelKind.STGNN, model_version, organisation.pk)
    goods = listed_goods(organisation, scenario.cargo.un)

    forecast = Forecast(
        terminal=terminal,
        terminal_name=layout.name[:200],
        incident=incident,
        based_on=based_on,
        from_incident=sorted(from_incident),
        layout=layout.model_dump(mode="json"),
        layout_edition=terminal.revision if terminal else None,
        scenario=scenario.model_dump(mode="json"),
        listed_goods=asdict(goods) if goods else None,
        engine=engine,
        model_version=model_version,
    )
    if based_on and _is_same_event(forecast, based_on):
        forecast.case = based_on.case
    return _queue(
        organisation,
        actor,
        forecast,
        _checked(forecast, layout, _seen(forecast, layout)),
        optimise=optimise,
        queue=queue,
    )


def forecast_revise(
    *, actor: User, forecast: Forecast, changes: dict[str, Any] | None = None, queue: Queue = Queue.INTERACTIVE
) -> Forecast:
    """A new forecast on the same layout, from all that is known by now, with some fields of the scenario replaced.

    What a person entered stays. What was assumed or read from the incident's reports is read from them afresh.
    If that widens or lengthens the stand-off, earlier pins that now break it are lifted: refusing would leave the old,
    smaller cordon on show.
    """
    stored, successor, read = Stored(forecast), _successor(forecast), read_from(forecast.incident)
    seen, before, layout = _seen(forecast, stored.layout), stored.scenario, stored.layout
    # A fire must start somewhere, so its origin stays until the reports give another.
    open_paths = [path for path in (*before.assumed, *forecast.from_incident) if path != "origin" or path in read]
    horizon = horizon_past([snapshot for _proposal, snapshot in seen], before.hours)
    scenario = parse_scenario(filled_in(_without(before, open_paths) | {"hours": horizon} | (changes or {}), read))
    if bool(scenario.storm) != bool(before.storm):
        raise InputError("Another kind of event needs a new forecast.")
    if scenario.origin and scenario.origin != before.origin:
        layout = with_origin_inside(layout, scenario.origin)
        successor.layout, successor.case = layout.model_dump(mode="json"), None
    if scenario.cargo.un != before.cargo.un:
        goods = listed_goods(actor.organisation, scenario.cargo.un)
        successor.listed_goods = asdict(goods) if goods else None
    if actor.organisation_id != forecast.organisation_id:  # trained models are an organisation's own
        successor.model_version = active_name(ModelKind.STGNN, actor.organisation_id)
    overtaken = set(unsafe_pins(layout, scenario, Stored(successor).goods)) & set(before.pins)
    scenario = scenario.model_copy(update={"pins": tuple(pin for pin in scenario.pins if pin not in overtaken)})
    successor.scenario, successor.from_incident = scenario.model_dump(mode="json"), kept_paths(read, scenario)
    return _queue(
        actor.organisation, actor, successor, _checked(successor, layout, _seen(successor, layout)), queue=queue
    )


def forecast_repeat(*, actor: User, forecast: Forecast) -> Forecast:
    """The same question again: its layout, snapshots, model version and seed, whatever has changed since."""
    if forecast.used.filter(proposal__status=Status.REJECTED).exists():
        raise Conflict("This forecast used an observation that has since been rejected. Restart it without that.")
    version_named(ModelKind.STGNN, forecast.model_version, actor.organisation_id)
    successor = _successor(forecast)
    successor.is_repeat = True
    used = forecast.used.values("proposal_id", "snapshot", "was_approved", "used_at")
    return _queue(actor.organisation, actor, successor, [UsedSnapshot(**row) for row in used])


def forecast_answer(forecast: Forecast) -> dict[str, Any] | None:
    """The result with its messages as text, with what was assumed about the layout, and with what it started from."""
    if forecast.result is None:
        return None
    result = Stored(forecast).result.model_dump(mode="json")
    mapped = {facility["id"]: facility for facility in forecast.layout["facilities"]}
    safety = result["safety"]
    return {
        **result,
        "model_version": forecast.model_version if result["engine"] == Engine.STGNN else None,
        "seed": forecast.scenario["seed"],
        "facilities": [
            curve | {mark: mapped[curve["id"]][mark] for mark in ("assumed", "outside")}
            for curve in result["facilities"]
        ],
        "safety": safety and safety | {"warnings": [say(warning) for warning in safety["warnings"]]},
        "notices": [say(notice) for notice in result["notices"] + forecast.layout["notes"]],
        "attribution": forecast.layout["attribution"],
        "restarted_from": [
            {"proposal": used.proposal_id, "hour": used.snapshot["hour"], "reviewed": used.was_approved}
            for used in forecast.used.all()
        ],
    }


def _without(scenario: Scenario, paths: Iterable[str]) -> dict[str, Any]:
    given = scenario.model_dump(mode="json", exclude={"assumed"})
    for path in paths:
        part, _dot, name = path.rpartition(".")
        given.get(part, given).pop(name, None)
    return given


def _is_same_event(forecast: Forecast, earlier: Forecast) -> bool:
    """Other weather, cargo or crews are guesses about one event. Another place or kind of event is not."""

    def event(record: Forecast) -> tuple[Any, ...]:
        origin = None if record.scenario["storm"] else [round(degrees, 5) for degrees in record.scenario["origin"]]
        return record.terminal_id, record.incident_id, origin

    return event(forecast) == event(earlier)


def _successor(forecast: Forecast) -> Forecast:
    return Forecast(based_on=forecast, **{name: getattr(forecast, name) for name in INHERITED})


def _seen(forecast: Forecast, layout: Layout) -> list[tuple[Proposal, Snapshot]]:
    return snapshots_of(forecast.incident, forecast.case, {facility.id for facility in layout.facilities})


def _checked(forecast: Forecast, layout: Layout, seen: list[tuple[Proposal, Snapshot]]) -> list[UsedSnapshot]:
    """Refuse cargo and orders that cannot stand before anything is stored. Returns the snapshots, ready to store."""
    stored, now = Stored(forecast), timezone.now()
    cargo = stored.scenario.cargo
    if stored.scenario.storm and (cargo.un or cargo.hazard_class):
        raise InputError(
            "%(field)s cannot go with a storm, which has no cordon. Forecast the fire apart.", field="cargo"
        )
    check_cargo(cargo, stored.listed.classes if stored.listed else ())
    if stored.scenario.closures or stored.scenario.pins or stored.scenario.exclusions:
        check_orders(layout, stored.scenario, stored.goods, [snapshot for _proposal, snapshot in seen])
    return [
        UsedSnapshot(
            proposal=proposal,
            snapshot=snapshot.model_dump(mode="json", exclude_defaults=True),
            was_approved=proposal.status == Status.APPROVED,
            used_at=now,
        )
        for proposal, snapshot in seen
    ]


@transaction.atomic
def _queue(
    organisation: Organisation,
    actor: User | None,
    forecast: Forecast,
    used: Sequence[UsedSnapshot],
    optimise: bool = True,
    queue: Queue = Queue.INTERACTIVE,
) -> Forecast:
    owner = ownership(organisation, actor)
    sources = (forecast.terminal, forecast.incident, forecast.based_on)
    if any(source and source.filed_to_id != owner["filed_to_id"] for source in sources):
        owner["filed_to_id"] = None  # or the supervisor would see, through this, what was never filed to it
    for name, value in owner.items():
        setattr(forecast, name, value)
    forecast.save()
    for snapshot in used:
        snapshot.forecast = forecast
    UsedSnapshot.objects.bulk_create(used)
    forecast.job = job_enqueue(
        "cases.forecasts.tasks.run_forecast",
        queue=queue,
        owner=forecast,
        forecast_id=forecast.pk,
        optimise=optimise,
    )
    forecast.save(update_fields=["job"])
    after = {"engine": forecast.engine, "model_version": forecast.model_version, "based_on": forecast.based_on_id}
    audit(actor, "forecast.create", forecast, after=after)
    return forecast
