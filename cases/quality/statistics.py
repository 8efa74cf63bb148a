from collections import Counter
from collections.abc import Hashable, Mapping
from math import sqrt
from typing import NamedTuple, TypeVar

Z_95 = 1.959964

Answer = TypeVar("Answer", bound=Hashable)


class Share(NamedTuple):
    hits: int
    total: int

    @property
    def rate(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval, which stays honest for few items and for rates near 100%."""
        if not self.total:
            return None
        centre = self.hits + Z_95**2 / 2
        spread = Z_95 * sqrt(self.hits * (self.total - self.hits) / self.total + Z_95**2 / 4)
        scale = self.total + Z_95**2
        return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


def cohens_kappa(pairs: Mapping[tuple[Answer, Answer], int]) -> float | None:
    """Agreement beyond chance (Cohen, 1960), from the count of each pair of answers.

    It is undefined when both sides only ever gave one and the same answer.
    """
    first: Counter[Answer] = Counter()
    second: Counter[Answer] = Counter()
    for (one, other), count in pairs.items():
        first[one] += count
        second[other] += count
    total = first.total()
    observed = total * sum(count for (one, other), count in pairs.items() if one == other)
    by_chance = sum(count * second[answer] for answer, count in first.items())
    return (observed - by_chance) / (total**2 - by_chance) if total**2 > by_chance else None
