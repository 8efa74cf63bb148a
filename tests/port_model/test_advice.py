"""The optimised schedule, propagation paths and protection."""

from itertools import pairwise

import numpy as np
import pytest
import shapely
from pytest import approx

from ml.port import advice
from ml.port.advice import with_advice
from ml.port.forecast import curve_of, forecast
from ml.port.layouts.layout import CrewType
from ml.port.metrics import resilience_area
from ml.port.optimiser import search
from ml.port.optimiser.schedule import schedule_of
from ml.port.optimiser.stakes import stakes_of
from ml.port.propagation import likeliest_paths
from ml.port.protection import best_protections
from ml.port.results import STRATEGIES, Forecast
from ml.port.simulator.batches import Batch
from ml.port.simulator.restart import Beginning
from ml.port.simulator.runs import FEWEST_RUNS, affordable, simulate
from ml.port.simulator.state import TRAVEL
from ml.port.strategies import ranks


@pytest.fixture(autouse=True, scope="module")
def _short_search():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "GENERATIONS", search.FEWEST_GENERATIONS)
        patch.setattr(search, "TRIAL_RUNS", 64)
        for name, runs in {"SCORING_RUNS": 256, "LIST_RUNS": 64, "PATH_RUNS": 32, "PROTECTION_RUNS": 16}.items():
            patch.setattr(advice, name, runs)
        yield


@pytest.fixture(scope="module")
def advised(draw, yard, scenario):
    layout, fire = draw(yard), scenario(hours=16)
    return with_advice(first := forecast(layout, fire), layout, fire), first


def test_the_schedule_beats_the_papers_strategies(advised):
    result, first = advised
    assert (first.engine, tuple(first.strategies)) == ("stgnn", STRATEGIES)
    assert result.best_strategy == "optimised"
    assert result.optimisation.gain_h > 4 * result.optimisation.gain_error_h > 0
    assert Forecast.model_validate_json(result.model_dump_json()) == result


def test_the_gain_shown_is_the_simulators_and_not_the_networks_error(advised):
    result, first = advised
    curve = result.strategies["optimised"]
    gain = result.optimisation.gain_h
    assert 0.7 * gain < first.strategies[first.best_strategy].ra - curve.ra < gain + 0.002
    assert (np.diff([curve.low, curve.s, curve.high], axis=0) >= 0).all()


def test_a_hopeful_network_and_a_large_gain_do_not_add_up_to_a_whole_port():
    shown, baseline, optimised = (np.array([[1, s]] * 3) for s in (0.96, 0.8, 0.9))
    assert advice._beside(curve_of(shown), baseline, optimised, "stgnn").s == [1, 0.98]


def test_the_printed_priorities_are_scored_as_printed_and_are_no_worse(advised, draw, yard, incident):
    result, fire = advised[0], incident(draw(yard), hours=16)
    jobs, figures = result.strategies["optimised"].order, result.optimisation
    printed = np.full((len(figures.crews), len(fire.graph)), 999.0)
    for job in jobs:
        printed[[crew.startswith(f"{job.crew}-") for crew in figures.crews], fire.graph.ids.index(job.facility)] = (
            job.rank
        )
    area = resilience_area(simulate(fire, [printed], runs=figures.runs, detailed=0)[0].s).mean()
    assert figures.ra[figures.baseline] - area == approx(figures.list_gain_h, abs=0.002)
    assert figures.list_gain_h >= -2 * figures.list_gain_error_h
    assert min(job.not_before_h for job in jobs) >= result.safety.stand_off_until_h


def test_a_seed_fixes_the_advice(advised, draw, yard, scenario):
    result, first = advised
    assert with_advice(first, draw(yard), scenario(hours=16)) == result


def test_the_schedule_can_be_carried_out(advised):
    result = advised[0]
    bars = result.strategies["optimised"].schedule
    assert {bar.action for bar in bars} == {"suppress", "repair"}
    assert all(result.safety.stand_off_until_h <= bar.depart_h <= bar.start_h < bar.end_h <= 16 for bar in bars)
    for key in (lambda bar: bar.crew, lambda bar: bar.facility):
        for bar, later in pairwise(sorted(bars, key=lambda bar: (key(bar), bar.start_h))):
            assert key(bar) != key(later) or bar.end_h <= later.depart_h


def test_the_timetable_is_of_a_middling_run_and_not_the_mildest(draw, yard, incident):
    fire = incident(draw(yard), weather={"wind_speed_ms": 2})
    beginning, plan = Beginning(fire, 1), search.usual_plan(fire)
    batch = beginning.batch(64, np.random.default_rng(1))
    log, areas = batch.play(fire, plan, logged=True), resilience_area(batch.s)
    places = {fire.graph.ids.index(bar.facility) for bar in schedule_of(beginning, plan, 64)}
    shown = [run for run in range(64) if set(log[(log[:, 0] == run) & (log[:, 3] != TRAVEL), 2]) == places]
    assert any(0.35 <= (areas < areas[run]).mean() <= 0.65 for run in shown)


