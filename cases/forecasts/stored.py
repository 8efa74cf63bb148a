"""A forecast's JSON as its types. Kept out of models.py, which every command imports, since they load NumPy."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cases.forecasts.models import Forecast
from cases.terminals.drawing import facility_choices, facility_label
from ml.port import results
from ml.port.cargo import cargo_fire
from ml.port.goods import COMMON, Goods
from ml.port.goods_list import Listed
from ml.port.layouts.layout import Facility, Layout
from ml.port.safety import safety_of, wider_by_reports
from ml.port.scenario import Scenario
from ml.port.simulator.sightings import with_observed_weather
from ml.port.snapshots import Snapshot
from portal.notices import Notice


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
    def safety(self) -> results.Safety | None:
        """It needs neither engine, so the cordon can be shown while the forecast still waits for a worker."""
        if self.forecast.result:
            return self.result.safety
        if self.scenario.storm:
            return None
        safety = safety_of(cargo_fire(self.scenario, self.goods), self.scenario)
        safety.warnings[:0] = wider_by_reports(self.scenario, self.snapshots, self.goods)
        if (listed := self.listed) and listed.un not in COMMON and not listed.isolation_m:
            safety.warnings.append(
                Notice.of(
                    "These distances are for the class. Those for UN %(un)s may be longer: look them up.", un=listed.un
                )
            )
        return safety

    @property
    def restart_h(self) -> int:
        return (self.result.restarted_at_h or 0) if self.forecast.result else 0

    @cached_property
    def winds(self) -> list[float]:
        """Where the wind comes from at each hour, as given or as seen."""
        weather = with_observed_weather(self.scenario, self.snapshots).weather
        return weather.series("wind_from_deg", self.scenario.hours + 1)

    @cached_property
    def places(self) -> list[tuple[str, Any]]:
        """For a select box."""
        return facility_choices(self.layout)

    def place(self, facility_id: str) -> str:
        """A facility's kind and name, in the reader's language."""
        return facility_label(self.facilities[facility_id])
