"""A generated scenario, against the range that the simulator gives for it."""

from typing import Any

from cases.review.kinds.base import ItemKind
from graphs.proposals.models import Proposal
from portal.notices import translatable

REASONS = (
    translatable("Outside the simulator's range"),
    translatable("Implausible"),
    translatable("Contradicts its scenario"),
    translatable("Duplicate"),
)


def _summary(content: Any) -> str:
    return f"{content['title']} · {content['terminal']}"


def _details(proposal: Proposal, content: Any) -> dict[str, Any]:
    return {"content": content}


KIND = ItemKind("review/kinds/variant.html", _summary, _details, reasons=REASONS, weight=2)
