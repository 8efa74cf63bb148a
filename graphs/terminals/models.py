from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from portal.accounts.models import Organisation
from portal.accounts.scope import Owned, OwnedQuerySet
from portal.fields import CompactJSON


class Datum(models.TextChoices):
    WGS84 = "wgs84", _("WGS84 or CGCS2000: GPS, surveys, OpenStreetMap, Tianditu")
    GCJ02 = "gcj02", _("GCJ-02: Amap, Tencent Maps")
    BD09 = "bd09", _("BD-09: Baidu Maps")


class TerminalQuerySet(OwnedQuerySet["Terminal"]):
    def without_layouts(self) -> "TerminalQuerySet":
        return self.defer("layout", "previous_layout")


class Terminal(Owned):
    name = models.CharField(_("name"), max_length=200)
    file = models.FileField(upload_to="terminals")  # the upload, untouched
    file_name = models.CharField(_("file name"), max_length=255)
    datum = models.CharField(max_length=8, choices=Datum)  # the upload's; the layout is always WGS84
    layout = models.JSONField(encoder=CompactJSON)  # an ml.port.layouts.layout.Layout
    previous_layout = models.JSONField(null=True, blank=True, encoder=CompactJSON)  # to undo the last change
    revision = models.PositiveIntegerField(default=1)
    # Worked out from the layout whenever it changes, so that a list need not load it.
    counts = models.JSONField()  # the port's own facilities by kind
    gaps = models.JSONField(encoder=CompactJSON)  # [{"remedy", "notice"}]

    objects = TerminalQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("terminals:detail", args=[self.pk])

    @property
    def size(self) -> int:
        return int(sum(self.counts.values()))


class PortCase(Owned):
    """An event that really happened at a terminal, as the layout was then. Snapshots describe its hours."""

    terminal = models.ForeignKey(Terminal, models.SET_NULL, null=True, blank=True, related_name="+")
    layout = models.JSONField(encoder=CompactJSON)
    scenario = models.JSONField(encoder=CompactJSON)  # an ml.port.scenario.Scenario

    objects = OwnedQuerySet["PortCase"].as_manager()

    def __str__(self) -> str:
        return f"case {self.pk}"


class ListedGoods(models.Model):
    """An entry of the dangerous-goods list that an admin imported. The organisations that they supervise use it too."""

    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="+")
    un = models.CharField(_("UN number"), max_length=4)
    name = models.CharField(_("name"), max_length=300)
    classes = models.JSONField(default=list)  # the main one first
    isolation_m = models.FloatField(_("Isolation distance (m)"), null=True, blank=True)
    downwind_m = models.FloatField(_("Downwind distance (m)"), null=True, blank=True)

    class Meta:
        verbose_name = verbose_name_plural = _("dangerous goods")
        ordering = ["un"]
        constraints = [models.UniqueConstraint(fields=["organisation", "un"], name="one_entry_for_a_un_number")]

    def __str__(self) -> str:
        return f"UN {self.un}"
