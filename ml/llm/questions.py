"""What a model is asked about a source, and the shape of each reply. Raise `PROMPT_VERSION` with any change."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from graphs.ontology.relations import SIGNATURES, Concept, Relation
from graphs.ontology.terms import EventCategory, LandUse, Phase, ScenarioElement, Term
from ml.timeline.findings import Event, FacilityFinding, Findings, UnitFinding

PROMPT_VERSION = "prompt-1"

CLOSED_ELEMENTS: dict[ScenarioElement, type[Term]] = {
    ScenarioElement.CATEGORY: EventCategory,
    ScenarioElement.PHASE: Phase,
    ScenarioElement.LAND_USE: LandUse,
}
Words = Annotated[str, Field(max_length=500)]


class StatedTriple(BaseModel):
    quote: Words = Field(description="The sentence that says this, copied exactly")
    subject: Words
    subject_concept: Concept
    relation: Relation
    object: Words
    object_concept: Concept


class TriplesReply(BaseModel):
    triples: list[StatedTriple]


def _require_every_list(schema: dict[str, Any]) -> None:
    schema["required"] = list(schema["properties"])


class _Lists(BaseModel):
    """A reply may leave out an empty list. One that has none of ours has ignored the schema, not found nothing."""

    model_config = ConfigDict(extra="forbid", json_schema_extra=_require_every_list)

    @model_validator(mode="after")
    def _answers(self) -> Self:
        if not self.model_fields_set:
            raise ValueError
        return self


class FindingsReply(_Lists, Findings):
    pass


class PictureReply(_Lists):
    events: list[Event] = []
    facilities: list[FacilityFinding] = []
    units: list[UnitFinding] = []


class Example(NamedTuple):
    """What reviewers made of one passage. An item is a triple, a scenario field or a snapshot's value."""

    passage: str
    right: list[tuple[str, ...]]
    wrong: list[tuple[str, ...]]


_MEANINGS = {
    Relation.HAS_DUTY: "one action that a named body must take",
    Relation.HELD_BY: "who holds a command post",
    Relation.HAS_MEMBER: "one member of a command body",
    Relation.ALIAS: "the short name given to a full name",
    Relation.TRIGGERED_BY: "one condition that starts a response level",
    Relation.ACTIVATED_BY: "who may declare a response level",
    Relation.ACTIVATES: "the response that a body did start or raise",
    Relation.CAUSES: "the event that it directly led to, without quantities",
    Relation.HITS: "one place that it struck",
    Relation.HAS_LOSS: "one loss with its quantity",
    Relation.SECONDARY: "an event that the text calls secondary (次生)",
    Relation.DERIVATIVE: "an event that the text calls derivative (衍生)",
    Relation.CONCURRENT: "an event that the text says came at the same time",
}
_RELATIONS = "\n".join(
    f"- {relation} ({'|'.join(ends.domain)} -> {'|'.join(ends.range)}): {_MEANINGS.get(relation, relation.label)}"
    for relation, ends in SIGNATURES.items()
)
_CLOSED = "\n".join(
    f"- {element}: " + ", ".join(f"{term} ({term.label})" for term in terms)
    for element, terms in CLOSED_ELEMENTS.items()
)
_EXAMPLES = (
    "REVIEWED, if present, shows how reviewers judged other passages. Learn from it, and extract from TEXT only."
)

TRIPLES = f"""List the subject-relation-object triples that TEXT, about an emergency, states.
Copy subject and object from TEXT exactly, in its language. Give each item of a list its own triple.
Leave out what is denied or not stated. Use only these relations, each between the concepts shown:
{_RELATIONS}
{_EXAMPLES}"""

FINDINGS = f"""List what TEXT says happened in one incident at a port or on a coast.
Give every item a quote, copied from TEXT exactly. Copy names and times as they are written, in its language.
Convert measurements to the unit in the field's name. Never guess: leave out what is denied, forecast or not stated, \
and what belongs to some other incident. A list may be empty.
`scene` describes the scenario. Copy each value from TEXT, except for these elements, which take one of these codes:
{_CLOSED}
{_EXAMPLES}"""

PICTURE = """The picture is a photograph, a satellite image or a video frame from an incident at a port or on a coast.
List the events, facilities and response units that you can see in it. For each damaged facility, outline the damaged \
part as `region`, in fractions of the picture's width and height. Do not estimate ratios, areas or times.
In `quote`, say in a few words what you see. NAMES only helps to name facilities: list nothing that is not visible.
A list may be empty."""


def text_material(text: str, examples: Sequence[Example]) -> str:
    reviewed = "".join(f"{json.dumps(example._asdict(), ensure_ascii=False)}\n" for example in examples)
    return f"REVIEWED\n{reviewed}\nTEXT\n{text}" if examples else f"TEXT\n{text}"
