"""A forecast's JSON as its types. Kept out of models.py, which every command imports, since they load NumPy."""

from dataclasses import dataclass
from functools import cached_property

from cases.forecasts.models import Forecast
from cases.terminals.drawing import facility_label
from ml.port import results
from ml.port.layouts.layout import Facility, Layout
from ml.port.scenario import Scenario
from ml.port.snapshots import Snapshot


@dataclass(frozen=True)
class Stored:
    """Each part is read once, when first needed. Fields that an older record lacks take their defaults."""

    forecast: Forecast

    @cached_property
    def scenario(self) -> Scenario:
        return Scenario.model_validate(self.forecast.scenario)

    @cached_property
    def layout(self) -> Layout:
        return Layout.model_validate(self.forecast.layout)

    @cached_property
    def snapshots(self) -> list[Snapshot]:
        return [Snapshot.model_validate(used.snapshot) for used in self.forecast.used.all()]

    @cached_property
    def result(self) -> results.Forecast:
        return results.Forecast.model_validate(self.forecast.result)

    @cached_property
    def facilities(self) -> dict[str, Facility]:
        return {facility.id: facility for facility in self.layout.facilities}

    def place(self, facility_id: str) -> str:
        """A facility's kind and name, in the reader's language."""
        return facility_label(self.facilities[facility_id])
