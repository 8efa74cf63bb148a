import re

from django import forms
from django.utils.translation import gettext_lazy as _

from cases.timeline.models import Picture
from cases.timeline.wording import STATUSES
from ml.timeline.linking import LONGEST_NAME

DAMAGE_STATUSES = {
    name: STATUSES[name] for name in ("damaged", "destroyed", "burning", "blocked", "flooded", "polluted")
}
_POINT = re.compile(r"(\d*\.?\d{1,8}),(\d*\.?\d{1,8})")


class PictureForm(forms.Form):
    taken_at = forms.DateTimeField(
        label=_("Taken at"),
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S"),
        help_text=_("For a video, the time of its first frame."),
    )
    ground_width_m = Picture._meta.get_field("ground_width_m").formfield()


class RegionForm(forms.Form):
    facility = forms.CharField(
        label=_("Facility"), max_length=LONGEST_NAME, widget=forms.TextInput({"list": "facilities"})
    )
    status = forms.ChoiceField(label=_("Status"), choices=DAMAGE_STATUSES, initial="damaged")
    points = forms.CharField(
        label=_("Corners of the region"),
        max_length=5000,
        help_text=_("Click around the damage, or on two opposite corners. Or type x,y pairs from 0 to 1."),
    )

    def clean_points(self) -> list[tuple[float, float]]:
        pairs = [_POINT.fullmatch(pair[:40]) for pair in re.sub(" ?[,，] ?", ",", self.cleaned_data["points"]).split()]
        if not all(pairs):
            raise forms.ValidationError(_("Give points such as 0.2,0.35 with spaces between them."))
        return [(float(pair[1]), float(pair[2])) for pair in pairs if pair]
