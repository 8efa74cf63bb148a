import shapely

from ml.port.simulator.runs import simulate
from ml.port.strategies import ranks


def test_a_blast_far_past_what_a_crane_can_bear_always_destroys_it(draw, incident):
    layout = draw({"crane-1": shapely.Point(60, 0), "fire_station-1": shapely.Point(3000, 0)})
    fire = incident(layout, cargo={"un": "1942", "mass_t": 300})
    outcome = simulate(fire, [ranks(fire, "centrality")], runs=256)[0]
    assert outcome.damage[-1, fire.graph.ids.index("crane-1")] >= fire.event.onset.sum() - 0.01


def test_no_crew_sets_out_before_misdeclared_cargo_is_identified(draw, yard, incident):
    hidden = {"type": "category", "deviation": 0.9}
    fire = incident(draw(yard), cargo={"un": "1830", "mass_t": 20}, misdeclaration=hidden, response_level="I")
    jobs, hours = simulate(fire, [ranks(fire, "centrality")], runs=64)[0].jobs, int(fire.cargo.identified_h)
    assert (fire.cargo.tnt_kg, hours) == (0, 3)
    assert jobs[:, :hours].max() < 0 <= jobs[:, hours].max()
