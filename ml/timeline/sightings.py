"""Each finding with its evidence and its time, whichever source and extractor it came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from graphs.proposals.snapshots import Evidence
from ml.timeline.checks import outline_of
from ml.timeline.clock import ONE_INCIDENT, Clock, Moment
from ml.timeline.findings import FacilityFinding, Finding, Findings, SceneFinding


class Extract(NamedTuple):
    by: str
    findings: Findings
    second: float | None = None  # None for text, and 0 for a still picture
    is_by_hand: bool = False


@dataclass
class Source:
    document: int
    name: str
    filed_at: datetime  # in the zone that its times are read in
    text: str = ""
    is_typed: bool = False
    extracts: list[Extract] = field(default_factory=list)
    taken_at: datetime | None = None  # a picture's, or a video's first frame
    ground_m2: float | None = None  # that the whole picture shows, if it has a scale
    has_full_date: bool = False  # set when it is read


@dataclass
class Sighting:
    finding: Finding
    evidence: Evidence
    source: Source
    moment: Moment | None
    is_by_hand: bool = False
    at: datetime = datetime.min  # where it is put on the timeline; see `ml.timeline.merging.place`

    @property
    def is_exact(self) -> bool:
        return bool(self.moment and self.moment.is_exact)


def sightings_of(sources: Sequence[Source], occurred_at: datetime | None) -> list[Sighting]:
    """In the order of the sources, and of each one's text. A source with no date borrows it from those before."""
    found: list[Sighting] = []
    near = occurred_at
    for source in sources:
        clock = Clock(source.text, source.filed_at, near)
        source.has_full_date = clock.main_date is not None
        own = sorted(
            _sightings(source, clock, near), key=lambda one: (one.evidence.second or 0, one.evidence.span or ())
        )
        found += own
        stated = [one.moment.earliest for one in own if one.moment and one.moment.is_stated]
        # A typed update follows on from the last. A report goes back to the start.
        latest = [time for time in stated if source.is_typed and abs(time - (near or time)) < ONE_INCIDENT]
        near = max(latest) if latest else near or next(iter(stated), None)
    return found


def _sightings(source: Source, clock: Clock, near: datetime | None) -> Iterator[Sighting]:
    for by, findings, second, is_by_hand in source.extracts:
        for finding in findings.each():
            if isinstance(finding, SceneFinding):
                continue
            evidence = Evidence(document=source.document, source=source.name, by=by, quote=finding.quote)
            if second is not None:
                _add_picture(evidence, finding, source, second)
                moment = _frame_time(source, second, finding.time, near)
            elif finding.span and finding.span.end <= len(source.text):
                evidence.span, evidence.quote = finding.span, finding.span.of(source.text)
                moment = clock.moment_of(finding.span, finding.time)
            else:
                moment = None
            yield Sighting(finding, evidence, source, moment, is_by_hand)


def _add_picture(evidence: Evidence, finding: Finding, source: Source, second: float) -> None:
    evidence.picture, evidence.second = True, second or None
    points = [(point.x, point.y) for point in finding.region] if isinstance(finding, FacilityFinding) else []
    if (shape := outline_of(points)) is not None:
        evidence.region = points if len(points) > 2 else list(shape.exterior.coords)[:-1]
        evidence.area_m2 = source.ground_m2 and round(shape.area * source.ground_m2, 1)


def _frame_time(source: Source, second: float, shown: str | None, near: datetime | None) -> Moment | None:
    """`shown` is a time that a model read off the picture, which nothing here can check."""
    if source.taken_at:
        return Moment(time := source.taken_at + timedelta(seconds=second), time)
    moment = Clock(shown or "", source.filed_at, near).first
    return moment and moment._replace(is_stated=False)
