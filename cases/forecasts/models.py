from typing import Any

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from cases.incidents.models import Incident
from graphs.proposals.models import Proposal, Status
from graphs.terminals.models import PortCase, Terminal
from portal.accounts.scope import Owned, OwnedQuerySet
from portal.fields import CompactJSON
from portal.jobs.models import Job


class Engine(models.TextChoices):
    STGNN = "stgnn", _("Graph neural network (STGNN)")
    SIMULATOR = "simulator", _("Physical simulator")


class ForecastQuerySet(OwnedQuerySet["Forecast"]):
    def with_standing(self) -> "ForecastQuerySet":
        """Add `is_undermined`: an approval that it used has been withdrawn, or an item that it used rejected."""
        withdrawn = models.Q(was_approved=True, proposal__withdrawn_at__gte=models.F("used_at"))
        lost = UsedSnapshot.objects.filter(withdrawn | models.Q(proposal__status=Status.REJECTED))
        is_lost = models.Exists(lost.filter(forecast=models.OuterRef("pk")))
        return self.annotate(is_undermined=is_lost)  # type: ignore[no-redef]  # the model declares its type

    def for_listing(self) -> "ForecastQuerySet":
        return self.with_standing().defer("layout", "result").select_related("job", "schedule_job", "filed_by")


class Forecast(Owned):
    terminal = models.ForeignKey(Terminal, models.SET_NULL, null=True, blank=True, related_name="forecasts")
    terminal_name = models.CharField(max_length=200)
    incident = models.ForeignKey(Incident, models.PROTECT, null=True, blank=True, related_name="forecasts")
    case = models.ForeignKey(PortCase, models.PROTECT, null=True, blank=True, related_name="+")  # once observed
    based_on = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="successors")
    is_repeat = models.BooleanField(default=False)  # of `based_on`, with nothing changed
    from_incident = models.JSONField(default=list, blank=True)  # dotted names of the inputs read from its reports

    # Everything that the answer depends on, as it was at the time. So are the rows of `used`.
    layout = models.JSONField(encoder=CompactJSON)  # with what was assumed
    layout_edition = models.PositiveIntegerField(null=True, blank=True)  # the terminal's revision
    scenario = models.JSONField(encoder=CompactJSON)  # with the seed
    listed_goods = models.JSONField(null=True, blank=True, encoder=CompactJSON)  # from an imported list
    engine = models.CharField(max_length=10, choices=Engine)  # as asked; the result names the one that answered
    model_version = models.CharField(max_length=64)

    job = models.OneToOneField(Job, models.PROTECT, related_name="+", null=True)  # the four strategies
    schedule_job = models.OneToOneField(Job, models.PROTECT, related_name="+", null=True, blank=True)  # the fifth
    result = models.JSONField(null=True, blank=True, encoder=CompactJSON)  # an ml.port.results.Forecast
    peak_loss = models.FloatField(null=True, blank=True)  # without intervention, for lists

    is_undermined: bool  # after `with_standing`

    objects = ForecastQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.event} · {self.terminal_name}"

    def get_absolute_url(self) -> str:
        return reverse("forecasts:detail", args=[self.pk])

    @property
    def error(self) -> Any:
        """Why either of its jobs failed, as a stored Notice."""
        return next((job.error for job in (self.job, self.schedule_job) if job and job.error), None)

    @property
    def event(self) -> str:
        """What happens, in a few words."""
        if storm := self.scenario["storm"]:
            values = {"wind": f"{storm['peak_wind_ms']:g}", "level": f"{storm['surge_m']:g}"}
            return gettext("Typhoon of %(wind)s m/s, water at %(level)s m") % values
        cargo = self.scenario["cargo"]
        values = {"mass": f"{cargo['mass_t']:g}", "un": cargo["un"], "division": cargo["hazard_class"]}
        if cargo["un"]:
            return gettext("Fire in %(mass)s t of UN %(un)s") % values
        if cargo["hazard_class"]:
            return gettext("Fire in %(mass)s t of class %(division)s") % values
        return gettext("Fire in %(mass)s t of unknown cargo") % values


class UsedSnapshot(models.Model):
    """A snapshot that a forecast restarted from, as it stood then. Its proposal says how it stands now."""

    forecast = models.ForeignKey(Forecast, models.CASCADE, related_name="used")
    proposal = models.ForeignKey(Proposal, models.SET_NULL, null=True, related_name="+")
    snapshot = models.JSONField(encoder=CompactJSON)  # an ml.port.snapshots.Snapshot
    was_approved = models.BooleanField()
    used_at = models.DateTimeField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"hour {self.snapshot['hour']} in forecast {self.forecast_id}"
