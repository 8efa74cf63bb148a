"""What a rule finds, before it is given a passage."""

import re
from typing import NamedTuple

from graphs.ontology.relations import Concept, Relation
from graphs.spans import Span
from ml.chinese.bodies import is_post
from ml.chinese.clauses import end_of

_SYMBOLS = re.compile(r"[^\w“\"（(《]*")  # a bullet or an emoji before a name


class Thing(NamedTuple):
    span: Span
    concept: Concept


class Finding(NamedTuple):
    subject: Thing
    relation: Relation
    object: Thing


def body(text: str, span: Span) -> Thing:
    span = Span(end_of(_SYMBOLS, text, span), span.end)
    return Thing(span, Concept.POST if is_post(span.of(text)) else Concept.ORGANISATION)
