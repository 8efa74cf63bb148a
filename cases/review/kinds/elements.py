"""One of the ten scenario fields, beside the words that it rests on."""

from typing import Any

from rest_framework import serializers

from cases.review.kinds.base import Correction, ItemKind
from cases.review.kinds.triples import excerpt
from graphs.ontology.terms import EventCategory, LandUse, Phase, ScenarioElement, Term
from graphs.proposals.content import ElementContent
from graphs.proposals.models import Proposal
from portal.accounts.models import User
from portal.notices import InputError
from portal.web.wording import say

CLOSED_LISTS: dict[str, type[Term]] = {
    ScenarioElement.CATEGORY: EventCategory,
    ScenarioElement.PHASE: Phase,
    ScenarioElement.LAND_USE: LandUse,
}


class ElementSerializer(serializers.Serializer[Any]):
    value = serializers.CharField(max_length=500)


def _choices(content: ElementContent) -> dict[str, str]:
    return {term.value: say(term) for term in CLOSED_LISTS.get(content["element"], ())}


def _correct(proposal: Proposal, actor: User, *, value: str) -> Any:
    choices = _choices(proposal.as_proposed)
    if choices and value not in choices:
        raise InputError("This field takes one of: %(values)s.", values=", ".join(choices))
    return proposal.as_proposed | {"value": value}


def _summary(content: ElementContent) -> str:
    return f"{say(ScenarioElement(content['element']))} · {_choices(content).get(content['value'], content['value'])}"


def _details(proposal: Proposal, content: ElementContent) -> dict[str, Any]:
    return {
        "data": excerpt(proposal.document.text, proposal.span),
        "element": ScenarioElement(content["element"]),
        "value": content["value"],
        "choices": _choices(content),
    }


KIND = ItemKind("review/kinds/element.html", _summary, _details, Correction(ElementSerializer, _correct))
