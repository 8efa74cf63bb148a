"""Physical rules that findings and snapshots are held to, whoever made them."""

import math
import re
from collections.abc import Iterator, Sequence

import shapely

from ml.port.layouts.layout import Kind
from ml.port.scenario import RANGES
from ml.port.snapshots import FacilityState, Snapshot
from ml.timeline.findings import FacilityFinding, Finding, LinkFinding, LossFinding
from ml.timeline.plain import FIGURE, Plain, figure, is_chinese
from portal.notices import Notice

# What is possible at all, by a finding's field.
POSSIBLE = {
    "damage_ratio": (0, 1),
    "damaged_area_m2": (0, 10**8),
    "count": (0, 100_000),
    "service_range_m": (0, 500_000),
    "mass_t": (0, 600_000),  # the largest ships
    "wind_speed_ms": (0, 120),
    "wind_force": (0, 18),
    "wind_from_deg": RANGES["wind_from_deg"],
    "temperature_c": RANGES["temperature_c"],
    "water_level_m": (-15, 30),
    "regulatory_intensity": (0, 1),
    "amount": (0, 10**13),
}
FASTEST_REPAIR_PER_H = {Kind.ROAD: 1.0, Kind.VESSEL: 0.8, Kind.CONTAINER: 0.6, Kind.WATER: 0.4}  # four crews of Table 3
OTHER_REPAIR_PER_H = 0.32
_INEXACT = re.compile(
    r"[几数上][十百千万]|十几|新增|另有|又|再|找到|寻获|(?i:dozen|more|another|further|additional|\ban? \w+ and)"
)
SLACK = 0.05  # for rounding and rough estimates


def impossible_fields(finding: Finding) -> list[str]:
    fields = dict(finding)
    if "role" in fields:  # cargo can be far hotter or colder than air
        del fields["temperature_c"]
    return [
        name
        for name, (low, high) in POSSIBLE.items()
        if fields.get(name) is not None and not low <= fields[name] <= high
    ]


def finding_problems(finding: Finding) -> list[Notice]:
    problems = [
        Notice.of(
            "%(field)s is %(value)s, which is not between %(low)s and %(high)s.",
            field=name, value=getattr(finding, name), low=POSSIBLE[name][0], high=POSSIBLE[name][1],
        )
        for name in impossible_fields(finding)
    ]  # fmt: skip
    if isinstance(finding, FacilityFinding):
        problems += _state_problems(finding.name, finding.status, finding.damage_ratio)
        if finding.region and outline_of([(point.x, point.y) for point in finding.region]) is None:
            problems.append(
                Notice.of("The region for %(name)s is empty or lies outside the picture.", name=finding.name)
            )
    if isinstance(finding, LossFinding) and finding.span and not _is_in(finding.amount, finding.quote):
        problems.append(Notice.of("The figure %(amount)s is not in its quotation.", amount=f"{finding.amount:.12g}"))
    if isinstance(finding, LinkFinding) and finding.source == finding.target:
        problems.append(Notice.of("%(name)s is linked to itself.", name=finding.source))
    return problems


def _is_in(amount: float, quote: str) -> bool:
    """As one of its figures or a sum of some, as in 2人重伤、3人轻伤. Words such as "dozens" cannot be checked."""
    text = Plain(quote).text
    sums = {0.0}
    for spelling in re.findall(FIGURE, re.sub("[余多](?=[万亿])", "", text))[:12]:
        sums |= {total + (figure(spelling) or 0) for total in sums}
    return (
        any(math.isclose(amount, total) for total in sums)
        or (amount == 1 and not is_chinese(text))
        or bool(_INEXACT.search(text))
    )


def outline_of(points: Sequence[tuple[float, float]]) -> shapely.Geometry | None:
    """A region of a picture as a shape, or None if it is not one. Two points are a box's opposite corners."""
    if len(points) < 2 or not all(0 <= share <= 1 for point in points for share in point):
        return None
    shape = shapely.box(*points[0], *points[1]) if len(points) == 2 else shapely.make_valid(shapely.Polygon(points))
    return shape if shape.area > 0 else None


def snapshot_problems(snapshots: Sequence[Snapshot]) -> list[list[Notice]]:
    """For each of an incident's snapshots, in order of hour: what is impossible in it, or after those before it."""
    last: dict[str, tuple[int, float]] = {}
    dead = 0.0
    found = []
    for snapshot in snapshots:
        problems: list[Notice] = []
        for state in snapshot.facilities:
            problems += _facility_problems(state, snapshot.hour, last.get(state.id))
            if state.damage_ratio:
                last[state.id] = snapshot.hour, state.damage_ratio.value
        if toll := snapshot.losses.get("dead"):
            if toll.value < dead:
                problems.append(
                    Notice.of(
                        "The dead fall from %(before)s to %(after)s.", before=round(dead), after=round(toll.value)
                    )
                )
            dead = toll.value
        found.append(problems)
    return found


def _facility_problems(state: FacilityState, hour: int, last: tuple[int, float] | None) -> Iterator[Notice]:
    name, damage = state.name or state.id, state.damage_ratio.value if state.damage_ratio else None
    yield from _state_problems(name, state.status.value if state.status else None, damage)
    if damage is None:
        return
    if hour == 0 and damage > SLACK:
        yield Notice.of("%(name)s is damaged before the first event.", name=name)
    if state.functional_index and state.functional_index.value > 1 - damage + SLACK:
        yield Notice.of("%(name)s works better than its damage allows.", name=name)
    rate = FASTEST_REPAIR_PER_H.get(state.kind or Kind.BUILDING, OTHER_REPAIR_PER_H)
    if last and last[1] - damage > rate * (hour - last[0]) + SLACK:
        yield Notice.of("%(name)s is repaired faster than crews can work.", name=name)


def _state_problems(name: str, status: str | None, damage: float | None) -> list[Notice]:
    if damage is not None and ((status == "normal" and damage > 0.5) or (status == "destroyed" and damage < 0.5)):
        return [
            Notice.of(
                "The status of %(name)s contradicts its damage ratio of %(ratio)s.", name=name, ratio=round(damage, 2)
            )
        ]
    return []
