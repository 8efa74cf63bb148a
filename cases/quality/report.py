"""The dashboard's figures. The database counts; only the groups come back."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta

from django.db.models import Case, CharField, Count, Func, Q, QuerySet, Value, When
from django.db.models.functions import Cast, Left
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
    oldest_waiting: datetime | None = None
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
    proposals = Proposal.objects.for_user(user)
    decided = proposals.exclude(status=Status.PENDING).filter(decided_at__gte=since)
    # The items of a plan that is no longer in use wait for nobody.
    waiting = Q(status=Status.PENDING, document__in=documents_in_use(user).values("pk"))
    _count_decisions(report, decided)
    _count_arrivals(report, proposals.filter(waiting | Q(created_at__gte=since) & ~Q(status=Status.PENDING)))
    _count_verdicts(report, decided.filter(added_by=None).exclude(basis=Basis.SAMPLE).exclude(pk__in=blind_to(user)))
    return report


def _ten_minutes(column: str) -> Func:
    """Such as "2027-01-02 07:3", in UTC. On SQLite, TruncDate would call Python for every row."""
    return Left(Cast(column, CharField()), 15)


def _moment(ten_minutes: str) -> datetime:
    return datetime.fromisoformat(f"{ten_minutes}0").replace(tzinfo=UTC)


def _count_decisions(report: Report, decided: QuerySet[Proposal]) -> None:
    groups = list(decided.values_list(_ten_minutes("decided_at"), "basis", "decided_by").annotate(Count("id")))
    names = dict(User.objects.filter(pk__in={group[2] for group in groups}).values_list("pk", "username"))
    zone = timezone.get_current_timezone()
    for when, basis, reviewer, count in groups:
        report.decided[_moment(when).astimezone(zone).date(), basis or Basis.SEEN] += count
        report.reviewers[names.get(reviewer, "—"), basis or Basis.SEEN] += count


def _count_arrivals(report: Report, proposals: QuerySet[Proposal]) -> None:
    waiting_kind = Case(When(status=Status.PENDING, then="kind"), default=Value(""))
    zone = timezone.get_current_timezone()
    for when, kind, count in proposals.values_list(_ten_minutes("created_at"), waiting_kind).annotate(Count("id")):
        moment = _moment(when)
        report.arrived[moment.astimezone(zone).date()] += count
        if kind:
            report.waiting[kind] += count
            report.oldest_waiting = min(moment, report.oldest_waiting or moment)


def _count_verdicts(report: Report, judged: QuerySet[Proposal]) -> None:
    groups = judged.values_list("proposed_by", "relation", "kind", verdict("status", "original")).annotate(Count("id"))
    for version, relation, kind, outcome, count in groups:
        report.verdicts[version, relation or kind][outcome] += count
