"""The STGNN of the paper's section 3.3, rolled forward an hour at a time.

T hours, S orders, N nodes, G graphs, H width. Features come first, as in (H, S * N), so that each gate and each
physical quantity is one contiguous block; slices of the usual order are strided.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, leaky_relu, softplus

from ml.port.simulator.links import DEPENDENCY_DEPTH
from ml.port.stgnn import features
from ml.port.stgnn.batch import Batch

MESSAGE = 4  # learned channels along each type of edge
STATE = 6  # the rows of State that a node sees of itself
INTERVENTION = 9  # inputs about the crews
GATE_PRIORS = (-5, -2, 0, 3, -2.5, 0, -1, -4, 0, -1, 0, 0)  # logits that start `advance` near the usual rates
DILATIONS = (1, 2)  # equation 9


@dataclass(frozen=True)
class Config:
    width: int = 48
    attention: bool = True
    gru: bool = True
    tcn: bool = True


class State(NamedTuple):
    """Means over the runs that the simulator would make, (S, N) each."""

    lit: Tensor  # the chance that it has ever caught fire
    burning: Tensor  # that it is burning now
    fire: Tensor  # intensity
    damage: Tensor
    fresh: Tensor  # damage in the last hour
    loss: Tensor  # of its own function, before what it lacks from others
    awaiting_repair: Tensor
    change: Tensor  # the temporal edge's weight: |FI(t) - FI(t-1)| + 0.01, which unlike the paper's is in the past


class Rollout(NamedTuple):
    """Hours 1 to T."""

    fi: Tensor  # (T, S, N)
    damage: Tensor
    burning: Tensor
    s: Tensor  # (T, S, G)
    low: Tensor  # the 5th and 95th percentiles of single runs
    high: Tensor


def affine(weight: Tensor, bias: Tensor, blocks: Sequence[Tensor]) -> Tensor:
    """(out, rows) from (in, rows), given as blocks of features to save joining them. Any left off are zero."""
    total, start = torch.addmm(bias[:, None], weight[:, : len(blocks[0])], blocks[0]), len(blocks[0])
    for block in blocks[1:]:
        total.addmm_(weight[:, start : start + len(block)], block)
        start += len(block)
    return total


class Dense(nn.Linear):
    def forward(self, *blocks: Tensor) -> Tensor:
        return affine(self.weight, self.bias, blocks)


class Causes(NamedTuple):
    """What acts on each node in this hour, (S, N) each."""

    heat: Tensor  # in units of the flux that ignites wood
    oil: Tensor
    threat: Tensor  # of ignition by its neighbours
    effort: Tensor  # the paper's a(t) times r, for repairs


class GraphConvolution(nn.Module):
    """Equation 4 with a self term. Each type of edge has its own message, and its own columns of `mix`."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.attention, width = config.attention, config.width
        self.embed = nn.Sequential(Dense(features.STATIC_FEATURES, 2 * width), nn.SiLU(), Dense(2 * width, width))
        self.hourly = nn.Linear(features.HOURLY_FEATURES, width, bias=False)
        own, dependency, transport, temporal = STATE + INTERVENTION, MESSAGE + 7, MESSAGE + 2, MESSAGE
        self.mix = nn.Linear(own + dependency + transport + temporal, width, bias=False)

    def forward(self, batch: Batch, hour: int, static: Tensor, state: State, messages: Tensor) -> tuple[Tensor, Causes]:
        """Spatial features (H, S * N), from the embedded static features (H, N) and last hour's messages."""
        hourly = batch.hourly[hour]
        risk, to_dependants, to_neighbours, to_self = messages.split([1, MESSAGE, MESSAGE, MESSAGE])

        # Risk attention: a softmax over a node's incoming edges and one empty place, with logits log(weight x risk).
        # Its numerator and denominator are both plain sums over edges, so nothing is computed edge by edge.
        risk = state.lit * 2 * risk.sigmoid() if self.attention else state.lit[None]
        sent = torch.cat([state.fire[None], risk, risk * state.lit, risk * to_dependants])
        threat, attended, received = batch.risk(sent, hour).split([1, 1, MESSAGE + 1])
        received = received / (0.05 + attended) if self.attention else received
        heat, nearby, oil = batch.hazard(torch.stack([state.fire, state.burning, state.fresh]), hour).split(1)
        heat = heat + hourly[features.CARGO_HEAT]
        exposure = torch.cat([heat, 8 * heat, nearby, 4 * oil, 8 * threat, 4 * attended]).add_(1).log_()

        neighbours = batch.transport(torch.cat([state.damage[None], state.burning[None], to_neighbours]))
        # Crews enter only here, so nothing about them can move a curve before they start, or one without them.
        if hour < batch.first_work:
            crews = state.lit.new_zeros(INTERVENTION, *state.lit.shape)
        else:
            open_jobs = torch.stack([state.burning, state.awaiting_repair]) * batch.workable[hour]
            crews = torch.cat([*batch.queue(open_jobs), batch.resources]) * batch.workable[hour]
        effort = (crews[1] + crews[3]) * batch.rates[1]  # both measures of a repair's being served
        own = [each[None] for each in state[:STATE]]
        inputs = torch.cat([*own, crews, exposure, received, neighbours, 4 * state.change * to_self])
        mixed = (self.mix.weight @ inputs.flatten(1)).view(len(static), *risk.shape[1:])
        mixed += torch.addmm(static, self.hourly.weight, hourly)[:, None]  # the same for every order
        spatial = leaky_relu(mixed.flatten(1), 0.1, inplace=not mixed.requires_grad)
        return spatial, Causes(heat[0], oil[0], threat[0], effort)


