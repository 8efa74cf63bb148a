"""Forecasts that go on from snapshots of a live incident."""

import numpy as np
import pytest
import shapely
from pytest import approx

from ml.port.forecast import forecast
from ml.port.layouts.graph import build_graph
from ml.port.optimiser.schedule import schedule_of
from ml.port.optimiser.search import usual_plan
from ml.port.simulator.incident import build_incident
from ml.port.simulator.links import terrain_of
from ml.port.simulator.restart import Beginning
from ml.port.simulator.runs import simulate
from ml.port.snapshots import Snapshot
from ml.port.strategies import ranks
from portal.notices import InputError


def seen(hour, facilities, basis="observed", **parts):
    """`seen(3, {"crane-1": {"damage_ratio": 0.5}})`."""
    states = [
        {"id": id_} | {name: {"value": value, "basis": basis} for name, value in readings.items()}
        for id_, readings in facilities.items()
    ]
    return Snapshot.model_validate({"hour": hour, "facilities": states, **parts})


@pytest.fixture(scope="module")
def live(draw, yard, scenario):
    terrain = terrain_of(build_graph(draw(yard | {"building-far": shapely.box(0, 1500, 30, 1530)})))
    return lambda *snapshots, **fields: build_incident(terrain, scenario(**{"hours": 12} | fields), None, snapshots)


def run(incident, strategy="none", **options):
    return simulate(incident, [ranks(incident, strategy)], **{"runs": 64} | options)[0]


def test_a_fire_that_no_run_foresaw_burns_on_and_is_fought(live):
    fire = live(seen(3, {"building-far": {"status": "burning", "damage_ratio": 0.2}}))
    far, outcome = fire.graph.ids.index("building-far"), run(fire)
    assert outcome.damage[2:4, far] == approx([0, 0.2], abs=0.01)
    assert outcome.damage[-1, far] > 0.9
    assert outcome.s.mean(axis=0) == approx(outcome.fi @ fire.weights, abs=0.01)
    bars = schedule_of(Beginning(fire, 1), usual_plan(fire), 16)
    assert min(bar.depart_h for bar in bars) >= 3


@pytest.mark.parametrize(
    ("readings", "basis", "fi"),
    [
        ({"damage_ratio": 0.6}, "observed", 0.4),
        ({"damage_ratio": 0.6}, "inferred", 0.55),
        ({"functional_index": 0.3}, "observed", 0.3),
        ({"status": "destroyed"}, "observed", 0.05),
        ({"status": "closed"}, "observed", 1),  # for how long, only a closure order can say
    ],
)
def test_what_was_seen_lasts(live, readings, basis, fi):
    fire = live(seen(4, {"building-far": readings}, basis), hours=5)
    assert run(fire).fi[5, fire.graph.ids.index("building-far")] == approx(fi, abs=0.01)


def test_a_crane_seen_burning_is_not_whole_an_hour_later(live):
    fire = live(seen(1, {"crane-0": {"status": "burning"}}), cargo={"un": "1361", "mass_t": 1}, hours=2)
    assert run(fire).fi[1:, fire.graph.ids.index("crane-0")] == approx([0, 0.7], abs=0.05)


def test_an_observation_outranks_a_later_inference(live):
    observed, inferred = (
        seen(2, {"crane-1": {"damage_ratio": ratio}}, basis) for ratio, basis in ((0.7, "observed"), (0.1, "inferred"))
    )
    assert live(observed, inferred).sightings[0].damage.tolist() == [[0.7], [0.7]]


def test_a_few_facilities_tell_of_the_rest(live):
    mild, severe = (
        live(seen(3, {id_: {"damage_ratio": ratio} for id_ in ("container-21", "container-23")})) for ratio in (0, 1)
    )
    unseen = mild.graph.ids.index("container-12")
    assert run(mild).damage[3, unseen] < run(severe).damage[3, unseen] - 0.1


def test_an_observation_at_hour_3_lowers_the_error_after_it(live):
    fire, errors = live(), []
    blind = run(fire, "centrality").s.mean(axis=0)
    for seed in range(100, 112):
        real = run(fire, "centrality", runs=1, seed=seed)
        states = {
            id_: {"damage_ratio": round(damage, 1), "status": "burning" if burning else "damaged"}
            for id_, damage, burning in zip(fire.graph.ids, real.damage[3], real.burning[3], strict=True)
        }
        informed = run(live(seen(3, states)), "centrality").s.mean(axis=0)
        errors.append([np.abs(curve - real.s[0])[4:].mean() for curve in (blind, informed)])
    before, after = np.mean(errors, axis=0)
    assert after < 0.8 * before


def test_observed_wind_holds_until_the_scenario_changes_it(live):
    wind = seen(2, {}, environment={"wind_speed_ms": {"value": 14, "basis": "observed"}})
    fire = live(wind, weather={"hourly": [{"hour": 4, "wind_speed_ms": 1}]})
    assert fire.scenario.weather.series("wind_speed_ms", 5) == [5, 5, 14, 14, 1]


@pytest.mark.parametrize(("hour", "stays"), [(2, False), (6, True)])
def test_a_crew_seen_at_work_stays_unless_it_is_inside_the_stand_off(live, hour, stays):
    unit = {"id": "a", "type": "maintenance", "working_on": {"value": "gate-1", "basis": "observed"}}
    fire = live(seen(hour, {"gate-1": {"damage_ratio": 0.8}}, units=[unit]))
    at_gate = (run(fire, "random").jobs[:, hour] == fire.graph.ids.index("gate-1")).any(axis=1)
    assert (at_gate.mean() > 0.5) == at_gate.any() == stays  # in a few runs it is too hot to repair


def test_the_forecast_restarts_and_can_be_run_again(draw, yard, scenario):
    snapshots = [seen(hour, {"crane-1": {"damage_ratio": 0.5}}) for hour in (6, 2, 9)]
    result, again = (forecast(draw(yard), scenario(hours=6), snapshots=snapshots) for _ in range(2))
    assert result == again
    assert (result.engine, result.restarted_at_h) == ("simulator", 6)
    assert "from hour 9 on" in str(result.notices[-1])
    assert len({tuple(curve.s) for curve in result.strategies.values()}) == 1  # the past is the same for all


def test_an_unknown_facility_is_refused(live):
    with pytest.raises(InputError, match="crane-9"):
        live(seen(3, {"crane-9": {"status": "burning"}}))
