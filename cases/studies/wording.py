"""What a study's terms are called, and its findings as sentences."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from cases.forecasts.wording import LEVELS, MISDECLARATIONS, STRATEGIES
from ml.port.studies.design import Design, Experiment
from ml.port.studies.results import Ranking

EXPERIMENTS: dict[Experiment, Any] = {
    "strategies": _("Repair strategies"),
    "weather": _("Wind and temperature"),
    "misdeclaration": _("Misdeclaration type and deviation"),
    "governance": _("Regulation and response level"),
}
FIELDS = {
    "strategy": _("Strategy"),
    "misdeclaration": _("Misdeclaration"),
    "deviation": _("Deviation (0 to 1)"),
    "wind_speed_ms": _("Wind speed (m/s)"),
    "temperature_c": _("Temperature (°C)"),
    "regulatory_intensity": _("Regulation (0 to 1)"),
    "response_level": _("Response level"),
}
STRATEGY_NAMES = {key: strategy.name for key, strategy in STRATEGIES.items() if key != "optimised"}
VERDICTS = {"agrees": _("Agrees"), "disagrees": _("Disagrees"), "unclear": _("No clear difference")}
_WORDS: dict[Any, Any] = {**STRATEGY_NAMES, **MISDECLARATIONS, **LEVELS}
_PATTERNS = {
    "wind_speed_ms": "%(value)s m/s",
    "temperature_c": "%(value)s °C",
    "deviation": _("deviation %(value)s"),
    "regulatory_intensity": _("regulation %(value)s"),
}


def level_of(value: str | float) -> str | float:
    """A condition's value for a table: a word in the reader's language, or the number."""
    return str(_WORDS[value]) if isinstance(value, str) else value


def level_text(value: str | float) -> str:
    return str(_WORDS[value]) if isinstance(value, str) else f"{value:g}"


def condition_text(condition: Mapping[str, str | float]) -> str:
    phrases = [
        str(_PATTERNS.get(name, "%(value)s")) % {"value": level_text(condition[name])}
        for name in FIELDS  # PostgreSQL does not keep the order of a stored object's keys
        if name in condition
    ]
    return " · ".join(phrases)


def cargo_text(design: Design) -> str:
    cargo = design.cargo
    values = {"mass": f"{cargo.mass_t:g}", "un": cargo.un, "division": cargo.hazard_class}
    if cargo.un:
        return gettext("Fire in %(mass)s t of UN %(un)s") % values
    return gettext("Fire in %(mass)s t of class %(division)s") % values


def names_of(strategies: list[Any]) -> str:
    return " / ".join(str(STRATEGY_NAMES[strategy]) for strategy in strategies)


def ranking_text(ranking: Ranking) -> str:
    if ranking.tied:
        return gettext("Tied within noise: %(strategies)s.") % {"strategies": names_of([ranking.best, *ranking.tied])}
    values = {"strategy": names_of([ranking.best]), "hours": f"{ranking.lead_h.value:.2g}"}
    return gettext("Best: %(strategy)s, which loses %(hours)s h less of the port's work than the next.") % values
