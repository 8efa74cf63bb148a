import io
import zipfile

import docx
import openpyxl
import pytest
from lxml import etree
from PIL import Image, ImageColor

from cases.exports.plan_picture import ZONE_COLOURS
from cases.forecasts.models import Forecast
from cases.forecasts.services import forecast_create
from cases.incidents.models import Label
from cases.incidents.services import incident_file
from cases.sample.services import sample_create
from cases.terminals.sample import SAMPLE_ORIGIN, sample_terminal
from cases.terminals.services import terminal_upload
from ml.port.results import Assignment
from ml.port.scenario import parse_scenario
from portal.accounts.models import User

FIRE = {"origin": SAMPLE_ORIGIN, "cargo": {"un": "3108", "mass_t": 20}, "seed": 77}


@pytest.fixture
def forecast_of(operator, worked):
    terminal = terminal_upload(actor=operator, file_name="t.geojson", data=sample_terminal(), datum="wgs84")

    def make(scenario, incident=None):
        asked = {"on": terminal, "scenario": parse_scenario(scenario), "incident": incident, "optimise": False}
        worked(lambda: forecast_create(organisation=operator.organisation, actor=operator, **asked))
        return Forecast.objects.first()

    return make


def opened(response):
    """The file's parts, and all its words."""
    data = io.BytesIO(response.getvalue())
    return zipfile.ZipFile(data), "\n".join(docx.Document(data).element.xpath("//w:t/text()"))


def series(parts, chart):
    root = etree.fromstring(parts.read(f"word/charts/chart{chart}.xml"))
    return [[float(v.text) for v in values.iter("{*}v")] for values in root.iter("{*}yVal", "{*}val")]


def test_a_report_holds_the_incident_and_its_forecasts_own_figures(forecast_of, operator, pages_as):
    text = "堆场<w:br/>起火 & =1+1"
    incident = incident_file(actor=operator, title="a/b\x0b火灾", narrative=text, label=Label.RECONSTRUCTION)
    forecast = forecast_of(FIRE, incident)
    job = {"crew": "fire_engine-1", "crew_type": "fire_engine", "action": "suppress", "depart_h": 4, "chance": 1}
    jobs = [Assignment(**job, facility=name, start_h=start, end_h=start + 2) for name, start in (("A2", 5), ("B2", 8))]
    strategies = forecast.result["strategies"]
    strategies["optimised"] = strategies["centrality"] | {"schedule": [job.model_dump() for job in jobs]}
    figures = {"ra": {}, "baseline": "centrality", "gain_h": 0, "gain_error_h": 0, "extra_saving": 0}
    forecast.result["optimisation"] = figures | {"runs": 1, "evaluations": 1, "crews": []}
    forecast.save()

    response = pages_as(operator).get(f"/reports/incidents/{incident.pk}/")
    parts, words = opened(response)
    assert "a%20b%20" in response["Content-Disposition"]
    for wanted in (
        text,
        "not an official record",
        "No plan can be recommended",
        "The cargo can explode",
        "reassigned each hour",
        "* Only after",
    ):
        assert wanted in words
    assert {forecast.model_version, "77", "Assumed", "Yard block B2"} <= set(words.splitlines())
    assert series(parts, 1)[0] == strategies["none"]["s"]
    assert series(parts, 2) == [[5], [2], [1], [2]]  # wait, work, wait, work
    sheet = openpyxl.load_workbook(io.BytesIO(parts.read("word/embeddings/data1.xlsx"))).active
    assert [cell.value for cell in sheet["B"]] == ["No intervention", *strategies["none"]["s"]]
    plan = Image.open(io.BytesIO(parts.read("word/media/image1.png")))
    assert ImageColor.getrgb(ZONE_COLOURS["cordon"]) in {colour for _, colour in plan.getcolors(1 << 20)}


def test_a_forecast_without_an_incident_is_reported_in_the_readers_language(forecast_of, operator, api_as):
    forecast = forecast_of({"storm": {"surge_m": 4}})
    _, words = opened(api_as(operator).get(f"/api/forecasts/{forecast.pk}/report/", HTTP_ACCEPT_LANGUAGE="zh-CN"))
    assert "随机种子" in words
    assert "Random seed" not in words


def test_a_report_leaves_out_a_forecast_that_its_reader_may_not_see(forecast_of, operator, regulator, pages_as):
    incident = incident_file(actor=operator, title="火灾", narrative="堆场起火。")
    forecast = forecast_of(FIRE, incident)
    Forecast.objects.update(organisation=regulator.organisation, filed_to=None)
    assert "no finished forecast" in opened(pages_as(operator).get(f"/reports/incidents/{incident.pk}/"))[1]
    assert pages_as(operator).get(f"/reports/forecasts/{forecast.pk}/").status_code == 404


def test_a_report_gives_the_level_and_duties_of_the_page(db, worked, pages_as):
    worked(sample_create)
    pages = pages_as(User.objects.get(username="operator"))
    incident = pages.get("/incidents/").context["page"][0]
    answer = pages.get(incident.get_absolute_url()).context["answer"]["plan"]
    _, words = opened(pages.get(f"/reports/incidents/{incident.pk}/"))
    for wanted in (f"Level {answer.level}", answer.title, answer.met[0].text, answer.duties[0].content):
        assert wanted in words
