from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from cases.incidents.models import Incident
from graphs.sources.models import Document
from graphs.terminals.models import PortCase
from portal.accounts.models import User
from portal.fields import CompactJSON


class IncidentTimeline(models.Model):
    """Worked out again whenever a source is read. It is seen by whoever sees the incident."""

    incident = models.OneToOneField(Incident, models.CASCADE, related_name="timeline")
    case = models.ForeignKey(PortCase, models.PROTECT, null=True, blank=True, related_name="+")
    content = models.JSONField(default=dict, encoder=CompactJSON)  # an ml.timeline.building.Timeline
    links = models.JSONField(default=dict, encoder=CompactJSON)  # the facility's id that a person gave to each name
    outdated = models.JSONField(default=list)  # pending proposals that were replaced, but kept for their comments
    revision = models.PositiveIntegerField(default=0)  # of what it is worked out from

    def __str__(self) -> str:
        return f"timeline of {self.incident_id}"


class Picture(models.Model):
    """What is known of a picture or a video: what the file says, unless a person has said otherwise."""

    document = models.OneToOneField(Document, models.CASCADE, related_name="picture")
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    seconds = models.FloatField(null=True, blank=True)
    taken_at = models.DateTimeField(_("Taken at"), null=True, blank=True)
    ground_width_m = models.FloatField(
        _("Width on the ground (m)"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(1_000_000)],
        help_text=_("From the picture's left edge to its right, seen from above. With none, damage has no ratio."),
    )

    def __str__(self) -> str:
        return str(self.document)

    @property
    def ground_m2(self) -> float | None:
        return self.ground_width_m and self.ground_width_m**2 * self.height / self.width


class Region(models.Model):
    """Damage that a person outlined on a picture."""

    picture = models.ForeignKey(Picture, models.CASCADE, related_name="regions")
    second = models.FloatField(default=0)
    facility = models.CharField(max_length=120)  # an id of the layout, or any name
    status = models.CharField(max_length=12)
    points = models.JSONField()  # [x, y] in shares of the width and height
    drawn_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.facility
