"""One hour's state, beside its sources, the site plan and the hours around it."""

import json
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext as _

from cases.review.kinds import snapshot_edits
from cases.review.kinds.base import Correction, ItemKind
from cases.review.kinds.snapshot_edits import all_evidence, corners, facility_areas, layout_of, regions_of
from cases.review.kinds.wording import choices_of, key_label
from cases.sources.highlighting import highlight
from graphs.proposals.models import Kind, Proposal, Status
from graphs.proposals.snapshots import Evidence, Key, SnapshotContent, Support
from graphs.sources.models import Document, Purpose
from graphs.spans import Span
from ml.port.snapshots import Reading, Snapshot, values_of

HOURS_BEFORE, HOURS_AFTER = 3, 2  # documented ones, as columns
QUOTE_CONTEXT = 40
PERCENTAGES = frozenset({"damage_ratio", "functional_index", "regulatory_intensity", "deviation_rate"})
TEXTS = frozenset({"name", "declared_name", "un", "hazard_class", "origin", "working_on"})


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
        if self.choices or self.key.attribute in TEXTS:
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
    return f"{round(value * (100 if key.attribute in PERCENTAGES else 1), 2):.15g}"


def _worded(key: Key, value: Any) -> str:
    text = _typed(key, value)
    return str(dict(choices_of(key) or ()).get(text, text)) + ("%" if key.attribute in PERCENTAGES else "")


def _other_hours(proposal: Proposal, content: SnapshotContent) -> list[Snapshot]:
    """Of the same event, in order. Rejected ones are used nowhere."""
    typed = Q(purpose=Purpose.OBSERVATION, organisation=proposal.organisation_id)
    documents = Document.objects.filter(Q(incidents__documents=proposal.document_id) | Q(pk=proposal.document_id))
    same_event = Q(document__in=documents)
    if content.case:
        same_event |= Q(document__in=Document.objects.filter(typed), content__case=content.case)
    others = Proposal.objects.filter(same_event, kind=Kind.SNAPSHOT).exclude(
        Q(pk=proposal.pk) | Q(status=Status.REJECTED)
    )
    snapshots = map(Snapshot.model_validate, others.order_by("id").values_list("content__snapshot", flat=True))
    return sorted(snapshots, key=lambda snapshot: snapshot.hour)


def _cells(key: Key, hours: list[dict[Key, Reading[Any]]]) -> list[Cell]:
    cells, last = [], None
    for number, values in enumerate(hours):
        if reading := values.get(key):
            is_changed = number > 0 and reading.value != last
            cells.append(Cell(_worded(key, reading.value), reading.basis == "inferred", is_changed))
            last = reading.value
        else:
            cells.append(Cell())
    return cells


class _Sources:
    """The passages and pictures behind a snapshot, each once and with a number."""

    def __init__(self, proposal: Proposal, content: SnapshotContent) -> None:
        self.found: dict[tuple[Any, ...], dict[str, Any]] = {}
        self._texts = {proposal.document_id: proposal.document.text}
        self._regions, self._cited = regions_of(content), list(all_evidence(content))
        self._areas = facility_areas(layout_of(content)) if any(it.area_m2 for _id, it in self._regions) else {}

    def numbers(self, evidence: list[Evidence]) -> list[int]:
        return sorted({self._number(it) for it in evidence})

    def _number(self, evidence: Evidence) -> int:
        identity = (
            (evidence.document, evidence.second)
            if evidence.picture
            else (evidence.document, evidence.span, evidence.quote)
        )
        if identity not in self.found:
            shown = self._picture(evidence) if evidence.picture else self._passage(evidence)
            self.found[identity] = {"number": len(self.found) + 1, "evidence": evidence} | shown
        return int(self.found[identity]["number"])

    def _passage(self, evidence: Evidence) -> dict[str, Any]:
        if evidence.span is None:
            return {"quote": evidence.quote}
        if evidence.document not in self._texts:
            self._texts[evidence.document] = Document.objects.only("text").get(pk=evidence.document).text
        start, end = evidence.span
        window = Span(max(start - QUOTE_CONTEXT, 0), end + QUOTE_CONTEXT)
        text = window.of(self._texts[evidence.document])
        return {"quote": highlight(text, [(Span(start, end), "object")], offset=window.start)}

    def _picture(self, evidence: Evidence) -> dict[str, Any]:
        address = reverse("documents:picture", args=[evidence.document])
        regions = [
            {
                "number": number,
                "facility": name,
                "outline": corners(it),
                "m2": it.area_m2,
                "whole": self._areas.get(name),
                "measures": [key.attribute for key, cited in self._cited if (key.id, cited) == (name, it)],
            }
            for number, (name, it) in enumerate(self._regions)
            if (it.document, it.second) == (evidence.document, evidence.second)
        ]
        at = "" if evidence.second is None else f"?at={evidence.second}"
        return {"picture": address + at, "regions": json.dumps(regions)}


