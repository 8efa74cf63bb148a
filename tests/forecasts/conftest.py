import pytest

from cases.forecasts import tasks
from cases.terminals.sample import sample_terminal
from cases.terminals.services import terminal_upload


@pytest.fixture
def terminal(operator):
    return terminal_upload(actor=operator, file_name="bay.geojson", data=sample_terminal(), datum="wgs84")


@pytest.fixture(autouse=True)
def _without_the_search(request, monkeypatch):
    """The search takes seconds, so only tests that ask for `with_schedules` run it."""
    if "with_schedules" not in request.fixturenames:
        monkeypatch.setattr(tasks, "run_schedule", lambda run, forecast_id: None)


@pytest.fixture
def with_schedules():
    pass
