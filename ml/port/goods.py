"""Dangerous goods: how each class and the common goods behave in a fire, and how far to keep away.

Guide numbers and distances are those of the Emergency Response Guidebook (ERG 2024; PHMSA, Transport Canada, SICT).
The behaviour in a fire is our own estimate; docs/simulator.md lists what is sourced and what is assumed.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ml.port.scenario import Cargo
from portal.notices import InputError, translatable


@dataclass(frozen=True)
class Goods:
    name: str
    hazard_class: str | None
    erg_guide: int
    isolation_m: float  # ERG immediate isolation
    fire_isolation_m: float  # ERG isolation for a load in a fire
    downwind_m: float | None = None  # ERG protective distance for a large spill at night, in low wind
    tnt_factor: float = 0  # kg of TNT per kg of cargo
    explosion_chance: float = 0  # that a runaway ends in an explosion and not just a fierce fire
    onset_c: float = 200  # self-heating, or the pressure in a tank, runs away above this
    heat_kw_m2: float = 1000  # heat released per square metre of burning cargo
    toxicity_m3_kg: float = 500  # air that one kg of cargo, burnt or released, makes unfit to work in
    spills: bool = False  # a liquid that can run into the harbour
    water_reactive: bool = False
    un: str | None = None


# Guide 111 is for unidentified cargo. We double its fire distance, since the box may hold ammonium nitrate.
UNKNOWN = Goods(
    translatable("Unknown cargo"), None, 111, 100, 1600,
    tnt_factor=0.4, explosion_chance=0.9, onset_c=60, heat_kw_m2=2400, toxicity_m3_kg=5000, spills=True,
)  # fmt: skip

# fmt: off
CLASSES: dict[str, Goods] = {goods.hazard_class or "": goods for goods in (
    Goods(translatable("Explosives"), "1", 112, 500, 1600,
          tnt_factor=1, explosion_chance=0.95, onset_c=150, heat_kw_m2=2000, toxicity_m3_kg=1500),
    Goods(translatable("Explosives with a minor hazard"), "1.4", 114, 100, 800,
          tnt_factor=0.02, explosion_chance=0.8, onset_c=150, heat_kw_m2=1500, toxicity_m3_kg=1500),
    # A vapour cloud: 3% of 46,400 kJ/kg, over 4,680 kJ/kg for TNT.
    Goods(translatable("Flammable gas"), "2.1", 115, 100, 1600,
          tnt_factor=0.3, explosion_chance=0.8, onset_c=90, heat_kw_m2=4500),
    Goods(translatable("Non-flammable gas"), "2.2", 120, 100, 800,
          tnt_factor=0.005, explosion_chance=0.6, onset_c=120, heat_kw_m2=500),
    Goods(translatable("Toxic gas"), "2.3", 123, 1000, 1600, 11000,
          tnt_factor=0.005, explosion_chance=0.6, onset_c=90, heat_kw_m2=500, toxicity_m3_kg=170_000),
    # Petrol burns at 0.055 kg/m2 s and 43,700 kJ/kg. A tenth of the load is taken to flash into a cloud.
    Goods(translatable("Flammable liquid"), "3", 128, 50, 800,
          tnt_factor=0.03, explosion_chance=0.5, onset_c=120, heat_kw_m2=2400, spills=True),
    Goods(translatable("Flammable solid"), "4.1", 133, 25, 800,
          tnt_factor=0.05, explosion_chance=0.4, onset_c=130, heat_kw_m2=1500, toxicity_m3_kg=2000),
    Goods(translatable("Spontaneously combustible goods"), "4.2", 135, 50, 800,
          tnt_factor=0.02, explosion_chance=0.3, onset_c=60, heat_kw_m2=1200, toxicity_m3_kg=2000),
    Goods(translatable("Goods that are dangerous when wet"), "4.3", 138, 50, 800,
          tnt_factor=0.1, explosion_chance=0.6, onset_c=100, heat_kw_m2=1500, toxicity_m3_kg=2000, water_reactive=True),
    Goods(translatable("Oxidiser"), "5.1", 140, 50, 800,
          tnt_factor=0.15, explosion_chance=0.6, onset_c=180, heat_kw_m2=1500, toxicity_m3_kg=2000),
    Goods(translatable("Organic peroxide"), "5.2", 145, 50, 800,
          tnt_factor=0.2, explosion_chance=0.9, onset_c=60, heat_kw_m2=2400, toxicity_m3_kg=1500),
    Goods(translatable("Toxic substance"), "6.1", 153, 50, 800, heat_kw_m2=800, toxicity_m3_kg=20_000, spills=True),
    Goods(translatable("Infectious substance"), "6.2", 158, 25, 800, heat_kw_m2=500, toxicity_m3_kg=2000),
    Goods(translatable("Radioactive material"), "7", 163, 25, 300, heat_kw_m2=500, toxicity_m3_kg=20_000),
    Goods(translatable("Corrosive"), "8", 154, 50, 800, heat_kw_m2=500, toxicity_m3_kg=5000, spills=True),
    Goods(translatable("Miscellaneous dangerous goods"), "9", 171, 50, 800, toxicity_m3_kg=1000, spills=True),
)}

_AMMONIUM_NITRATE = replace(CLASSES["5.1"], fire_isolation_m=1600, tnt_factor=0.37, explosion_chance=0.85, onset_c=170)
_NITROCELLULOSE = replace(CLASSES["4.1"], erg_guide=113, isolation_m=100, tnt_factor=0.3, explosion_chance=0.85,
                          onset_c=75, heat_kw_m2=3000)
_HYPOCHLORITE = replace(CLASSES["5.1"], tnt_factor=0.05, onset_c=55, toxicity_m3_kg=20_000)
_BATTERIES = replace(CLASSES["9"], erg_guide=147, isolation_m=25, fire_isolation_m=500, tnt_factor=0.01,
                     explosion_chance=0.5, onset_c=130, heat_kw_m2=2000, toxicity_m3_kg=5000, spills=False)
_OIL = replace(CLASSES["3"], tnt_factor=0.01, explosion_chance=0.3, onset_c=200, heat_kw_m2=1700)

COMMON: dict[str, Goods] = {un: replace(goods, un=un, name=name) for un, name, goods in (
    ("0081", translatable("Blasting explosive, type A"), replace(CLASSES["1"], hazard_class="1.1")),
    ("0335", translatable("Fireworks, division 1.3"), replace(CLASSES["1"], hazard_class="1.3", tnt_factor=0.15)),
    ("0336", translatable("Fireworks, division 1.4"), CLASSES["1.4"]),
    ("1005", translatable("Anhydrous ammonia"),
     replace(CLASSES["2.3"], erg_guide=125, isolation_m=300, downwind_m=4100, toxicity_m3_kg=9000)),
    ("1017", translatable("Chlorine"), replace(CLASSES["2.3"], erg_guide=124, fire_isolation_m=1000)),
    ("1075", translatable("Liquefied petroleum gas"), CLASSES["2.1"]),
    ("1170", translatable("Ethanol"), replace(CLASSES["3"], erg_guide=127, heat_kw_m2=800)),
    ("1202", translatable("Diesel"), _OIL),
    ("1203", translatable("Petrol"), CLASSES["3"]),
    ("1223", translatable("Kerosene"), _OIL),
    ("1230", translatable("Methanol"), replace(CLASSES["3"], erg_guide=131, heat_kw_m2=500, toxicity_m3_kg=1000)),
    ("1263", translatable("Paint"), CLASSES["3"]),
    ("1350", translatable("Sulphur"), replace(CLASSES["4.1"], tnt_factor=0.01, heat_kw_m2=500, toxicity_m3_kg=100_000)),
    ("1361", translatable("Charcoal"), replace(CLASSES["4.2"], erg_guide=133, isolation_m=25, tnt_factor=0,
                                               explosion_chance=0)),
    ("1397", translatable("Aluminium phosphide"),
     replace(CLASSES["4.3"], erg_guide=139, isolation_m=400, downwind_m=4700, toxicity_m3_kg=170_000)),
    ("1402", translatable("Calcium carbide"), CLASSES["4.3"]),
    ("1428", translatable("Sodium"), CLASSES["4.3"]),
    ("1486", translatable("Potassium nitrate"), CLASSES["5.1"]),
    ("1689", translatable("Sodium cyanide"),
     replace(CLASSES["6.1"], erg_guide=157, isolation_m=60, downwind_m=900, water_reactive=True)),
    ("1748", translatable("Calcium hypochlorite"), _HYPOCHLORITE),
    ("1830", translatable("Sulphuric acid"), replace(CLASSES["8"], erg_guide=137, water_reactive=True)),
    ("1942", translatable("Ammonium nitrate"), _AMMONIUM_NITRATE),
    ("1978", translatable("Propane"), CLASSES["2.1"]),
    ("1993", translatable("Flammable liquid"), CLASSES["3"]),
    ("2067", translatable("Ammonium nitrate fertiliser"), replace(_AMMONIUM_NITRATE, explosion_chance=0.6)),
    ("2555", translatable("Nitrocellulose with water"), replace(_NITROCELLULOSE, onset_c=100)),
    ("2556", translatable("Nitrocellulose with alcohol"), _NITROCELLULOSE),
    ("2880", translatable("Calcium hypochlorite, hydrated"), _HYPOCHLORITE),
    ("3103", translatable("Organic peroxide type C, liquid"),
     replace(CLASSES["5.2"], erg_guide=146, tnt_factor=0.3, spills=True)),
    ("3108", translatable("Organic peroxide type E, solid"), CLASSES["5.2"]),
    ("3116", translatable("Organic peroxide type D, solid, temperature controlled"),
     replace(CLASSES["5.2"], erg_guide=148, onset_c=35)),
    ("3480", translatable("Lithium-ion batteries"), _BATTERIES),
    ("3481", translatable("Lithium-ion batteries in equipment"), _BATTERIES),
)}
# fmt: on

# Goods known only by class take the cordon of its worst member, such as ammonium nitrate in 5.1 or ammonia in 2.2.
_WORST_OF = {
    "2": replace(CLASSES["2.1"], isolation_m=1000, downwind_m=11000, toxicity_m3_kg=170_000),
    **{name: replace(CLASSES[name], fire_isolation_m=1600) for name in ("2.2", "6.1", "8", "9")},
    "4": replace(_NITROCELLULOSE, water_reactive=True),
    "4.1": _NITROCELLULOSE,
    "5": replace(_AMMONIUM_NITRATE, onset_c=60),
    "5.1": _AMMONIUM_NITRATE,
    "6": replace(CLASSES["6.1"], fire_isolation_m=1600),
}


def goods_of_class(hazard_class: str) -> Goods | None:
    """Cautious figures for goods of which only the class or division ("5.2", "1.1D") is known."""
    division = hazard_class[:3]
    goods = _WORST_OF.get(division) or CLASSES.get(division) or (CLASSES["1"] if division[:1] == "1" else None)
    return replace(goods, hazard_class=hazard_class) if goods else None


def find_goods(cargo: Cargo, imported: Mapping[str, Goods] | None = None) -> Goods:
    """Our own entry for the UN number, else an imported one, else the class, else UNKNOWN."""
    un = cargo.un or ""
    return COMMON.get(un) or (imported or {}).get(un) or goods_of_class(cargo.hazard_class or "") or UNKNOWN


def is_of_class(hazard_class: str, classes: Sequence[str]) -> bool:
    """Whether it names one of them, more or less exactly: "5" and "5.2" agree, as do "1.1" and "1.1D"."""
    return any(hazard_class.startswith(own) or own.startswith(hazard_class) for own in classes)


def check_cargo(cargo: Cargo, listed_classes: Sequence[str] = ()) -> None:
    """Refuse a class that the UN number does not have: the number would win, and its cordon may be the smaller."""
    known = COMMON.get(cargo.un or "")
    classes = [known.hazard_class or ""] if known else listed_classes
    if cargo.hazard_class and classes and not is_of_class(cargo.hazard_class, classes):
        raise InputError(
            "%(field)s: UN %(un)s is in class %(own)s, not %(given)s. Give only the one that you are sure of.",
            field="cargo.un", un=cargo.un or "", own=classes[0], given=cargo.hazard_class,
        )  # fmt: skip
