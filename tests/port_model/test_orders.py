"""Crew counts, closures, pins and exclusions, and the stand-off that binds them all."""

import subprocess
import sys

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from ml.port.forecast import forecast
from ml.port.layouts.graph import build_graph
from ml.port.layouts.layout import Crew, CrewType
from ml.port.layouts.synthetic import synthetic_terminal
from ml.port.metrics import resilience_area
from ml.port.optimiser.search import usual_plan
from ml.port.orders import check_orders, crew_names
from ml.port.results import STRATEGIES
from ml.port.scenario import parse_scenario
from ml.port.simulator.batches import Batch, plan_of
from ml.port.simulator.incident import build_incident
from ml.port.simulator.links import terrain_of
from ml.port.simulator.rules import crews_of
from ml.port.simulator.runs import simulate
from ml.port.simulator.state import TRAVEL
from ml.port.strategies import ranks
from portal.notices import InputError

STORM = {"peak_wind_ms": 55, "peak_hour": 2, "duration_h": 2}


def log_of(incident, order, runs=8):
    """Rows of run, crew, facility, what it is doing, from, until."""
    return Batch.fresh(incident, runs, np.random.default_rng(0)).play(incident, plan_of(incident, order), logged=True)


def every_plan(incident):
    return [ranks(incident, strategy) for strategy in STRATEGIES[1:]] + [usual_plan(incident)]


def test_crew_counts_replace_the_terminals_own(draw, yard, incident, scenario):
    def area(layout, **fields):
        fire = incident(layout, **fields)
        assert crews_of(fire.graph) == crew_names(layout, scenario(**fields))
        return resilience_area(simulate(fire, [ranks(fire, "centrality")], runs=64)[0].s).mean()

    without, with_six = (draw(yard, crews=[Crew(type=CrewType.FIRE_ENGINE, count=count)]) for count in (0, 6))
    assert area(without, crews={"fire_engine": 6}) == area(with_six) < 0.9 * area(without)
    assert area(with_six, crews={"fire_engine": 0}) == area(without)


def test_a_closure_counts_as_lost_function_and_makes_rt_reopening(draw, scenario):
    layout = draw({f"building-{x}": shapely.Point(x, 0) for x in (600, 900)})
    harmless = {"cargo": {"un": "1361", "mass_t": 0.01}, "hours": 40}
    unordered = forecast(layout, scenario(**harmless))
    closed = forecast(layout, scenario(**harmless, closures=[{"from_h": 20, "until_h": 30}]))
    assert (unordered.rt_means, unordered.strategies["none"].ra) == ("restoration", 0)
    assert closed.rt_means == "reopening"
    assert {(curve.ra, round(curve.rt, 1)) for curve in closed.strategies.values()} == {(10, 9.9)}
    for part in ({"radius_m": 700}, {"facilities": ["building-600"]}):
        result = forecast(layout, scenario(**harmless, closures=[part]))
        assert [facility.fi[-1] for facility in result.facilities] == [0, 1]


def test_capacity_weights_change_the_score_and_not_what_crews_do(draw, yard, incident):
    usual, other = (incident(draw(yard), weights=weights) for weights in ("betweenness", "capacity"))
    first, second = (simulate(fire, [ranks(fire, "centrality")], runs=16)[0] for fire in (usual, other))
    assert np.array_equal(first.fi, second.fi)
    assert second.s.mean(axis=0) == approx(second.fi @ other.graph.capacity_weights)


def test_a_pin_takes_a_crew_from_its_job_and_a_job_from_its_crew(draw, yard, incident):
    pins = [{"crew": "maintenance-2", "facility": "crane-2", "from_h": 6, "until_h": 8}]
    storm = incident(draw(yard), storm=STORM | {"peak_wind_ms": 60}, crews={"maintenance": 2}, pins=pins, hours=9)
    crew, crane = crews_of(storm.graph).index("maintenance-2"), storm.graph.ids.index("crane-2")
    repairable = storm.event.impact[:, :, crane]
    repairable *= 0.6 / repairable.sum(axis=1, keepdims=True)
    storm.event.withstood[:] = 0
    for outcome in simulate(storm, every_plan(storm), runs=16):
        assert (outcome.jobs[:, 6:8, crew] == crane).all()
        assert ((outcome.jobs[:, 6:8] == crane).sum(axis=2) == 1).all()
    assert (simulate(storm, [ranks(storm, "none")], runs=2)[0].jobs < 0).all()


def test_exclusions_hold_for_their_hours_and_no_longer(draw, yard, incident, scenario):
    exclusions = [{"facility": "container-22"}, {"crew": "maintenance", "until_h": 30}]
    storm = incident(draw(yard), storm=STORM, exclusions=exclusions, hours=32, crews={"clearance": 30})
    block, crew = storm.graph.ids.index("container-22"), crews_of(storm.graph).index("maintenance-1")
    for plan in every_plan(storm):
        log = log_of(storm, plan)
        assert block not in log[:, 2]
        assert block + 1 in log[:, 2]
        assert log[log[:, 1] == crew, 4].min() == 30
    order = forecast(draw(yard), scenario(storm=STORM, exclusions=exclusions, hours=32)).strategies["centrality"].order
    assert "container-22" not in {job.facility for job in order}
    assert {job.not_before_h for job in order if job.crew == "maintenance"} == {30}


