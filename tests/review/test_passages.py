import pytest

from graphs.proposals.models import CompletePassage, Proposal
from graphs.proposals.training import labelled_passages
from portal.accounts.models import User


def labelled():
    found = labelled_passages(CompletePassage.objects.all())
    return [(passage.text[-5:], [triple["object"]["text"] for triple in passage.triples]) for passage in found]


@pytest.fixture
def on_passage(api_as, proposal):
    def post(user, action, number=0, **body):
        address = f"/api/review/documents/{proposal.document_id}/"
        passage = api_as(user).get(address).json()["passages"][number]
        return api_as(user).post(f"{address}{action}/", {"start": passage["start"], "end": passage["end"], **body})

    return post


def test_a_passage_with_no_proposal_is_reachable_and_can_train_as_empty(on_passage, pages_as, proposal, regulator):
    address = f"/review/documents/{proposal.document_id}/passages/"
    assert [card.summary[-5:] for card in pages_as(regulator).get(address).context["cards"]] == [
        "道路积水。",
        "随后停电。",
    ]
    assert on_passage(regulator, "complete", 1).status_code == 204
    assert labelled() == [("随后停电。", [])]
    assert len(pages_as(regulator).get(address).context["cards"]) == 1


def test_completing_decides_exactly_what_was_seen(on_passage, act, proposal, regulator, colleague):
    seen = {"id": proposal.pk, "version": 1}
    for unseen in ({}, {"approve": [seen | {"version": 7}]}, {"approve": [seen, {"id": 999, "version": 1}]}):
        assert on_passage(regulator, "complete", **unseen).status_code == 409
    assert on_passage(regulator, "complete", approve=[seen]).status_code == 204
    assert "regulator has already" in on_passage(colleague, "complete", reject=[seen]).json()["detail"]
    assert labelled() == [("道路积水。", ["海水倒灌"])]
    on_passage(regulator, "reopen", undo=[proposal.pk])
    assert (labelled(), Proposal.objects.get().status) == ([], "pending")


def test_an_added_triple_needs_another_regulator_before_its_passage_trains(
    on_passage, act, proposal, regulator, colleague
):
    words = {"subject": "风暴潮", "relation": "causes", "object": "道路积水"}
    added = Proposal.objects.get(pk=on_passage(regulator, "add", **words).json()["id"])
    assert on_passage(regulator, "add", **words).status_code == 409
    assert act(regulator, added, "approve").status_code == 403
    both = [{"id": item.pk, "version": 1} for item in (proposal, added)]
    assert on_passage(regulator, "complete", approve=both).status_code == 409
    assert on_passage(regulator, "complete", approve=both[:1]).status_code == 204
    assert labelled() == []
    act(colleague, added, "approve")
    assert labelled() == [("道路积水。", ["海水倒灌", "道路积水"])]
    assert act(regulator, added, "remove").status_code == 409
    act(colleague, proposal, "withdraw", reason="misread")
    assert labelled() == [("道路积水。", ["道路积水"])]


def test_only_its_author_removes_an_added_triple(on_passage, act, proposal, regulator, colleague):
    answer = on_passage(regulator, "add", subject="风暴潮", relation="causes", object="积水")
    added = Proposal.objects.get(pk=answer.json()["id"])
    assert [act(user, added, "remove").status_code for user in (colleague, regulator)] == [403, 204]
    assert Proposal.objects.get() == proposal


def test_the_filer_neither_completes_nor_adds_nor_draws(on_passage, operator):
    User.objects.filter(pk=operator.pk).update(is_regulator=True)
    assert {on_passage(operator, action).status_code for action in ("complete", "reopen", "add", "draw")} == {403}
