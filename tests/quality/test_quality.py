from datetime import timedelta

import pytest
from django.utils import timezone

from cases.incidents.services import incident_file
from cases.quality.agreement import Facet
from cases.quality.report import quality_report
from cases.quality.statistics import Share, cohens_kappa
from cases.review.services import proposal_undo
from graphs.proposals.adding import proposals_add
from graphs.proposals.content import mention_content
from graphs.proposals.models import Proposal, SecondReview
from graphs.spans import Span
from portal.accounts.models import User


def test_kappa_and_wilson_against_values_worked_by_hand():
    # 70% agree where chance gives 50%.
    assert cohens_kappa({("y", "y"): 20, ("y", "n"): 5, ("n", "y"): 10, ("n", "n"): 15}) == pytest.approx(0.4)
    assert cohens_kappa({("y", "n"): 1, ("n", "y"): 1}) == -1
    assert cohens_kappa({("y", "y"): 9}) is cohens_kappa({}) is None
    assert Share(8, 10).interval == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert Share(0, 0).rate is Share(0, 0).interval is None


def triple(at, relation="causes"):
    ends = [mention_content("字", Span(start, start + 1), "event") for start in (0, at)]
    return {"subject": ends[0], "relation": relation, "object": ends[1]}


@pytest.fixture
def items(operator, regulator):
    """Of seven that came three days ago, five were decided just after midnight today."""
    document = incident_file(actor=operator, title="字", narrative="字" * 9).documents.get()
    drafts = [
        Proposal(kind="triple", content=triple(at), passage_start=0, passage_end=9, proposed_by="<v1>")
        for at in range(1, 8)
    ]
    items = proposals_add(document, drafts)
    midnight = timezone.localtime().replace(hour=0, minute=0, second=1)  # which is yesterday in UTC
    Proposal.objects.update(created_at=midnight - timedelta(days=3))
    decisions = [{}, {}, {"original": triple(8)}, {"status": "rejected"}, {"basis": "sample"}]
    for item, decision in zip(items, decisions, strict=False):
        usual = {"status": "approved", "basis": "seen", "decided_by": regulator, "decided_at": midnight}
        Proposal.objects.filter(pk=item.pk).update(**usual | decision, changed_at=midnight)
    return items


def test_throughput_backlog_and_acceptance(items, regulator, outsider):
    report = quality_report(regulator, 7)
    assert report.decided == {(timezone.localdate(), "seen"): 4, (timezone.localdate(), "sample"): 1}
    assert report.backlog == [0, 0, 0, 7, 7, 7, 2]
    assert report.acceptance == {("<v1>", "causes"): Share(2, 4)}  # what nobody saw proves nothing
    elsewhere = quality_report(outsider, 7)
    assert (elsewhere.acceptance, elsewhere.backlog[-1], elsewhere.decided) == ({}, 0, {})


def test_agreement_by_verdict_and_by_facet(items, regulator, bureau, pages_as):
    second = User.objects.create(username="second", organisation=bureau, is_regulator=True)
    given = {"decided_by": second, "decided_at": timezone.now() - timedelta(minutes=2)}
    for item, first_status, answer in [
        (items[0], "approved", given | {"outcome": "agreed", "status": "approved"}),
        (
            items[1],
            "approved",
            given | {"outcome": "disputed", "status": "approved", "content": triple(2, "secondary")},
        ),
        (items[3], "rejected", given | {"outcome": "agreed", "status": "rejected"}),
        (items[2], "approved", {}),
    ]:
        SecondReview.objects.create(
            proposal=item, first_by=regulator, first_status=first_status, **item.ownership(), **answer
        )
    report = quality_report(second, 7)
    assert (report.agreement[""].share, report.agreement["triple"].kappa) == (Share(2, 3), pytest.approx(0.5))
    assert report.facets == {Facet.BOUNDARIES: Share(2, 2), Facet.CLASSES: Share(2, 2), Facet.RELATION: Share(1, 2)}
    assert report.acceptance["<v1>", "causes"] == Share(2, 3)  # without the item that they may yet review blind
    page = pages_as(second).get("/quality/").text
    assert "κ 0.50" in page
    assert "<v1>" not in page


def test_earlier_days_follow_a_change_and_a_document_may_arrive_over_days(items, regulator):
    yesterday = timezone.now() - timedelta(days=1)
    Proposal.objects.exclude(status="pending").update(decided_at=yesterday, changed_at=yesterday)
    Proposal.objects.filter(pk=items[-1].pk).update(created_at=timezone.now())
    assert quality_report(regulator, 7).backlog == [0, 0, 0, 6, 6, 1, 2]
    proposal_undo(actor=regulator, proposal=Proposal.objects.get(pk=items[0].pk))
    report = quality_report(regulator, 7)
    assert (report.backlog, report.acceptance["<v1>", "causes"]) == ([0, 0, 0, 6, 6, 2, 3], Share(1, 3))
