"""The ground scale that a GeoTIFF states (OGC GeoTIFF 1.1)."""

import math
from collections.abc import Mapping
from typing import Any

PIXEL_SCALE, TIE_POINT, TRANSFORMATION, GEO_KEYS = 33550, 33922, 34264, 34735  # tags
MODEL_TYPE, GEOGRAPHIC_CRS, PROJECTED_CRS = 1024, 2048, 3072  # keys
IS_GEOGRAPHIC = 2


def metres_per_pixel(tags: Mapping[int, Any], width: int, height: int) -> float | None:
    """The side of a square as large as the ground under the middle pixel.

    It is measured on the ellipsoid, since a map's metres are not the ground's: Web Mercator's are 15% short at Ningbo.
    """
    if GEO_KEYS not in tags:
        return None
    import pyproj  # slow to import, and few pictures need it

    try:
        directory = tags[GEO_KEYS]
        keys = dict(zip(directory[4::4], directory[7::4], strict=False))
        crs = pyproj.CRS.from_epsg(keys[GEOGRAPHIC_CRS if keys.get(MODEL_TYPE) == IS_GEOGRAPHIC else PROJECTED_CRS])
        x, y = width / 2, height / 2
        corners = [_on_the_map(tags, x + across, y + down) for across, down in ((0, 0), (1, 0), (1, 1), (0, 1))]
        to_degrees = pyproj.Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
        eastings, northings = zip(*corners, strict=True)
        area, _ = pyproj.Geod(ellps="WGS84").polygon_area_perimeter(*to_degrees.transform(eastings, northings))
    except (KeyError, TypeError, ValueError, pyproj.exceptions.ProjError):
        return None  # incomplete, or in a system of its own: the picture is still a picture
    return math.sqrt(abs(area)) if math.isfinite(area) and area else None


def _on_the_map(tags: Mapping[int, Any], column: float, row: float) -> tuple[float, float]:
    if TRANSFORMATION in tags:
        a, b, _, c, d, e, _, f = tags[TRANSFORMATION][:8]
        return a * column + b * row + c, d * column + e * row + f
    (across, down), (tie_column, tie_row, _, x, y) = tags[PIXEL_SCALE][:2], tags[TIE_POINT][:5]
    return x + (column - tie_column) * across, y - (row - tie_row) * down
