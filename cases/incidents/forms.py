from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from cases.incidents.life import REASON_MAX_LENGTH
from cases.incidents.models import NARRATIVE_MAX_LENGTH, Incident
from cases.sources.services import EVIDENCE_SUFFIXES
from graphs.terminals.models import Terminal
from portal.accounts.models import User
from portal.web.forms import MultipleFileField, MultipleFileInput


def _attachments() -> MultipleFileField:
    return MultipleFileField(
        label=_("Reports, pictures and video (optional)"),
        required=False,
        widget=MultipleFileInput({"accept": ",".join(EVIDENCE_SUFFIXES)}),
        help_text=_("Word, PDF, OFD, text, pictures or video."),
    )


class DetailsForm(forms.Form):
    """What may still be corrected after filing."""

    occurred_at = forms.DateTimeField(
        label=_("When it began (optional)"),
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local", "max": "2999-12-31T23:59"}, "%Y-%m-%dT%H:%M"),
    )
    terminal = forms.ModelChoiceField(
        Terminal.objects.none(), label=_("Terminal (optional)"), required=False, empty_label="—"
    )
    is_past = forms.BooleanField(label=_("This is a past event, so its review can wait"), required=False)

    def __init__(self, *args: Any, user: User, incident: Incident | None = None, **options: Any) -> None:
        super().__init__(*args, **options)
        terminals = Terminal.objects.for_user(user)
        self.incident = incident
        if incident:
            terminals |= Terminal.objects.filter(pk=incident.terminal_id or 0)
            names = ("title", "narrative", "occurred_at", "terminal")
            self.initial = {name: getattr(incident, name) for name in names} | {"is_past": not incident.is_live}
        self.fields["terminal"].queryset = terminals.only("name")  # type: ignore[attr-defined]

    def details(self) -> dict[str, Any]:
        details = dict(self.cleaned_data)
        began = self.incident and self.incident.occurred_at
        if began and details["occurred_at"] == began.replace(second=0, microsecond=0):
            details["occurred_at"] = began  # the form shows no seconds, which is not a correction
        return {"is_live": not details.pop("is_past"), **details}


class IncidentForm(DetailsForm):
    title = forms.CharField(label=_("Title"), max_length=200)
    narrative = forms.CharField(
        label=_("What happened"),
        max_length=NARRATIVE_MAX_LENGTH,
        widget=forms.Textarea(attrs={"rows": 8}),
        help_text=_(
            "Write in plain Chinese: where, which hazard, any warnings and their colours, measurements, and losses so "
            "far. You can add more later."
        ),
    )
    attachments = _attachments()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["narrative"].required = "draft" not in self.data
        if self.incident and self.incident.draft_files.exists():
            self.fields["remove"] = forms.ModelMultipleChoiceField(
                self.incident.draft_files.all(),
                label=_("Attached so far. Tick a file to remove it"),
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )


class UpdateForm(forms.Form):
    narrative = forms.CharField(
        label=_("What is new"),
        required=False,
        max_length=NARRATIVE_MAX_LENGTH,
        widget=forms.Textarea(attrs={"rows": 3}),
    )
    attachments = _attachments()


class ReasonForm(forms.Form):
    reason = forms.CharField(required=False, max_length=REASON_MAX_LENGTH)


class TableForm(forms.Form):
    table = forms.FileField(label=_("A table in CSV or Excel"), allow_empty_file=True)
