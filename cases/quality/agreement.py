"""How often a blind second review gives the first one's answer.

The storm-surge paper (section 3) re-examines a random subset for entity classes and relations, and gives no
statistic. Here each of those has its own figure, and the verdicts have Cohen's kappa.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Case, Count, F, Q, QuerySet, TextChoices, Value, When
from django.utils.translation import gettext_lazy as _

from cases.quality.statistics import Share, cohens_kappa
from graphs.proposals.content import TripleContent, mention_span
from graphs.proposals.models import Kind, Outcome, SecondReview, Status


class Verdict(TextChoices):
    APPROVED = "approved", _("Approved")
    CORRECTED = "corrected", _("Corrected")
    REJECTED = "rejected", _("Rejected")


class Facet(TextChoices):
    BOUNDARIES = "boundaries", _("Entity boundaries")
    CLASSES = "classes", _("Entity classes")
    RELATION = "relation", _("Relation")


FACETS: dict[Facet, Callable[[TripleContent], Any]] = {
    Facet.BOUNDARIES: lambda triple: (mention_span(triple["subject"]), mention_span(triple["object"])),
    Facet.CLASSES: lambda triple: (triple["subject"]["concept"], triple["object"]["concept"]),
    Facet.RELATION: lambda triple: triple["relation"],
}


@dataclass
class Agreement:
    verdicts: Counter[tuple[str, str]] = field(default_factory=Counter)  # by first and second
    agreed: int = 0  # two corrections agree only if they are the same

    @property
    def share(self) -> Share:
        return Share(self.agreed, self.verdicts.total())

    @property
    def kappa(self) -> float | None:
        return cohens_kappa(self.verdicts)


def verdict(status: str, correction: str) -> Case:
    """From a status column, and the column that is filled only by a correction."""
    corrected = Q((status, Status.APPROVED), (f"{correction}__isnull", False))
    return Case(When(corrected, then=Value(Verdict.CORRECTED.value)), default=F(status))


def agreement_by_kind(given: QuerySet[SecondReview]) -> dict[str, Agreement]:
    """The empty kind sums them all."""
    answers = verdict("first_status", "first_content"), verdict("status", "content")
    found: dict[str, Agreement] = defaultdict(Agreement, {"": Agreement()})
    groups: QuerySet[SecondReview, Any] = given.values_list("proposal__kind", "outcome", *answers)
    for kind, outcome, first, second, count in groups.annotate(Count("id")):
        for agreement in (found[""], found[kind]):
            agreement.verdicts[first, second] += count
            agreement.agreed += count if outcome == Outcome.AGREED else 0
    return dict(found)


def agreement_by_facet(given: QuerySet[SecondReview]) -> dict[Facet, Share]:
    """Among the triples that both reviewers kept."""
    kept = given.filter(proposal__kind=Kind.TRIPLE, first_status=Status.APPROVED, status=Status.APPROVED)
    differing = kept.exclude(outcome=Outcome.AGREED)
    misses: Counter[Facet] = Counter()
    for first, second, original, now in differing.values_list(
        "first_content", "content", "proposal__original", "proposal__content"
    ):
        proposed = original or now
        misses.update(facet for facet, part in FACETS.items() if part(first or proposed) != part(second or proposed))
    total = kept.count()
    return {facet: Share(total - misses[facet], total) for facet in Facet}
