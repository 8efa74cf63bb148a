"""A facility burns until its fire is said to be out. Being called damaged, as in a photograph, does not put it out."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from ml.timeline.claims import Claim
from ml.timeline.clock import DAY
from ml.timeline.findings import EventKind
from ml.timeline.merging import Merged
from portal.notices import Notice


def with_fires_followed(claims: Sequence[Claim], events: Sequence[Merged]) -> list[Claim]:
    kept: list[Claim] = []
    statuses: dict[str, list[Claim]] = defaultdict(list)
    for claim in claims:
        is_a_status = claim.key.group == "facilities" and claim.key.attribute == "status"
        (statuses[claim.key.id] if is_a_status else kept).append(claim)
    endings = [event for event in events if event.kind is EventKind.EXTINGUISHED]
    for facility, told in statuses.items():
        own = [end for end in endings if not (end.facility and end.facility.sureness) or end.facility.id == facility]
        steps: list[Claim | Merged] = [*told, *own]
        kept += _followed(sorted(steps, key=_when))
    return kept


def _when(step: Claim | Merged) -> tuple[datetime, int, tuple[int, ...]]:
    one = step.sightings[0]
    return one.at, one.source.document, one.evidence.span or ()


def _ends(ending: Merged, burning: Claim) -> bool:
    """A report that gives no time cannot say when another's fire went out. A typed update tells of now."""
    one = ending.sightings[0]
    return one.evidence.is_grounded and bool(one.moment or one.source.is_typed or one.source is burning.sighting.source)


def _followed(steps: Sequence[Claim | Merged]) -> list[Claim]:
    """One facility's statuses and the ends of fires, in order of time."""
    kept: list[Claim] = []
    burning: Claim | None = None
    for step in steps:
        if isinstance(step, Merged):
            if burning and _ends(step, burning):
                at, reasoning = step.sightings[0].at, Notice.of("The fire is said to be out.")
                is_named = step.facility and step.facility.id == burning.key.id
                kept = [claim for claim in kept if claim.value != "burning" or claim.sighting.at < at]
                left = "destroyed" if any(claim.value == "destroyed" for claim in kept) else "damaged"
                kept.append(Claim(burning.key, left, tuple(step.sightings), reasoning, not is_named))
                burning = None
            continue
        is_still_alight = burning and step.sighting.at - burning.sighting.at < DAY
        is_wrecked = kept and kept[-1].value == "destroyed" and kept[-1].sighting.source is step.sighting.source
        if step.value != "damaged" or not (is_still_alight or is_wrecked):
            kept.append(step)
            if step.value in ("burning", "damaged", "destroyed", "normal"):
                burning = step if step.value == "burning" else None
    return kept
