"""What the simulator makes of Ningbo, Tianjin and Beirut, with no closure orders and nothing observed."""

from cases.sample.reconstructions import reconstructions
from ml.port.cargo import cargo_fire
from ml.port.forecast import forecast
from ml.port.metrics import Resilience

# The facilities whose fate the accounts give.
KNOWN = {
    "beirut": ("Warehouse-east", "Cruise-ship", "QC1"),
    "tianjin": ("Ruihai-shed-1", "QC1"),
    "ningbo": ("YM-Mobility", "QC6"),
}


def main(arguments: list[str]) -> None:
    for case in reconstructions():
        place, scenario = case.record["place"], case.scenario.model_copy(update={"closures": ()})
        result, fire = forecast(case.layout, scenario, engine="simulator"), cargo_fire(scenario)
        curve = result.strategies["centrality"]
        print(f"{place}: {Resilience(curve.prl, curve.rt, curve.ra)}   S at the end {curve.s[-1]:.2f}")
        print(f"  {fire.tnt_kg / 1000:,.1f} t of TNT, stand-off {fire.stand_off_m:,.0f} m for {fire.all_clear_h:.1f} h")
        print(f"  explodes: {fire.explosion_by_hour.sum():.0%}, in the first hour {fire.explosion_by_hour[0]:.0%}")
        for facility in result.facilities:
            if facility.id in KNOWN[place]:
                print(f"  {facility.id}: {1 - facility.fi[24]:.0%} of its function lost at hour 24, left alone")
