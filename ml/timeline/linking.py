"""Which facility of the layout a name stands for. With no sure match, a facility is kept by its name."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from ml.port.layouts.graph import TerminalGraph, build_graph
from ml.port.layouts.layout import Facility, Kind, Layout
from ml.timeline.names import identity, kind_of

LONGEST_NAME = 120
_ONE_OF_ITS_KIND = (Kind.GATE, Kind.SUBSTATION, Kind.FIRE_STATION)  # "the gate" is sure if the layout has one


class Known(NamedTuple):
    id: str
    name: str
    kind: Kind | None
    linked: bool
    sureness: int  # 0 for "a container", 1 for "the warehouse", 2 for "tank 4", 3 for one of the layout's

    def may_be(self, other: "Known") -> bool:
        vaguer = min(self.sureness, other.sureness)
        return self.id == other.id or vaguer == 0 or (vaguer == 1 and self.kind == other.kind)


class Facilities:
    """`chosen` holds a person's word on what names stand for: an id, or "" for none of the layout's."""

    def __init__(self, layout: Layout | None, chosen: Mapping[str, str]) -> None:
        self.layout = layout
        self._by_id = {facility.id: facility for facility in layout.facilities} if layout else {}
        self._chosen = {identity(name): facility for name, facility in chosen.items()}
        self._unlinked: dict[tuple[str | None, str], Known] = {}
        self.met: dict[str, Known] = {}  # by each name that has been asked for

    def named(self, words: str, kind: Kind | None = None) -> Known:
        words = words.strip()[:LONGEST_NAME] or "?"
        if words not in self.met:
            sort, label = key = identity(words)
            if facility := self._match(words, sort, label):
                self.met[words] = self.of_layout(facility.id)
            else:
                sureness = 0 if sort == "box" and not label else 2 if label else 1
                known = Known(words + "?" * (words in self._by_id), words, kind_of(sort) or kind, False, sureness)
                self.met[words] = self._unlinked.setdefault(key, known)
        return self.met[words]

    def of_layout(self, facility_id: str) -> Known:
        facility = self._by_id[facility_id]
        return Known(facility.id, facility.name or facility.id, facility.kind, True, 3)

    @cached_property
    def graph(self) -> TerminalGraph | None:
        return build_graph(self.layout) if self.layout and self.layout.counts() else None

    def area_m2(self, known: Known) -> float | None:
        return float(self.graph.areas[self.graph.ids.index(known.id)]) if known.linked and self.graph else None

    def _match(self, words: str, sort: str | None, label: str) -> Facility | None:
        if (sort, label) in self._chosen:
            return self._by_id.get(self._chosen[sort, label])
        if words in self._by_id:
            return self._by_id[words]
        kind = kind_of(sort)
        candidates = [
            (own_sort, facility)
            for own_sort, facility in self._by_label.get(label, [])
            if (kind in (None, facility.kind) and (own_sort == sort or (label and None in (sort, own_sort))))
        ]
        if sort == "box":  # container 3 is not block 3
            candidates = [(own_sort, facility) for own_sort, facility in candidates if own_sort == "box"]
        found = {facility.id: facility for _, facility in candidates}
        if not label and kind in _ONE_OF_ITS_KIND:
            found = {name: facility for name, facility in self._by_id.items() if facility.kind is kind}
        elif not label and any(
            own == sort for others in self._by_label.values() for own, f in others if f.id not in found
        ):
            return None  # "the warehouse" could be Warehouse or Warehouse 2
        return next(iter(found.values())) if len(found) == 1 else None

    @cached_property
    def _by_label(self) -> dict[str, list[tuple[str | None, Facility]]]:
        index = defaultdict(list)
        for facility in self._by_id.values():
            # A bare number as an id is only a row of the file, unless it is all that the facility is called.
            for words in {facility.name, "" if facility.name and facility.id.isdigit() else facility.id} - {""}:
                sort, label = identity(words)
                index[label].append((sort, facility))
        return index
