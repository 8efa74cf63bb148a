"""An incident's hours, laid out for its page."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from cases.exports.tables import Table
from cases.timeline.selectors import Hour
from cases.timeline.wording import ATTRIBUTES, GROUPS, key_label, value_text
from graphs.proposals.snapshots import Evidence, Key, Support
from ml.port.snapshots import EDGE_TYPES, Snapshot
from ml.timeline.building import Timeline
from portal.web.wording import say

HOURS_SHOWN = 24
_ORDER = {attribute: place for place, attribute in enumerate(ATTRIBUTES)}
_BEFORE_THE_EVENT = ("cargo", "management")


class Cell(NamedTuple):
    text: str
    is_inferred: bool
    is_disputed: bool
    is_new: bool  # or changed since the hour before


class Said(NamedTuple):
    """One value, and the rival values, each with its evidence."""

    hour: int
    label: str
    is_inferred: bool
    support: Support
    sides: list[tuple[str, list[Evidence]]]


def table_rows(hours: Sequence[Hour], names: Snapshot) -> list[tuple[str, list[tuple[str, list[Cell | None]]]]]:
    """Rows by group. Cargo never changes, and the layout's own edges would swamp the rest, so neither has rows."""
    stated = {key for hour in hours for key in hour.support}
    keys = {key: None for hour in hours for key in hour.values if key.group not in EDGE_TYPES or key in stated}
    subjects = {name: place for place, name in enumerate(dict.fromkeys(key.id for key in keys))}
    groups: dict[str, list[tuple[str, list[Cell | None]]]] = {group: [] for group in GROUPS if group != "cargo"}
    for key in sorted(keys, key=lambda key: (subjects[key.id], _ORDER.get(key.attribute, len(_ORDER)))):
        if not (is_timeless(key) or key.attribute == "location"):
            cells = [_cell(key, hour, before, names) for before, hour in zip([None, *hours], hours, strict=False)]
            groups[key.group].append((key_label(key, names).removeprefix(f"{GROUPS[key.group]} · "), cells))
    return [(str(GROUPS[group]), rows) for group, rows in groups.items() if rows]


def is_timeless(key: Key) -> bool:
    return key.group in _BEFORE_THE_EVENT and key.attribute != "response_level"


def _cell(key: Key, hour: Hour, before: Hour | None, names: Snapshot) -> Cell | None:
    if (reading := hour.values.get(key)) is None:
        return None
    earlier = before and before.values.get(key)
    is_new = key in hour.support or not earlier or earlier.value != reading.value
    is_disputed = key in hour.support and bool(hour.support[key].rivals)
    return Cell(value_text(key, reading.value, names), reading.basis == "inferred", is_disputed, is_new)


def said_in(hour: Hour, names: Snapshot) -> list[Said]:
    said = []
    for key, support in hour.support.items():
        sides = [
            (hour.values[key].value, support.evidence),
            *((rival.value, rival.evidence) for rival in support.rivals),
        ]
        worded = [(value_text(key, value, names), evidence) for value, evidence in sides]
        said.append(Said(hour.hour, key_label(key, names), hour.values[key].basis == "inferred", support, worded))
    return said


def events_table(timeline: Timeline) -> Table:
    names = {place.id: place.name for place in timeline.facilities}
    return Table(
        _("Timeline"),
        [
            _("time"),
            _("Hours since the first event"),
            _("Exact time"),
            _("Event"),
            _("Facility"),
            _("Source"),
            _("Evidence"),
        ],
        (
            [
                event.time,
                event.hours,
                event.precision == "exact",
                say(event.kind),
                names.get(event.facility or ""),
                seen.source,
                seen.quote,
            ]
            for event in timeline.events
            for seen in (telling.evidence for telling in event.tellings)
        ),
    )


def hours_table(hours: Sequence[Hour], names: Snapshot) -> Table:
    def rows() -> Iterator[list[Any]]:
        for hour in hours:
            for key, reading in hour.values.items():
                value = (
                    reading.value if isinstance(reading.value, int | float) else value_text(key, reading.value, names)
                )
                yield [hour.hour, GROUPS[key.group], key_label(key, names), value, reading.basis == "inferred"]

    return Table(_("Hour by hour"), [_("Hour"), _("Group"), _("Item"), _("Value"), _("Inferred")], rows())
