"""A finished forecast in the words and pictures of its page."""

import json
from typing import Any, NamedTuple

from django.utils.translation import gettext

from cases.forecasts.charts import curves_figure, schedule_figure
from cases.forecasts.forms import in_form_words
from cases.forecasts.models import Engine
from cases.forecasts.schedule import crew_orders, priorities
from cases.forecasts.sightings import Sighting, sightings_of
from cases.forecasts.stored import Stored
from cases.forecasts.wording import CAUSES, STRATEGIES, Strategy, recovery_label, recovery_text, with_labels
from cases.forecasts.zones import flooding, zones_of
from cases.incidents.models import Label
from cases.terminals.drawing import draw
from graphs.proposals.models import Status
from ml.port import results
from ml.port.physics.storm import FLOOD_STOPS_M, QUAY_STOPS_MS
from ml.port.scenario import Scenario

TIE = 0.02  # strategies whose resilience areas are within this share of each other cannot be told apart
QUIET_LOSS = 0.005
LISTED = 5  # paths, and facilities to protect


class StrategyRow(NamedTuple):
    strategy: Strategy
    curve: results.StrategyCurve
    is_best: bool

    @property
    def peak(self) -> str:
        return f"{self.curve.prl:.1%}"

    @property
    def recovery(self) -> str:
        return recovery_text(self.curve.rt)


def report(stored: Stored) -> dict[str, Any]:
    result, sightings = stored.result, sightings_of(stored)
    return {
        "result": result,
        "engine": Engine(result.engine).label,
        "figure": curves_figure(result, sightings),
        "notes": [in_form_words(notice) for notice in (*result.notices, *stored.layout.notes)],
        **dangers(stored),
        **_verdict(result),
        **_schedule(stored),
        **_spread(stored),
        **_evidence(stored, sightings),
    }


def dangers(stored: Stored) -> dict[str, Any]:
    """What the page and the printed orders both lead with."""
    drawing, scenario = draw(stored.layout), stored.scenario
    if scenario.storm:
        return {"drawing": drawing, **flooding(stored.layout, scenario.storm.surge_m), **_storm_warnings(scenario)}
    assert scenario.origin
    return {
        "drawing": drawing,
        "safety": stored.safety,
        "origin": drawing.place(scenario.origin),
        "zones": zones_of(stored, drawing),
        "wind_from": stored.winds[stored.restart_h],
    }


def _storm_warnings(scenario: Scenario) -> dict[str, Any]:
    limits = {"wind": f"{QUAY_STOPS_MS:g}", "depth": f"{FLOOD_STOPS_M:g}"}
    shelter = gettext(
        "Crews stay in shelter while the wind is above %(wind)s m/s or the water deeper than %(depth)s m."
    )
    warnings = [shelter % limits]
    if not (has_water_level := "storm.surge_m" not in scenario.assumed):
        warnings.append(
            gettext("No water level was given, so this forecast has no flooding. Give one if a surge may come.")
        )
    return {"storm_warnings": warnings, "has_water_level": has_water_level}


def _verdict(result: results.Forecast) -> dict[str, Any]:
    untouched, best = result.strategies["none"], result.strategies[result.best_strategy]
    helps = untouched.prl >= QUIET_LOSS and best.ra < (1 - TIE) * untouched.ra
    rows = [
        StrategyRow(strategy, result.strategies[key], helps and key == result.best_strategy)
        for key, strategy in STRATEGIES.items()
        if key in result.strategies
    ]
    return {
        "rows": rows,
        "recovery_label": recovery_label(result.rt_means),
        "untouched": untouched,
        "peak_hour": untouched.s.index(min(untouched.s)),
        "is_quiet": untouched.prl < QUIET_LOSS,
        "best": next((row.strategy for row in rows if row.is_best), None),
        "saved": 1 - best.ra / untouched.ra if helps else 0,
        "as_good": [row.strategy.name for row in rows if not row.is_best and row.curve.ra <= (1 + TIE) * best.ra],
    }


def _schedule(stored: Stored) -> dict[str, Any]:
    if (optimisation := stored.result.optimisation) is None:
        return {"first_jobs": priorities(stored)}
    crews = crew_orders(stored)
    return {
        "crews": crews,
        "gantt": schedule_figure(stored) if crews else None,
        "unmet_pins": [with_labels(notice) for notice in stored.result.notices if "crew" in notice.values],
        "baseline": STRATEGIES[optimisation.baseline].name,
        "gain_is_clear": _is_clear(optimisation.gain_h, optimisation.gain_error_h),
        "assumes": _what_the_curve_assumes(optimisation),
    }


def _is_clear(gain_h: float, error_h: float) -> bool:
    return gain_h > max(2 * error_h, 0.005)


def _what_the_curve_assumes(optimisation: results.Optimisation) -> list[str]:
    """The page, the printed orders and the Word report all say this."""
    sentences = [
        gettext(
            "The timetable is one typical run. The optimised curve assumes that crews are reassigned each hour to what "
            "is then burning or damaged, so record observations as things change."
        )
    ]
    if (gain := optimisation.list_gain_h) is None:
        return sentences
    if _is_clear(gain, optimisation.list_gain_error_h):
        worth = gettext("Alone, those save %(gain)s port-hours more than “%(baseline)s”.")
    elif _is_clear(-gain, optimisation.list_gain_error_h):
        worth = gettext("Alone, those lose %(gain)s port-hours more than “%(baseline)s”.")
    else:
        worth = gettext("Alone, those do about as well as “%(baseline)s”.")
    return [
        *sentences,
        gettext("A crew that nobody reassigns follows the printed priorities, not the timetable."),
        worth % {"gain": f"{abs(gain):.2f}", "baseline": STRATEGIES[optimisation.baseline].name},
    ]


def _spread(stored: Stored) -> dict[str, Any]:
    result, scenario = stored.result, stored.scenario
    lost = {curve.id: [round(100 * (1 - fi)) for fi in curve.fi] for curve in result.facilities}
    return {
        "damage": {
            "lost": {name: hours for name, hours in lost.items() if any(hours)},  # per cent, by hour
            "s": result.strategies["none"].s,
            "winds": [] if scenario.storm else stored.winds,
        },
        "paths": [
            {
                "chance": path.chance,
                "ids": json.dumps([step.facility for step in path.steps]),
                "steps": [(stored.place(step.facility), CAUSES[step.cause], step.hour) for step in path.steps],
            }
            for path in result.paths[:LISTED]
        ],
        "protections": [(stored.place(saving.facility), saving) for saving in result.protections[:LISTED]],
    }


def _evidence(stored: Stored, sightings: list[Sighting]) -> dict[str, Any]:
    used = stored.forecast.used.all()
    unreviewed = [row for row in used if not row.was_approved]
    approved_since = {
        seen.proposal.pk for seen in sightings if seen.is_used and seen.proposal.status == Status.APPROVED
    }
    incident = stored.forecast.incident
    # A reconstruction's first forecast is made without what was seen on purpose, to be held against it.
    is_unaided = bool(sightings and not used and incident and incident.label == Label.RECONSTRUCTION)
    has_changed = len(sightings) != len(used) or not all(seen.is_used for seen in sightings)
    return {
        "sightings": sightings,
        "used_count": len(used),
        "unreviewed_hours": sorted(
            {row.snapshot["hour"] for row in unreviewed if row.proposal_id not in approved_since}
        ),
        "is_outdated": has_changed and not is_unaided,
        "is_unaided": is_unaided,
    }
