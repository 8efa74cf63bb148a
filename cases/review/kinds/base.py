from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rest_framework.serializers import Serializer

from graphs.proposals.models import Proposal
from portal.notices import translatable

USUAL_REASONS = (
    translatable("Not stated in the source"),
    translatable("Wrong value"),
    translatable("Wrong time or place"),
    translatable("Implausible"),
)


@dataclass(frozen=True)
class Correction:
    serializer: type[Serializer[Any]]  # the changes, as the API takes them
    apply: Callable[..., Any]  # (proposal, actor, **changes) gives the new content, or raises InputError


@dataclass(frozen=True)
class ItemKind:
    template: str
    summary: Callable[[Any], str]  # of a content, in one line
    details: Callable[[Proposal, Any], dict[str, Any]]  # what the template needs to show the proposal with a content
    correction: Correction | None = None
    differences: Callable[[Any, Any], list[str]] | None = None  # between two contents, where a summary hides them
    reasons: tuple[str, ...] = USUAL_REASONS  # for rejecting with one key
    weight: int = 1  # how many triples' worth of work it is to render, so that a page of cards stays quick

    def describe_change(self, before: Any, after: Any) -> list[str]:
        return self.differences(before, after) if self.differences else [self.summary(after)]
