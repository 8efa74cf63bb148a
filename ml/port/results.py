"""What a forecast answers. Curves hold one value an hour, from hour 0 just before the event."""

from typing import Literal, get_args

from pydantic import BaseModel

from portal.notices import Notice

Engine = Literal["stgnn", "simulator"]
Strategy = Literal["none", "random", "centrality", "path_blocking"]
STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)
OPTIMISED = "optimised"  # the fifth curve, which ml.port.advice adds
Action = Literal["suppress", "repair"]
Cause = Literal["cargo", "blast", "storm", "observed", "fire", "spill", "dependency"]


class Job(BaseModel):
    """One line of a crew order. A crew takes the first job of its type that needs doing and that it can reach."""

    crew: str  # the type of crew
    facility: str  # the facility's id
    action: Action
    rank: int  # from 1, among this type of crew's jobs; the strategy has no preference between equal ranks
    not_before_h: float  # never earlier than the all-clear, for a facility inside the stand-off


class Assignment(BaseModel):
    """One bar of the schedule. Hours count from the event, and are those of a typical run."""

    crew: str  # such as "fire_engine-2"
    crew_type: str
    facility: str
    action: Action
    depart_h: float  # the crew sets out, and then sets up
    start_h: float
    end_h: float
    pinned: bool = False
    chance: float  # the share of runs in which some crew does this job


class StrategyCurve(BaseModel):
    s: list[float]  # the mean of system function S(t)
    low: list[float]  # a single incident falls between low and high nine times in ten
    high: list[float]
    prl: float
    rt: float | None
    ra: float
    order: list[Job] = []  # empty for "none" and "random"; for "optimised", the lists for crews that nobody reassigns
    schedule: list[Assignment] = []  # only for "optimised": by crew, then by hour


class FacilityCurve(BaseModel):
    id: str
    kind: str
    lon: float
    lat: float
    fi: list[float]  # the mean functional index without intervention


class Safety(BaseModel):
    """Distances in metres from the origin of a cargo fire."""

    un: str | None
    goods: str  # English; names from our own table are in the translation catalogue
    hazard_class: str | None
    erg_guide: int
    isolation_m: float  # keep everyone this far away at once
    cordon_m: float  # isolate, and consider evacuating, this far while the cargo is in a fire
    downwind_m: float | None  # protect people this far downwind of a large toxic release
    stand_off_m: float  # no crew comes nearer until the all-clear
    stand_off_until_h: float  # the modelled all-clear; on the day, only the commander can give it
    tnt_equivalent_t: float
    explosion_chance: float
    warnings: list[Notice]


class Optimisation(BaseModel):
    """The schedule against the paper's strategies, all in the simulator and on runs that the search never saw."""

    ra: dict[str, float]  # by strategy, "optimised" among them
    baseline: str  # the best of the paper's strategies on these runs
    gain_h: float  # the baseline's RA less the schedule's
    gain_error_h: float  # its standard error
    extra_saving: float | None  # 0.25 if it saves a quarter more than the baseline; None if that saves next to nothing
    list_gain_h: float | None = None  # as gain_h, if crews only keep to the optimised strategy's `order`
    list_gain_error_h: float = 0
    runs: int
    evaluations: int  # plans that the search tried
    crews: list[str]  # every crew's name, idle ones too


class Step(BaseModel):
    facility: str
    cause: Cause  # how the loss gets here
    hour: float  # when it typically does


class PropagationPath(BaseModel):
    """A chain by which loss travels without intervention."""

    steps: list[Step]  # two or more
    chance: float  # the share of runs in which the whole chain happens


class Protection(BaseModel):
    """What is saved if this one facility can be neither damaged nor set alight."""

    facility: str
    ra_saved_h: float  # with crews following the centrality strategy
    share: float  # of that strategy's RA


class Forecast(BaseModel):
    engine: Engine  # the one that answered, which may differ from the one asked for
    strategies: dict[str, StrategyCurve]
    facilities: list[FacilityCurve]
    best_strategy: str  # the lowest resilience area
    safety: Safety | None  # none for a storm
    assumptions: dict[str, str | float | None]  # dotted input name -> the default that was used
    notices: list[Notice]
    runs: int | None  # each of the simulator's curves is the mean of at least this many
    rt_means: Literal["restoration", "reopening"] = "restoration"  # reopening only if a closure order was given
    restarted_at_h: int | None = None  # the hour of the last snapshot that the forecast continues from
    # ml.port.advice adds these three, with the optimised strategy.
    optimisation: Optimisation | None = None
    paths: list[PropagationPath] = []  # the likeliest first
    protections: list[Protection] = []  # the most valuable first
