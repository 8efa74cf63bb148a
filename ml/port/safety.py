"""How far people and crews must keep from a cargo fire, and what to warn them of."""

import numpy as np

from ml.port.cargo import CargoFire
from ml.port.goods import COMMON, UNKNOWN
from ml.port.results import Safety
from ml.port.scenario import Scenario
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
