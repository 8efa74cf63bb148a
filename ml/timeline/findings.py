"""What an extractor, rules or a model, finds in one source. `Findings` doubles as a model's reply schema.

An extractor copies and never calculates: times are the source's own words and damage is an outline, which other
modules turn into moments and ratios. Numbers have no bounds here, so that an impossible one is flagged by
`ml.timeline.checks` and does not spoil the rest of a reply.
"""

from collections.abc import Iterator
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from graphs.ontology.terms import ScenarioElement, Term
from graphs.spans import Span
from ml.port.layouts.layout import Kind
from ml.port.scenario import MisdeclarationType, ResponseLevel
from ml.port.snapshots import FacilityStatus, LossKind, UnitStatus, UnitType
from portal.notices import translatable

UNSTATED = "unstated"  # for `time`, when the time that its sentence gives is that of something else


class EventKind(Term):
    SMOKE = "smoke", translatable("Smoke or heat")
    FIRE = "fire", translatable("Fire")
    EXPLOSION = "explosion", translatable("Explosion")
    LEAK = "leak", translatable("Leak or spill")
    COLLISION = "collision", translatable("Collision or grounding")
    STORM = "storm", translatable("Storm")
    FLOOD = "flood", translatable("Flooding")
    COLLAPSE = "collapse", translatable("Collapse or sinking")
    SPREAD = "spread", translatable("Fire spreads")
    ALARM = "alarm", translatable("Alarm or report")
    RESPONSE = "response", translatable("Response")
    EVACUATION = "evacuation", translatable("Evacuation")
    CLOSURE = "closure", translatable("Closure")
    CONTROLLED = "controlled", translatable("Under control")
    EXTINGUISHED = "extinguished", translatable("Fire out")
    REOPENING = "reopening", translatable("Reopening")


class Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Point(Part):
    x: float = Field(description="From 0 at the picture's left edge to 1 at its right")
    y: float = Field(description="From 0 at the top to 1 at the bottom")


class Finding(Part):
    quote: str = Field(default="", description="The words of the source that say this, copied exactly")
    time: str | None = Field(default=None, description="The source's own words for when, copied exactly")
    # Where the quote stands in the whole document. In a text, None means that it was not found there.
    span: SkipJsonSchema[Span | None] = None


class Event(Finding):
    kind: EventKind
    facility: str | None = Field(default=None, description="Where, as the source names it")


class FacilityFinding(Finding):
    name: str = Field(description="As the source names it")
    kind: Kind | None = None
    status: FacilityStatus | None = None
    damage_ratio: float | None = Field(default=None, description="From 0 to 1, only if the text gives a share")
    damaged_area_m2: float | None = Field(default=None, description="Only if the text gives an area")
    region: list[Point] = Field(default=[], description="In a picture: the damage's outline, or two opposite corners")


class UnitFinding(Finding):
    name: str
    type: UnitType
    status: UnitStatus | None = None
    count: int | None = None
    working_on: str | None = Field(default=None, description="The facility, as the source names it")
    service_range_m: float | None = None


class CargoFinding(Finding):
    role: Literal["found", "declared"] = Field(description="What was really there, or what the papers said")
    name: str | None = None
    un: str | None = Field(default=None, description="UN number of four digits")
    hazard_class: str | None = Field(default=None, description="Such as 3 or 5.2; none for general cargo")
    mass_t: float | None = None
    temperature_c: float | None = Field(default=None, description="The temperature it is carried at")


class WeatherFinding(Finding):
    wind_speed_ms: float | None = None
    wind_force: int | None = Field(default=None, description="Beaufort force, if no speed is given")
    wind_from_deg: float | None = Field(default=None, description="Where it blows from, clockwise from north")
    temperature_c: float | None = None
    water_level_m: float | None = None
    is_threshold: bool = Field(default=False, description="An alert threshold and not a measurement")


class ManagementFinding(Finding):
    response_level: ResponseLevel | None = None
    misdeclaration_type: MisdeclarationType | None = None
    regulatory_intensity: float | None = Field(default=None, description="From 0 to 1: the share of cargo inspected")


class LossFinding(Finding):
    kind: LossKind
    amount: float = Field(description="People in all so far, or yuan")


class LinkFinding(Finding):
    source: str
    target: str
    type: Literal["transport", "dependency"] = Field(description="Cargo or crews move along it, or harm does")
    strength: Literal["slight", "moderate", "severe"] | None = None


class SceneFinding(Finding):
    element: ScenarioElement
    value: str


class Findings(Part):
    """Only what has happened in this incident. What the source does not say is left out."""

    events: list[Event] = []
    facilities: list[FacilityFinding] = []
    units: list[UnitFinding] = []
    cargo: list[CargoFinding] = []
    weather: list[WeatherFinding] = []
    management: list[ManagementFinding] = []
    losses: list[LossFinding] = []
    links: list[LinkFinding] = []
    scene: list[SceneFinding] = []

    def each(self) -> Iterator[Finding]:
        for name in type(self).model_fields:
            yield from getattr(self, name)

    @classmethod
    def joined(cls, parts: "list[Findings]") -> Self:
        return cls(**{name: [item for part in parts for item in getattr(part, name)] for name in cls.model_fields})
