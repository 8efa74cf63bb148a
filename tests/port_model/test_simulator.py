import numpy as np
import pytest
import shapely
from pytest import approx

from ml.port.layouts.layout import Crew, CrewType, Kind
from ml.port.metrics import resilience_area
from ml.port.simulator.hours import run_all
from ml.port.simulator.routes import route_m
from ml.port.simulator.runs import simulate
from ml.port.strategies import ranks


def run(incident, strategy="none", runs=128, **options):
    return simulate(incident, [ranks(incident, strategy)], runs=runs, **options)[0]


def area(incident, strategy="none"):
    return float(resilience_area(run(incident, strategy, 256).s.mean(axis=0)))


def node(incident, id_):
    return incident.graph.ids.index(id_)


def test_a_seed_fixes_the_runs(draw, yard, incident):
    fire = incident(draw(yard))
    first = run(fire, "random")
    assert np.array_equal(first.s, run(fire, "random").s)
    assert not np.array_equal(first.s, run(fire, "random", seed=2).s)
    assert (first.s[:, 0] == 1).all()
    assert first.s.mean(axis=0) == approx(first.fi @ fire.graph.weights)


def test_left_to_itself_it_makes_enough_runs_for_a_stable_mean(draw, yard, incident):
    fire = incident(draw(yard), hours=8)
    one, other = (run(fire, runs=None, seed=seed).s.mean(axis=0) for seed in (1, 2))
    assert np.abs(one - other).max() < 0.008


@pytest.mark.parametrize(
    ("milder", "worse", "strategy"),
    [
        ({"weather": {"wind_speed_ms": 3}}, {"weather": {"wind_speed_ms": 12}}, "random"),
        ({"weather": {"temperature_c": 25}}, {"weather": {"temperature_c": 35}}, "none"),
        ({"cargo": {"un": "1942", "mass_t": 5}}, {"cargo": {"un": "1942", "mass_t": 50}}, "none"),
        ({"misdeclaration": {"type": "weight"}}, {"misdeclaration": {"type": "category"}}, "random"),
        *(
            (
                {"misdeclaration": {"type": kind, "deviation": 0.1}},
                {"misdeclaration": {"type": kind, "deviation": 0.5}},
                "random",
            )
            for kind in ("category", "weight", "temperature_control")
        ),
        ({"regulatory_intensity": 0.7}, {"regulatory_intensity": 0.3}, "random"),
        ({"response_level": "I"}, {"response_level": "III"}, "random"),
        ({"response_delay_h": 0}, {"response_delay_h": 8}, "random"),
    ],
)
def test_loss_moves_the_way_it_should(draw, yard, incident, milder, worse, strategy):
    layout = draw(yard)
    assert area(incident(layout, **milder), strategy) < 0.98 * area(incident(layout, **worse), strategy)


def test_crews_help_but_not_if_they_never_come(draw, yard, incident):
    fire, late = incident(draw(yard)), incident(draw(yard), response_delay_h=30)
    assert area(fire, "path_blocking") < 0.9 * area(fire)
    assert area(late, "path_blocking") == area(late)


def test_fire_spreads_downwind_and_follows_a_change_of_wind(draw, yard, incident):
    def east_less_west(**weather):
        fire = incident(draw(yard), cargo={"un": "1361", "mass_t": 5}, weather={"wind_speed_ms": 10, **weather})
        damage = run(fire).damage[12]
        return damage[node(fire, "container-32")] - damage[node(fire, "container-12")]

    assert east_less_west(wind_from_deg=270) > 0.05
    assert east_less_west(wind_from_deg=270, hourly=[{"hour": 1, "wind_from_deg": 90}]) < -0.05


def test_no_crew_is_inside_the_stand_off_before_the_all_clear(draw, incident):
    sheds = {f"building-{x}": shapely.box(x, 0, x + 30, 30) for x in range(0, 1500, 150)}
    fire = incident(draw(sheds | {"fire_station-1": shapely.Point(1600, 0)}), cargo={"un": "2556", "mass_t": 200})
    assert 1000 < fire.cargo.stand_off_m < 1500  # the blast's reach, beyond the guidebook's 800 m
    fire.event.impact[:] = np.maximum(fire.event.impact, 0.4)  # so that there is work on both sides of the line
    jobs, hours = run(fire, "centrality").jobs, int(fire.cargo.all_clear_h)
    early, later = (fire.origin_gaps[places[places >= 0]] for places in (jobs[:, :hours], jobs[:, hours:]))
    assert early.min() >= fire.cargo.stand_off_m > later.min()


