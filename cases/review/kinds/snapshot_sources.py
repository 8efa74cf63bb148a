"""What a snapshot's values rest on, to show beside them."""

import json
from typing import Any

from django.urls import reverse
from django.utils.html import format_html

from cases.review.kinds.snapshot_edits import all_evidence, corners, ground_m2, regions_of
from cases.review.kinds.snapshot_event import facility_areas, layout_of
from cases.sources.highlighting import highlight
from graphs.proposals.models import Proposal
from graphs.proposals.snapshots import Evidence, SnapshotContent
from graphs.sources.models import Document
from graphs.spans import Span

QUOTE_CONTEXT = 40


class Sources:
    """The passages and pictures behind a snapshot, each once and with a number."""

    def __init__(self, proposal: Proposal, content: SnapshotContent) -> None:
        self.found: dict[tuple[Any, ...], dict[str, Any]] = {}
        self._texts = {proposal.document_id: proposal.document.text}
        self._regions, self._cited = regions_of(content), list(all_evidence(content))
        self.areas = facility_areas(layout_of(content)) if any(it.picture for _key, it in self._cited) else {}

    def numbers(self, evidence: list[Evidence]) -> list[int]:
        return sorted({self._number(it) for it in evidence})

    def _number(self, evidence: Evidence) -> int:
        identity = (
            (evidence.document, evidence.second)
            if evidence.picture
            else (evidence.document, evidence.span, evidence.quote)
        )
        if identity not in self.found:
            shown = self._picture(evidence) if evidence.picture else self._passage(evidence)
            self.found[identity] = {"number": len(self.found) + 1, "evidence": evidence} | shown
        return int(self.found[identity]["number"])

    def _passage(self, evidence: Evidence) -> dict[str, Any]:
        if evidence.span is None:
            return {"quote": evidence.quote}
        if evidence.document not in self._texts:
            self._texts[evidence.document] = Document.objects.only("text").get(pk=evidence.document).text
        start, end = evidence.span
        whole = self._texts[evidence.document]
        window = Span(max(start - QUOTE_CONTEXT, 0), end + QUOTE_CONTEXT)
        quote = highlight(window.of(whole), [(Span(start, end), "object")], offset=window.start)
        # The cut may fall inside a figure, and 14时 must not read as 4时.
        return {"quote": format_html("{}{}{}", "…" * (window.start > 0), quote, "…" * (window.end < len(whole)))}

    def _picture(self, evidence: Evidence) -> dict[str, Any]:
        address = reverse("documents:picture", args=[evidence.document])
        regions = [
            {
                "number": number,
                "facility": name,
                "outline": corners(it),
                "m2": it.area_m2,
                "whole": self.areas.get(name),
                "measures": [key.attribute for key, cited in self._cited if (key.id, cited) == (name, it)],
            }
            for number, (name, it) in enumerate(self._regions)
            if (it.document, it.second) == (evidence.document, evidence.second)
        ]
        at = "" if evidence.second is None else f"?at={evidence.second}"
        frame = {"document": evidence.document, "second": evidence.second, "ground": ground_m2(evidence.document)}
        return {"picture": address + at, "regions": json.dumps(regions), "frame": json.dumps(frame)}
