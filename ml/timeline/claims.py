"""The values of Table 1 that findings give, each under its key, and those that follow from them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import shapely

from graphs.proposals.snapshots import Key, Value
from ml.port.scenario import un_number
from ml.timeline import findings as found
from ml.timeline.cargoes import known_goods
from ml.timeline.checks import impossible_fields
from ml.timeline.linking import Facilities, Known
from ml.timeline.sightings import Sighting
from ml.triggers.measures import wind_force
from portal.notices import Notice

EDGE_WEIGHTS = {"slight": 0.3, "moderate": 0.6, "severe": 1.0}  # the paper's
_WEATHER = ("wind_speed_ms", "wind_from_deg", "temperature_c", "water_level_m")
_CONCEALED = re.compile(r"夹[带藏]|藏有|\b(?:hidden|concealed|among)\b")
MISDECLARATION, DEVIATION = Key("management", "", "misdeclaration_type"), Key("management", "", "deviation_rate")


@dataclass(frozen=True)
class Claim:
    key: Key
    value: Value
    sightings: tuple[Sighting, ...]  # the first gives its time
    reasoning: Notice | None = None
    is_inferred: bool = False

    @property
    def sighting(self) -> Sighting:
        return self.sightings[0]

    @property
    def is_timeless(self) -> bool:
        """It was so before the first event."""
        return self.key.group == "cargo" or (self.key.group == "management" and self.key.attribute != "response_level")


def claims_of(sightings: Sequence[Sighting], facilities: Facilities) -> list[Claim]:
    claims = [claim for one in sightings for claim in _stated(one, facilities)]
    return [*claims, *_regions(sightings, facilities), *_cargo(sightings)]


def _stated(one: Sighting, facilities: Facilities) -> Iterator[Claim]:
    """An impossible figure is left out. The timeline lists it among its objections."""
    finding = one.finding.model_copy(update=dict.fromkeys(impossible_fields(one.finding)))

    def claims(group: str, name: str = "", **values: Value | None) -> Iterator[Claim]:
        return (Claim(Key(group, name, key), value, (one,)) for key, value in values.items() if value is not None)

    match finding:
        case found.FacilityFinding():
            known = facilities.named(finding.name, finding.kind)
            status = finding.status or ("damaged" if one.evidence.region else None)
            yield from claims("facilities", known.id, status=status)
            if not one.evidence.picture:  # where only a measured region counts
                yield from claims("facilities", known.id, damage_ratio=finding.damage_ratio)
                if finding.damaged_area_m2 is not None:
                    yield from _area(known, finding.damaged_area_m2, (one,), facilities, finding.damage_ratio is None)
        case found.UnitFinding():
            at = facilities.named(finding.working_on).id if finding.working_on else None
            values = {"status": finding.status, "working_on": at, "service_range_m": finding.service_range_m}
            yield from claims("units", str(finding.type), **values, **{"resources.count": finding.count})
        case found.WeatherFinding():
            names = [name for name in _WEATHER if not (finding.is_threshold and name == "wind_from_deg")]
            prefix = "alert_thresholds." * finding.is_threshold
            yield from claims("environment", **{prefix + name: getattr(finding, name) for name in names})
            if finding.wind_speed_ms is None and finding.wind_force is not None:
                reasoning = Notice.of("The middle of wind force %(force)s.", force=finding.wind_force)
                key = Key("environment", "", prefix + "wind_speed_ms")
                yield Claim(key, _speed_of(finding.wind_force), (one,), reasoning, is_inferred=True)
        case found.ManagementFinding():
            names = ["response_level", "misdeclaration_type", "regulatory_intensity"]
            yield from claims("management", **{name: getattr(finding, name) for name in names})
        case found.LossFinding():
            yield from claims("losses", "", **{str(finding.kind): finding.amount})
        case found.LinkFinding():
            key = Key(finding.type, facilities.named(finding.source).id, facilities.named(finding.target).id)
            if key.id != key.attribute:
                guessed = None if finding.strength else Notice.of("The source gives the link but not its strength.")
                yield Claim(key, EDGE_WEIGHTS[finding.strength or "moderate"], (one,), guessed, bool(guessed))


@cache
def _speed_of(force: int) -> float:
    return round(float(np.mean([tenths / 10 for tenths in range(700) if wind_force(tenths / 10) == force])), 1)


def _regions(sightings: Sequence[Sighting], facilities: Facilities) -> Iterator[Claim]:
    """The paper's equation 1. Regions of one facility on one picture count once where they overlap."""
    groups: dict[tuple[Known, int, float | None, str], list[Sighting]] = {}
    for one in sightings:
        if isinstance(one.finding, found.FacilityFinding) and one.evidence.area_m2:
            known, by = facilities.named(one.finding.name), "" if one.is_by_hand else one.evidence.by
            groups.setdefault((known, one.source.document, one.evidence.second, by), []).append(one)
    for (known, *_), group in groups.items():
        share = shapely.union_all([shapely.make_valid(shapely.Polygon(one.evidence.region)) for one in group]).area
        yield from _area(known, round(share * (group[0].source.ground_m2 or 0), 1), tuple(group), facilities, True)