def test_a_route_goes_round_a_blocked_road(draw, incident):
    corners = [(0, 0), (100, 0), (200, 0), (300, 0), (300, 200), (0, 200), (0, 0)]
    ring = incident(draw({f"road-{side}": shapely.LineString(corners[side : side + 2]) for side in range(6)}))
    passable = np.ones(6, dtype=bool)
    assert route_m(ring.response.roads, ring.response.xy, passable, 0, 2) == approx(200, abs=0.1)
    passable[1] = False
    assert route_m(ring.response.roads, ring.response.xy, passable, 0, 2) == approx(
        2 * np.hypot(50, 100) + 2 * np.hypot(150, 100), abs=0.1
    )
    passable[4] = False
    assert route_m(ring.response.roads, ring.response.xy, passable, 0, 2) == np.inf


def test_a_crane_is_repaired_at_table_3s_rate_unless_the_terminal_has_its_own(draw, incident):
    def hourly_repair(**fields):
        layout = draw({"crane-1": shapely.Point(0, 0)}, crews=[Crew(type=CrewType.MAINTENANCE, count=1)], **fields)
        damage = run(
            incident(layout, storm={"peak_wind_ms": 55, "peak_hour": 2, "duration_h": 2}), "random", 512
        ).damage
        return damage[5, 0] - damage[6, 0]

    assert hourly_repair() == approx(0.08, abs=0.003)
    assert hourly_repair(repair_rates={Kind.CRANE: 0.02}) == approx(0.02, abs=0.001)


def test_a_wrecked_crane_is_lost_for_the_horizon(draw, incident):
    wreck = incident(draw({"crane-1": shapely.Point(0, 0)}), cargo={"un": "0081", "mass_t": 5})
    outcome = run(wreck, "random")
    assert outcome.damage[-1, 0] > 0.5
    assert outcome.damage[-1, 0] == approx(outcome.damage[-5, 0])


def test_cranes_and_their_ship_stop_with_their_substation(draw, incident):
    layout = draw(
        {"substation-1": shapely.Point(0, 0), "crane-1": shapely.Point(1500, 0), "vessel-1": shapely.Point(1500, -40)}
    )
    outcome = run(incident(layout))
    assert outcome.damage[-1].tolist() == [0, approx(1, abs=0.15), 0]
    assert outcome.fi[-1] == approx(np.full(3, 1 - outcome.damage[-1, 1]))


def test_a_toxic_plume_closes_what_is_downwind_while_it_lasts(draw, incident):
    layout = draw({"building-east": shapely.Point(600, 0), "building-west": shapely.Point(-600, 0)})
    fi = run(incident(layout, cargo={"un": "1017", "mass_t": 20}, weather={"wind_from_deg": 270})).fi
    assert fi[1, 0] < 0.6
    assert (fi[1, 1], fi[5, 0]) == (1, 1)


def test_a_tank_fire_spreads_to_the_next_tank_and_fouls_the_water(draw, incident):
    tanks = {f"tank-{number}": shapely.Point(42 * number, 0).buffer(15) for number in range(2)}
    fire = incident(draw(tanks | {"water-1": shapely.box(-99, -300, 99, -40)}), cargo={"un": "1361", "mass_t": 1})
    alone, skimmed = run(fire), run(fire, "random")
    assert alone.burning[3, 1] > 0.5
    assert alone.damage[-1, 2] > skimmed.damage[-1, 2] + 0.3


def test_a_surge_damages_low_ground_and_spares_high(draw, yard, incident):
    storm = {"peak_wind_ms": 15, "surge_m": 4}
    low, high = (run(incident(draw(yard, ground_m=ground), storm=storm)).s.mean(axis=0) for ground in (2, 6))
    assert low.min() < 0.2 < low[-1] < 0.8
    assert high.min() == 1


def test_crews_shelter_from_a_typhoon(draw, yard, incident):
    jobs = run(incident(draw(yard), storm={"peak_wind_ms": 50, "peak_hour": 6}), "random").jobs
    assert (jobs[:, 3:9] < 0).all()
    assert (jobs[:, 14] >= 0).any()


def test_every_kind_of_incident_shares_one_compilation(draw, yard, incident):
    for layout in (draw(yard), draw({"road-1": shapely.Point(0, 0)})):
        for fields in ({"storm": {}}, {"hours": 1}, {"cargo": {"hazard_class": 8}}):
            run(incident(layout, **fields), runs=1)
    assert len(run_all.signatures) == 1


def test_a_short_horizon_is_the_start_of_a_long_one(draw, yard, incident):
    short, long = (run(incident(draw(yard), hours=hours), "centrality", 64).s for hours in (1, 168))
    assert np.array_equal(short, long[:, :2])
    assert long[:, -1].mean() > long[:, 24].mean() + 0.05
