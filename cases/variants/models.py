from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from graphs.sources.models import Document
from graphs.terminals.models import PortCase
from portal.accounts.scope import Owned, OwnedQuerySet
from portal.fields import CompactJSON
from portal.jobs.models import Job

OWN_LAYOUT, GENERIC_LAYOUT = "own", "generic"  # any other layout is named by its terminal's id


class Generator(models.TextChoices):
    LLM = "llm", _("Language model")
    SIMULATOR = "simulator", _("Simulator")


class VariantSet(Owned):
    """Variants of one case that were asked for together. Each is a proposal of `document`, in the slot of its cell."""

    parent = models.ForeignKey(PortCase, models.PROTECT, related_name="+")
    title = models.CharField(max_length=255)  # the parent's
    generator = models.CharField(max_length=10, choices=Generator)
    cells = models.JSONField(encoder=CompactJSON)  # of ml.timeline.variants.Cell
    failures = models.JSONField(default=dict, encoder=CompactJSON)  # a Notice by the cell's number
    document = models.OneToOneField(Document, models.PROTECT, related_name="+")
    job = models.ForeignKey(Job, models.PROTECT, null=True, blank=True, related_name="+")

    objects = OwnedQuerySet["VariantSet"].as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("variants:detail", args=[self.pk])
