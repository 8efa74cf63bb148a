"""A site plan as a PNG. Only digits and Latin letters are drawn, in Pillow's own font; its legend is Word's text."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from cases.forecasts.zones import Zone
from cases.terminals.drawing import Drawing
from ml.port.layouts.layout import Kind
from ml.port.layouts.plane import Floats

WIDTH, MOST_HEIGHT, MARGIN = 3000, 2100, 70  # pixels, at twice the final size, which smooths the edges
PAPER, SEA, FAINT, INK = "#f5f8fa", "#cde4f2", "#b7c2cc", "#14232f"
KIND_COLOURS = {
    **{Kind.CONTAINER: "#4f9fb8", Kind.CRANE: "#e08a1e", Kind.VESSEL: "#34506e", Kind.BERTH: "#8f9bd0"},
    **{Kind.ROAD: "#b7c2cc", Kind.WATER: SEA, Kind.TANK: "#c2588f", Kind.SUBSTATION: "#8250c4"},
    **{Kind.GATE: "#1d8a55", Kind.BUILDING: "#a39a8b", Kind.FIRE_STATION: "#d23b30"},
}
ZONE_COLOURS = {"downwind": "#8250c4", "cordon": "#b3261e", "stand-off": "#d97a00", "isolation": INK}
LOSS_COLOURS = {0.0: "#c3ced7", 0.05: "#f6dc85", 0.25: "#f0a94a", 0.5: "#dd6232", 0.75: "#b3111c"}  # from this share up


def loss_colour(share: float) -> str:
    return LOSS_COLOURS[max(start for start in LOSS_COLOURS if start <= max(share, 0))]


def plan_picture(
    drawing: Drawing, colours: Mapping[str, str], zones: Sequence[Zone] = (), origin: Sequence[str] | None = None
) -> bytes:
    """North is up, and the whole port and every zone are in view. `colours` are by facility."""
    left, top, width, height = map(float, drawing.bounds.split())
    corners = np.vstack([[left, top], [left + width, top + height], *(r for zone in zones for r in _rings(zone.path))])
    low, span = corners.min(axis=0), np.ptp(corners, axis=0)
    scale = min((np.array([WIDTH, MOST_HEIGHT]) - 2 * MARGIN) / span)
    size = (WIDTH, int(span[1] * scale) + 2 * MARGIN)
    offset = (np.array(size) - span * scale) / 2 - low * scale
    image = Image.new("RGB", size, PAPER)
    pen, large, small = ImageDraw.Draw(image, "RGBA"), ImageFont.load_default(50), ImageFont.load_default(30)

    def pixels(points: Floats | Sequence[str]) -> Any:
        """x, y, x, y and so on, as Pillow takes one point or many."""
        return (np.asarray(points, dtype=float) * scale + offset).ravel().tolist()

    def shape(path: str, fill: str | None, outline: str | None = None, line_width: int = 2) -> None:
        rings = _rings(path)
        if fill and rings:  # one outline through every ring and back, so that holes stay empty
            pen.polygon(pixels(np.vstack([part for ring in rings for part in (ring, rings[0][:1])])), fill)
        for ring in rings if outline else []:
            pen.line(pixels(ring), outline, line_width, "curve")

    for style, path in drawing.background:
        shape(path, {"sea": SEA, "land": PAPER}.get(style), None if style == "sea" else FAINT)
    for drawn in drawing.facilities:
        shape(drawn.path, colours[drawn.facility.id], None if drawn.facility.kind is Kind.ROAD else PAPER)
    for drawn in drawing.facilities:
        if drawn.facility.kind is not Kind.ROAD and drawn.caption.isascii() and drawn.caption.isprintable():
            room = np.ptp(np.vstack(_rings(drawn.path) or [np.zeros((1, 2))]), axis=0) * scale
            if room[0] > small.getlength(drawn.caption) and room[1] > 30:
                pen.text(
                    pixels(drawn.centre.split()), drawn.caption, INK, small, "mm", stroke_width=2, stroke_fill=PAPER
                )
    for zone in zones:
        shape(zone.path, ZONE_COLOURS[zone.style] + "10", ZONE_COLOURS[zone.style], 6)
    for zone in zones:
        text, colour = f"{zone.metres:,.0f} m", ZONE_COLOURS[zone.style]
        pen.text(pixels([zone.x, zone.y]), text, colour, large, "md", stroke_width=6, stroke_fill=PAPER)
    if origin:
        pen.circle(pixels(origin), 14, ZONE_COLOURS["cordon"], "white", 4)

    metres = max(m for m in (10, 20, 50, 100, 200, 500, 1000, 2000, 5000) if m == 10 or m * scale < WIDTH / 6)
    pen.line([40, size[1] - 30, 40 + metres * scale, size[1] - 30], INK, 8)
    pen.text((40, size[1] - 40), f"{metres:,} m", INK, large, "ld", stroke_width=6, stroke_fill=PAPER)
    pen.regular_polygon((WIDTH - 70, 60, 30), 3, fill=INK)
    pen.text((WIDTH - 70, 85), "N", INK, large, "ma")
    file = io.BytesIO()
    image.reduce(2).save(file, "PNG")
    return file.getvalue()


def _rings(path: str) -> list[Floats]:
    """The lines of one of our SVG paths, which hold only M and L."""
    return [np.array(line.replace("L", " ").split(), dtype=float).reshape(-1, 2) for line in path.split("M")[1:]]
