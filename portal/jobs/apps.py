from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class JobsConfig(AppConfig):
    name = "portal.jobs"
    verbose_name = _("Background work")

    def ready(self) -> None:
        from django_q.signals import post_spawn  # these import models

        from portal.jobs.presence import announce

        post_spawn.connect(announce)
