"""What the interactive worker does. Pages never import this, since it loads torch and numba."""

import logging
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

from cases.forecasts.models import Forecast
from ml.port.forecast import forecast as compute
from ml.port.goods import COMMON
from ml.port.goods_list import Listed
from ml.port.layouts.graph import build_graph
from ml.port.layouts.layout import Layout
from ml.port.layouts.synthetic import MIN_NODES, synthetic_terminal
from ml.port.results import Engine
from ml.port.scenario import Scenario
from ml.port.stgnn.shipped import SHIPPED
from ml.registry.versions import stgnn_weights
from portal.jobs.runner import JobRun
from portal.notices import Notice

if TYPE_CHECKING:
    from ml.port.stgnn.model import Stgnn

logger = logging.getLogger(__name__)


@lru_cache(maxsize=4)
def _loaded(weights: Path) -> "Stgnn":
    import torch  # which the simulator alone does not need

    from ml.port.stgnn.checkpoint import load_model

    # A rollout is thousands of small steps. Threads meet after each, and stall for seconds when a core is busy.
    torch.set_num_threads(1)
    return load_model(weights)


def run_forecast(run: JobRun, forecast_id: int, optimise: bool = True) -> None:
    forecast = Forecast.objects.get(pk=forecast_id)
    run.report(0.3, Notice.of("Working out the four strategies"))
    listed = Listed(**forecast.listed_goods) if forecast.listed_goods else None
    result = compute(
        Layout.model_validate(forecast.layout),
        Scenario.model_validate(forecast.scenario),
        engine=cast(Engine, forecast.engine),
        model=_loaded(stgnn_weights(forecast.model_version, forecast.organisation_id))
        if forecast.engine == "stgnn"
        else None,
        goods={listed.un: listed.goods()} if listed else None,
    )
    if listed and result.safety and listed.un not in COMMON and not listed.isolation_m:
        result.safety.warnings.append(
            Notice.of(
                "These distances are for the class. Those for UN %(un)s may be longer: look them up.", un=listed.un
            )
        )
    forecast.result, forecast.peak_loss = result.model_dump(mode="json"), result.strategies["none"].prl
    with run.finishing():
        forecast.save(update_fields=["result", "peak_loss"])


def warm_up() -> None:
    """Load the shipped model and run it once, so that the first real forecast does not wait for that."""
    try:
        layout = synthetic_terminal(MIN_NODES, seed=0)
        scenario = Scenario(origin=tuple(build_graph(layout).lonlat[0]))
        compute(layout, scenario, model=_loaded(SHIPPED))
    except Exception:  # a worker that died here would be restarted for ever, and serve nothing
        logger.exception("The forecast model could not be warmed up.")
