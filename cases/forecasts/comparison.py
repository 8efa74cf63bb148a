"""Two forecasts side by side: what was asked differently, and what that changed."""

from typing import Any, NamedTuple

from django.utils.translation import gettext

from cases.forecasts.charts import comparison_figure
from cases.forecasts.inputs import inputs_of, orders_of
from cases.forecasts.models import Engine
from cases.forecasts.stored import Stored
from cases.forecasts.wording import STRATEGIES, recovery_label, recovery_text

ABSENT = "—"


class Row(NamedTuple):
    label: str
    other: str
    this: str


def comparison(this: Stored, other: Stored) -> dict[str, Any]:
    shared = [key for key in STRATEGIES if key in this.result.strategies and key in other.result.strategies]
    best = min(shared[1:], key=lambda key: this.result.strategies[key].ra)
    names = (gettext("This forecast"), gettext("Forecast %(number)s") % {"number": other.forecast.pk})
    return {
        "other": other.forecast,
        "names": names,
        "groups": [
            (gettext("What differs"), [row for row in _rows(_asked(other), _asked(this)) if row.other != row.this]),
            (gettext("People first"), _rows(_distances(other), _distances(this))),
            *((STRATEGIES[key].name, _rows(_metrics(other, key), _metrics(this, key))) for key in ("none", best)),
        ],
        "figure": comparison_figure(this.result, other.result, names, best),
    }


def is_same_answer(this: Stored, other: Stored) -> bool:
    """In all that both have worked out so far."""
    ours, theirs = this.result, other.result
    curves_agree = all(theirs.strategies.get(key, curve) == curve for key, curve in ours.strategies.items())
    return curves_agree and (ours.facilities, ours.safety) == (theirs.facilities, theirs.safety)


def _rows(other: dict[str, str], this: dict[str, str]) -> list[Row]:
    return [Row(label, other.get(label, ABSENT), this.get(label, ABSENT)) for label in this | other]


def _asked(stored: Stored) -> dict[str, str]:
    forecast = stored.forecast
    engine = forecast.model_version if stored.result.engine == "stgnn" else str(Engine.SIMULATOR.label)
    return {
        gettext("Terminal"): forecast.terminal_name,
        gettext("Layout edition"): str(forecast.layout_edition or ABSENT),
        **{row.label: row.value for row in inputs_of(stored)},
        **{order.text: gettext("Yes") for order in orders_of(stored)},
        gettext("Observations"): str(len(stored.snapshots)),
        gettext("Engine"): engine,
        gettext("Random seed"): str(stored.scenario.seed),
    }


def _distances(stored: Stored) -> dict[str, str]:
    if (safety := stored.result.safety) is None:
        return {}
    distances = {gettext("Cordon"): safety.cordon_m, gettext("Downwind"): safety.downwind_m}
    return {label: f"{metres:,.0f} m" for label, metres in distances.items() if metres}


def _metrics(stored: Stored, strategy: str) -> dict[str, str]:
    curve = stored.result.strategies[strategy]
    return {
        gettext("Peak loss"): f"{curve.prl:.1%}",
        recovery_label(stored.result.rt_means): recovery_text(curve.rt),
        gettext("Port-hours lost"): f"{curve.ra:.2f}",
    }
