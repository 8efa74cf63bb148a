"""What was found in an incident's sources."""

from collections import defaultdict
from collections.abc import Iterator

from cases.extraction.models import Part, PartStatus
from cases.incidents.models import Incident
from ml.timeline.findings import Findings

_UNREAD = (PartStatus.WAITING, PartStatus.FAILED)


def findings_of(incident: Incident) -> Iterator[tuple[int, str, Findings, float | None]]:
    """Each part's document id, engine, findings, and second (0 for a still picture, None for text).

    The rules' always count. A model's earlier round counts until a later one is whole, so a failure loses nothing.
    """
    parts = Part.objects.filter(document__incidents=incident)
    is_whole: dict[int, dict[int, bool]] = defaultdict(dict)
    for document_id, round_number, status in parts.values_list("document", "round", "status").distinct():
        rounds = is_whole[document_id]
        rounds[round_number] = rounds.get(round_number, True) and status not in _UNREAD
    for part in parts.filter(status=PartStatus.DONE).order_by("document", "round", "start", "second"):
        is_replaced = any(whole for number, whole in is_whole[part.document_id].items() if number > part.round > 0)
        if part.findings and not is_replaced:
            yield part.document_id, part.engine, Findings.model_validate(part.findings), part.second
