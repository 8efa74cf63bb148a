"""The loss over whole rollouts, and the loop that lowers it."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import smooth_l1_loss

from ml.port.stgnn.batch import Batch, batch_of
from ml.port.stgnn.examples import Example
from ml.port.stgnn.model import Rollout
from ml.port.stgnn.scoring import chunks

STEP_NODES = 500
QUIET_LOSS = 0.02  # errors count relative to an incident's mean loss plus this, so small incidents matter too
WARM_UP = 0.02  # of the training

Loss = Callable[[nn.Module, Batch, Sequence[Example]], Tensor]


def node_targets(examples: Sequence[Example], device: torch.device) -> Tensor:
    """(3, T, S, N) loss of function, damage and burning."""
    return torch.as_tensor(np.concatenate([example.nodes for example in examples], axis=-1), device=device).float()


def rollout_loss(model: nn.Module, batch: Batch, examples: Sequence[Example]) -> Tensor:
    """Errors of the nodes, of S(t), of the gaps between strategies, and of the band. What is NaN is masked out."""
    rollout: Rollout = model(batch)
    nodes = node_targets(examples, rollout.s.device)
    seen, nodes = ~nodes.isnan(), nodes.nan_to_num()
    predicted = torch.stack([1 - rollout.fi, rollout.damage, rollout.burning])
    # Quadratic for small errors: the targets are noisy means, whose median would miss rare fires.
    errors = (smooth_l1_loss(predicted, nodes, reduction="none", beta=0.05) * seen).mean(dim=(1, 2))
    scale = batch.average((nodes[0] + QUIET_LOSS * seen[0]).mean(dim=(0, 1))) + 1e-9
    total = (batch.average(errors[0] + 0.5 * errors[1] + 0.5 * errors[2]) / scale).sum()

    for graph, example in enumerate(examples):
        if np.isnan(example.losses).any():
            continue
        runs = 1 - torch.as_tensor(example.losses, device=total.device).float()  # (R, T, S)
        s = runs.mean(dim=0)
        error = (rollout.s[..., graph] - s) / ((1 - s).mean(dim=0) + QUIET_LOSS)
        band = _pinball(runs - rollout.low[..., graph], 0.05) + _pinball(runs - rollout.high[..., graph], 0.95)
        total = total + error.abs().mean()
        if np.isfinite(example.sample.ranks).all():  # two strategies with crews differ little, and are to be told apart
            total = total + 2 * error.mean(dim=0).diff().abs().mean()
        total = total + band / ((1 - s).mean() + QUIET_LOSS)
    return total / max(len(examples), 4)


def _pinball(excess: Tensor, quantile: float) -> Tensor:
    return torch.maximum(quantile * excess, (quantile - 1) * excess).mean()


def endless_batches(examples: Sequence[Example], random: Random) -> Iterator[Sequence[Example]]:
    """Each time with two of an example's strategies: all four would cost twice as much and teach little more."""
    while True:
        shuffled = random.sample(examples, len(examples))
        for chunk in chunks([example.nodes.shape[-1] for example in shuffled], STEP_NODES):
            yield [each.of_strategies(random.sample(range(len(each.sample.ranks)), 2)) for each in shuffled[chunk]]


def optimisers(model: nn.Module, learning_rate: float) -> list[torch.optim.Optimizer]:
    """Muon for the matrices, which here learns a little faster than Adam, and AdamW for the rest."""
    matrices = [weight for weight in model.parameters() if weight.ndim == 2 and min(weight.shape) > 2]
    others = [weight for weight in model.parameters() if weight.ndim != 2 or min(weight.shape) <= 2]
    return [
        torch.optim.Muon(matrices, learning_rate, weight_decay=0.01, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, learning_rate, weight_decay=0),
    ]


def papers_optimisers(model: nn.Module, learning_rate: float) -> list[torch.optim.Optimizer]:
    return [torch.optim.Adam(model.parameters(), learning_rate, weight_decay=1e-5)]


def linear_decay(done: float) -> float:
    return min(0.1 + done / WARM_UP, 1 - done)


def papers_decay(done: float) -> float:
    """0.9 for every 10 of its 100 epochs."""
    return 0.9 ** int(10 * done)


def fit(
    model: nn.Module,
    batches: Iterator[Sequence[Example]],
    schedule: Iterator[float],
    learning_rate: float,
    loss_of: Loss = rollout_loss,
    steppers: Sequence[torch.optim.Optimizer] = (),
    decay: Callable[[float], float] = linear_decay,
) -> Iterator[tuple[float, float]]:
    """Take one step for each share of the training in `schedule` (0 to 1), and yield that share and the step's loss."""
    device = next(model.parameters()).device
    steppers = steppers or optimisers(model, learning_rate)
    model.train()
    for done, examples in zip(schedule, batches, strict=False):
        model.zero_grad()
        loss = loss_of(model, batch_of([example.sample for example in examples], device), examples)
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0, error_if_nonfinite=True)
        for stepper in steppers:
            stepper.param_groups[0]["lr"] = learning_rate * decay(done)
            stepper.step()
        yield done, loss.item()
    model.eval()
