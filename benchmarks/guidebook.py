"""Our table of goods against the Emergency Response Guidebook's. It fails if any distance of ours is the shorter."""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

from ml.port.goods import CLASSES, COMMON, Goods, goods_of_class
from ml.port.safety import WORST_FUMES_M

FURTHEST_M = 11_000  # the book prints "11.0+ km", which the tables leave blank


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="breakwater bench guidebook", description=__doc__)
    parser.add_argument("folder", type=Path, help="with the erg_*.csv tables and hmt_49cfr_172_101.csv")
    book = Guidebook(parser.parse_args(arguments).folder)
    faults = [f"UN {un}: {fault}" for un, goods in COMMON.items() for fault in book.faults(un, goods)]
    for name in CLASSES:
        goods, members = goods_of_class(name), book.members[name]
        assert goods is not None
        if goods.fire_isolation_m < max((book.fire_m(un) for un in members), default=0):
            faults.append(f"class {name}: a member has a wider fire cordon")
        fumes_m = max(goods.downwind_m or 0, WORST_FUMES_M.get(name, 0))
        if fumes_m < max((book.spills.get(un, (0, 0))[1] for un in members), default=0):
            faults.append(f"class {name}: a member's fumes carry further")
    unlisted = [un for un in COMMON if un not in book.guides]
    print(f"{len(COMMON)} goods and {len(CLASSES)} classes. Checked by their guide alone: UN {', '.join(unlisted)}.")
    if faults:
        raise SystemExit("\n".join(faults))
    print("No distance is shorter than the guidebook's, and no warning is missing.")


class Guidebook:
    def __init__(self, folder: Path) -> None:
        def rows(name: str) -> list[dict[str, str]]:
            return list(csv.DictReader((folder / f"{name}.csv").read_text(encoding="utf-8").splitlines()))

        self.distances = {
            int(row["guide"]): (float(row["immediate_isolate_m"] or 0), float(row["fire_isolate_m"] or 0))
            for row in rows("erg_guide_distances")
        }
        self.guides, self.members = defaultdict[str, set[int]](set), defaultdict[str, set[str]](set)
        for row in rows("erg_un_to_guide"):
            self.guides[row["un"]].add(int(row["guide"].rstrip("P")))
        for row in rows("hmt_49cfr_172_101"):
            if row["id_number"].startswith("UN"):
                self.members[row["hazard_class"][:3]].add(row["id_number"][2:])
        self.water_reactive = {row["un"] for row in rows("erg_table2_water_reactive")}
        self.spills = {  # metres of isolation and downwind, for the largest spill on a still night
            row["un"]: (float(row["large_isolate_m"] or 0), 1000 * float(row["large_night_km"] or 0) or FURTHEST_M)
            for row in rows("erg_table1_isolation")
        }
        for row in sorted(rows("erg_table3_large_spills"), key=lambda row: float(row["night_low_wind_km"])):
            self.spills[row["un"][2:]] = float(row["isolate_m"]), round(1000 * float(row["night_low_wind_km"]))

    def fire_m(self, un: str) -> float:
        return max((self.distances.get(guide, (0, 0))[1] for guide in self.guides.get(un, ())), default=0)

    def faults(self, un: str, goods: Goods) -> list[str]:
        (isolation_m, fire_m), (spill_m, downwind_m) = self.distances[goods.erg_guide], self.spills.get(un, (0, 0))
        wrong = {
            "another guide": goods.erg_guide not in self.guides.get(un, {goods.erg_guide}),
            "isolation too short": goods.isolation_m < max(isolation_m, spill_m),
            "fire cordon too short": goods.fire_isolation_m < fire_m,
            "downwind distance too short": (goods.downwind_m or 0) < downwind_m,
            "reacts with water": not goods.water_reactive
            and (un in self.water_reactive or goods.erg_guide in (137, 138, 139)),
        }
        return [name for name, found in wrong.items() if found]
