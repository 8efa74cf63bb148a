import re
import subprocess
import sys

import numpy as np
import pytest
import shapely
from pytest import approx

from ml.port.forecast import forecast
from ml.port.layouts.layout import Crew, CrewType, Kind
from ml.port.results import STRATEGIES, Forecast
from portal.notices import InputError


@pytest.fixture(autouse=True)
def _fewer_runs(monkeypatch):
    """No test here needs the simulator at its most stable."""
    monkeypatch.setattr("ml.port.simulator.runs.MOST_BATCHES", 8)


@pytest.mark.parametrize("engine", ["stgnn", "simulator"])
@pytest.mark.parametrize("event", [{}, {"storm": {"peak_wind_ms": 45, "surge_m": 4}}], ids=["fire", "storm"])
def test_either_engine_gives_whole_curves(draw, yard, scenario, engine, event):
    result = forecast(draw(yard), scenario(hours=12, **event), engine=engine)
    assert (result.engine, tuple(result.strategies), result.notices) == (engine, STRATEGIES, [])
    for curve in result.strategies.values():
        low, s, high = np.array([curve.low, curve.s, curve.high])
        assert (len(s), low[0]) == (13, 1)
        assert ((low >= 0) & (low <= s) & (s <= high) & (high <= 1)).all()
        assert (curve.prl, curve.ra) == approx((1 - s.min(), np.trapezoid(1 - s)))
    assert {facility.id for facility in result.facilities} == set(yard)
    assert Forecast.model_validate_json(result.model_dump_json()) == result


def test_the_engines_agree_on_a_terminal_unlike_the_generated_ones(draw, yard, scenario):
    learned, simulated = (forecast(draw(yard), scenario(), engine=engine) for engine in ("stgnn", "simulator"))
    errors = [np.subtract(learned.strategies[name].s, simulated.strategies[name].s) for name in STRATEGIES]
    assert np.abs(errors).mean() < 0.03


@pytest.mark.parametrize(
    ("layout", "fields", "reason"),
    [
        ({}, {"cargo": {"un": "1942", "mass_t": 800}}, "cargo.mass_t is 800"),
        ({}, {"weather": {"hourly": [{"hour": 1, "wind_speed_ms": 30}]}}, "weather.wind_speed_ms is 30"),
        ({"repair_rates": {Kind.CRANE: 0.01}}, {}, "repair rates"),
        ({"crews": [Crew(type=CrewType.CLEARANCE, count=20)]}, {}, "at most 6 crews"),
    ],
)
def test_out_of_scope_the_simulator_answers_and_says_so(draw, yard, scenario, layout, fields, reason):
    result = forecast(draw(yard, **layout), scenario(hours=2, **fields))
    assert result.engine == "simulator"
    assert reason in str(result.notices[0])


def test_a_lone_facility_with_no_crews_for_a_week(draw, scenario):
    nobody = [Crew(type=crew, count=0) for crew in CrewType]
    result = forecast(draw({"container-1": shapely.Point(0, 0)}, crews=nobody), scenario(hours=168))
    assert (result.engine, len(result.notices)) == ("simulator", 2)
    assert {(curve.s[-1], curve.rt) for curve in result.strategies.values()} == {(0, None)}


def test_the_crew_order_waits_for_the_all_clear(draw, yard, scenario):
    result = forecast(draw(yard), scenario())
    order = result.strategies["path_blocking"].order
    assert (result.safety.stand_off_m, result.safety.tnt_equivalent_t) == (800, approx(2, abs=0.05))
    assert {job.action for job in order} == {"suppress", "repair"}
    assert min(job.not_before_h for job in order) >= result.safety.stand_off_until_h


def test_unknown_cargo_is_feared_and_marked(draw, yard, scenario):
    result = forecast(draw(yard), scenario(cargo=None, hours=2))
    assert result.safety.cordon_m == 1600
    assert "not identified" in str(result.safety.warnings[0])
    assert (result.assumptions["cargo.un"], result.assumptions["cargo.mass_t"]) == (None, 25)


@pytest.mark.parametrize(
    "cargo", [None, {"hazard_class": "8"}, {"hazard_class": "6"}, {"un": "1052", "hazard_class": 8}]
)
def test_goods_known_only_by_class_get_its_worst_members_cordon_and_warnings(draw, yard, scenario, cargo):
    safety = forecast(draw(yard), scenario(cargo=cargo, hours=1)).safety
    warnings = " ".join(map(str, safety.warnings))
    assert safety.cordon_m == 1600
    assert re.search("reacts with water.* 11[01]00 m downwind", warnings)


def test_an_origin_far_from_the_terminal_is_refused(draw, yard, scenario):
    with pytest.raises(InputError, match="km from the nearest facility"):
        forecast(draw(yard), scenario(at=(9000, 0)))


def test_importing_the_forecast_loads_neither_engine():
    code = "import sys, ml.port.forecast, ml.port.stgnn.shipped; sys.exit(bool({'torch', 'numba'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
