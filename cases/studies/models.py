from django.db import models
from django.urls import reverse

from graphs.terminals.models import Terminal
from portal.accounts.scope import Owned, OwnedQuerySet
from portal.fields import CompactJSON
from portal.jobs.models import Job


class StudyQuerySet(OwnedQuerySet["Study"]):
    def for_listing(self) -> "StudyQuerySet":
        return self.defer("layout", "result").select_related("job", "filed_by")


class PlaybookQuerySet(OwnedQuerySet["Playbook"]):
    def with_terminal(self) -> "PlaybookQuerySet":
        return self.select_related("terminal").defer("terminal__layout", "terminal__previous_layout")


class Study(Owned):
    terminal = models.ForeignKey(Terminal, models.SET_NULL, null=True, blank=True, related_name="studies")
    terminal_name = models.CharField(max_length=200)
    # Everything that the answer depends on, as it was at the time.
    layout = models.JSONField(encoder=CompactJSON)  # with what was assumed
    layout_edition = models.PositiveIntegerField(null=True, blank=True)  # the terminal's revision
    design = models.JSONField(encoder=CompactJSON)  # an ml.port.studies.design.Design, with the seed
    listed_goods = models.JSONField(null=True, blank=True, encoder=CompactJSON)  # from an imported list

    job = models.OneToOneField(Job, models.PROTECT, related_name="+", null=True)
    result = models.JSONField(null=True, blank=True, encoder=CompactJSON)  # an ml.port.studies.results.StudyResult

    objects = StudyQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.terminal_name} · {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("studies:detail", args=[self.pk])


class Playbook(Owned):
    """Whoever sees the terminal sees this. It holds copies, since they may not all see the study."""

    terminal = models.OneToOneField(Terminal, models.CASCADE, related_name="playbook")
    study = models.ForeignKey(Study, models.PROTECT, related_name="+")
    layout_edition = models.PositiveIntegerField()
    design = models.JSONField(encoder=CompactJSON)  # without the regulator's figures
    plays = models.JSONField(encoder=CompactJSON)  # each an ml.port.studies.results.Play

    objects = PlaybookQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.terminal.name

    def get_absolute_url(self) -> str:
        return reverse("studies:playbook", args=[self.pk])

    @property
    def is_outdated(self) -> bool:
        return self.layout_edition != self.terminal.revision
