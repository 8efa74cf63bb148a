import pytest

from cases.forecasts import tasks
from cases.terminals.sample import sample_terminal
from cases.terminals.services import terminal_upload
from ml.port import forecast


@pytest.fixture
def terminal(operator):
    return terminal_upload(actor=operator, file_name="bay.geojson", data=sample_terminal(), datum="wgs84")


@pytest.fixture(autouse=True)
def _without_the_search(request, monkeypatch):
    """The search takes seconds, so only tests that ask for `with_schedules` run it."""
    monkeypatch.setattr(forecast, "STAND_IN_RUNS", 64)  # these tests are not about its noise
    if "with_schedules" not in request.fixturenames:
        monkeypatch.setattr(tasks, "run_schedule", lambda run, forecast_id: None)


@pytest.fixture
def with_schedules(monkeypatch):
    """On a small budget: tests/port_model checks what the search finds."""
    monkeypatch.setattr("ml.port.simulator.runs.FULL_BUDGET_SIZE", 1)
