"""What a study answers. Every interval holds 95% of 1,000 bootstrap resamples of its incidents."""

from typing import Literal

from pydantic import BaseModel

from ml.port.results import Strategy
from ml.port.studies.design import Experiment, Weighting

Metric = Literal["prl", "rt", "ra"]
Verdict = Literal["agrees", "disagrees", "unclear"]


class Estimate(BaseModel):
    """For RT, null means not recovered within seven days."""

    value: float | None
    low: float | None
    high: float | None


class Band(BaseModel):
    """The mean of S(t) and the interval of that mean, which is far narrower than the spread of single incidents."""

    s: list[float]
    low: list[float]
    high: list[float]


class Expected(BaseModel):
    """Loss that allows for how often an incident happens. The first two are 1 at the baseline."""

    relative_chance: float
    relative_risk: Estimate | None  # none if the baseline loses nothing
    per_year_h: Estimate | None  # hours of the whole port's work; none without the regulator's figures


class Cell(BaseModel):
    condition: dict[str, str | float]  # the fields of a Condition
    prl: Estimate  # the mean over incidents, as is RA
    rt: Estimate  # the median, since some incidents never recover
    ra: Estimate
    recovered: float  # the share of incidents that do
    band: Band
    expected: Expected | None = None  # only where the condition changes the chance of an incident


class Ranking(BaseModel):
    ra: dict[str, float]  # by strategy, the best first
    best: Strategy
    tied: list[Strategy]  # with the best: the interval of the paired difference includes nil
    lead_h: Estimate  # the runner-up's RA less the best's


class Play(Ranking):
    """One cell of a playbook."""

    misdeclaration: str
    wind_speed_ms: float
    temperature_c: float


class Direction(BaseModel):
    """How a metric changes from one condition to another, in the paper and here."""

    table: int
    before: dict[str, str | float]  # what differs between the two conditions
    after: dict[str, str | float]
    metric: Metric
    paper: tuple[float, float]
    ours: tuple[float | None, float | None]
    verdict: Verdict


class StudyResult(BaseModel):
    experiments: dict[Experiment, list[Cell]]
    rankings: dict[Weighting, Ranking]
    ranking_holds: bool | None  # no clear difference under one weighting is clearly reversed under the other
    playbook: list[Play]
    directions: list[Direction]
    incidents_per_year: float | None  # at the baseline
    origins: list[str]  # each incident's facility
