from cases.forecasts.models import Forecast
from cases.forecasts.services import forecast_create
from cases.terminals.sample import SAMPLE_ORIGIN, sample_terminal
from cases.terminals.services import terminal_upload
from ml.port.scenario import parse_scenario
from portal.jobs.models import Job

COMPUTED = {}  # once, for every world

TABLE = """
terminals:list          -             GET=all
terminals:upload        -             GET,POST=operator
terminals:example       -             GET=all
terminals:detail        terminal,?tool=add GET=all POST=company
terminals:undo          terminal,'1'  POST=company
terminals:delete        terminal      POST=company
terminals:geojson       terminal      GET=all
terminals:original      terminal      GET=all
api:terminal-list       -             GET=all POST=operator
api:terminal-detail     terminal      GET=all DELETE=company
api:terminal-geojson    terminal      GET=all
forecasts:list          -             GET=all
forecasts:new           -             GET,POST=all
forecasts:curve         -             GET,POST=all
forecasts:detail        forecast      GET=all
forecasts:strategies    forecast      GET=all
forecasts:schedule      forecast      GET=all
forecasts:order_list    forecast      GET=all
forecasts:download      forecast      GET=all
forecasts:repeat        forecast      POST=all
forecasts:restart       forecast      POST=all
forecasts:orders        forecast      POST=all
forecasts:observe       forecast      POST=operator
api:forecast-list       -             GET,POST=all
api:forecast-detail     forecast      GET=all
api:forecast-repeat     forecast      POST=all
api:forecast-restart    forecast      POST=all
api:forecast-snapshots  forecast      POST=operator
api:metrics-list        -             POST=all
"""


def terminal(world):
    return terminal_upload(
        actor=world.filer, name=world.mark, file_name="a.json", data=sample_terminal(), datum="wgs84"
    )


def forecast(world):
    asked = {
        "on": world.terminal,
        "scenario": parse_scenario({"origin": SAMPLE_ORIGIN, "hours": 2}),
        "incident": world.incident,
    }
    asked |= {"organisation": world.company, "actor": world.filer, "optimise": False}
    if COMPUTED:
        made = forecast_create(**asked)
        Forecast.objects.filter(pk=made.pk).update(**COMPUTED)
        Job.objects.filter(pk=made.job_id).update(status="done")
    else:
        made = world.worked(lambda: forecast_create(**asked))
        COMPUTED.update(Forecast.objects.values("result", "peak_loss").get(pk=made.pk))
    return made
