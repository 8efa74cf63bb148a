"""A forecast while its event goes on: orders, observations, restarts and repeats."""

import csv
import io

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from cases.forecasts.models import Forecast
from cases.forecasts.services import forecast_create, forecast_revise
from cases.forecasts.tables import TABLES
from cases.review.services import proposal_approve, proposal_reject, proposal_undo
from cases.terminals.sample import SAMPLE_ORIGIN
from graphs.proposals.models import Proposal
from ml.port.scenario import parse_scenario

FIRE = {"origin": SAMPLE_ORIGIN, "cargo": {"un": "3108", "mass_t": 20}, "hours": 8}
SEEN = {"seen-hour": 3, "seen-facility": "H4", "seen-damage": 90, "seen-basis": "observed", "seen-evidence": "Drone"}


@pytest.fixture
def forecast(worked, operator, terminal):
    asked = {"on": terminal, "scenario": parse_scenario(FIRE), "optimise": False}
    made = worked(lambda: forecast_create(organisation=operator.organisation, actor=operator, **asked))
    return Forecast.objects.get(pk=made.pk)


@pytest.fixture
def act(worked, pages_as, operator):
    """Post a form of a forecast's page. Gives the new forecast, or the page if none was made."""

    def post(forecast, action, fields=None, user=operator):
        response = worked(lambda: pages_as(user).post(f"/forecasts/{forecast.pk}/{action}/", fields or {}))
        newest = Forecast.objects.first()
        return newest if response.status_code == 302 and newest.based_on == forecast else response

    return post


@pytest.fixture
def page(pages_as, operator):
    return lambda forecast, tail="": pages_as(operator).get(forecast.get_absolute_url() + tail)


def function_of(forecast, facility):
    return next(curve["fi"] for curve in forecast.result["facilities"] if curve["id"] == facility)


def test_a_pin_is_in_the_schedule_on_paper_and_in_every_export_and_repeats(with_schedules, forecast, act, page):
    pin = {"kind": "pins", "pins-crew": "fire_engine-2", "pins-facility": "B2", "pins-from_h": 5}
    pinned = act(forecast, "orders", pin)
    schedule = pinned.result["strategies"]["optimised"]["schedule"]
    assert {(job["crew"], job["facility"]) for job in schedule if job["pinned"]} == {("fire_engine-2", "B2")}
    shown = page(pinned)
    assert "Fire engine 2 goes to Yard block B2" in shown.text
    assert sum(len(trace["x"]) for trace in shown.context["gantt"]["data"][1:]) == len(schedule)
    paper = page(pinned, "print/").text
    assert paper.index("800 m") < paper.index("Only after the all-clear") < paper.index("Pinned")
    assert all("reassigned each hour" in text for text in (paper, shown.text))
    listed = pinned.result["strategies"]["optimised"]["order"]
    assert paper.count("<li value=") == len(listed) == len(list(TABLES["priorities"](pinned).rows)) > 0

    rows = list(csv.reader(io.StringIO(page(pinned, "?export=csv&table=schedule").getvalue().decode("utf-8-sig"))))
    assert [float(row[4]) for row in rows[1:]] == [round(job["start_h"], 2) for job in schedule]
    for name, make in TABLES.items():
        table = make(pinned)
        assert all(len(row) == len(table.columns) for row in table.rows), name
    assert page(pinned, "?export=xlsx").getvalue().startswith(b"PK")

    repeated = act(pinned, "repeat")
    assert repeated.result == pinned.result
    assert "the result is the same" in page(repeated).text


@pytest.mark.parametrize(
    ("fields", "box", "cause"),
    [
        ({"kind": "pins", "pins-crew": "fire_engine-1", "pins-facility": "A2"}, "from_h", "inside the stand-off"),
        ({"kind": "exclusions"}, "facility", "a crew, a facility or both"),
        ({"kind": "closures", "closures-area": "all", "closures-from_h": 9}, "from_h", "from 0 to 7"),
        ({"kind": "closures", "closures-area": "round"}, "radius_m", "from 1 to 30000"),
    ],
)
def test_an_order_that_cannot_stand_is_refused_by_field(forecast, act, fields, box, cause):
    (form,) = [form for form in act(forecast, "orders", fields).context["order_forms"] if form.errors]
    assert cause in form.errors[box][0]
    assert Forecast.objects.count() == 1


