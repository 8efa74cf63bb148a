from django.http import HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from cases.exports.tables import download
from cases.quality import display
from cases.quality.report import quality_report
from portal.accounts.models import Role
from portal.accounts.scope import SignedInRequest

PERIODS = (7, 30, 90, 365)
USUAL_PERIOD = 30


@require_safe
def dashboard(request: SignedInRequest) -> HttpResponseBase:
    request.user.require(Role.REGULATOR, Role.ADMIN)
    days = next((period for period in PERIODS if str(period) == request.GET.get("days")), USUAL_PERIOD)
    report = quality_report(request.user, days)
    tables = display.tables_of(report)
    if "export" in request.GET:
        return download(request, *tables.values(), name=_("Review quality"))
    context = {
        "report": report,
        "overall": report.agreement[""],
        "agreed_percent": 100 * (report.agreement[""].share.rate or 0),
        "waiting": report.waiting.total(),
        "decided": report.decided.total(),
        "days": days,
        "periods": PERIODS,
        "tables": tables,
        "throughput": display.throughput_figure(report),
        "backlog": display.backlog_figure(report),
        "agreement": display.agreement_figure(report),
        "acceptance": display.acceptance_figure(report),
    }
    return render(request, "quality/dashboard.html", context)
