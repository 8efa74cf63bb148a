"""The models that the STGNN is compared with. All get its node features, physical edges and intervention input.

T hours, S orders, N nodes, H width. Features come last here, as PyTorch Geometric has them.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, leaky_relu, mse_loss, pad

from benchmarks.stgnn.geometric import GConvGRU, MessagePassing, degree, softmax
from ml.port.stgnn import features
from ml.port.stgnn.batch import Batch, Edges
from ml.port.stgnn.examples import Example
from ml.port.stgnn.fitting import node_targets
from ml.port.stgnn.model import DILATIONS, INTERVENTION, Rollout, Stgnn

INPUTS = features.STATIC_FEATURES + features.HOURLY_FEATURES + INTERVENTION + 2  # and then the model's own state


def _inputs(batch: Batch, hour: int, state: Tensor, burning: Tensor, damage: Tensor) -> Tensor:
    """(S, N, INPUTS + K) from a state of (K, S, N)."""
    workable = batch.workable[hour]
    served, share = batch.queue(torch.stack([burning, torch.tanh(8 * damage)]) * workable)
    fixed = torch.cat([batch.static, batch.hourly[hour]])[:, None].expand(-1, len(damage), -1)
    crews = torch.cat([served, share, batch.resources, 4 * served * batch.rates]) * workable
    return torch.cat([fixed, crews, state]).permute(1, 2, 0)


def _without_band(batch: Batch, loss: Tensor, damage: Tensor, burning: Tensor) -> Rollout:
    s = 1 - batch.system(loss)
    return Rollout(1 - loss, damage, burning, s, s.detach(), s.detach())


def _edge_list(parts: Sequence[Edges], hours: int) -> tuple[Tensor, Tensor]:
    """(2, E) and (T, E)."""
    index = np.hstack([(edges.sources, edges.targets) for edges in parts])
    weights = np.hstack([np.broadcast_to(edges.weights, (hours, len(edges.sources))) for edges in parts])
    return torch.as_tensor(index), torch.as_tensor(weights).float().contiguous()


def persistence(batch: Batch) -> Rollout:
    """No change from hour 0."""
    nothing = torch.zeros(len(batch.hourly), *batch.queue.crews.shape[1:])
    return _without_band(batch, nothing, nothing, nothing)


class NoGraph(Stgnn):
    """Our network with no edges. Its update rule needs a cause, so every node is told of a steady faint heat."""

    def forward(self, batch: Batch) -> Rollout:
        nobody, size = np.empty(0, dtype=np.int64), len(batch.burns)
        none = Edges(nobody, nobody, np.empty((1, 0)), (size, size), batch.burns.device)
        hourly = batch.hourly.clone()
        hourly[:, features.CARGO_HEAT] += 0.5
        return super().forward(replace(batch, hourly=hourly, hazard=none, risk=none, transport=none, needs=none))


class GraphGru(nn.Module):
    """GConvGRU (Seo and others, 2018) with a gated residual head, trained on whole rollouts like ours."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embed, self.cell = nn.Linear(INPUTS + 3, width), GConvGRU(width, width, K=2)
        self.head = nn.Linear(width, 6)
        nn.init.constant_(self.head.bias, -3)

    def forward(self, batch: Batch) -> Rollout:
        index, weights = _edge_list([batch.hazard, batch.transport, batch.needs], len(batch.hourly))
        state = torch.zeros(3, *batch.queue.crews.shape[1:])  # loss, damage, burning
        memory, history = torch.zeros(*state.shape[1:], self.head.in_features), []
        for hour in range(len(batch.hourly)):
            signal = leaky_relu(self.embed(_inputs(batch, hour, state, state[2], state[1])))
            memory = self.cell(signal, index, weights[hour], memory, lambda_max=torch.tensor(2.0))
            rise, fall = self.head(memory).sigmoid().permute(2, 0, 1).chunk(2)
            history.append(state := state + (1 - state) * rise - state * fall)
        return _without_band(batch, *torch.stack(history, dim=1))


