"""What an incident's reports say reaches its forecast, and leaves it again when it is rejected."""

import pytest

from cases.forecasts.models import Forecast
from cases.forecasts.prefill import _cautious, filled_in, read_from
from cases.forecasts.services import forecast_revise
from cases.incidents.services import incident_file
from cases.review.services import proposal_reject
from cases.terminals.sample import SAMPLE_ORIGIN, sample_terminal
from cases.terminals.services import terminal_upload
from graphs.proposals.models import Proposal

REPORT = (
    "2026年5月4日10时，A2箱区一个集装箱起火，箱内装有20吨有机过氧化物（UN 3108）。现场西南风8米/秒。13时，B2箱区起火。"
)


@pytest.fixture
def incident(worked, operator, terminal):
    return worked(lambda: incident_file(actor=operator, title="箱区起火", narrative=REPORT, terminal=terminal))


def test_the_form_is_filled_in_and_the_result_says_where_each_value_came_from(incident, worked, pages_as, operator):
    client = pages_as(operator)
    terminal_upload(actor=operator, file_name="newer.geojson", data=sample_terminal(), datum="wgs84")
    address = client.get(f"/forecasts/new/?incident={incident.pk}").url
    assert f"terminal={incident.terminal_id}" in address
    initial = client.get(address).context["form"].initial
    assert (initial["goods"], initial["mass_t"], initial["wind_speed_ms"]) == ("3108", "20", "8")

    page = client.get(worked(lambda: client.post(address, initial | {"event": "fire", "mass_t": 22, "hours": 6})).url)
    sources = {row.label: row.source for row, _label in page.context["inputs"]}
    asked = ("Origin of the fire", "Cargo", "Mass (t)", "Temperature (°C)")
    assert [sources[label] for label in asked] == ["incident", "incident", "", "assumed"]
    assert page.context["result"].restarted_at_h == 3


def test_a_restart_drops_what_was_rejected_and_keeps_what_was_entered(incident, api_as, operator, regulator):
    question = {"terminal": incident.terminal_id, "incident": incident.pk}
    made = api_as(operator).post("/api/forecasts/", question | {"scenario": {"weather": {"temperature_c": 31}}}).json()
    assert made["scenario"]["cargo"]["un"] == "3108"
    assert made["scenario"]["origin"] == pytest.approx(SAMPLE_ORIGIN, abs=1e-4)
    for proposal in Proposal.objects.filter(kind="snapshot"):
        proposal_reject(actor=regulator, proposal=proposal, reason="Another port")
    restarted = forecast_revise(actor=operator, forecast=Forecast.objects.get())
    assert (restarted.scenario["cargo"]["un"], restarted.scenario["weather"]["temperature_c"]) == (None, 31)
    assert {"cargo.un", "weather.wind_speed_ms"} <= set(restarted.scenario["assumed"])
    assert not restarted.used.exists()


def test_one_cargo_never_takes_figures_from_another():
    read = {"cargo": {"un": "3108", "hazard_class": "5.2", "mass_t": 20}}
    assert filled_in({"cargo": {"un": 1017}}, read) == {"cargo": {"un": 1017}}
    assert filled_in({"cargo": {"un": None, "mass_t": 5}}, read) == {"cargo": read["cargo"] | {"mass_t": 5}}


def test_of_a_number_and_a_class_that_disagree_the_more_dangerous_is_kept():
    assert _cautious({"un": "1203", "hazard_class": "1.1"}) == {"hazard_class": "1.1"}
    assert _cautious({"un": "1942", "hazard_class": "3"}) == {"un": "1942"}
    assert _cautious(agreed := {"un": "1942", "hazard_class": "5.1"}) == agreed


@pytest.mark.parametrize(
    ("report", "storm"),
    [
        ("9月14日9时，台风袭击港区，港区风速30米/秒，实测潮位4.2米。", {"peak_wind_ms": 30, "surge_m": 4.2}),
        ("台风中心附近最大风力14级，预计今晚登陆。港区目前风力7级，风暴增水60厘米。", {"peak_wind_ms": 46.1}),
        ("台风过后，堆场一个集装箱起火，火灾仍在蔓延。", None),
    ],
)
def test_a_storm_is_filled_in_with_its_worst_figures(worked, operator, terminal, api_as, report, storm):
    incident = worked(lambda: incident_file(actor=operator, title="港区", narrative=report, terminal=terminal))
    assert read_from(incident).get("storm") == storm
    question = {"terminal": terminal.pk, "incident": incident.pk}
    if storm:
        made = api_as(operator).post("/api/forecasts/", question).json()
        assert made["from_incident"] == [f"storm.{name}" for name in storm]
    fire = api_as(operator).post("/api/forecasts/", question | {"scenario": {"origin": SAMPLE_ORIGIN}}).json()
    assert fire["scenario"]["storm"] is None
