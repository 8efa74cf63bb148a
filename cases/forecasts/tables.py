"""Every table of a finished forecast, for CSV, Excel and the Word report."""

from collections.abc import Callable

from django.utils.translation import gettext as _

from cases.exports.tables import Table
from cases.forecasts.comparison import comparison
from cases.forecasts.inputs import SOURCES, inputs_of, orders_of
from cases.forecasts.models import Forecast
from cases.forecasts.schedule import crew_orders, priorities
from cases.forecasts.sightings import sightings_of
from cases.forecasts.stored import Stored
from cases.forecasts.wording import ACTIONS, CAUSES, STRATEGIES, recovery_label
from graphs.proposals.models import Status
from ml.port.metrics import Resilience, degradation


def metrics_columns(rt_means: str = "restoration") -> list[str]:
    return [f"{_('Peak loss')} (PRL)", f"{recovery_label(rt_means)} (RT, h)", f"{_('Port-hours lost')} (RA)"]


def metrics_cells(prl: float, rt: float | None, ra: float) -> Resilience | tuple[float, str, float]:
    prl, ra = round(prl, 4), round(ra, 3)
    return (prl, _("Not recovered"), ra) if rt is None else Resilience(prl, round(rt, 2), ra)


def _safety(forecast: Forecast) -> Table:
    safety = Stored(forecast).safety
    distances = safety and {
        _("Cordon"): safety.cordon_m,
        _("Clear at once"): safety.isolation_m,
        _("Crews' stand-off"): safety.stand_off_m,
        _("Downwind"): safety.downwind_m,
    }
    rows = [(label, metres) for label, metres in (distances or {}).items() if metres]
    return Table(_("People first"), [_("Zone"), _("Distance (m)")], rows)


def _metrics(forecast: Forecast) -> Table:
    result = Stored(forecast).result
    rows = [(STRATEGIES[key].name, *metrics_cells(c.prl, c.rt, c.ra)) for key, c in result.strategies.items()]
    return Table(_("Strategies"), [_("Strategy"), *metrics_columns(result.rt_means)], rows)


def _curves(forecast: Forecast) -> Table:
    rows = [
        (STRATEGIES[key].name, hour, *values)
        for key, curve in Stored(forecast).result.strategies.items()
        for hour, values in enumerate(zip(curve.s, curve.low, curve.high, degradation(curve.s).round(4), strict=True))
    ]
    return Table(_("Curves"), [_("Strategy"), _("Hour"), "S(t)", _("Band, low"), _("Band, high"), "SFDI"], rows)


def _facilities(forecast: Forecast) -> Table:
    stored = Stored(forecast)
    hours = [f"+{hour} h" for hour in range(stored.scenario.hours + 1)]
    rows = [
        (curve.id, stored.place(curve.id), curve.lon, curve.lat, stored.facilities[curve.id].assumed, *curve.fi)
        for curve in stored.result.facilities
    ]
    return Table(_("Function by facility"), ["id", _("Facility"), "lon", "lat", _("Assumed"), *hours], rows)


def _schedule(forecast: Forecast) -> Table:
    columns = [_("Crew"), _("Facility"), _("Job"), _("Sets out (h)"), _("Starts (h)"), _("Ends (h)")]
    columns += [_("Chance that it is needed"), _("Pinned"), _("Only after the all-clear")]
    rows = []
    for crew in crew_orders(Stored(forecast)):
        for line in crew.lines:
            figures = [round(x, 2) for x in (line.job.depart_h, line.job.start_h, line.job.end_h, line.job.chance)]
            rows.append((crew.label, line.place, line.action, *figures, line.job.pinned, line.needs_all_clear))
    return Table(_("Crew schedule"), columns, rows)


def _priorities(forecast: Forecast) -> Table:
    columns = [_("Crew"), _("Priority"), _("Facility"), _("Job"), _("Not before (h)"), _("Only after the all-clear")]
    rows = [
        (crew, job.rank, place, ACTIONS[job.action], job.not_before_h, needs_all_clear)
        for crew, lines in priorities(Stored(forecast))
        for job, place, _is_assumed, needs_all_clear in lines
    ]
    return Table(_("Priorities"), columns, rows)


def _paths(forecast: Forecast) -> Table:
    stored = Stored(forecast)
    rows = [
        (number, round(path.chance, 3), stored.place(step.facility), CAUSES[step.cause], round(step.hour, 1))
        for number, path in enumerate(stored.result.paths, start=1)
        for step in path.steps
    ]
    return Table(_("Likeliest paths"), [_("Path"), _("Chance"), _("Facility"), _("Cause"), _("Hour")], rows)


def _protection(forecast: Forecast) -> Table:
    stored = Stored(forecast)
    rows = [(stored.place(p.facility), round(p.ra_saved_h, 3), round(p.share, 3)) for p in stored.result.protections]
    return Table(_("Worth protecting"), [_("Facility"), _("Port-hours saved"), _("Share of the loss")], rows)


def _observations(forecast: Forecast) -> Table:
    rows = [
        (snapshot.hour, "; ".join(phrases), s, Status(proposal.status).label, is_used)
        for proposal, snapshot, is_used, s, phrases in sightings_of(Stored(forecast))
    ]
    columns = [_("Hour"), _("What was seen"), "S(t)", _("Review"), _("Used by this forecast")]
    return Table(_("Observations"), columns, rows)


def _inputs(forecast: Forecast) -> Table:
    stored = Stored(forecast)
    rows = [
        *((row.label, row.value, SOURCES[row.source]) for row in inputs_of(stored)),
        *((_("Your orders"), order.text, "") for order in orders_of(stored)),
        (_("Layout edition"), forecast.layout_edition, ""),
        (_("Engine"), forecast.model_version if stored.result.engine == "stgnn" else _("Physical simulator"), ""),
        (_("Random seed"), stored.scenario.seed, ""),
    ]
    return Table(_("Inputs"), [_("Input"), _("Value"), _("Source")], rows)


def comparison_table(this: Stored, other: Stored) -> Table:
    compared = comparison(this, other)
    rows = [(group, *row) for group, lines in compared["groups"] for row in lines]
    return Table(_("Side by side"), ["", "", *reversed(compared["names"])], rows)


TABLES: dict[str, Callable[[Forecast], Table]] = {
    "safety": _safety,
    "metrics": _metrics,
    "schedule": _schedule,
    "priorities": _priorities,
    "paths": _paths,
    "protection": _protection,
    "observations": _observations,
    "inputs": _inputs,
    "curves": _curves,
    "facilities": _facilities,
}