class _Relation(MessagePassing):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__(aggr="add")
        self.linear = nn.Linear(inputs, width, bias=False)

    def forward(self, x: Tensor, index: Tensor, weights: Tensor) -> Tensor:
        size = x.shape[-2]
        norm = 1 / (degree(index[1], size)[index[1]] * degree(index[0], size)[index[0]])
        attention = softmax(weights, index[1], num_nodes=size)
        sums: Tensor = self.propagate(index, x=self.linear(x), scale=norm * attention)
        return sums

    def message(self, x_j: Tensor, scale: Tensor) -> Tensor:
        return x_j * scale[:, None]


class _PaperLayer(nn.Module):
    """Equation 4: no self term, so a node sees itself only an hour late, along its temporal edge."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.transport, self.dependency = _Relation(inputs, width), _Relation(inputs, width)
        self.temporal = nn.Linear(inputs, width)

    def forward(self, x: Tensor, before: Tensor, transport: Tensor, dependency: Tensor, weights: Tensor) -> Tensor:
        # A node has one temporal edge, whose weight the softmax turns into 1, so FI(t+1) does not leak in.
        total = self.transport(x, transport, torch.ones(transport.shape[1])) + self.dependency(x, dependency, weights)
        return dropout(leaky_relu(total + self.temporal(before)), 0.3, self.training)


class Paper(nn.Module):
    """Section 3.3 as written: a window of snapshots in, the next hour's FI out through a sigmoid.

    A snapshot's graph convolution is computed once and kept, which the paper does not say but any implementer would do.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList([_PaperLayer(INPUTS + 1, width), _PaperLayer(width, width)])
        self.gru = nn.GRU(width, width)
        self.tcn = nn.ModuleList(
            nn.Conv1d(inputs, width // 2, 3, dilation=dilation)
            for inputs, dilation in zip((width, width // 2), DILATIONS, strict=True)
        )
        self.project, self.balance = nn.Linear(width + width // 2, width), nn.Linear(2 * width, 2)
        self.head = nn.Linear(width, 1)

    def forward(self, batch: Batch, true_loss: Tensor | None = None) -> Rollout:
        """Given the true loss (T, S, N), each hour is predicted from the true hours before it, as in training."""
        transport, _ = _edge_list([batch.transport], 1)
        dependency, weights = _edge_list([batch.hazard, batch.needs], len(batch.hourly))
        weights = torch.tensor([0.3, 0.6, 1.0])[torch.bucketize(weights, torch.tensor([0.45, 0.8]))]
        loss, window, history = torch.zeros(batch.queue.crews.shape[1:]), [], []
        before: list[Tensor] = []
        for hour in range(len(batch.hourly)):
            levels = [_inputs(batch, hour, 1 - loss[None], loss, loss)]
            for depth, layer in enumerate(self.layers):
                levels.append(layer(levels[depth], (before or levels)[depth], transport, dependency, weights[hour]))
            before = levels
            window.append(levels[-1].flatten(0, 1))
            if true_loss is None:
                history.append(loss := 1 - self._next_fi(torch.stack(window), slice(-1, None)).view_as(loss))
            else:
                loss = true_loss[hour]
        if true_loss is None:
            predicted = torch.stack(history)
        else:
            predicted = 1 - self._next_fi(torch.stack(window), slice(None)).view_as(true_loss)
        return _without_band(batch, predicted, predicted, predicted)

    def _next_fi(self, window: Tensor, hours: slice) -> Tensor:
        """Equations 5 to 11 on (t, S * N, H), for the hours asked."""
        signal = window.permute(1, 2, 0)
        for layer, dilation in zip(self.tcn, DILATIONS, strict=True):
            signal = layer(pad(signal, (2 * dilation, 0))).relu()
        temporal = self.project(torch.cat([self.gru(window)[0][hours], signal.permute(2, 0, 1)[hours]], dim=-1))
        alpha = self.balance(torch.cat([window[hours], temporal], dim=-1)).softmax(dim=-1)[..., :1]
        fused = alpha * window[hours] + (1 - alpha) * dropout(temporal, 0.3, self.training)
        fi: Tensor = self.head(fused).sigmoid()
        return fi


def one_step_loss(model: nn.Module, batch: Batch, examples: Sequence[Example]) -> Tensor:
    """Equation 12."""
    true_loss = node_targets(examples, batch.burns.device)[0]
    return mse_loss(model(batch, true_loss).fi, 1 - true_loss)
