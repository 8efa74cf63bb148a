"""What a forecast's terms are called on its pages and in its tables."""

from typing import Any, NamedTuple, get_args

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from ml.port.layouts.layout import CREW_LABELS, CrewType
from ml.port.scenario import ResponseLevel
from portal.notices import Notice
from portal.web.wording import say


class Strategy(NamedTuple):
    name: Any
    meaning: Any
    number: int  # of its colour
    dash: str  # so that lines differ in more than colour


STRATEGIES = {
    "none": Strategy(_("No intervention"), _("Nobody fights the fire or repairs."), 1, "dot"),
    "random": Strategy(_("Random order"), _("Crews take jobs in no particular order."), 2, "dashdot"),
    "centrality": Strategy(_("Most central first"), _("First what the most routes pass through."), 3, "longdash"),
    "path_blocking": Strategy(_("Block the spread"), _("First what could pass the most damage on."), 4, "dash"),
    "optimised": Strategy(
        _("Optimised schedule"), _("Each hour, crews are reassigned to what is most urgent."), 5, "solid"
    ),
}
MISDECLARATIONS = {
    "category": _("Declared as other goods"),
    "weight": _("Weight understated"),
    "temperature_control": _("Need for cooling not declared"),
}
LEVELS = dict(zip(get_args(ResponseLevel), (_("Level I"), _("Level II"), _("Level III"), _("Level IV")), strict=True))
WEIGHTINGS = {"betweenness": _("Routes through it"), "capacity": _("Its handling capacity")}
ORDERS = {"pins": _("Send a crew"), "exclusions": _("Keep crews away"), "closures": _("Closure order")}
ACTIONS = {"suppress": _("Fight the fire"), "repair": _("Repair")}
HOW_TO_FOLLOW = _(
    "A free crew takes the first job on its list that needs doing, that it can reach safely and that no other crew "
    "has. It finishes that job. Jobs that are not listed come last."
)
CAUSES = {
    "cargo": _("the burning cargo"),
    "blast": _("the blast"),
    "storm": _("the storm"),
    "observed": _("already hit"),
    "fire": _("fire spreads"),
    "spill": _("a spill drifts"),
    "dependency": _("supply is cut"),
}
FACILITY_STATES = {
    "burning": _("Burning"),
    "damaged": _("Damaged"),
    "destroyed": _("Destroyed"),
    "blocked": _("Blocked"),
    "flooded": _("Flooded"),
    "polluted": _("Polluted"),
    "closed": _("Out of use"),
    "normal": _("Undamaged"),
}
ONE_CREW = {
    CrewType.FIRE_ENGINE: _("Fire engine %(number)s"),
    CrewType.FIREBOAT: _("Fireboat %(number)s"),
    CrewType.CLEARANCE: _("Clearance vehicle %(number)s"),
    CrewType.MAINTENANCE: _("Maintenance crew %(number)s"),
    CrewType.OIL_RECOVERY: _("Oil recovery vessel %(number)s"),
}


def crew_label(name: str) -> str:
    """Of one crew, such as "fire_engine-2", or of all of a type, such as "fire_engine"."""
    kind, _dash, number = name.partition("-")
    return str(ONE_CREW[CrewType(kind)]) % {"number": number} if number else say(CREW_LABELS[CrewType(kind)])


def with_labels(notice: Notice, **values: str) -> str:
    """An engine's message, with its crew called as the page calls it, and any other of its values replaced."""
    crew = {"crew": crew_label(str(notice.values["crew"]))} if "crew" in notice.values else {}
    return say(Notice(notice.template, notice.values | crew | values))


def recovery_label(means: str) -> str:
    """What RT measures: only a closure order tells a forecast when work may start again."""
    return gettext("Time to reopening") if means == "reopening" else gettext("Time to physical restoration")


def recovery_text(rt: float | None) -> str:
    if rt is None:
        return gettext("Not recovered")
    return f"{rt:.1f} h" if rt else gettext("Never below 90%")
