"""How wrong the rest of a batch can be, given a random sample drawn without replacement (exact, hypergeometric)."""

from bisect import bisect_left
from math import comb

CONFIDENCE = 0.95
TOLERATED_ERRORS = 1  # a sample is made large enough to pass with this many


def most_wrong_unseen(size: int, sample: int, errors: int) -> int:
    """The most wrong items outside the sample that so few errors in it do not rule out."""

    def is_ruled_out(unseen_wrong: int) -> bool:
        wrong = unseen_wrong + errors
        ways = sum(comb(wrong, found) * comb(size - wrong, sample - found) for found in range(errors + 1))
        return ways / comb(size, sample) <= 1 - CONFIDENCE

    return bisect_left(range(size - sample + 1), True, key=is_ruled_out) - 1


def sample_size(size: int, limit: float) -> int | None:
    """The smallest sample that can keep the share of wrong items in the rest within `limit`, if that saves work."""
    for sample in range(TOLERATED_ERRORS + 1, size * 3 // 4):
        if most_wrong_unseen(size, sample, TOLERATED_ERRORS) <= limit * (size - sample):
            return sample
    return None