def test_the_search_never_meets_the_luck_that_it_is_scored_on(draw, yard, incident, monkeypatch):
    met, play = [], Batch.play
    monkeypatch.setattr(Batch, "play", lambda batch, *a, **k: met.extend(batch.luck.fierceness) or play(batch, *a, **k))
    fire = incident(draw(yard), hours=8)
    plan, searched = search.optimise(fire).plan, set(met)
    met.clear()
    simulate(fire, [plan], runs=128)
    assert searched
    assert searched.isdisjoint(met)


def test_a_plan_cannot_see_what_is_still_to_come(draw, yard, incident):
    calm, stormy = (
        incident(draw(yard), weather={"hourly": [{"hour": 8, "wind_speed_ms": wind, "wind_from_deg": 90}]})
        for wind in (5, 25)
    )
    first, second = (simulate(fire, [search.usual_plan(calm)], runs=16)[0].jobs for fire in (calm, stormy))
    assert np.array_equal(first[:, :8], second[:, :8])
    assert not np.array_equal(first, second)


def test_a_search_that_goes_wrong_falls_back_on_the_papers_best(draw, yard, incident, monkeypatch):
    fire, usual = incident(draw(yard), hours=12), search.usual_plan
    monkeypatch.setattr(search, "usual_plan", lambda it: usual(it)._replace(ranks=usual(it).ranks + np.inf))
    orders = [search.optimise(fire).plan, *(ranks(fire, strategy) for strategy in STRATEGIES)]
    found, *papers = (resilience_area(outcome.s).mean() for outcome in simulate(fire, orders, runs=64))
    assert found in papers[1:]


@pytest.fixture(scope="module")
def quay(draw, incident):
    """A storm leaves a shed, a substation and the three cranes that it feeds equally damaged, with one crew."""
    shapes = {f"crane-{x}": shapely.Point(60 * x, 0) for x in range(3)}
    shapes |= {"building-1": shapely.Point(60, 60), "substation-1": shapely.Point(400, 0)}
    storm = incident(draw(shapes), storm={"peak_wind_ms": 50, "peak_hour": 1, "duration_h": 1}, hours=12)
    storm.event.impact[:] = 0
    storm.event.impact[:, 0] = 0.4
    return storm


def test_what_others_depend_on_is_repaired_and_protected_first(quay):
    found = search.optimise(quay)
    assert schedule_of(found.beginning, found.plan, 16)[0].facility == "substation-1"
    assert best_protections(found.beginning, stakes_of(quay), 16)[0].facility == "substation-1"
    steps = likeliest_paths(found.beginning, stakes_of(quay)[0], 16)[0].steps
    assert [(step.facility[:5], step.cause) for step in steps] == [("subst", "storm"), ("crane", "dependency")]


def test_a_fire_runs_down_a_row_and_is_best_stopped_early(draw, incident):
    row = {f"building-{x}": shapely.box(34 * x - 15, -15, 34 * x + 15, 15) for x in range(5)}
    fire = incident(
        draw(row | {"building-far": shapely.Point(0, 900)}),
        cargo={"un": "1361", "mass_t": 1},
        weather={"wind_from_deg": 270, "wind_speed_ms": 10, "temperature_c": 35},
        crews=dict.fromkeys(CrewType, 0),
    )
    beginning, stakes = Beginning(fire, 1), stakes_of(fire)
    path = max(likeliest_paths(beginning, stakes[0], 64), key=lambda path: len(path.steps))
    assert [step.facility for step in path.steps][:3] == ["building-0", "building-1", "building-2"]
    assert [step.cause for step in path.steps][:2] == ["cargo", "fire"]
    protected = [protection.facility for protection in best_protections(beginning, stakes, 64)]
    assert protected[:2] == ["building-0", "building-1"]
    assert "building-far" not in protected


def test_with_no_crews_nothing_is_promised(draw, yard, scenario):
    layout, fire = draw(yard), scenario(hours=6, crews=dict.fromkeys(CrewType, 0))
    result = with_advice(forecast(layout, fire, engine="simulator"), layout, fire)
    assert (result.strategies["optimised"], result.optimisation.extra_saving) == (result.strategies["none"], None)


def test_a_pin_that_comes_to_nothing_is_pointed_out(draw, yard, scenario):
    layout = draw(yard | {"building-far": shapely.Point(0, 2000)})
    fire = scenario(hours=6, pins=[{"crew": "fire_engine-1", "facility": "building-far"}])
    assert "fire_engine-1 is pinned" in str(with_advice(forecast(layout, fire), layout, fire).notices[-1])


def test_the_budget_shrinks_with_the_incident(draw, yard, incident):
    week = incident(draw(yard), hours=168, crews=dict.fromkeys(CrewType, 50))
    assert affordable(incident(draw(yard)), 512) == 512
    assert affordable(week, 512) == FEWEST_RUNS
