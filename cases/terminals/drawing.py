"""A layout as the parts of an SVG picture, in metres with y running south. templates/terminals/plan.html draws it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from ml.port.layouts.layout import KIND_LABELS, OUTLINE, Facility, Kind, Layout, LonLat
from ml.port.layouts.plane import Plane, Shapes, shapes_of
from ml.port.layouts.site import site_of
from portal.web.wording import say

BOTTOM_FIRST = (Kind.WATER, Kind.BERTH, Kind.CONTAINER, Kind.ROAD, Kind.BUILDING, Kind.VESSEL)  # then the small things
# How background is drawn, bottom first. Any other kind is a faint line, since a file's own words cannot be classes.
BACKDROPS = {
    "dredged_area": "sea",
    "sea": "sea",
    "land": "land",
    "residential_area": "homes",
    "industrial_area": "land",
    OUTLINE: "outline",
    "coastline": "coast",
    "rail": "rail",
}


class Drawn(NamedTuple):
    facility: Facility
    path: str
    centre: str  # "x y"
    label: str

    @property
    def caption(self) -> str:
        """What is written on it, if there is room. OpenStreetMap's ids mean nothing to a reader."""
        return "" if "/" in self.facility.id and not self.facility.name else short_name(self.facility)


@dataclass(frozen=True)
class Drawing:
    plane: Plane
    bounds: str  # of the port: "x y width height"
    background: list[tuple[str, str]]  # CSS class and path
    facilities: list[Drawn]
    attribution: str

    @property
    def legend(self) -> list[tuple[Kind, str]]:
        present = {drawn.facility.kind for drawn in self.facilities}
        return [(kind, label) for kind, label in KIND_LABELS.items() if kind in present]

    @property
    def has_assumed(self) -> bool:
        return any(drawn.facility.assumed for drawn in self.facilities)

    @property
    def has_town(self) -> bool:
        return any(drawn.facility.outside for drawn in self.facilities)

    @property
    def projection(self) -> str:
        """For the browser: the centre's longitude and latitude, and the metres in a degree of each."""
        return " ".join(str(float(value)) for value in (self.plane.lon, self.plane.lat, *self.plane.metres_per_degree))

    def place(self, point: LonLat) -> tuple[str, str]:
        x, y = self.plane.to_metres(point)
        return f"{x:.1f}", f"{-y:.1f}"


def draw(layout: Layout) -> Drawing:
    def height(facility: Facility) -> int:
        return BOTTOM_FIRST.index(facility.kind) if facility.kind in BOTTOM_FIRST else len(BOTTOM_FIRST)

    plane = Plane.of(layout)
    facilities = sorted(layout.facilities, key=height)
    site = site_of(facilities, plane)
    layers = [*BACKDROPS, ""]
    background = sorted(layout.background, key=lambda s: layers.index(s.kind if s.kind in BACKDROPS else ""))
    backdrops = plane.project(shapes_of(background))
    styles = [
        BACKDROPS.get(shape.kind, "other") + ("" if is_area else " line")
        for shape, is_area in zip(background, shapely.get_dimensions(backdrops) == 2, strict=True)
    ]
    port = site.footprints[np.array([not facility.outside for facility in facilities], dtype=bool)]
    west, south, east, north = shapely.total_bounds(port if len(port) else np.concatenate([site.footprints, backdrops]))
    return Drawing(
        plane=plane,
        bounds=f"{west - 20:.0f} {-north - 20:.0f} {east - west + 40:.0f} {north - south + 40:.0f}",
        background=list(zip(styles, svg_paths(backdrops), strict=True)),
        facilities=[
            Drawn(facility, path, f"{x:.1f} {-y:.1f}", facility_label(facility))
            for facility, path, (x, y) in zip(facilities, svg_paths(site.footprints), site.xy.tolist(), strict=True)
        ],
        attribution=layout.attribution,
    )


def facility_label(facility: Facility) -> str:
    return f"{say(KIND_LABELS[facility.kind])} {short_name(facility)}"


def short_name(facility: Facility) -> str:
    """Without the kind that an id of our own making starts with."""
    return facility.name or facility.id.removeprefix(f"{facility.kind}-")


def facility_choices(layout: Layout) -> list[tuple[str, list[tuple[str, str]]]]:
    """For a select box: grouped by kind, the port's own first, and A2 before A10."""
    ordered = sorted(layout.facilities, key=lambda facility: (facility.outside, len(facility.id), facility.id))
    groups = [
        (say(label), [(f.id, facility_label(f)) for f in ordered if f.kind is kind])
        for kind, label in KIND_LABELS.items()
    ]
    return [group for group in groups if group[1]]


def svg_paths(shapes: Shapes) -> list[str]:
    shapes = shapely.simplify(shapes, 0.2)
    is_area = shapely.get_dimensions(shapes) == 2
    lines, owners = shapely.get_parts(np.where(is_area, shapely.boundary(shapes), shapes), return_index=True)
    points, line_of_point = shapely.get_coordinates(lines, return_index=True)
    starts = np.diff(line_of_point, prepend=-1) > 0
    paths: list[list[str]] = [[] for _ in shapes]
    for (x, y), owner, start in zip(points.tolist(), owners[line_of_point].tolist(), starts.tolist(), strict=True):
        paths[owner].append(f"{'M' if start else 'L'}{x:.1f} {-y:.1f}")
    return ["".join(path) for path in paths]
