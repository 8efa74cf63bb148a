"""Where people must not be, as shapes on the site plan, in metres with y running south."""

import math
from typing import Any, NamedTuple

import numpy as np
import shapely
from django.utils.translation import gettext
from shapely import affinity

from cases.forecasts.stored import Stored
from cases.terminals.drawing import Drawing, svg_paths
from ml.port.layouts.graph import ASSUMED_GROUND_M
from ml.port.layouts.layout import AFLOAT, Layout
from ml.port.layouts.site import site_of

SMALLEST_LABELLED = 0.2  # of the cordon; a smaller ring's label would cover the origin


class Zone(NamedTuple):
    style: str
    label: str
    metres: float
    path: str
    x: str  # where its distance is written
    y: str
    has_room: bool


def zones_of(stored: Stored, drawing: Drawing) -> list[Zone]:
    """Of rings that coincide, only the one that binds the most people."""
    safety, scenario = stored.safety, stored.scenario
    if safety is None or scenario.origin is None:
        return []
    x, y = drawing.plane.to_metres(scenario.origin).tolist()

    def zone(style: str, label: str, metres: float, shape: shapely.Geometry, bearing: float) -> Zone:
        east, north = x + metres * math.sin(math.radians(bearing)), y + metres * math.cos(math.radians(bearing))
        return Zone(
            style,
            label,
            metres,
            svg_paths(np.array([shape]))[0],
            f"{east:.0f}",
            f"{-north:.0f}",
            metres >= SMALLEST_LABELLED * safety.cordon_m,
        )

    zones = []
    if reach := safety.downwind_m:
        # The ERG's protective action zone is a square downwind. Fumes linger, so past winds count too.
        winds = stored.winds
        southward = shapely.box(x - reach / 2, y - reach, x + reach / 2, y)
        swept = shapely.union_all([affinity.rotate(southward, -wind, origin=(x, y)) for wind in sorted(set(winds))])
        zones.append(zone("downwind", gettext("Downwind"), reach, swept, winds[stored.restart_h] + 180))
    for style, label, radius, bearing in (
        ("cordon", gettext("Cordon"), safety.cordon_m, 180),
        ("stand-off", gettext("Crews' stand-off"), safety.stand_off_m, 0),
        ("isolation", gettext("Clear at once"), safety.isolation_m, 0),
    ):
        if radius and radius not in (drawn.metres for drawn in zones if drawn.style != "downwind"):
            zones.append(zone(style, label, radius, shapely.Point(x, y).buffer(radius, quad_segs=32), bearing))
    return zones


def inside_stand_off(stored: Stored) -> set[str]:
    """The ids of the facilities that no crew may go to before the all-clear."""
    if stored.safety is None or stored.scenario.origin is None:
        return set()
    site = site_of(stored.layout.facilities)
    gaps = site.gaps_from(site.locate(stored.scenario.origin))
    return {f.id for f, gap in zip(stored.layout.facilities, gaps, strict=True) if gap < stored.safety.stand_off_m}


def flooding(layout: Layout, level_m: float) -> dict[str, Any]:
    heights = [layout.ground_of(f) for f in layout.facilities if f.kind not in AFLOAT and not f.outside]
    depths = [level_m - (ASSUMED_GROUND_M if height is None else height) for height in heights]
    return {
        "flooded": sum(depth > 0 for depth in depths),
        "ashore": len(depths),
        "deepest_m": max([0.0, *depths]),
        "heights_assumed": None in heights,
    }
