"""Goods as reports name them. A name gives its class, and a UN number only where the name has just one."""

import re
from typing import NamedTuple

from ml.timeline.plain import bilingual


class KnownGoods(NamedTuple):
    names: re.Pattern[str]
    hazard_class: str | None  # None for dangerous goods of no stated class
    un: str | None


# From the UN Model Regulations' Dangerous Goods List. Of two names that overlap, the earlier counts.
KNOWN = [
    KnownGoods(bilingual(chinese, english), hazard_class, un)
    for chinese, english, hazard_class, un in (
        ("硝酸铵化肥", "ammonium nitrate fertili[sz]er", "5.1", "2067"),
        ("硝酸铵", "ammonium nitrate", "5.1", "1942"),
        ("硝酸钾", "potassium nitrate", "5.1", "1486"),
        ("硝化棉 硝化纤维素?", "nitrocellulose", "4.1", None),
        ("过氧化?苯甲酸叔丁酯", "tert-butyl peroxybenzoate", "5.2", None),
        ("有机过氧化物 过氧化(?:甲乙酮|苯甲酰|二异丙苯)", "organic peroxides?|benzoyl peroxide", "5.2", None),
        ("双氧水 过氧化氢", "hydrogen peroxide", "5.1", None),
        ("次氯酸钙 漂[粉白]精", "calcium hypochlorite", "5.1", None),
        ("氰化钠", "sodium cyanide", "6.1", "1689"),
        ("磷化铝", "al(?:umini?um)? phosphide", "4.3", "1397"),
        ("电石 碳化钙", "calcium carbide", "4.3", "1402"),
        ("金属钠", "sodium metal", "4.3", "1428"),
        ('烟花爆竹 烟花(?![”"]) 爆竹', "fireworks", "1", None),
        ("炸药 雷管", "explosives|ammunition", "1", None),
        ("锂离子电池", "lithium[- ]ion batter(?:y|ies)", "9", "3480"),
        ("锂电池", "lithium batter(?:y|ies)", "9", None),
        ("液氨 无水氨", "anhydrous ammonia", "2.3", "1005"),
        ("液氯 氯气", "chlorine", "2.3", "1017"),
        ("液化石油气", "liquefied petroleum gas|LPG", "2.1", "1075"),
        ("液化天然气", "liquefied natural gas|LNG", "2.1", "1972"),
        ("丙烷", "propane", "2.1", "1978"),
        ("丁烷", "butane", "2.1", "1011"),
        ("打火机", "(?:cigarette|gas) lighters", "2.1", "1057"),
        ("汽油", "gasoline|petrol", "3", "1203"),
        ("柴油", "diesel", "3", "1202"),
        ("煤油", "kerosene", "3", "1223"),
        ("原油", "crude(?: oil)?", "3", "1267"),
        ("甲醇", "methanol", "3", "1230"),
        ("乙醇 酒精", "ethanol|ethyl alcohol", "3", "1170"),
        ("油漆 涂料", "paints?", "3", "1263"),
        (
            "石脑油 燃料油 二?甲苯 苯乙烯 丙酮 易燃液体",
            ("naph?tha|fuel oil|xylene|toluene|benzene|styrene|acetone|flammable liquids?"),
            "3",
            None,
        ),
        ("硫磺 硫黄", "sul(?:ph|f)ur(?! dioxide)", "4.1", "1350"),
        ("木炭", "charcoal", "4.2", "1361"),
        ("硫酸(?![铵钠钾铜镁钙])", "sul(?:ph|f)uric acid", "8", "1830"),
        ("硝酸(?![铵钠钾钙盐]) 盐酸 烧碱", "nitric acid|hydrochloric acid|caustic soda", "8", None),
        (
            "危险货物 危险化学品 危险品 危化品",
            "(?:dangerous|hazardous) (?:goods|cargo|materials?|chemicals)",
            None,
            None,
        ),
    )
]


def known_goods(name: str | None) -> KnownGoods | None:
    if not name or re.search(r"非危|(?i:\bnon-|\bnot\b)", name):
        return None
    return next((goods for goods in KNOWN if goods.names.search(name)), None)