def test_only_a_closure_order_makes_recovery_mean_reopening(forecast, act, page):
    closed = act(forecast, "orders", {"kind": "closures", "closures-area": "all", "closures-until_h": 6})
    assert closed.result["strategies"]["centrality"]["s"][1:7] == [0] * 6
    assert closed.scenario["assumed"] == forecast.scenario["assumed"]
    assert page(closed).context["recovery_label"] == "Time to reopening"
    lifted = act(closed, "orders", {"lift": "closures.0"})
    assert page(lifted).context["recovery_label"] == "Time to physical restoration"
    assert lifted.result == forecast.result


def test_an_observation_restarts_the_forecast_and_follows_its_review(forecast, act, page, regulator, api_as):
    restarted, proposal = act(forecast, "observe", SEEN), Proposal.objects.get()
    assert function_of(restarted, "H4")[3] == pytest.approx(0.1, abs=0.02)
    assert function_of(forecast, "H4")[3] > 0.5
    assert "The observations have changed" in page(forecast).text

    def markers(response):
        return [(trace["name"], trace["x"]) for trace in response.context["figure"]["data"] if "marker" in trace]

    assert markers(shown := page(restarted)) == [("Observations: Awaiting review", [3])]
    assert "Not reviewed: hour 3" in shown.text
    proposal_approve(actor=regulator, proposal=proposal)
    assert markers(shown := page(restarted)) == [("Observations: Approved", [3])]
    assert "Not reviewed" not in shown.text

    on_approval = act(restarted, "restart")
    proposal_undo(actor=regulator, proposal=Proposal.objects.get())
    listed = api_as(regulator).get("/api/forecasts/").json()["results"]
    assert [row["id"] for row in listed if row["is_undermined"]] == [on_approval.pk]
    assert "its approval withdrawn" in page(on_approval).text
    assert "its approval withdrawn" in page(on_approval, "print/").text


def test_a_rejected_observation_is_used_nowhere(forecast, act, page, regulator, api_as, operator):
    restarted = act(forecast, "observe", SEEN)
    proposal_reject(actor=regulator, proposal=Proposal.objects.get(), reason="Wrong block")
    assert page(restarted).context["sightings"] == []
    assert api_as(operator).post(f"/api/forecasts/{restarted.pk}/repeat/").status_code == 409
    assert act(restarted, "restart").result == forecast.result


def test_a_snapshot_past_the_horizon_lengthens_it(forecast, worked, api_as, operator):
    state = {"id": "A2", "status": {"value": "destroyed", "basis": "observed"}}
    body = {"evidence": "Walked round", "snapshot": {"hour": 9, "facilities": [state]}}
    receipt = worked(lambda: api_as(operator).post(f"/api/forecasts/{forecast.pk}/snapshots/", body)).json()
    answer = api_as(operator).get(f"/api/forecasts/{receipt['forecast']}/").json()
    assert (answer["scenario"]["hours"], answer["result"]["restarted_at_h"]) == (24, 9)
    assert answer["result"]["restarted_from"] == [{"proposal": receipt["id"], "hour": 9, "reviewed": False}]


def test_a_change_is_shown_beside_the_forecast_that_it_changes(forecast, worked, pages_as, operator, page):
    fields = {"event": "fire", "origin": "{}, {}".format(*SAMPLE_ORIGIN), "goods": "3108", "mass_t": 20, "hours": 8}
    fields |= {"fire_engine": 5, "hourly-TOTAL_FORMS": 2, "hourly-INITIAL_FORMS": 0}
    fields |= {"hourly-1-hour": 4, "hourly-1-wind_from_deg": 90}
    address = f"/forecasts/new/?terminal={forecast.terminal_id}&like={forecast.pk}"
    worked(lambda: pages_as(operator).post(address, fields))
    groups = dict(page(Forecast.objects.first()).context["comparison"]["groups"])
    assert groups["What differs"] == [("Weather from hour 4", "—", "90°"), ("Fire engines", "3", "5")]


