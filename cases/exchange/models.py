from django.db import models
from django.urls import reverse

from graphs.sources.models import Document
from graphs.spans import Span
from portal.accounts.scope import Owned, OwnedQuerySet
from portal.jobs.models import Job


class Format(models.TextChoices):
    LABEL_STUDIO = "label-studio", "Label Studio"
    CASREL = "casrel", "CasRel"


class LabelImportQuerySet(OwnedQuerySet["LabelImport"]):
    """Named, so that the type checker finds its manager."""


class LabelImport(Owned):
    name = models.CharField(max_length=255)
    format = models.CharField(max_length=20, choices=Format)
    file = models.FileField(upload_to="labels")  # the upload, untouched
    job = models.ForeignKey(Job, models.PROTECT, null=True, blank=True, related_name="+")  # its result is the tally

    objects = LabelImportQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("exchange:import", args=[self.pk])


class ImportedEntry(models.Model):
    """One task or sentence of a file. Its text is a stretch of a document, and its triples are proposals there."""

    upload = models.ForeignKey(LabelImport, models.PROTECT, related_name="entries", db_index=False)
    number = models.PositiveIntegerField()  # in the file, from 1
    document = models.ForeignKey(Document, models.PROTECT, related_name="imported_entries")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)  # of its text and triples
    # As it came, with its ids, notes and loose spans. Not a JSON column, which would reorder its keys.
    source = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "number"], name="one_import_of_an_entry")]

    def __str__(self) -> str:
        return f"{self.upload_id}: {self.number}"

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)
