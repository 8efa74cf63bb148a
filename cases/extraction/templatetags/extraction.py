from django import template

from cases.extraction.models import Part, PartStatus
from cases.incidents.models import Incident

register = template.Library()


@register.filter
def engines(incident: Incident) -> list[str]:
    """The rules and models that have read any of its sources."""
    read = Part.objects.filter(document__incidents=incident, status=PartStatus.DONE)
    return list(read.order_by("model").values_list("model", flat=True).distinct())
