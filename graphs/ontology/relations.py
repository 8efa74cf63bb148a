"""The concepts of the knowledge graph, the relations between them, and which concepts each relation may join."""

from dataclasses import dataclass

from graphs.ontology.terms import Term
from portal.notices import translatable


class Root(Term):
    """The top of the ABC ontology (Lagoze and Hunter): who acts or is affected, what is done, what follows."""

    ACTOR = "actor", translatable("Actor")
    BEHAVIOUR = "behaviour", translatable("Behaviour")
    CONSEQUENCE = "consequence", translatable("Consequence")


class Concept(Term):
    ORGANISATION = "organisation", translatable("Organisation")
    POST = "post", translatable("Post")
    PLACE = "place", translatable("Place")
    PLAN = "plan", translatable("Plan")
    LEVEL = "level", translatable("Response level")
    ACTION = "action", translatable("Action")
    EVENT = "event", translatable("Event")
    CONDITION = "condition", translatable("Condition")
    LOSS = "loss", translatable("Loss")


ROOTS = {
    Root.ACTOR: (Concept.ORGANISATION, Concept.POST, Concept.PLACE),
    Root.BEHAVIOUR: (Concept.PLAN, Concept.LEVEL, Concept.ACTION),
    Root.CONSEQUENCE: (Concept.EVENT, Concept.CONDITION, Concept.LOSS),
}
SCENARIO_CONCEPTS = frozenset({Concept.EVENT, Concept.PLACE, Concept.LOSS})
# These are said, not named, so they mean something only in their own document and have no aliases.
STATED_CONCEPTS = frozenset({Concept.ACTION, Concept.CONDITION, Concept.LOSS})


def root_of(concept: Concept) -> Root:
    return next(root for root, concepts in ROOTS.items() if concept in concepts)


class Relation(Term):
    HAS_DUTY = "has_duty", translatable("has the duty")
    HELD_BY = "held_by", translatable("is held by")
    HAS_MEMBER = "has_member", translatable("has the member")
    ALIAS = "alias", translatable("is called")
    TRIGGERED_BY = "triggered_by", translatable("is triggered by")
    ACTIVATED_BY = "activated_by", translatable("is declared by")
    ACTIVATES = "activates", translatable("declared")
    CAUSES = "causes", translatable("causes")
    HITS = "hits", translatable("hits")
    HAS_LOSS = "has_loss", translatable("has the loss")
    SECONDARY = "secondary", translatable("has the secondary event")
    DERIVATIVE = "derivative", translatable("has the derivative event")
    CONCURRENT = "concurrent", translatable("occurs with")


class Tie(Term):
    """Links that no sentence states, so nothing extracts them. They follow from a plan's scope and the gazetteer."""

    COVERED_BY = "covered_by", translatable("is covered by")
    ASSIGNS = "assigns", translatable("gives duties to")
    DEFINES = "defines", translatable("defines")
    LIES_IN = "lies_in", translatable("lies in")


LINKS: dict[str, Relation | Tie] = {link.value: link for link in (*Relation, *Tie)}
CHAIN_RELATIONS = (Relation.SECONDARY, Relation.DERIVATIVE, Relation.CAUSES, Relation.CONCURRENT)


@dataclass(frozen=True)
class Signature:
    """The concepts allowed at each end of a relation. The first of each is the usual one."""

    domain: tuple[Concept, ...]
    range: tuple[Concept, ...]


_BODY = (Concept.ORGANISATION, Concept.POST)
_EVENT = (Concept.EVENT,)
_NAMED = (*_BODY, Concept.PLAN, Concept.PLACE, Concept.EVENT)
SIGNATURES = {
    Relation.HAS_DUTY: Signature(_BODY, (Concept.ACTION,)),
    Relation.HELD_BY: Signature((Concept.POST,), (Concept.POST,)),
    Relation.HAS_MEMBER: Signature((Concept.ORGANISATION,), _BODY),
    Relation.ALIAS: Signature(_NAMED, _NAMED),
    Relation.TRIGGERED_BY: Signature((Concept.LEVEL,), (Concept.CONDITION,)),
    Relation.ACTIVATED_BY: Signature((Concept.LEVEL,), _BODY),
    Relation.ACTIVATES: Signature((Concept.ORGANISATION, Concept.PLACE), (Concept.LEVEL,)),
    Relation.CAUSES: Signature(_EVENT, _EVENT),
    Relation.HITS: Signature(_EVENT, (Concept.PLACE,)),
    Relation.HAS_LOSS: Signature((Concept.EVENT, Concept.PLACE), (Concept.LOSS,)),
    Relation.SECONDARY: Signature(_EVENT, _EVENT),
    Relation.DERIVATIVE: Signature(_EVENT, _EVENT),
    Relation.CONCURRENT: Signature(_EVENT, _EVENT),
}
TIE_SIGNATURES = {
    Tie.COVERED_BY: Signature(_EVENT, (Concept.PLAN,)),
    Tie.ASSIGNS: Signature((Concept.PLAN,), _BODY),
    Tie.DEFINES: Signature((Concept.PLAN,), (Concept.LEVEL,)),
    Tie.LIES_IN: Signature((Concept.PLACE,), (Concept.PLACE,)),
}


def allows(subject: Concept, relation: Relation, target: Concept) -> bool:
    signature = SIGNATURES[relation]
    return subject in signature.domain and target in signature.range
