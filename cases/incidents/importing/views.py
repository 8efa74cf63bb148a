from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRefresh

from cases.exports.tables import Table, download
from cases.incidents.forms import TableForm
from cases.incidents.importing.reading import MAX_ROWS
from cases.incidents.importing.services import import_confirm, import_preview, import_upload, imports_of
from ml.tables import read_limited
from portal.accounts.models import Role
from portal.accounts.scope import SignedInRequest
from portal.errors import Conflict
from portal.web.forms import refusals_on
from portal.web.paging import page_of
from portal.web.wording import say

ERRORS_SHOWN = 50


@require_http_methods(["GET", "POST"])
def upload(request: SignedInRequest) -> HttpResponseBase:
    actor = request.user
    actor.require(Role.OPERATOR)
    if "export" in request.GET:
        headings = [_("Title"), _("When it happened"), _("What happened"), _("Place"), _("Terminal")]
        return download(request, Table(_("Past events"), headings, []))
    form = TableForm(request.POST, request.FILES) if request.method == "POST" else TableForm()
    if form.is_valid():
        table = form.cleaned_data["table"]
        with refusals_on(form, "table"):
            data = read_limited(table)
            return redirect(import_upload(actor=actor, organisation=actor.organisation, name=table.name, data=data))
    return render(
        request, "incidents/imports.html", {"form": form, "earlier": imports_of(actor)[:10], "limit": MAX_ROWS}
    )


@require_http_methods(["GET", "POST"])
def preview(request: SignedInRequest, pk: int) -> HttpResponseBase:
    """What would be filed, and then how far the filing is. POST confirms."""
    table = get_object_or_404(imports_of(request.user), pk=pk)
    if request.method == "POST":
        try:
            import_confirm(actor=request.user, upload=table)
        except Conflict as error:
            messages.info(request, say(error))
        return redirect(table)
    is_running = bool(table.job and table.job.is_unfinished)
    if request.htmx:  # the progress bar, which asks every second
        context = {"upload": table}
        return render(request, "incidents/importing.html", context) if is_running else HttpResponseClientRefresh()
    found = import_preview(table)
    if "export" in request.GET:
        rows = ([event.line, event.title, " ".join(map(say, event.errors))] for event in found.wrong)
        return download(request, Table(_("Rows with errors"), [_("Row"), _("Title"), _("What is wrong")], rows))
    shown = {"page": page_of(request, found.new, 10), "wrong": found.wrong[:ERRORS_SHOWN]}
    undated = sum(not event.occurred_at for event in found.new)
    return render(request, "incidents/import.html", {"upload": table, "preview": found, "undated": undated} | shown)
