"""A forecast's JSON as its types. Kept out of models.py, which every command imports, since they load NumPy."""

from dataclasses import dataclass
from functools import cached_property

from cases.forecasts.models import Forecast
from cases.terminals.drawing import facility_label
from ml.port import results
from ml.port.goods import Goods
from ml.port.goods_list import Listed
from ml.port.layouts.layout import Facility, Layout
from ml.port.scenario import Scenario
from ml.port.simulator.sightings import with_observed_weather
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

    @property
    def listed(self) -> Listed | None:
        """The cargo's entry in an imported list of dangerous goods."""
        return Listed(**self.forecast.listed_goods) if self.forecast.listed_goods else None

    @property
    def goods(self) -> dict[str, Goods] | None:
        return {listed.un: listed.goods()} if (listed := self.listed) else None

    @cached_property
    def winds(self) -> list[float]:
        """Where the wind comes from at each hour, as given or as seen."""
        weather = with_observed_weather(self.scenario, self.snapshots).weather
        return weather.series("wind_from_deg", self.scenario.hours + 1)

    def place(self, facility_id: str) -> str:
        """A facility's kind and name, in the reader's language."""
        return facility_label(self.facilities[facility_id])