ENGINE = {"crew": "fire_engine-1", "facility": "container-22", "from_h": 5}


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"crews": {"fire_engine": 51}}, "crews.fire_engine", "from 0 to 50"),
        ({"crews": {"fire_engine": 1.5}}, "crews.fire_engine", "whole number"),
        ({"crews": {"cavalry": 1}}, "crews", "fire_engine, fireboat"),
        ({"weights": "area"}, "weights", "'capacity'"),
        ({"closures": [{}, {"from_h": 5, "until_h": 5}]}, "closures.1.until_h", "from 6 to 168"),
        ({"closures": [{"from_h": 24}]}, "closures.0.from_h", "from 0 to 23"),
        ({"closures": [{"radius_m": -1}]}, "closures.0.radius_m", "from 1 to 30000"),
        ({"closures": [{"radius_m": 9}], "storm": {}}, "closures.0.radius_m", "storm"),
        ({"closures": [{"facilities": ["crane-9"]}]}, "closures.0.facilities", "crane-9"),
        ({"closures": [{}] * 201}, "closures", "200"),
        ({"exclusions": [{"from_h": 1}]}, "exclusions.0", "a crew, a facility or both"),
        ({"exclusions": [{"crew": "tug"}]}, "exclusions.0.crew", "fire_engine-1…2"),
        ({"pins": [{"crew": "fire_engine-1"}]}, "pins.0.facility", "required"),
        ({"pins": [ENGINE | {"from_h": 3}]}, "pins.0.from_h", "4 or later"),
        ({"pins": [ENGINE], "crews": {"fire_engine": 0}}, "pins.0.crew", "one of fireboat-1"),
        ({"pins": [ENGINE | {"facility": "crane-1"}]}, "pins.0.crew", "neither"),
        ({"pins": [ENGINE, ENGINE | {"facility": "container-11"}]}, "pins.1", "overlaps"),
        ({"pins": [ENGINE, ENGINE | {"crew": "fire_engine-2"}]}, "pins.1", "overlaps"),
        ({"pins": [ENGINE], "exclusions": [{"crew": "fire_engine", "from_h": 9}]}, "pins.0", "exclusion"),
    ],
)
def test_bad_orders_are_refused_by_field(draw, yard, scenario, fields, field, words):
    with pytest.raises(InputError, match=words) as refusal:
        check_orders(draw(yard), scenario(**fields))
    assert refusal.value.notice.values["field"] == field


def test_a_pin_with_no_end_gives_way_to_the_next(draw, yard, incident):
    fire = incident(draw(yard), pins=[ENGINE | {"facility": "container-11", "from_h": 7}, ENGINE])
    assert [fire.graph.ids[node] for node in fire.rules.pins[6:8, 0]] == ["container-22", "container-11"]


def test_checking_orders_loads_neither_engine():
    code = "import sys, ml.port.orders; sys.exit(bool({'torch', 'numba'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.sampled_from(["1689", "1830", "3480", "3108"]), st.randoms(use_true_random=False))
def test_no_plan_or_pin_takes_a_crew_into_or_through_the_stand_off(seed, un, random):
    graph = build_graph(synthetic_terminal(60, seed))
    terrain, names = terrain_of(graph), crews_of(graph)
    given = {"origin": random.choice(graph.lonlat.tolist()), "cargo": {"un": un, "mass_t": 200}, "hours": 10}
    pins = []
    for crew in names:
        pin = {"crew": crew, "facility": random.choice(graph.ids), "from_h": random.randrange(10)}
        try:
            build_incident(terrain, parse_scenario(given | {"pins": [*pins, pin]}))
            pins.append(pin)
        except InputError:
            pass
    fire = build_incident(terrain, parse_scenario(given | {"pins": pins}))
    fire.event.impact[:], fire.event.onset[:] = 0.3, np.arange(len(fire.event.onset)) == 0  # work everywhere, at once
    centre, radius_m, all_clear_h = (
        shapely.Point(graph.locate(given["origin"])),
        fire.cargo.stand_off_m,
        fire.cargo.all_clear_h,
    )
    safe = shapely.distance(graph.footprints, centre) >= radius_m
    assert all(safe[graph.ids.index(pin["facility"])] or pin["from_h"] >= all_clear_h for pin in pins)

    def clear(start, goal):
        return shapely.LineString(graph.xy[[start, goal]]).distance(centre) >= radius_m

    ways = [(a, b) for a, b in graph.transport[graph.drivable].tolist() if safe[a] and safe[b] and clear(a, b)]
    district = np.arange(len(graph))
    for a, b in ways:
        district[district == district[a]] = district[b]
    # A plan's own posts are not checked as pins are, so these aim straight at the stand-off.
    reckless = usual_plan(fire)._replace(posts=np.full_like(fire.rules.pins, fire.origin_gaps.argmin()))
    for plan in [*every_plan(fire), reckless]:
        log, places = log_of(fire, plan, runs=2), {}
        for run, crew, node, doing in log[log[:, 4] < all_clear_h, :4].astype(int).tolist():
            assert safe[node]
            start, places[run, crew] = places.get((run, crew), graph.crew_bases[crew]), node
            if doing == TRAVEL:
                assert clear(start, node) if fire.response.boats[crew] else district[start] == district[node]


def test_a_boat_does_not_cross_the_stand_off_to_a_ship_beyond_it(draw, incident):
    shapes = {"berth-1": shapely.Point(-1000, 0), "building-1": shapely.Point(0, 300)}
    shapes |= {"vessel-beyond": shapely.Point(1000, 0), "vessel-near": shapely.Point(-1000, -400)}
    fire = incident(draw(shapes, crews=[Crew(type=CrewType.FIREBOAT, count=2, base="berth-1")]))
    fire.event.spilled[:] = 0.5
    log = log_of(fire, ranks(fire, "random"))
    beyond, near = (log[log[:, 2] == fire.graph.ids.index(id_), 4].min() for id_ in ("vessel-beyond", "vessel-near"))
    assert near < fire.cargo.all_clear_h <= beyond
