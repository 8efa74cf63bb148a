"""A generated scenario, against the range that the simulator gives for it."""

from typing import Any

from cases.review.kinds.base import ItemKind
from cases.timeline.wording import ENVIRONMENTS, MISDECLARATIONS
from graphs.proposals.models import Proposal
from portal.notices import translatable

REASONS = (
    translatable("Outside the simulator's range"),
    translatable("Implausible"),
    translatable("Contradicts its scenario"),
    translatable("Duplicate"),
)


def _summary(content: Any) -> str:
    scenario = content["scenario"]
    wrong = f"{MISDECLARATIONS[scenario['misdeclaration']['type']]} {scenario['misdeclaration']['deviation']:.0%}"
    conditions = f"{ENVIRONMENTS[content['environment']]}, +{scenario['response_delay_h']:g} h"
    return f"{content['title']} · {wrong}, {conditions}"


def _details(proposal: Proposal, content: Any) -> dict[str, Any]:
    return {"content": content}


KIND = ItemKind("review/kinds/variant.html", _summary, _details, reasons=REASONS, weight=2)