def _area(
    known: Known, area: float, seen: tuple[Sighting, ...], facilities: Facilities, gives_ratio: bool
) -> Iterator[Claim]:
    yield Claim(Key("facilities", known.id, "damaged_area_m2"), area, seen)
    if gives_ratio and (whole := facilities.area_m2(known)):
        reasoning = Notice.of("%(area)s m² of the facility's %(whole)s m².", area=round(area), whole=round(whole))
        yield Claim(Key("facilities", known.id, "damage_ratio"), round(min(1, area / whole), 3), seen, reasoning)


def _cargo(sightings: Sequence[Sighting]) -> Iterator[Claim]:
    """One consignment for each source and extractor, and what follows from comparing the goods with their papers."""
    groups: dict[tuple[str, int, str], list[Sighting]] = {}
    for one in sightings:
        if isinstance(one.finding, found.CargoFinding):
            groups.setdefault((one.finding.role, one.source.document, one.evidence.by), []).append(one)
    latest: dict[str, Claim] = {}
    for (role, *_), group in groups.items():
        for claim in _consignment(role, group):
            if claim.sighting.evidence.is_grounded:
                latest[claim.key.attribute] = claim
            if claim.key.attribute in ("name", "un", "hazard_class", "mass_t", "declared_name", "declared_mass_t"):
                yield claim
    yield from _misdeclaration(latest)


def _consignment(role: str, group: list[Sighting]) -> Iterator[Claim]:
    """Of several goods, the one of which most is said."""
    cargo = [(one, one.finding) for one in group if isinstance(one.finding, found.CargoFinding)]

    def weight(finding: found.CargoFinding) -> tuple[bool, bool, float]:
        goods = known_goods(finding.name)
        return bool(finding.un or (goods and goods.hazard_class)), bool(finding.name), finding.mass_t or 0

    main = max((finding for _, finding in cargo), key=weight)
    goods, claims = known_goods(main.name), {}
    for one, finding in sorted(cargo, key=lambda item: item[1] is main):
        theirs = known_goods(finding.name)
        if finding.name in (None, main.name) or (theirs and (theirs is goods or theirs.hazard_class is None)):
            un = str(un_number(finding.un))
            values = {
                "name": finding.name,
                "un": un if re.fullmatch(r"\d{4}", un) else None,
                "hazard_class": next(iter(re.findall(r"^[1-9](?:\.[1-6])?(?!\d)", finding.hazard_class or "")), None),
                "mass_t": None if "mass_t" in impossible_fields(finding) else finding.mass_t,
                "temperature_c": finding.temperature_c,
            }
            for name, value in values.items():
                if value is not None:
                    claims[name] = Claim(Key("cargo", "", "declared_" * (role == "declared") + name), value, (one,))
    yield from claims.values()
    if goods and role == "found":
        for name, value in (("un", goods.un), ("hazard_class", goods.hazard_class)):
            if value and name not in claims and "un" not in claims:
                reasoning = Notice.of("From the name of the goods.")
                yield replace(
                    claims["name"], key=Key("cargo", "", name), value=value, reasoning=reasoning, is_inferred=True
                )


def _misdeclaration(cargo: dict[str, Claim]) -> Iterator[Claim]:
    def pair(name: str) -> tuple[Claim, Claim] | None:
        return (cargo[name], cargo[f"declared_{name}"]) if {name, f"declared_{name}"} <= cargo.keys() else None

    def both(claims: tuple[Claim, Claim]) -> tuple[Sighting, ...]:
        return claims[0].sighting, claims[1].sighting

    kinds: list[tuple[str, tuple[Claim, Claim]]] = []
    if names := pair("name"):
        actual, declared = (known_goods(str(claim.value)) for claim in names)
        if (actual or "un" in cargo) and (
            not declared or (actual and declared.hazard_class not in (None, actual.hazard_class))
        ):
            kinds += [("category", names)] if names[0].value != names[1].value else []
    for name, kind in (
        ("un", "category"),
        ("hazard_class", "category"),
        ("temperature_c", "temperature_control"),
        ("mass_t", "weight"),
    ):
        if (claims := pair(name)) and claims[0].value != claims[1].value:
            kinds.append((kind, claims))
    if kinds:
        reasoning = Notice.of("The goods that were found differ from those declared.")
        yield Claim(MISDECLARATION, kinds[0][0], both(kinds[0][1]), reasoning, is_inferred=True)

    masses = pair("mass_t")
    if (
        masses
        and isinstance(mass := masses[0].value, float)
        and isinstance(stated := masses[1].value, float)
        and stated
    ):
        if _CONCEALED.search(masses[0].sighting.evidence.quote) and mass <= stated:
            reasoning = Notice.of(
                "%(found)s t were hidden in %(declared)s t.", found=f"{mass:g}", declared=f"{stated:g}"
            )
            yield Claim(DEVIATION, round(mass / stated, 3), both(masses), reasoning)
        elif mass != stated or not kinds:  # the right weight of the wrong goods is no deviation of zero
            reasoning = Notice.of(
                "%(found)s t were found and %(declared)s t declared.", found=f"{mass:g}", declared=f"{stated:g}"
            )
            yield Claim(DEVIATION, round(abs(mass - stated) / stated, 3), both(masses), reasoning)