@pytest.mark.parametrize(("wind_from", "east", "south"), [(270, 1, 0), (0, 0, 1), (180, 0, -1)])
def test_the_downwind_zone_is_drawn_downwind_before_any_worker_answers(
    operator, terminal, page, wind_from, east, south
):
    scenario = parse_scenario(FIRE | {"cargo": {"un": "1017"}, "weather": {"wind_from_deg": wind_from}})
    shown = page(forecast_create(organisation=operator.organisation, actor=operator, on=terminal, scenario=scenario))
    zone, origin = shown.context["zones"][0], np.array(shown.context["origin"], dtype=float)
    corners = np.array([corner.split() for corner in zone.path[1:].split("L")[:4]], dtype=float)
    assert corners.mean(axis=0) - origin == pytest.approx(np.array([east, south]) * zone.metres / 2, abs=1)
    assert "Waiting for a worker" in shown.text


def test_a_bureaus_own_forecast_stays_hidden_from_the_terminal(forecast, act, page, regulator):
    theirs = act(forecast, "restart", user=regulator)
    assert page(forecast, f"?beside={theirs.pk}").status_code == 404
    assert (page(forecast).context["newer"], list(page(forecast).context["others"])) == (None, [])


def test_a_record_from_before_orders_and_schedules_opens(forecast, page):
    for name in ("crews", "closures", "pins", "exclusions", "weights"):
        del forecast.scenario[name]
    for name in ("rt_means", "restarted_at_h", "optimisation", "paths", "protections"):
        del forecast.result[name]
    forecast.schedule_job = forecast.layout_edition = None
    forecast.save()
    assert "This forecast has no optimised schedule." in page(forecast).text
    assert [page(forecast, tail).status_code for tail in ("json/", "print/", "?export=xlsx")] == [200] * 3


def test_the_metrics_of_an_uploaded_curve(pages_as, api_as, operator):
    def upload(text="hour;s\n0;1\n1;0,6\n2;0,8\n4;1\n"):
        return {"file": SimpleUploadedFile("drill.csv", text.encode())}

    answer = api_as(operator).post("/api/metrics/", upload(), format="multipart").json()
    assert (answer["prl"], answer["rt"], answer["ra"], answer["sfdi"]) == (0.4, 2, 0.7, [0, 0.4, 0.2, 0])
    client = pages_as(operator)
    assert all(figure in client.post("/forecasts/curve/", upload()).text for figure in ("40.0%", "2.0 h", "0.70"))
    assert b"0.4,2.0,0.7" in client.post("/forecasts/curve/?export=csv", upload()).getvalue()
    assert "must be from 0 to 1" in client.post("/forecasts/curve/", upload("hour,s\n0,1\n1,7\n")).text


def test_first_jobs_inside_the_stand_off_wait_for_the_all_clear(forecast, page):
    shown = page(forecast)
    marks = [line.needs_all_clear for _crew, lines in shown.context["first_jobs"] for line in lines]
    assert shown.text.count("Only after the all-clear") == sum(marks) > 0


def test_a_wider_stand_off_lifts_the_pins_that_would_break_it(forecast, operator):
    pins = [{"crew": f"fire_engine-{n}", "facility": f"B{n}", "from_h": hour} for n, hour in ((1, 5), (2, 5), (3, 22))]
    pinned = forecast_revise(actor=operator, forecast=forecast, changes={"pins": pins, "hours": 24})
    worse = forecast_revise(actor=operator, forecast=pinned, changes={"cargo": {"un": "1942", "mass_t": 800}})
    assert [pin["facility"] for pin in worse.scenario["pins"]] == ["B3"]


@pytest.mark.parametrize(
    ("cargo", "warning"),
    [
        ({"un": "1942"}, "cordon of 1600 m"),
        ({"un": "1017"}, "toxic up to 11000 m"),
        ({"mass_t": 3000}, "or more of it"),
        ({"un": "3108", "hazard_class": "5", "mass_t": 15}, None),
    ],
)
def test_a_report_of_worse_cargo_is_warned_of_at_once(operator, terminal, api_as, page, cargo, warning):
    api = api_as(operator)
    first = api.post("/api/forecasts/", {"terminal": terminal.pk, "scenario": FIRE}).json()["id"]
    snapshot = {"hour": 1, "cargo": {name: {"value": value, "basis": "observed"} for name, value in cargo.items()}}
    api.post(f"/api/forecasts/{first}/snapshots/", {"evidence": "The manifest", "snapshot": snapshot})
    text = page(Forecast.objects.first()).text
    assert warning in text if warning else "A report gives" not in text
