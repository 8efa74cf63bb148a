"""A snapshot's values in words that can be compared, whatever hour and layout they were given."""

from collections import defaultdict
from collections.abc import Iterator

from django.utils import timezone

from cases.extraction.examples import decided_items
from graphs.proposals.models import Kind
from graphs.proposals.snapshots import Key, SnapshotContent, Value
from graphs.sources.models import Document
from graphs.spans import Span
from ml.llm.quotations import Source
from ml.port.snapshots import EDGE_TYPES, Snapshot, values_of
from ml.timeline import sightings
from ml.timeline.claims import claims_of
from ml.timeline.findings import Findings
from ml.timeline.linking import Facilities
from ml.timeline.names import identity
from portal.notices import Notice

Words = tuple[str, ...]

MOST_SNAPSHOTS = 100  # the latest approvals
# These are worked out from other values, or name a facility of the layout.
_NOT_COPIED = ("functional_index", "deviation_rate", "amplification", "origin", "working_on", "location")
_FROM_ANOTHER_VALUE = (Notice.of("It follows from the status."), Notice.of("The fire is said to be out."))


def _words(key: Key, value: Value) -> Words:
    """QC3 and 3号岸桥 are both "facilities 3"."""
    label = identity(key.id)[1] if key.group == "facilities" else key.id
    return f"{key.group} {label}".strip(), key.attribute, f"{value:.12g}" if isinstance(value, float) else str(value)


def _is_copied(key: Key) -> bool:
    return key.group not in EDGE_TYPES and key.attribute not in _NOT_COPIED


def approved_values(organisation_id: int) -> dict[str, list[Words]]:
    """By the paragraph that each was read from, the latest first. Corrected values count as corrected."""
    approved = decided_items(organisation_id).approved().filter(kind=Kind.SNAPSHOT).order_by("-decided_at")
    texts: dict[int, str] = {}
    passages: dict[str, list[Words]] = defaultdict(list)
    for item in approved[:MOST_SNAPSHOTS]:
        values = values_of(Snapshot.model_validate(item.content["snapshot"]))
        for support in SnapshotContent.model_validate(item.as_proposed).support:
            seen = next((one for one in support.evidence if one.span), None)
            if support.reasoning in _FROM_ANOTHER_VALUE:
                continue
            if not (seen and seen.span and support.key in values and _is_copied(support.key)):
                continue
            if seen.document not in texts:
                own = Document.objects.filter(pk=seen.document, organisation=organisation_id)
                texts[seen.document] = own.values_list("text", flat=True).first() or ""
            if text := texts[seen.document]:
                passage = Source(text, Span(0, 0)).passage(Span(*seen.span)).of(text)
                passages[passage].append(_words(support.key, values[support.key].value))
    return passages


def stated_values(text: str, findings: Findings) -> Iterator[tuple[Words, bool]]:
    """What these findings would put into snapshots, and whether each one's quotation is in the text."""
    source = sightings.Source(0, "", timezone.now(), text, extracts=[sightings.Extract("", findings)])
    for claim in claims_of(sightings.sightings_of([source], None), Facilities(None, {})):
        if _is_copied(claim.key):
            yield _words(claim.key, claim.value), claim.sighting.evidence.is_grounded
