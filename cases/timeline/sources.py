"""An incident's documents, with all that was found in them, as `ml.timeline` takes them."""

from zoneinfo import ZoneInfo

from cases.extraction.selectors import findings_of
from cases.incidents.models import Incident
from cases.timeline.models import Picture
from graphs.sources.models import Document, Purpose
from ml.media.pictures import describe
from ml.timeline.findings import FacilityFinding, Findings
from ml.timeline.sightings import Extract, Source
from portal.notices import InputError


def zone_of(incident: Incident) -> ZoneInfo:
    """Times are those of the place where it happened, whoever reads them."""
    return ZoneInfo(incident.organisation.time_zone)


def sources_of(incident: Incident) -> list[Source]:
    zone, sources = zone_of(incident), {}
    for document in incident.documents.exclude(purpose=Purpose.OBSERVATION).order_by("id"):
        filed_at, is_typed = document.created_at.astimezone(zone), document.purpose == Purpose.NARRATIVE
        source = sources[document.pk] = Source(document.pk, document.name, filed_at, document.text, is_typed)
        if document.is_visual and (picture := picture_of(document, zone)):
            source.taken_at, source.ground_m2 = picture.taken_at, picture.ground_m2
            for region in picture.regions.select_related("drawn_by"):
                points = [{"x": x, "y": y} for x, y in region.points]
                drawn = FacilityFinding.model_validate(
                    {"name": region.facility, "status": region.status, "region": points}
                )
                source.extracts.append(
                    Extract(region.drawn_by.username, Findings(facilities=[drawn]), region.second, True)
                )
    for document_id, engine, findings, second in findings_of(incident):
        if document_id in sources:
            sources[document_id].extracts.append(Extract(engine, findings, second))
    return list(sources.values())


def picture_of(document: Document, zone: ZoneInfo) -> Picture | None:
    """Read from the file the first time. None if the file cannot be read, which its extraction reports."""
    if known := Picture.objects.filter(document=document).first():
        return known
    try:
        with document.file.open("rb") as file:
            media = describe(file)
    except InputError:
        return None
    fields = {
        "width": media.width,
        "height": media.height,
        "seconds": media.seconds,
        "taken_at": media.taken_at and media.taken_at.replace(tzinfo=media.taken_at.tzinfo or zone),
        "ground_width_m": media.metres_per_pixel and round(media.metres_per_pixel * media.width, 2),
    }
    return Picture.objects.get_or_create(document=document, defaults=fields)[0]
