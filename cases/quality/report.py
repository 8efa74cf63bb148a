"""The dashboard's figures. The database counts; only the groups come back."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import Case, Count, Q, Value, When
from django.db.models.functions import TruncDate
from django.utils import timezone

from cases.discussion.blind import blind_to
from cases.quality.agreement import Agreement, Facet, Verdict, agreement_by_facet, agreement_by_kind, verdict
from cases.quality.statistics import Share
from cases.review.selectors import documents_in_use
from graphs.proposals.models import Basis, Outcome, Proposal, SecondReview, Status
from portal.accounts.models import User


@dataclass
class Report:
    days: list[date]
    agreement: dict[str, Agreement]
    facets: dict[Facet, Share]
    second_reviews: Counter[str]  # by outcome, over all time
    decided: Counter[tuple[date, str]] = field(default_factory=Counter)  # by day and basis
    reviewers: Counter[tuple[str, str]] = field(default_factory=Counter)  # by name and basis
    arrived: Counter[date] = field(default_factory=Counter)
    waiting: Counter[str] = field(default_factory=Counter)  # by kind
    oldest_waiting: date | None = None
    # By extractor version and relation (or kind, for what is no triple): the count of each verdict.
    verdicts: dict[tuple[str, str], Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    @property
    def backlog(self) -> list[int]:
        """At the end of each day, worked back from today's."""
        levels = [self.waiting.total()]
        for day in reversed(self.days[1:]):
            levels.append(levels[-1] - self.arrived[day] + sum(self.decided[day, basis] for basis in Basis))
        return levels[::-1]

    @property
    def acceptance(self) -> dict[tuple[str, str], Share]:
        """Approved as proposed, of those that a person judged."""
        return {key: Share(counts[Verdict.APPROVED], counts.total()) for key, counts in sorted(self.verdicts.items())}


def quality_report(user: User, days: int) -> Report:
    first_day = timezone.localdate() - timedelta(days=days - 1)
    since = timezone.make_aware(datetime.combine(first_day, time()))
    reviews = SecondReview.objects.for_user(user)
    given = reviews.exclude(outcome=Outcome.WAITING).filter(decided_at__gte=since)
    report = Report(
        days=[first_day + timedelta(days=number) for number in range(days)],
        agreement=agreement_by_kind(given),
        facets=agreement_by_facet(given),
        second_reviews=Counter(dict(reviews.values_list("outcome").annotate(Count("id")))),
    )
    groups = _groups(user, since)
    names = dict(User.objects.filter(pk__in={group.decided_by for group in groups}).values_list("pk", "username"))
    for group in groups:
        report.arrived[group.arrived] += group.size
        if group.verdict == Status.PENDING:
            report.waiting[group.kind] += group.size
            report.oldest_waiting = min(group.arrived, report.oldest_waiting or group.arrived)
            continue
        report.decided[group.decided, group.basis or Basis.SEEN] += group.size
        report.reviewers[names.get(group.decided_by, "—"), group.basis or Basis.SEEN] += group.size
        if group.version_tested:
            report.verdicts[group.version_tested, group.relation or group.kind][group.verdict] += group.size
    return report


class LocalDay(TruncDate):
    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> tuple[str, Any]:
        """By today's offset from UTC. Django's own way would call Python for every row."""
        sql, parameters = compiler.compile(self.lhs)
        offset = timezone.localtime().utcoffset() or timedelta()
        return f"date({sql}, '{offset.total_seconds():+.0f} seconds')", parameters


def _groups(user: User, since: datetime) -> list[Any]:
    """What waits and what was decided in the period, counted in one pass over the items."""
    # The items of a plan that is no longer in use wait for nobody.
    waiting = Q(status=Status.PENDING, document__in=documents_in_use(user).values("pk"))
    items = Proposal.objects.for_user(user).filter(Q(decided_at__gte=since) | waiting)
    is_no_test = Q(added_by__isnull=False) | Q(basis=Basis.SAMPLE) | Q(pk__in=blind_to(user))
    items = items.annotate(
        arrived=LocalDay("created_at"),
        decided=LocalDay("decided_at"),
        verdict=verdict("status", "original"),
        version_tested=Case(When(is_no_test, then=Value("")), default="proposed_by"),
    )
    columns = ("arrived", "decided", "verdict", "version_tested", "kind", "relation", "basis", "decided_by")
    return list(items.values(*columns).annotate(size=Count("id")).values_list(*columns, "size", named=True))
