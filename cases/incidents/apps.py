from typing import Any

from django.apps import AppConfig

from graphs.proposals.signals import added


def _items_added(document: Any, **details: Any) -> None:
    """An approval does not cover what is observed, extracted or added by hand afterwards."""
    from cases.incidents.life import review_noted

    if document.incidents.filter(state="approved").exists():
        review_noted(actor=None, document_ids=[document.pk])


class IncidentsConfig(AppConfig):
    name = "cases.incidents"

    def ready(self) -> None:
        added.connect(_items_added)
