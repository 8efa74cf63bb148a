from django.apps import AppConfig


class HistoryConfig(AppConfig):
    name = "cases.history"

    def ready(self) -> None:
        from cases.history.hiding import accounts_unless_admin, first_reviews
        from portal.audit.models import HIDDEN

        HIDDEN.extend([accounts_unless_admin, first_reviews])
