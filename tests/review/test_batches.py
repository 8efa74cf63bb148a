from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import hypergeom

from cases.discussion.services import comment_add
from cases.review.batches import batch_accept, batch_progress
from cases.review.sampling import most_wrong_unseen, sample_size
from cases.review.services import proposal_approve, proposal_reject, proposal_reopen, proposal_withdraw
from graphs.proposals.models import Batch, Proposal, SecondReview


@settings(max_examples=15)
@given(st.integers(20, 600), st.floats(0.1, 0.7), st.integers(0, 2))
def test_the_bound_is_the_exact_hypergeometric_one(size, share, errors):
    sample = int(size * share)
    wrong = most_wrong_unseen(size, sample, errors) + errors
    assert hypergeom.cdf(errors, size, wrong, sample) >= 0.05 - 1e-9
    assert hypergeom.cdf(errors, size, wrong + 1, sample) <= 0.05 + 1e-9


def test_a_sample_grows_little_with_the_batch_and_is_refused_where_it_saves_nothing():
    assert [sample_size(size, 0.1) for size in (15, 300, 3000)] == [None, 48, 46]


@pytest.fixture
def batch(many, regulator, pages_as):
    flagged, own, *_ = many(62)
    Proposal.objects.filter(pk=flagged.pk).update(doubt=5, flags=["ungrounded"])
    Proposal.objects.filter(pk=own.pk).update(added_by=regulator)
    pages_as(regulator).post(f"/review/documents/{own.document_id}/draw/", {"limit": "0.2"})
    return Batch.objects.get()


def review_sample(batch, actor, errors):
    for number, item in enumerate(Proposal.objects.filter(pk__in=batch.sample)):
        (proposal_reject if number < errors else proposal_approve)(actor=actor, proposal=item)


def test_the_record_says_which_were_seen_and_under_what_bound(batch, regulator, api_as, pages_as):
    accept = f"/api/review/batches/{batch.pk}/accept/"
    assert api_as(regulator).post(accept).status_code == 409
    review_sample(batch, regulator, errors=1)
    record, seen = api_as(regulator).post(accept).json(), len(batch.sample)
    assert (record["errors"], record["bound"]) == (1, most_wrong_unseen(60, seen, 1) / (60 - seen))
    assert Counter(Proposal.objects.values_list("basis", flat=True)) == {"seen": seen, "sample": 60 - seen, "": 2}
    assert "of the unseen triples are wrong" in pages_as(regulator).get(batch.get_absolute_url()).text
    assert api_as(regulator).post(accept).status_code == 409
    pages_as(regulator).post(f"/review/batches/{batch.pk}/withdraw/")
    assert Proposal.objects.withdrawn().filter(status="pending").count() == 60 - seen


def test_a_failed_sample_accepts_nothing_and_cannot_be_drawn_again(batch, regulator, api_as, pages_as):
    review_sample(batch, regulator, errors=2)
    assert api_as(regulator).post(f"/api/review/batches/{batch.pk}/accept/").status_code == 409
    again = api_as(regulator).post(f"/api/review/documents/{batch.document_id}/draw/", {"limit": 0.2})
    assert "With 0 unflagged triples" in again.json()["detail"]
    assert "Not passed" in pages_as(regulator).get(f"/review/documents/{batch.document_id}/sections/").text
    assert not Proposal.objects.filter(basis="sample").exists()


def test_the_bound_is_over_exactly_what_is_accepted_which_is_nothing_in_doubt(batch, regulator):
    review_sample(batch, regulator, errors=0)
    asked, sent_back, *rest = Proposal.objects.filter(pk__in=set(batch.members) - set(batch.sample))
    comment_add(actor=regulator, subject=asked, text="Which crane?", is_question=True)
    proposal_reject(actor=regulator, proposal=sent_back)
    proposal_reopen(actor=regulator, proposal=sent_back)
    batch_accept(actor=regulator, batch=batch)
    assert set(Proposal.objects.filter(basis="sample")) == set(rest)
    assert batch.bound == most_wrong_unseen(60, len(batch.sample), 0) / len(rest)


def test_no_item_of_a_sample_is_decided_unseen_with_an_identical_one(batch, regulator):
    Proposal.objects.update(wording="same")
    first = Proposal.objects.get(pk=batch.sample[0])
    proposal_approve(actor=regulator, proposal=first, identical=batch.sample)
    assert batch_progress(batch).reviewed == 1


def test_errors_found_in_the_sample_later_count_against_the_bound(batch, regulator, pages_as):
    review_sample(batch, regulator, errors=1)
    item = Proposal.objects.filter(pk__in=batch.sample).approved().first()
    dispute = SecondReview.objects.create(proposal=item, first_by=regulator, outcome="disputed", **item.ownership())
    assert batch_progress(batch).has_failed
    dispute.delete()
    batch_accept(actor=regulator, batch=batch)
    proposal_withdraw(actor=regulator, proposal=item, reason="wrong crane")
    assert "The bound no longer holds" in pages_as(regulator).get(batch.get_absolute_url()).text
