"""How far people and crews must keep from a cargo fire, and what to warn them of."""

import numpy as np

from ml.port.cargo import CargoFire
from ml.port.goods import UNKNOWN
from ml.port.results import Safety
from ml.port.scenario import Scenario
from portal.notices import Notice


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
