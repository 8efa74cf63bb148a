"""From claims to the snapshots of documented hours: one value for each key, with any rivals beside it."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from graphs.proposals.snapshots import Evidence, Key, Rival, Support, Value
from ml.port.scenario import MAX_HOURS
from ml.port.snapshots import Reading
from ml.timeline.cargoes import known_goods
from ml.timeline.claims import Claim
from ml.timeline.clock import HOUR
from portal.notices import Notice

MOST_EVIDENCE = 6  # for one value
SUPERSEDES_AFTER = timedelta(minutes=15)  # a later time than this is news, not a disagreement
# Of two statuses at one time the later in this list counts, so a damaged crane that has stopped does no work.
_SEVERITY = ("normal", "polluted", "damaged", "closed", "blocked", "flooded", "burning", "destroyed")
_UNIT_PROGRESS = ("standby", "deployed", "operating")
_CONTRADICTS = ({"damaged", "destroyed"},)
_MEASURING_ERROR = {"wind_from_deg": 45, "wind_speed_ms": 2, "temperature_c": 2, "damage_ratio": 0.1}


class Settled(NamedTuple):
    reading: Reading[Any]
    support: Support


def documented_hours(claims: Sequence[Claim], start: datetime) -> dict[int, dict[Key, Settled]]:
    """Hour h is the state at t = h, so it holds what happened since t = h - 1. Hour 0 holds what was so before."""
    groups: dict[tuple[int, Key], list[Claim]] = defaultdict(list)
    for claim in claims:
        if (hour := _hour(claim, start)) <= MAX_HOURS:
            groups[hour, claim.key].append(claim)
    hours: dict[int, dict[Key, Settled]] = defaultdict(dict)
    standing: dict[Key, Reading[Any]] = {}
    for (hour, key), group in sorted(groups.items(), key=lambda item: item[0][0]):
        settled = _settle(group)
        is_a_repeat = key in standing and standing[key].value == settled.reading.value
        if not (is_a_repeat and settled.reading.basis == "inferred" and not settled.support.rivals):
            hours[hour][key], standing[key] = settled, settled.reading
    return dict(hours)


def _hour(claim: Claim, start: datetime) -> int:
    hour = math.ceil((claim.sighting.at - start) / HOUR)
    is_before = hour < 0 and claim.value == "normal"
    return 0 if claim.is_timeless or is_before else max(hour, 0 if claim.key.group == "environment" else 1)


def _settle(group: list[Claim]) -> Settled:
    chosen = max(reversed(group), key=_standing)
    agreeing = [claim for claim in group if claim.value == chosen.value]
    rivals: dict[Value, list[Claim]] = defaultdict(list)
    for claim in group:
        if _is_rival(claim, chosen):
            rivals[claim.value].append(claim)
    doubt = None if any(_doubt(claim) is None and not claim.is_inferred for claim in agreeing) else _doubt(chosen)
    support = Support(
        key=chosen.key,
        evidence=_evidence([chosen, *agreeing]),
        rivals=[Rival(value=value, evidence=_evidence(claims)) for value, claims in rivals.items()],
        reasoning=doubt or chosen.reasoning,
    )
    is_inferred = doubt or all(claim.is_inferred for claim in agreeing)
    return Settled(Reading[Any](value=chosen.value, basis="inferred" if is_inferred else "observed"), support)


def _standing(claim: Claim) -> tuple[Any, ...]:
    """What can be checked outranks what cannot, then a person outranks a model, and then the latest news wins."""
    one = claim.sighting
    order = _SEVERITY if claim.key.group == "facilities" else _UNIT_PROGRESS
    return (
        one.evidence.is_grounded,
        one.is_by_hand,
        not claim.is_inferred,
        claim.is_timeless or one.at,
        one.source.document,
        0 if claim.value in order and one.is_exact else (one.evidence.span or (0, 0))[0],
        order.index(claim.value) if claim.value in order else 0,
    )


def _doubt(claim: Claim) -> Notice | None:
    one = claim.sighting
    if not one.evidence.is_grounded:
        return Notice.of("Its quotation is not in the source.")
    if one.is_exact or claim.is_timeless or (claim.key.group == "environment" and not one.evidence.picture):
        return None
    return Notice.of("The source gives no exact time, so the hour is inferred.")


def _is_rival(claim: Claim, chosen: Claim) -> bool:
    one, other = claim.sighting, chosen.sighting
    is_same_voice = one.source is other.source and one.evidence.by == other.evidence.by
    is_older = one.is_exact and other.is_exact and other.at - one.at > SUPERSEDES_AFTER and not claim.is_timeless
    if claim.value == chosen.value or is_same_voice or is_older:
        return False
    attribute, values = claim.key.attribute, {claim.value, chosen.value}
    if attribute == "status":
        return claim.key.group == "facilities" and ("normal" in values or values in _CONTRADICTS)
    if attribute.endswith("name"):
        goods = [known_goods(str(value)) for value in values]
        is_vaguer = all(goods) and any(known and known.hazard_class is None for known in goods)
        first, second = sorted((str(value).casefold() for value in values), key=len)
        return not (is_vaguer or first in second or (goods[0] and goods[0] is goods[1]))
    if isinstance(claim.value, int | float) and isinstance(chosen.value, int | float):
        apart = abs(claim.value - chosen.value)
        return (min(apart, 360 - apart) if attribute == "wind_from_deg" else apart) > _MEASURING_ERROR.get(attribute, 0)
    return True


def _evidence(claims: Sequence[Claim]) -> list[Evidence]:
    unique: dict[Hashable, Evidence] = {}
    for seen in (one.evidence for claim in claims for one in claim.sightings):
        unique.setdefault((seen.document, seen.span or seen.quote, seen.second, tuple(seen.region)), seen)
    return list(unique.values())[:MOST_EVIDENCE]
