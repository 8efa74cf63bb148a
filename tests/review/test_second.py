import pytest

from cases.review.services import proposal_approve
from graphs.proposals.models import Proposal, SecondReview
from portal.accounts.models import User
from portal.notifications.models import Notification

CORRECTION = {"subject": "风暴潮", "relation": "causes", "object": "道路积水"}


@pytest.fixture
def review(settings, act, proposal, regulator):
    settings.SECOND_REVIEW_SHARE = 1
    assert act(regulator, proposal, "correct", **CORRECTION).json()["status"] == "approved"
    return SecondReview.objects.get()


@pytest.fixture
def answer(api_as, review):
    return lambda user, action, **body: api_as(user).post(f"/api/second-reviews/{review.pk}/{action}/", body)


def test_about_the_set_share_is_drawn(settings, many, regulator, monkeypatch):
    settings.SECOND_REVIEW_SHARE = 0.25
    draws = iter([0.1, 0.3, 0.6, 0.9])
    monkeypatch.setattr("random.SystemRandom.random", lambda self: next(draws))
    first, *_ = items = many(4)
    for item in items:
        proposal_approve(actor=regulator, proposal=item)
    assert SecondReview.objects.get().proposal == first


def test_the_second_reviewer_sees_nothing_of_the_first_answer(pages_as, api_as, review, proposal, regulator, colleague):
    client, document = pages_as(colleague), f"/review/documents/{proposal.document_id}/"
    for address in (
        "/review/desk/",
        "/review/second/",
        proposal.get_absolute_url(),
        f"/review/cards/item-{proposal.pk}/",
    ):
        [card] = client.get(address).context["cards"]
        assert (card.key, card.state, card.summary[-4:]) == (f"second-{review.pk}", "pending", "海水倒灌")
    assert client.get(f"{document}?status=approved").context["cards"] == []
    [row] = client.get(f"{document}passages/").context["cards"][0].details["data"]["triples"]
    assert (row["state"], row["content"]) == ("decided", proposal.content)
    shown = api_as(colleague).get(f"/api/second-reviews/{review.pk}/").json()
    assert (shown["proposed"], shown["proposal"], shown["first_status"]) == (proposal.content, None, None)
    assert pages_as(regulator).get("/review/second/").context["cards"] == []


def test_the_same_correction_agrees_and_the_first_reviewer_cannot_second_it(answer, regulator, colleague):
    assert answer(regulator, "approve").status_code == 403
    assert answer(colleague, "correct", **CORRECTION).json()["outcome"] == "agreed"
    assert answer(colleague, "reject").status_code == 409
    assert answer(colleague, "undo").json()["outcome"] == "waiting"


def test_a_third_regulator_adjudicates(answer, act, pages_as, proposal, regulator, colleague, bureau):
    third = User.objects.create(username="third", organisation=bureau, is_regulator=True)
    assert answer(colleague, "reject", reason="not stated").json()["outcome"] == "disputed"
    assert (Proposal.objects.get().status, Notification.objects.get().recipient) == ("approved", third)
    assert act(regulator, proposal, "undo").status_code == 409
    assert "not stated" in pages_as(third).get("/review/disputes/").text
    rulings = [answer(user, "adjudicate", side="second").status_code for user in (regulator, colleague, third, third)]
    assert rulings == [403, 403, 200, 409]
    assert Proposal.objects.withdrawn().values_list("status", "decided_by").get() == ("rejected", third.pk)


def test_two_regulators_with_no_third_settle_it_themselves(answer, proposal, regulator, colleague):
    answer(colleague, "approve")
    assert answer(regulator, "adjudicate", side="second").status_code == 200
    assert Proposal.objects.values_list("status", "content").get() == ("approved", proposal.content)


def test_undoing_the_first_decision_cancels_its_second_review(review, act, proposal, regulator):
    act(regulator, proposal, "undo")
    assert not SecondReview.objects.exists()
