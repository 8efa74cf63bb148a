"""How near predictions come to the simulator's means, on terminals that were not trained on."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from ml.port.layouts.plane import Floats
from ml.port.metrics import resilience_area
from ml.port.stgnn.batch import Batch, batch_of
from ml.port.stgnn.examples import Example
from ml.port.stgnn.features import Sample
from ml.port.stgnn.model import Rollout

REAL_DAMAGE = 0.05  # the peak loss without intervention that sets a scenario apart from a quiet one
AS_GOOD = 1.02  # a strategy within 2% of the best in RA
BATCH_NODES = 1_000  # more than this and the hidden states no longer fit a CPU's cache


class Prediction(NamedTuple):
    """One incident, from hour 1."""

    fi: Floats  # (T, S, N)
    s: Floats  # (T, S), as are the band's edges
    low: Floats
    high: Floats


def chunks(sizes: Sequence[int], nodes: int) -> Iterator[slice]:
    """Runs of consecutive items, each just long enough to hold this many nodes."""
    start = total = 0
    for end, size in enumerate(sizes, 1):
        total += size
        if total >= nodes or end == len(sizes):
            yield slice(start, end)
            start, total = end, 0


@torch.inference_mode()
def predict(model: Callable[[Batch], Rollout], samples: Sequence[Sample], device: str = "cpu") -> list[Prediction]:
    """The samples must have equal numbers of hours and of orders."""
    sizes, predictions = [len(sample.weights) for sample in samples], []
    for chunk in chunks(sizes, BATCH_NODES):
        rollout = model(batch_of(samples[chunk], torch.device(device)))
        curves = torch.stack([rollout.s, rollout.low, rollout.high]).double().cpu().numpy()
        for graph, fi in enumerate(rollout.fi.split(sizes[chunk], dim=-1)):
            predictions.append(Prediction(fi.cpu().numpy(), *curves[..., graph]))
    return predictions


def is_damaging(example: Example) -> bool:
    return bool(example.losses[..., 0].mean(axis=0, dtype=float).max() >= REAL_DAMAGE)


class Scores(NamedTuple):
    """Of one incident, over all its strategies and hours."""

    s_error: float
    node_error: float
    true_areas: Floats  # (S,) RA
    predicted_areas: Floats
    picks_best: bool
    covered: float


def score(examples: Sequence[Example], predictions: Sequence[Prediction]) -> dict[str, float]:
    """Each incident counts equally."""
    s_errors, node_errors, true, predicted, picks, covered = map(
        np.array, zip(*score_each(examples, predictions), strict=True)
    )
    return {
        "s_mae": float(s_errors.mean()),
        "node_mae": float(node_errors.mean()),
        "ra_median_error": float(np.median(np.abs(predicted - true) / np.maximum(true, 1e-6))),
        "best_strategy_rate": float(picks.mean()),
        "band_coverage": float(covered.mean()),
        "scenarios": len(examples),
    }


def score_each(examples: Sequence[Example], predictions: Sequence[Prediction]) -> Iterator[Scores]:
    for example, prediction in zip(examples, predictions, strict=True):
        runs = 1 - example.losses.astype(float)
        s = runs.mean(axis=0)
        true, predicted = (
            resilience_area(np.pad(curves.T, ((0, 0), (1, 0)), constant_values=1)) for curves in (s, prediction.s)
        )
        yield Scores(
            s_error=float(np.abs(prediction.s - s).mean()),
            node_error=float(np.abs(1 - prediction.fi - example.nodes[0]).mean()),
            true_areas=true,
            predicted_areas=predicted,
            picks_best=bool(true[predicted.argmin()] <= AS_GOOD * true.min()),
            covered=float(((prediction.low <= runs) & (runs <= prediction.high)).mean()),
        )
