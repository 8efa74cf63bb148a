"""How often an incident happens, which the simulator says nothing of."""

from ml.port.studies.design import Condition, Design

# The paper's chance rises in a straight line with deviation, to 2.5 times at its largest, which is 0.5.
CHANCE_PER_DEVIATION, MOST_FROM_DEVIATION = 3.0, 2.5
ASSUMED_IGNITION_CHANCE = 1e-5  # a round guess for want of any record; the yearly loss is proportional to it


def relative_chance(condition: Condition, baseline: Condition) -> float:
    return _chance(condition) / _chance(baseline)


def _chance(condition: Condition) -> float:
    """The paper's equation 19, in units of its unstated p0."""
    return (1 - condition.regulatory_intensity) * min(
        MOST_FROM_DEVIATION, 1 + CHANCE_PER_DEVIATION * condition.deviation
    )


def incidents_per_year(design: Design) -> float | None:
    """At the baseline. Boxes that nobody opens are taken to be misdeclared as often as those that are opened."""
    if design.throughput is None or design.inspection_rate is None or design.hit_rate is None:
        return None
    ignition = ASSUMED_IGNITION_CHANCE if design.ignition_chance is None else design.ignition_chance
    return design.throughput * (1 - design.inspection_rate) * design.hit_rate * ignition
