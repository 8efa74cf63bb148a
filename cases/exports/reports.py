"""The Word report of an incident with its latest forecast, or of one forecast with its incident."""

from django.http import FileResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from cases.exports.forecast_report import ForecastReport
from cases.exports.incident_report import IncidentReport
from cases.exports.tables import file_name
from cases.exports.word import WordDocument
from cases.forecasts.models import Forecast
from cases.forecasts.stored import Stored
from cases.incidents.models import Incident, Label
from portal.accounts.models import User

WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def report_download(*, reader: User, incident: Incident | None, forecast: Forecast | None) -> FileResponse:
    """In the active language. The caller has checked that the reader may see both."""
    title = str(incident or forecast)
    label = incident.get_label_display() if incident else ""
    word = WordDocument(title, footer=" · ".join(filter(None, ["Breakwater", label, title[:60]])))
    made = {"time": f"{timezone.localtime():%Y-%m-%d %H:%M %Z}", "name": reader.username}
    word.caption(_("Report made at %(time)s for %(name)s") % made)
    if incident and incident.label == Label.RECONSTRUCTION:
        word.warning(_("Reconstruction from public accounts, on a schematic layout. It is not an official record."))
    elif label:
        word.warning(label)

    told = IncidentReport(word, incident, reader) if incident else None
    foreseen = ForecastReport(word, Stored(forecast)) if forecast else None
    if forecast:
        number = _("Forecast %(number)s") % {"number": forecast.pk}
        word.caption(f"{number} · {forecast.terminal_name} · {timezone.localtime(forecast.created_at):%Y-%m-%d %H:%M}")
    if foreseen:
        foreseen.safety()
    if told:
        told.facts()
        told.recommendation()
        told.duties()
    if foreseen:
        foreseen.outlook()
        foreseen.schedule()
        foreseen.basis()
    else:
        word.caption(_("This incident has no finished forecast, so the report has no safety distances or curves."))
    return FileResponse(word.saved(), as_attachment=True, filename=file_name(title, "docx"), content_type=WORD)
