"""Tags and filters that every template has."""

from typing import Any

from django import template
from django.templatetags.static import static
from django.utils.html import format_html, json_script

from portal.accounts.models import User
from portal.jobs.models import Job
from portal.jobs.presence import unserved
from portal.web.wording import duration, say

register = template.Library()
register.filter("say", say)
register.filter("duration", duration)


@register.simple_tag
def icon(name: str) -> str:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("portal/icons.svg"), name
    )


@register.simple_tag
def chart(figure: dict[str, Any], label: str) -> str:
    """A Plotly figure, with a label for screen readers. The page must include components/chart_scripts.html."""
    return format_html(
        '<div class="chart" data-chart role="group" aria-label="{}">{}</div>', label, json_script(figure)
    )


@register.inclusion_tag("components/no_worker.html")
def no_worker_notice(user: User, job: Job | None = None) -> dict[str, bool]:
    jobs = Job.objects.for_user(user)
    return {"is_stalled": unserved(jobs.filter(pk=job.pk) if job else jobs).exists()}
