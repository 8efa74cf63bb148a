"""A candidate against the active version, item by item on the same held-out data."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

RESAMPLES = 1_000
EXAMPLES = 5  # each way
ENOUGH_GROUPS = 10  # with fewer, items are resampled one by one, since a few groups give no interval
FEWEST_ITEMS = 5
FEWEST_GROUPS = 3  # a gain on one or two documents may say nothing of the next


class Verdict(StrEnum):
    BETTER = "better"
    UNCLEAR = "unclear"  # ahead, but within the noise
    WORSE = "worse"
    UNPROVEN = "unproven"  # the data cannot tell


@dataclass(frozen=True)
class Outcome:
    """A score is the sum of `earned` over that of `possible`: an error and 1, or for F1 2 TP and 2 TP + FP + FN."""

    earned: float
    possible: float
    group: str
    subject: str = ""  # what was asked; empty if it must not be shown
    answer: str = ""
    expected: str = ""


@dataclass(frozen=True)
class Measure:
    label: str  # translatable
    outcomes: Sequence[Outcome]  # in the same order for every version
    lower_is_better: bool = False
    trusted: bool = True  # false if a rival made the labels, as the rules do before anything is reviewed


@dataclass(frozen=True)
class Evaluation:
    measures: Sequence[Measure]  # the first decides
    metrics: dict[str, float]


def compare(candidate: Evaluation, rival: Evaluation) -> dict[str, Any]:
    """JSON: the verdict, each measure with 95% intervals from a paired bootstrap, and where the two differ most."""
    pairs = [pair for pair in zip(candidate.measures, rival.measures, strict=True) if pair[0].outcomes]
    rows = [_scores(*pair) for pair in pairs]
    if not rows:
        return {"verdict": Verdict.UNPROVEN, "measures": [], "examples": []}
    deciding, gain = pairs[0][0], rows[0]["gain"]
    if not deciding.trusted or len(deciding.outcomes) < FEWEST_ITEMS:
        verdict = Verdict.UNPROVEN
    elif gain["low"] > 0 and len({outcome.group for outcome in deciding.outcomes}) >= FEWEST_GROUPS:
        verdict = Verdict.BETTER
    else:
        verdict = Verdict.UNCLEAR if gain["value"] >= 0 else Verdict.WORSE
    return {"verdict": verdict, "measures": rows, "examples": _examples(*pairs[0])}


def _scores(candidate: Measure, rival: Measure) -> dict[str, Any]:
    units = np.unique([outcome.group for outcome in candidate.outcomes], return_inverse=True)[1]
    if units.max() + 1 < ENOUGH_GROUPS:
        units = np.arange(len(units))
    size = int(units.max()) + 1
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), RESAMPLES)
    counts = np.vstack([np.ones(size), draws])  # the first row is the data as it is

    def score(measure: Measure) -> Any:
        earned = counts @ np.bincount(units, [outcome.earned for outcome in measure.outcomes])
        possible = counts @ np.bincount(units, [outcome.possible for outcome in measure.outcomes])
        return earned / np.maximum(possible, 1e-12)

    def interval(values: Any) -> dict[str, float]:
        low, high = np.quantile(values[1:], [0.025, 0.975])
        return {"value": float(values[0]), "low": float(low), "high": float(high)}

    ours, theirs = score(candidate), score(rival)
    return {
        "label": candidate.label,
        "lower_is_better": candidate.lower_is_better,
        "items": len(candidate.outcomes),
        "candidate": interval(ours),
        "rival": interval(theirs),
        "gain": interval(theirs - ours if candidate.lower_is_better else ours - theirs),
    }


def _examples(candidate: Measure, rival: Measure) -> list[dict[str, Any]]:
    def loss(outcome: Outcome) -> float:
        return outcome.earned if candidate.lower_is_better else outcome.possible - outcome.earned

    pairs = [pair for pair in zip(candidate.outcomes, rival.outcomes, strict=True) if pair[0].subject]
    pairs.sort(key=lambda pair: loss(pair[0]) - loss(pair[1]))
    gains = [pair for pair in pairs if loss(pair[0]) < loss(pair[1])][:EXAMPLES]
    losses = [pair for pair in reversed(pairs) if loss(pair[0]) > loss(pair[1])][:EXAMPLES]
    return [
        {
            "better": loss(ours) < loss(theirs),
            "subject": ours.subject,
            "expected": ours.expected,
            "candidate": ours.answer,
            "rival": theirs.answer,
        }
        for ours, theirs in gains + losses
    ]
