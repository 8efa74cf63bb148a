"""Intervals from resampling a study's incidents. I incidents, B resamples.

Every condition is resampled with the same draws. They all met the same incidents, so a difference between two of them
is paired, and its interval is much narrower than their own.
"""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from ml.port.layouts.plane import Floats
from ml.port.results import Strategy
from ml.port.studies.results import Band, Estimate, Ranking

RESAMPLES = 1000
TAILS = (0.025, 0.975)
DECIMALS = 4
NEGLIGIBLE = 1e-9


class Bootstrap:
    """Statistics come as (1 + B, ...): first of the incidents themselves, then of each resample."""

    def __init__(self, incidents: int, seed: int) -> None:
        drawn = np.random.default_rng([seed, RESAMPLES]).integers(incidents, size=(RESAMPLES, incidents))
        self.draws = np.vstack([np.arange(incidents), drawn])
        self.shares = np.array([np.bincount(draw, minlength=incidents) for draw in self.draws]) / incidents

    def means(self, values: Floats) -> Floats:
        return np.asarray(self.shares @ values)

    def medians(self, values: Floats) -> Floats:
        """Of values (I,) that may be infinite."""
        return np.asarray(np.median(values[self.draws], axis=1))

    def band(self, curves: Floats) -> Band:
        means = self.means(curves)
        low, high = np.quantile(means[1:], TAILS, axis=0).round(DECIMALS).tolist()
        return Band(s=means[0].round(DECIMALS).tolist(), low=low, high=high)


def estimate(statistics: Floats) -> Estimate:
    values = (statistics[0], *_interval(statistics))
    value, low, high = (float(f"{x:.5g}") if np.isfinite(x) else None for x in values)
    return Estimate(value=value, low=low, high=high)


def clear_change(before: Floats, after: Floats) -> Literal[-1, 0, 1]:
    """The sign of the change, or 0 if its interval includes nil. Two that never recover count as equal."""
    low, high = _interval(np.subtract(after, before, out=np.zeros(len(after)), where=after != before))
    return 1 if low > NEGLIGIBLE else -1 if high < -NEGLIGIBLE else 0


def ranking(ra: Mapping[Strategy, Floats]) -> Ranking:
    best, *others = order = sorted(ra, key=lambda strategy: ra[strategy][0])
    return Ranking(
        ra={strategy: round(ra[strategy][0], DECIMALS) for strategy in order},
        best=best,
        tied=[strategy for strategy in others if not clear_change(ra[best], ra[strategy])],
        lead_h=estimate(ra[others[0]] - ra[best]),
    )


def _interval(statistics: Floats) -> Floats:
    return np.asarray(np.quantile(statistics[1:], TAILS, method="nearest"))  # interpolating infinities gives NaN