def _details(proposal: Proposal, stored: Any) -> dict[str, Any]:
    content = SnapshotContent.model_validate(stored)
    snapshot, others = Snapshot.model_validate(content.snapshot), _other_hours(proposal, content)
    earlier = [other for other in others if other.hour <= snapshot.hour]
    later = [other for other in others if other.hour > snapshot.hour][:HOURS_AFTER]
    hours, at = [values_of(hour) for hour in (*earlier, snapshot, *later)], len(earlier)
    first = max(at - HOURS_BEFORE, 0)
    # Every value of this hour, so that nothing is approved unseen, and the facilities of the hours beside it.
    named = {key: hour for hour, values in zip((*earlier, snapshot, *later), hours, strict=True) for key in values}
    keys = dict.fromkeys(
        [*hours[at], *(key for values in hours[first:] for key in values if key.group == "facilities")]
    )
    supports, sources = {support.key: support for support in content.support}, _Sources(proposal, content)

    rows = []
    for key in sorted(keys, key=lambda key: (key.group != "facilities", key.group, len(key.id), key.id)):
        cells, reading, support = _cells(key, hours), hours[at].get(key), supports.get(key)
        row = Row(key, key_label(key, named[key]), cells[first:at], cells[at], cells[at + 1 :], support=support)
        row.value = _typed(key, reading.value) if reading else ""
        row.sources = sources.numbers(support.evidence if support else [])
        row.rivals = [
            {"value": _typed(key, it.value), "text": _worded(key, it.value), "sources": sources.numbers(it.evidence)}
            for it in (support.rivals if support else [])
        ]
        rows.append(row)

    states = {
        state.id: state.function() for hour in (*earlier, snapshot) for state in hour.facilities if state.function()
    }
    blank = [Cell()] * (at - first), Cell(), [Cell()] * len(later)
    return {
        "content": content,
        "hour": snapshot.hour,
        "before": [other.hour for other in earlier[first:]],
        "after": [other.hour for other in later],
        "groups": [list(group) for _key, group in groupby(rows, lambda row: row.key[:2])],
        "new_rows": [Row(key, key_label(key, snapshot), *blank) for key in _NEW_FACILITY],
        "sources": list(sources.found.values()),
        "passage": "" if sources.found else proposal.span.of(proposal.document.text),
        "data": {"lost": {name: 1 - function.value for name, function in states.items() if function}},
    }


_NEW_FACILITY = (Key("facilities", "", "status"), Key("facilities", "", "damage_ratio"))


def _summary(content: Any) -> str:
    return _("Hour %(hour)s") % {"hour": content["snapshot"]["hour"]}


def _differences(before: Any, after: Any) -> list[str]:
    old, new = (Snapshot.model_validate(content["snapshot"]) for content in (before, after))
    was, now = values_of(old), values_of(new)
    return [
        f"{key_label(key, new if key in now else old)}: {_worded(key, now[key].value) if key in now else '–'}"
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
