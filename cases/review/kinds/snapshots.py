"""One hour's state, beside its sources, the site plan and the hours around it."""

import json
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from cases.review.kinds import snapshot_edits
from cases.review.kinds.base import Correction, ItemKind
from cases.review.kinds.snapshot_event import other_hours
from cases.review.kinds.snapshot_sources import Sources
from cases.timeline.wording import choices_of, key_label, value_text
from graphs.proposals.models import Proposal
from graphs.proposals.snapshots import Key, SnapshotContent, Support
from ml.port.snapshots import Reading, Snapshot, values_of

HOURS_BEFORE, HOURS_AFTER = 2, 1  # documented ones, as columns
PERCENTAGES = frozenset({"damage_ratio", "deviation_rate"})
TEXTS = frozenset({"name", "declared_name", "un", "hazard_class", "origin", "working_on"})
NEW_FACILITY = [Key("facilities", "", name) for name in snapshot_edits.SHOWN_BY_A_REGION]


class Cell(NamedTuple):
    text: str = ""
    is_inferred: bool = False
    is_changed: bool = False  # since the last hour that says anything of it

    @property
    def style(self) -> str:
        return "inferred " * self.is_inferred + "changed" * self.is_changed


@dataclass
class Row:
    key: Key
    label: str
    before: list[Cell] = field(default_factory=list)
    now: Cell = field(default_factory=Cell)
    after: list[Cell] = field(default_factory=list)
    value: str = ""  # as its field holds it
    holds_words: bool = False
    support: Support | None = None
    sources: list[int] = field(default_factory=list)
    rivals: list[dict[str, Any]] = field(default_factory=list)

    @property
    def name(self) -> str:
        return json.dumps(self.key)

    @property
    def choices(self) -> dict[str, str]:
        return dict(choices_of(self.key) or ())

    @property
    def form(self) -> str:
        """How the browser turns its field into a value."""
        if self.choices or self.key.attribute in TEXTS or self.holds_words:
            return "text"
        return (
            "percent"
            if self.key.attribute in PERCENTAGES
            else "point"
            if self.key.attribute == "location"
            else "number"
        )


def _typed(key: Key, value: Any) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(map(str, value))
    if isinstance(value, str):
        return value
    return f"{round(value * (100 if key.attribute in PERCENTAGES else 1), 3):.15g}"


def _cells(key: Key, hours: list[dict[Key, Reading[Any]]], names: Snapshot) -> list[Cell]:
    cells, last = [], None
    for number, values in enumerate(hours):
        if reading := values.get(key):
            is_changed = number > 0 and reading.value != last
            cells.append(Cell(value_text(key, reading.value, names), reading.basis == "inferred", is_changed))
            last = reading.value
        else:
            cells.append(Cell())
    return cells


def _details(proposal: Proposal, stored: Any) -> dict[str, Any]:
    content = SnapshotContent.model_validate(stored)
    snapshot, others = Snapshot.model_validate(content.snapshot), other_hours(proposal, content)
    earlier = [other for other in others if other.hour <= snapshot.hour]
    later = [other for other in others if other.hour > snapshot.hour][:HOURS_AFTER]
    hours, at = [values_of(hour) for hour in (*earlier, snapshot, *later)], len(earlier)
    first = max(at - HOURS_BEFORE, 0)
    # Every value of this hour, so that nothing is approved unseen, and the facilities of the hours beside it.
    named = {key: hour for hour, values in zip((*earlier, snapshot, *later), hours, strict=True) for key in values}
    keys = dict.fromkeys(
        [*hours[at], *(key for values in hours[first:] for key in values if key.group == "facilities")]
    )
    supports, sources = {support.key: support for support in content.support}, Sources(proposal, content)

    rows = []
    for key in sorted(keys, key=lambda key: (key.group != "facilities", key.group, len(key.id), key.id)):
        cells, reading, support = _cells(key, hours, named[key]), hours[at].get(key), supports.get(key)
        row = Row(key, key_label(key, named[key]), cells[first:at], cells[at], cells[at + 1 :], support=support)
        row.value = _typed(key, reading.value) if reading else ""
        row.holds_words = reading is not None and isinstance(reading.value, str)
        row.sources = sources.numbers(support.evidence if support else [])
        row.rivals = [
            {
                "value": _typed(key, it.value),
                "text": value_text(key, it.value, snapshot),
                "sources": sources.numbers(it.evidence),
            }
            for it in (support.rivals if support else [])
        ]
        rows.append(row)

    states = {
        state.id: state.function() for hour in (*earlier, snapshot) for state in hour.facilities if state.function()
    }
    shown = {key.id: state.name or key.id for key in keys for state in named[key].facilities if state.id == key.id}
    blank = [Cell()] * (at - first), Cell(), [Cell()] * len(later)
    return {
        "content": content,
        "hour": snapshot.hour,
        "before": [other.hour for other in earlier[first:]],
        "after": [other.hour for other in later],
        "groups": [list(group) for _key, group in groupby(rows, lambda row: row.key[:2])],
        "facilities": shown,
        "new_rows": [Row(key, key_label(key, snapshot), *blank) for key in NEW_FACILITY],
        "sources": list(sources.found.values()),
        "passage": "" if sources.found else proposal.span.of(proposal.document.text),
        "data": {
            "lost": {name: 1 - function.value for name, function in states.items() if function},
            "areas": sources.areas,
        },
    }


def _summary(content: Any) -> str:
    return _("Hour %(hour)s") % {"hour": content["snapshot"]["hour"]}


def _differences(before: Any, after: Any) -> list[str]:
    old, new = (Snapshot.model_validate(content["snapshot"]) for content in (before, after))
    was, now = values_of(old), values_of(new)
    return [
        f"{key_label(key, new if key in now else old)}: {value_text(key, now[key].value, new) if key in now else '–'}"
        for key in was | now
        if was.get(key) != now.get(key)
    ] or [_("Another outline")]


KIND = ItemKind(
    "review/kinds/snapshot.html",
    _summary,
    _details,
    Correction(snapshot_edits.SnapshotChangesSerializer, snapshot_edits.correct),
    differences=_differences,
    weight=5,
)
