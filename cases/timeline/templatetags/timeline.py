from collections.abc import Iterable, Sequence
from typing import Any

from django import template
from django.utils.translation import gettext as _

from cases.timeline.wording import ENVIRONMENTS, MISDECLARATIONS
from graphs.proposals.snapshots import VariantContent
from ml.port.layouts.layout import KIND_LABELS
from ml.port.snapshots import Snapshot

register = template.Library()

PLOT_WIDTH, PLOT_HEIGHT = 480, 160


@register.filter
def points(pairs: Iterable[Sequence[float]]) -> str:
    """For SVG, whatever the language's way of writing numbers."""
    return " ".join(f"{x:.4f},{y:.4f}" for x, y in pairs)


@register.filter
def since_start(hours: float) -> str:
    """Such as +1:30."""
    minutes = round(60 * abs(hours))
    return f"{'−' if hours < 0 else '+'}{minutes // 60}:{minutes % 60:02}"


@register.filter
def kind_label(kind: Any) -> str:
    return _(KIND_LABELS[kind]) if kind else ""


@register.inclusion_tag("variants/summary.html")
def variant_summary(content: dict[str, Any]) -> dict[str, Any]:
    """A variant's scenario, its curve against the simulator's range, and every value that it would teach."""
    variant = VariantContent.model_validate(content)
    snapshots = [Snapshot.model_validate(snapshot) for snapshot in variant.snapshots]

    def plotted(curve: Sequence[float]) -> list[tuple[float, float]]:
        return [(PLOT_WIDTH * hour / (len(curve) - 1), PLOT_HEIGHT * (1 - value)) for hour, value in enumerate(curve)]

    return {
        "variant": variant,
        "scenario": variant.scenario,
        "misdeclaration": MISDECLARATIONS[variant.scenario["misdeclaration"]["type"]],
        "environment": ENVIRONMENTS[variant.environment],
        "curve": plotted(variant.curve),
        "band": plotted(variant.high) + plotted(variant.low)[::-1],
        "hours": [snapshot.hour for snapshot in snapshots],
        "facilities": list(zip(*(snapshot.facilities for snapshot in snapshots), strict=True)),
    }
