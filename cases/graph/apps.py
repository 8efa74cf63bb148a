from typing import Any

from django.apps import AppConfig


class GraphConfig(AppConfig):
    name = "cases.graph"

    def ready(self) -> None:
        from portal.jobs.services import swept

        swept.connect(_tend)


def _tend(**details: Any) -> None:
    from cases.graph.tasks import graphs_tend

    graphs_tend()
