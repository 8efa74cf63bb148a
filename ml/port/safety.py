"""How far people and crews must keep from a cargo fire, and what to warn them of."""

from collections.abc import Mapping, Sequence

import numpy as np

from ml.port.cargo import CargoFire, cargo_fire
from ml.port.goods import COMMON, UNKNOWN, Goods, find_goods, is_of_class
from ml.port.results import Safety
from ml.port.scenario import RANGES, Cargo, Misdeclaration, Scenario
from ml.port.snapshots import Consignment, Snapshot
from portal.notices import Notice

# Classes in which only some goods are poisonous to breathe: how far the guidebook's worst carries in a large spill.
WORST_FUMES_M = {
    "2.1": 2100, "2.2": 4100, "3": 7000, "4": 6500, "4.2": 6500, "4.3": 4700, "5": 10_800, "5.1": 10_800,
    "6": 11_100, "6.1": 11_100, "7": 1600, "8": 11_000, "9": 1900,
}  # fmt: skip
DRY_CLASSES = ("3", "4.1", "4.2", "5", "5.1", "6", "6.1", "7", "8", "9")  # in which some goods react with water


def safety_of(fire: CargoFire, scenario: Scenario) -> Safety:
    goods, un, warnings = fire.goods, scenario.cargo.un, []
    if goods is UNKNOWN:
        warnings.append(Notice.of("The cargo is not identified, so it is assumed to be explosive and toxic."))
    if un and goods.un is None:
        warnings.append(Notice.of("UN %(un)s is not in the table of goods. Look it up before acting.", un=un))
    if fire.tnt_kg:
        warnings.append(
            Notice.of(
                "The cargo can explode. No crew may come within %(metres)s m until the commander gives the all-clear.",
                metres=round(np.ceil(fire.stand_off_m)),
            )
        )
    if goods.water_reactive:
        warnings.append(Notice.of("The cargo reacts with water. Do not put water on it."))
    elif goods is UNKNOWN or (goods.un not in COMMON and goods.hazard_class in DRY_CLASSES):
        warnings.append(
            Notice.of("Some cargo of this kind reacts with water. Keep water off it until you have looked it up.")
        )
    fumes_m = max(WORST_FUMES_M.values()) if goods is UNKNOWN else WORST_FUMES_M.get((goods.hazard_class or "")[:3])
    if fumes_m and goods.un not in COMMON and not goods.downwind_m:
        warnings.append(
            Notice.of(
                "Some cargo of this kind is toxic up to %(metres)s m downwind. "
                "Look the goods up, and clear the smoke's path meanwhile.",
                metres=fumes_m,
            )
        )
    if goods.downwind_m:
        warnings.append(
            Notice.of(
                "The fumes are toxic. Protect people up to %(metres)s m downwind.", metres=round(goods.downwind_m)
            )
        )
    return Safety(
        un=un,
        goods=goods.name,
        hazard_class=goods.hazard_class,
        erg_guide=goods.erg_guide,
        isolation_m=goods.isolation_m,
        cordon_m=np.ceil(max(goods.fire_isolation_m, fire.stand_off_m)),
        downwind_m=goods.downwind_m,
        stand_off_m=np.ceil(fire.stand_off_m),
        stand_off_until_h=round(fire.all_clear_h, 2),
        tnt_equivalent_t=round(fire.tnt_kg / 1000, 3),
        explosion_chance=round(fire.explosion_by_hour.sum(), 3),
        warnings=warnings,
    )


def wider_by_reports(
    scenario: Scenario, snapshots: Sequence[Snapshot], imported: Mapping[str, Goods] | None = None
) -> list[Notice]:
    """Warnings if a snapshot gives other cargo than the scenario, or more of it, that people must keep further from."""
    own = safety_of(cargo_fire(scenario, imported), scenario)
    others = [_as_reported(scenario, one.cargo, imported) for one in snapshots if one.cargo != Consignment()]
    reported = [safety_of(cargo_fire(other, imported), other) for other in others]
    warnings = []
    if (metres := max((one.cordon_m for one in reported), default=0)) > own.cordon_m + 1:  # past rounding
        warnings.append(
            Notice.of(
                "A report gives other cargo, or more of it, with a cordon of %(metres)s m. "
                "Keep everyone, crews too, that far away until it is settled.",
                metres=round(metres),
            )
        )
    if (metres := max((one.downwind_m or 0 for one in reported), default=0)) > (own.downwind_m or 0):
        warnings.append(
            Notice.of("A report gives other cargo, which is toxic up to %(metres)s m downwind.", metres=round(metres))
        )
    return warnings


def _as_reported(scenario: Scenario, seen: Consignment, imported: Mapping[str, Goods] | None) -> Scenario:
    cargo, misdeclaration = scenario.cargo, scenario.misdeclaration
    named = {"un": seen.un and seen.un.value, "hazard_class": seen.hazard_class and seen.hazard_class.value}
    own_class = find_goods(cargo, imported).hazard_class or "unknown"
    if seen.un and seen.un.value != cargo.un:
        cargo = Cargo.model_validate(named | {"mass_t": cargo.mass_t})
    elif seen.hazard_class and not is_of_class(seen.hazard_class.value, [own_class]):
        cargo = Cargo(hazard_class=seen.hazard_class.value, mass_t=cargo.mass_t)
    if seen.mass_t:
        cargo = cargo.model_copy(update={"mass_t": float(np.clip(seen.mass_t.value, *RANGES["mass_t"]))})
        if misdeclaration.type == "weight":  # what was seen is the true mass already
            misdeclaration = Misdeclaration(type="weight", deviation=0)
    return scenario.model_copy(update={"cargo": cargo, "misdeclaration": misdeclaration})
