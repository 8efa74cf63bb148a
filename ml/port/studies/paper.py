"""The figures of the paper's Tables 4 to 7, and whether ours move the same way.

They come from another model on other terminals, so only directions can be compared. The paper's response levels II,
III and IV are given here as our III, II and I.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ml.port.layouts.plane import Floats
from ml.port.studies.bootstrap import clear_change, estimate
from ml.port.studies.design import Condition, Design, Experiment
from ml.port.studies.results import Direction, Metric, Verdict

METRICS: tuple[Metric, ...] = ("prl", "rt", "ra")
Key = tuple[str | float, ...]


class PaperTable(NamedTuple):
    number: int
    experiment: Experiment
    fields: tuple[str, ...]  # of a Condition
    rows: dict[Key, tuple[float, float, float]]  # PRL, RT and RA
    steps: list[tuple[Key, Key]]  # the comparisons that its text draws

    def condition(self, key: Key, design: Design) -> Condition:
        return design.baseline._replace(**self.named(key))  # type: ignore[arg-type]

    def named(self, key: Key) -> dict[str, str | float]:
        return dict(zip(self.fields, key, strict=True))


# fmt: off
TABLES = (
    PaperTable(4, "strategies", ("strategy",), {
        ("none",): (0.62, 18.2, 10.84), ("random",): (0.61, 14.7, 8.92),
        ("centrality",): (0.60, 10.5, 6.37), ("path_blocking",): (0.58, 11.8, 7.01),
    }, [
        (("none",), ("random",)), (("random",), ("centrality",)),
        (("random",), ("path_blocking",)), (("centrality",), ("path_blocking",)),
    ]),
    PaperTable(5, "weather", ("wind_speed_ms",), {
        (3,): (0.59, 11.9, 7.93), (8,): (0.65, 14.1, 9.87), (12,): (0.71, 16.4, 11.02),
    }, [((3,), (8,)), ((8,), (12,))]),
    PaperTable(5, "weather", ("temperature_c",), {
        (25,): (0.60, 12.1, 8.78), (35,): (0.66, 15.3, 11.27),
    }, [((25,), (35,))]),
    PaperTable(6, "misdeclaration", ("misdeclaration", "deviation"), {
        ("category", 0.1): (0.58, 13.4, 6.42), ("category", 0.3): (0.72, 17.6, 9.81),
        ("category", 0.5): (0.82, 19.3, 12.38),
        ("weight", 0.1): (0.56, 12.8, 5.91), ("weight", 0.3): (0.68, 15.2, 8.47), ("weight", 0.5): (0.75, 18.9, 9.96),
        ("temperature_control", 0.1): (0.54, 12.5, 5.73), ("temperature_control", 0.3): (0.65, 14.8, 7.82),
        ("temperature_control", 0.5): (0.71, 16.5, 8.83),
    }, [
        (("category", 0.1), ("category", 0.5)), (("weight", 0.1), ("weight", 0.5)),
        (("temperature_control", 0.1), ("temperature_control", 0.5)),
        (("weight", 0.3), ("category", 0.3)), (("temperature_control", 0.3), ("category", 0.3)),
        (("temperature_control", 0.3), ("weight", 0.3)),
    ]),
    PaperTable(7, "governance", ("regulatory_intensity", "response_level"), {
        (0.3, "III"): (0.71, 16.8, 11.52), (0.3, "II"): (0.69, 14.9, 10.18), (0.3, "I"): (0.67, 12.6, 8.87),
        (0.5, "III"): (0.66, 15.3, 10.34), (0.5, "II"): (0.64, 13.7, 9.02), (0.5, "I"): (0.62, 12.1, 8.01),
        (0.7, "III"): (0.62, 13.2, 8.12), (0.7, "II"): (0.60, 12.4, 7.35), (0.7, "I"): (0.58, 11.4, 7.03),
    }, [((0.3, "III"), (0.7, "III")), ((0.3, "III"), (0.3, "I")), ((0.3, "I"), (0.7, "III"))]),
)
# fmt: on


def directions(design: Design, statistics: Mapping[Condition, Mapping[Metric, Floats]]) -> Iterator[Direction]:
    """Those of the paper's comparisons that the study ran, from each condition's bootstrap statistics."""
    for table in (table for table in TABLES if table.experiment in design.experiments):
        for first, second in table.steps:
            before, after = (statistics.get(table.condition(key, design)) for key in (first, second))
            if before is None or after is None:
                continue
            for metric, *paper in zip(METRICS, table.rows[first], table.rows[second], strict=True):
                agreement = clear_change(before[metric], after[metric]) * np.sign(paper[1] - paper[0])
                verdict: Verdict = "agrees" if agreement > 0 else "disagrees" if agreement < 0 else "unclear"
                yield Direction(
                    table=table.number,
                    before=table.named(first),
                    after=table.named(second),
                    metric=metric,
                    paper=(paper[0], paper[1]),
                    ours=(estimate(before[metric]).value, estimate(after[metric]).value),
                    verdict=verdict,
                )
