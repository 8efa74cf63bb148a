"""The content of snapshot and variant proposals. Read with `model_validate`; store `model_dump(mode="json")`."""

from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from portal.notices import Notice

Value = str | float | tuple[float, float]


class Key(NamedTuple):
    """Names one value of a snapshot, as `ml.port.snapshots.values_of` lists them."""

    group: str  # facilities, units, environment, management, cargo or losses; for an edge, its type
    id: str  # a facility's or a unit's, or an edge's source; otherwise empty
    attribute: str  # for an edge, its target


class Evidence(BaseModel):
    """A passage, or a picture with perhaps a region on it."""

    document: int
    source: str  # the document's name
    by: str  # the extractor, or the person who drew the region
    quote: str = ""
    span: tuple[int, int] | None = None
    picture: bool = False
    second: float | None = None  # into the video
    region: list[tuple[float, float]] = []  # an outline, in shares of the picture's width and height
    area_m2: float | None = None  # of the region, if the picture has a scale

    @property
    def is_grounded(self) -> bool:
        return self.span is not None or self.picture


class Rival(BaseModel):
    """What another source says instead."""

    value: Value
    evidence: list[Evidence]


class Support(BaseModel):
    """How one value is known."""

    key: Key
    evidence: list[Evidence] = []
    rivals: list[Rival] = []
    reasoning: Notice | None = None  # how it was worked out, if no source states it

    @property
    def is_ungrounded(self) -> bool:
        return bool(self.evidence) and not any(evidence.is_grounded for evidence in self.evidence)


class SnapshotContent(BaseModel):
    """What the sources say of one hour. The hours between are inferred from these, and need no review."""

    case: int | None = None  # a graphs.terminals.models.PortCase; None while the incident has no terminal
    incident: int | None = None
    start: datetime | None = None  # t = 0, when it is known
    snapshot: dict[str, Any]  # an ml.port.snapshots.Snapshot, in which each value is observed or inferred
    support: list[Support] = []
    problems: list[Notice] = []  # physical rules that it breaks


class VariantContent(BaseModel):
    """A generated scenario. Curves are the mean function of the facilities that it follows, from hour 0."""

    case: int  # its own PortCase, which holds the layout
    parent: int  # the PortCase that it varies; a split keeps a parent and its variants together
    title: str  # the parent's
    terminal: str
    generator: Literal["llm", "simulator"]
    environment: Literal["normal", "high_wind", "high_temperature", "extreme"]
    scenario: dict[str, Any]  # an ml.port.scenario.Scenario
    snapshots: list[dict[str, Any]]  # every value is inferred
    curve: list[float]
    low: list[float]  # the 5th and 95th percentiles of the simulator's runs
    high: list[float]
    problems: list[Notice] = []
