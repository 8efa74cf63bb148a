"""Several samples as one graph with many components, on a device. G graphs, N nodes in all, T hours, S orders."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from ml.port.layouts.layout import CREW_TYPES
from ml.port.layouts.plane import Floats, Indices
from ml.port.simulator.links import Links
from ml.port.stgnn.features import Sample


class Edges:
    """A sparse matrix whose weights may change by the hour. Using it costs time in proportion to its edges."""

    def __init__(
        self, sources: Indices, targets: Indices, weights: Floats, shape: tuple[int, int], device: torch.device
    ) -> None:
        """`weights` is (1, E) or (T, E), and `shape` the numbers of sources and of targets."""

        def grouped(by: Indices, others: Indices, size: int) -> tuple[Tensor, Tensor, Tensor]:
            order = np.argsort(by, kind="stable")
            parts = others[order], np.searchsorted(by[order], np.arange(size)), weights.take(order, axis=1)
            members, offsets, values = (torch.as_tensor(part, device=device) for part in parts)
            return members, offsets, values.float()

        self.sources, self.targets, self.weights = sources, targets, weights
        self.by_target, self.by_source = grouped(targets, sources, shape[1]), grouped(sources, targets, shape[0])

    def __call__(self, values: Tensor, hour: int = 0) -> Tensor:
        """(..., sources) to (..., targets): the weighted sum over each target's incoming edges."""
        columns = values.reshape(-1, values.shape[-1]).T
        sums: Tensor = _WeightedSum.apply(columns, self, min(hour, len(self.weights) - 1))
        return sums.T.contiguous().view(*values.shape[:-1], -1)


class _WeightedSum(torch.autograd.Function):
    """The gradient is the same sum over the reversed edges, which is much quicker than embedding_bag's own."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, edges: Edges, hour: int) -> Tensor:
        ctx.edges, ctx.hour = edges, hour
        return _sum_groups(values, edges.by_target, hour)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return _sum_groups(gradients[0], ctx.edges.by_source, ctx.hour), None, None


def _sum_groups(values: Tensor, groups: tuple[Tensor, Tensor, Tensor], hour: int) -> Tensor:
    members, offsets, weights = groups
    return embedding_bag(members, values.detach().contiguous(), offsets, mode="sum", per_sample_weights=weights[hour])


class Queue:
    """The jobs that wait for each type of crew, in each order's ranking.

    It gives the paper's intervention input a(t). In a mean over runs that is no longer 0 or 1, but the chance that a
    crew is free for a job once those ranked above it are served.
    """

    def __init__(self, lines: Indices, ranks: Floats, crews: Tensor) -> None:
        """`lines` (2, N) tell apart every terminal's crew types, `ranks` is (S, N) and `crews` (2, N)."""
        places = np.where(np.isinf(ranks), 0, ranks).astype(np.int64)
        span = places.max() + 1
        keys = (lines * span + places[:, None]).reshape(len(ranks), -1)  # (S, 2N)
        order = np.argsort(keys, axis=1, kind="stable")
        # For each job: where its line starts, and where the jobs of its own rank start and end.
        bounds = [
            np.searchsorted(row[by], np.stack([lines.ravel() * span, row, row + 1]))
            for row, by in zip(keys, order, strict=True)
        ]
        self.order = torch.as_tensor(order, device=crews.device)
        self.bounds = torch.as_tensor(np.array(bounds), device=crews.device).flatten(1)
        self.crews = crews[:, None] * torch.as_tensor(np.isfinite(ranks), device=crews.device)  # (2, S, N)

    def __call__(self, open_jobs: Tensor) -> tuple[Tensor, Tensor]:
        """From the chance (2, S, N) that each job is open: a sharp and a gentle measure of its being served."""
        _, orders, nodes = open_jobs.shape
        queued = open_jobs.transpose(0, 1).reshape(orders, -1).gather(1, self.order)
        totals = torch.nn.functional.pad(queued.cumsum(1), (1, 0)).gather(1, self.bounds)
        start, first, last = totals.view(orders, 3, 2, nodes).permute(1, 2, 0, 3)
        ahead, level = first - start, (last - first - open_jobs).clamp(min=0)
        served = ((self.crews - ahead) / (1 + level)).clamp(0, 1)
        return served, self.crews / (self.crews + ahead + level / 2 + 0.5)


@dataclass(frozen=True)
class Batch:
    sizes: Tensor  # (G,)
    static: Tensor  # (features, N)
    hourly: Tensor  # (T, features, N)
    workable: Tensor  # (T, N)
    burns: Tensor  # (N,)
    rates: Tensor  # (2, 1, N)
    resources: Tensor  # (5, S, N) whether there are crews, how many and how quick; zero for an order that sends none
    hazard: Edges
    risk: Edges
    transport: Edges
    needs: Edges
    system: Edges  # nodes to graphs, with the weights of S(t)
    average: Edges  # nodes to graphs, evenly
    queue: Queue
    first_work: int  # the first hour in which any crew can work, or T


def batch_of(samples: Sequence[Sample], device: torch.device) -> Batch:
    """The samples must have equal numbers of hours and of orders."""
    sizes = np.array([len(sample.weights) for sample in samples])
    size, firsts, graphs = int(sizes.sum()), sizes.cumsum() - sizes, np.repeat(np.arange(len(samples)), sizes)

    def joined(name: str) -> Any:
        return np.concatenate([getattr(sample, name) for sample in samples], axis=-1)

    def tensor(name: str) -> Tensor:
        return torch.as_tensor(joined(name), device=device).float()

    def edges(name: str) -> Edges:
        parts: list[Links] = [getattr(sample, name) for sample in samples]
        weights = [part.weights.astype(np.float32) for part in parts]
        if any(len(rows) > 1 for rows in weights):
            weights = [rows[sample.weather] for rows, sample in zip(weights, samples, strict=True)]
        shift = np.repeat(firsts, [len(part.sources) for part in parts])
        sources, targets = np.hstack([(part.sources, part.targets) for part in parts]) + shift
        return Edges(sources, targets, np.hstack(weights), (size, size), device)

    def pooled(weights: Floats) -> Edges:
        return Edges(np.arange(size), graphs, weights[None], (size, len(samples)), device)

    workable, rates = tensor("workable"), tensor("rates")[:, None]
    queue = Queue(graphs * (len(CREW_TYPES) + 1) + joined("job_types") + 1, joined("ranks"), tensor("crews"))
    staffed = queue.crews.sign()
    return Batch(
        sizes=torch.as_tensor(sizes, device=device),
        static=tensor("static"),
        hourly=tensor("hourly"),
        workable=workable,
        burns=tensor("burns"),
        rates=rates,
        resources=torch.cat([staffed.amax(dim=0, keepdim=True), queue.crews.log1p(), 4 * rates * staffed]),
        hazard=edges("hazard"),
        risk=edges("risk"),
        transport=edges("transport"),
        needs=edges("needs"),
        system=pooled(joined("weights")),
        average=pooled(1 / sizes[graphs]),
        queue=queue,
        first_work=int((workable.sum(dim=1).cumsum(dim=0) == 0).sum()),
    )