class Gru(nn.Module):
    """Equations 5 to 8."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gates, self.candidate = Dense(2 * width, 2 * width), Dense(2 * width, width)

    def forward(self, spatial: Tensor, memory: Tensor) -> Tensor:
        update, reset = self.gates(spatial, memory).sigmoid_().chunk(2)
        # The tanh of half the sum, by way of the sigmoid, which takes a third of the time.
        if torch.is_grad_enabled():
            return torch.lerp(memory, 2 * self.candidate(spatial, reset * memory).sigmoid_() - 1, update)
        # The same in place: new tensors of this size cost more in page faults than in arithmetic.
        return memory.lerp_(self.candidate(spatial, reset.mul_(memory)).sigmoid_().mul_(2).sub_(1), update)


class Tcn(nn.Module):
    """Equation 9, one hour at a time: each layer keeps its past inputs, so that no hour is computed twice."""

    def __init__(self, width: int, channels: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Dense(3 * inputs, channels) for inputs in (width, channels))

    def forward(self, signal: Tensor, pasts: list[list[Tensor]]) -> Tensor:
        for layer, dilation, past in zip(self.layers, DILATIONS, pasts, strict=True):
            past.append(signal)
            del past[: -2 * dilation - 1]
            signal = layer(*past[::-dilation]).relu_()
        return signal


class Stgnn(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.dropout = 0.0  # only the paper's recipe sets it
        self.convolution = GraphConvolution(config)
        self.gru = Gru(width) if config.gru else None
        self.tcn = Tcn(width, width // 2) if config.tcn else None
        self.project = Dense(width * config.gru + width // 2 * config.tcn, width)
        self.balance = Dense(width, 1)
        self.head = Dense(width, len(GATE_PRIORS) + 1 + 3 * MESSAGE)
        self.band = nn.Sequential(Dense(13, width), nn.SiLU(), Dense(width, width), nn.SiLU(), Dense(width, 2))
        with torch.no_grad():
            self.head.bias[: len(GATE_PRIORS)] = torch.tensor(GATE_PRIORS)

    def forward(self, batch: Batch) -> Rollout:
        """Until crews can start, one rollout stands for all the orders."""
        static, zero = self.convolution.embed(batch.static), torch.zeros_like(batch.burns[None])
        state = State(zero, zero, zero, zero, zero, zero, zero, change=zero + 0.01)
        memory, messages = zero.new_zeros(len(static), zero.numel()), zero.expand(1 + 3 * MESSAGE, -1, -1)
        pasts: list[list[Tensor]] = [[] for _ in DILATIONS]
        orders, history = batch.queue.crews.shape[1], []
        # Equation 10 is linear but for its weight, so the head is applied first, to both sides: it has fewer rows.
        readout = torch.cat([self.balance.weight, self.head.weight])
        from_paths = readout @ self.project.weight
        offset = readout @ self.project.bias + torch.cat([self.balance.bias, self.head.bias])
        for hour, hourly in enumerate(batch.hourly):
            if hour == batch.first_work:
                state = State(*(each.repeat(orders, 1) for each in state))
                memory, messages = memory.repeat(1, orders), messages.repeat(1, orders, 1)
                pasts = [[signal.repeat(1, orders) for signal in past] for past in pasts]
            spatial, causes = self.convolution(batch, hour, static, state, messages)
            spatial, paths = dropout(spatial, self.dropout, self.training), []
            if self.gru:
                paths.append(memory := self.gru(spatial, memory))
            if self.tcn:
                paths.append(self.tcn(spatial, pasts))
            temporal = affine(from_paths, offset, paths)
            fused = torch.lerp(temporal[1:], self.head(spatial), temporal[:1].sigmoid())
            gates, messages = fused.view(-1, *state.lit.shape).split([len(GATE_PRIORS), 1 + 3 * MESSAGE])
            state = advance(state, gates.sigmoid(), causes, hourly, batch.burns)
            history.append([each.expand(orders, -1) for each in (state.loss, state.damage, state.burning)])

        own_loss, damage, burning = (torch.stack(series) for series in zip(*history, strict=True))
        fi = 1 - own_loss
        for _ in range(DEPENDENCY_DEPTH):
            fi = (1 - own_loss) * (1 - batch.needs(1 - fi)).clamp(min=0)
        loss = batch.system(1 - fi).clamp(max=1)
        with torch.no_grad():  # the bands learn from the mean, and must not bend it
            summary = _summary(batch, loss, fi, damage, burning)
        less, more = self.band(summary.flatten(1)).view(2, *loss.shape)
        best = loss.detach() * (1.2 * less.sigmoid() - 0.1).clamp(0, 1)
        worst = (loss.detach() * (1 + softplus(more))).clamp(max=1)
        return Rollout(fi, damage, burning, s=1 - loss, low=1 - worst, high=1 - best)


def advance(state: State, gates: Tensor, causes: Causes, hourly: Tensor, burns: Tensor) -> State:
    """In place of equation 11. The gates only scale causes, so a facility that nothing reaches stays exactly whole."""
    by_heat, by_threat, by_spark, at_risk, goes_out, intensity, consumes, exposed, struck, repaired, shut, waits = gates
    dose = (
        (by_heat * causes.heat).addcmul_(by_threat, causes.threat, value=2).addcmul_(by_spark, hourly[features.SPARK])
    )
    # In some runs no fire ever comes this way, so the share that can still catch is less than the share unlit.
    catching = (1 - state.lit) * burns * at_risk * torch.tanh(2 * dose)
    burning = torch.addcmul(catching + state.burning, state.burning, goes_out, value=-1)
    fire = burning * intensity
    harm = (exposed * causes.heat.add(causes.oil, alpha=2)).addcmul_(consumes, fire, value=0.6)
    fresh = (1 - state.damage) * harm.addcmul_(struck, hourly[features.IMPACT], value=2).clamp(max=1)
    damage = state.damage + fresh
    damage = damage * torch.exp(repaired * causes.effort / (-0.1 - 0.3 * damage))
    working = (1 - damage) * (1 - hourly[features.CLOSED]) * torch.exp(-6 * shut * (burning + causes.heat))
    loss, awaiting_repair = 1 - working, waits * damage / (damage + 0.05)
    change = (loss - state.loss).abs() + 0.01
    return State(state.lit + catching, burning, fire, damage, fresh, loss, awaiting_repair, change)


def _summary(batch: Batch, loss: Tensor, fi: Tensor, damage: Tensor, burning: Tensor) -> Tensor:
    """(13, T, S, G) what the width of the band depends on."""
    weak, _, strong = batch.static[features.IMPACT_RANGE, None, None].expand(-1, *fi.shape)
    closed = batch.hourly[:, features.CLOSED, None].expand_as(fi)
    parts = [damage, burning, fi * (1 - fi), weak, strong, closed]
    shares = (batch.system(torch.stack(parts)) / (loss + 1e-3)).log1p()
    chance, storm = batch.average(batch.static[features.EVENT_KIND])
    staffed = batch.average(batch.queue.crews[1]).sign()
    hours = batch.hourly[:, -1, :1, None]
    doubtful = batch.average(fi * (1 - fi)) * batch.sizes  # many facilities in doubt average each other out
    rest = torch.broadcast_tensors(
        2 * loss, (loss + 1e-3).log() / 3, doubtful.log1p() / 2, chance, storm, staffed, hours
    )
    return torch.cat([shares, torch.stack(rest)])
