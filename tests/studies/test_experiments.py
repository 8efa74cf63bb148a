"""The statistics, on curves whose answer is known, and one small study in the real simulator."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.port.layouts.graph import build_graph
from ml.port.layouts.layout import KINDS, Kind
from ml.port.layouts.synthetic import synthetic_terminal
from ml.port.studies import risk
from ml.port.studies.bootstrap import Bootstrap, clear_change, estimate, ranking
from ml.port.studies.design import Design, check_size, parse_design
from ml.port.studies.running import Trial, run_study, summarise
from ml.port.studies.sampling import draw_incidents
from portal.notices import InputError

LAYOUT = synthetic_terminal(40, seed=1, style="container")


def dip(depth, recovers=True):
    """RA is the depth, if it recovers."""
    return [1, 1 - depth] + [1 if recovers else 1 - depth] * 23


def summary(experiment, curve_of, **fields):
    design = parse_design({"experiments": [experiment], "incidents": 10, **fields})
    cells = [design.baseline, *design.conditions(experiment)]
    return summarise(design, {Trial(c): np.array([curve_of(c, n) for n in range(10)]) for c in cells}, [])


def test_intervals_cover_the_true_mean_about_95_times_in_100():
    means = Bootstrap(60, seed=1).means(np.random.default_rng(0).normal(3, 1, (60, 400)))
    assert means.shape[0] == 1001
    assert 0.91 <= np.mean([(e := estimate(column)).low <= 3 <= e.high for column in means.T]) <= 0.98


def test_a_small_steady_gain_is_clear_and_a_noisy_one_is_a_tie():
    bootstrap, loss = Bootstrap(30, seed=1), np.random.default_rng(0).uniform(1, 9, 30)
    noisy = loss + 0.01 + np.tile([0.5, -0.5], 15)
    ra = {"random": loss + 0.05, "centrality": loss, "path_blocking": noisy}
    ranked = ranking({name: bootstrap.means(values) for name, values in ra.items()})
    assert (ranked.best, ranked.tied) == ("centrality", ["path_blocking"])


@settings(derandomize=True, max_examples=25)
@given(st.lists(st.floats(0, 100) | st.just(np.inf), min_size=10, max_size=10))
def test_medians_stay_ordered_when_some_never_recover(times):
    medians = Bootstrap(10, seed=1).medians(np.array(times))
    low, value, high = (np.inf if x is None else x for e in [estimate(medians)] for x in (e.low, e.value, e.high))
    assert low <= value <= high
    assert clear_change(medians, medians) == 0


def test_rt_is_not_flattered_by_the_few_that_recover():
    cell = summary("weather", lambda c, n: dip(0.5, recovers=n < 3)).experiments["weather"][0]
    assert (cell.rt.value, cell.recovered) == (None, 0.3)


def test_expected_loss_is_apart_from_loss_given_an_incident():
    figures = {"throughput": 1_000_000, "inspection_rate": 0.2, "hit_rate": 0.01, "ignition_chance": 1e-4}
    result = summary("governance", lambda c, n: dip(0.25 if c.response_level == "I" else 0.5), **figures)
    best = result.experiments["governance"][-1]  # regulation 0.7 against 0.5, at level I
    assert result.incidents_per_year == pytest.approx(0.8)
    assert (best.ra.value, best.expected.relative_chance, best.expected.relative_risk.value) == (0.25, 0.6, 0.3)
    assert best.expected.per_year_h.value == pytest.approx(0.8 * 0.6 * 0.25)


def test_the_chance_rises_with_deviation_to_the_papers_cap():
    none = Design().baseline._replace(deviation=0)
    assert [risk.relative_chance(none._replace(deviation=d), none) for d in (0.25, 0.5, 1)] == [1.75, 2.5, 2.5]


@pytest.mark.parametrize(("slope", "verdict"), [(0.01, "agrees"), (-0.01, "disagrees"), (0, "unclear")])
def test_directions_are_marked_from_our_own_figures(slope, verdict):
    result = summary("weather", lambda c, n: dip(0.5 + slope * (c.wind_speed_ms + c.temperature_c - 30)))
    assert len(result.directions) == 9
    assert {direction.verdict for direction in result.directions} == {verdict}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"wind_speeds": [3, 99]}, "wind_speeds must be 1 to 6 numbers, each from 0 to 40."),
        ({"deviations": []}, "deviations must be 1 to 6 numbers, each from 0 to 1."),
        ({"incidents": 2.5}, "incidents must be a whole number from 10 to 200."),
        ({"mass_t": float("nan")}, "mass_t must be a number from 0.001 to 10000."),
        ({"regulatory_intensity": 1}, "regulatory_intensity must be a number from 0 to 0.99."),
        ({"experiments": ["tides"]}, "experiments must list one or more of strategies, weather"),
        ({"response_level": "V"}, "response_level must be one of"),
        ({"throughput": 1000, "hit_rate": 0.1}, "inspection_rate is missing"),
        ({"throughput": 1000, "hit_rate": 0.1, "inspection_rate": 0}, "inspection_rate must be above 0"),
        ({"wind": 3}, "no field called wind"),
    ],
)
def test_bad_input_is_refused_by_field(fields, message):
    with pytest.raises(InputError, match=message):
        parse_design(fields)


def test_only_an_excessive_study_is_refused():
    check_size(Design(), 5000)
    with pytest.raises(InputError, match="incidents can be at most"):
        check_size(Design(incidents=200, runs=256), 5000)


def test_fires_start_where_cargo_is_or_where_asked():
    graph = build_graph(LAYOUT)
    kinds = {KINDS[graph.kinds[graph.ids.index(draw.facility)]] for draw in draw_incidents(graph, Design())}
    assert kinds <= {Kind.CONTAINER, Kind.VESSEL}
    fixed = draw_incidents(graph, Design(facility=graph.ids[3], wind_from_deg=0))
    assert {(draw.facility, draw.wind_from_deg) for draw in fixed} == {(graph.ids[3], 0)}
    assert len({draw.seed for draw in fixed}) == 30


def test_a_study_repeats_exactly_and_scores_both_weightings():
    small = {"experiments": ["strategies"], "incidents": 10, "runs": 8, "wind_speeds": [5], "temperatures": [25]}
    result = run_study(LAYOUT, parse_design(small))
    assert result == run_study(LAYOUT, parse_design(small))
    by_routes, by_capacity = result.rankings["betweenness"].ra, result.rankings["capacity"].ra
    assert by_routes["none"] > by_routes["centrality"] > 0
    assert by_routes["none"] != by_capacity["none"]
    assert result.playbook[0].ra["centrality"] == by_routes["centrality"]
