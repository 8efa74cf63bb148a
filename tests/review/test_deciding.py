import pytest
from django.db import IntegrityError, transaction

from cases.review.services import proposal_approve, proposal_reject
from graphs.proposals import signals
from graphs.proposals.adding import proposal_drop, proposals_add
from graphs.proposals.models import Proposal, Status
from portal.accounts.models import User
from portal.audit.models import AuditEvent
from portal.errors import Conflict

ACTIONS = ["approve", "reject", "correct", "undo", "withdraw", "reopen", "remove"]


def history(proposal):
    return AuditEvent.objects.filter(target_type="proposals.proposal", target_id=proposal.pk).order_by("id")


@pytest.mark.parametrize(("action", "status"), [("approve", "approved"), ("reject", "rejected")])
def test_the_bureau_decides_once_and_the_trail_says_who(act, regulator, proposal, action, status):
    assert act(regulator, proposal, action).json()["status"] == status
    assert [act(regulator, proposal, again).status_code for again in ("approve", "reject")] == [409, 409]
    event = history(proposal).get()
    assert (event.actor_name, event.before["status"], event.after["status"]) == ("regulator", "pending", status)
    assert event.after["basis"] == "seen"


def test_only_another_regulator_may_decide(act, proposal, operator, administrator, outsider):
    teammate = User.objects.create(username="teammate", organisation=operator.organisation, is_operator=True)
    operator.is_regulator = operator.is_admin = True
    operator.save()
    for user, refusal in [(operator, 403), (teammate, 403), (administrator, 403), (outsider, 404)]:
        assert {act(user, proposal, action).status_code for action in ACTIONS} == {refusal}
    assert not Proposal.objects.exclude(status=Status.PENDING).exists()


def test_nobody_decides_on_their_own_incident_though_another_uploaded_the_file(
    act, source, draft, proposal, operator, company
):
    uploader = User.objects.create(username="uploader", organisation=company, is_operator=True, is_regulator=True)
    User.objects.filter(pk=operator.pk).update(is_regulator=True)
    attachment = source("暴雨导致内涝。", by=uploader)
    proposal.document.incidents.get().documents.add(attachment)
    [attached] = proposals_add(attachment, [draft(attachment, "暴雨", "内涝")])
    hour = Proposal(kind="snapshot", content={"snapshot": {"hour": 1}}, passage_start=0, passage_end=1)
    [merged] = proposals_add(proposal.document, [hour])
    tries = [(operator, attached), (uploader, attached), (uploader, merged), (uploader, proposal)]
    assert [act(user, item, "approve").status_code for user, item in tries] == [403, 403, 403, 200]


def test_the_database_too_refuses_a_decision_by_the_filer_or_the_author(proposal, operator, regulator):
    for columns in ({"decided_by": operator}, {"decided_by": regulator, "added_by": regulator}):
        with pytest.raises(IntegrityError), transaction.atomic():
            Proposal.objects.update(**columns)


def test_the_second_of_two_reviewers_is_told_and_overwrites_nothing(proposal, regulator, colleague):
    as_opened = Proposal.objects.get(pk=proposal.pk)
    proposal_reject(actor=regulator, proposal=proposal, reason="not stated")
    with pytest.raises(Conflict, match="already been decided by regulator"):
        proposal_approve(actor=colleague, proposal=as_opened)
    assert Proposal.objects.values_list("status", "reason").get() == (Status.REJECTED, "not stated")


def test_a_repeat_of_ones_own_request_is_told_apart_from_a_conflict(act, proposal, regulator, colleague):
    act(regulator, proposal, "approve", version=1)
    tries = [(regulator, "approve"), (regulator, "reject"), (colleague, "approve")]
    answers = [act(user, proposal, action, version=1) for user, action in tries]
    assert [(it.status_code, it.json().get("repeated")) for it in answers] == [(409, True), (409, None), (409, None)]


def test_what_one_user_left_unsent_is_not_saved_in_anothers_name(api_as, proposal, regulator, colleague):
    answer = api_as(colleague).post(f"/api/proposals/{proposal.pk}/approve/", headers={"Reviewer": str(regulator.pk)})
    assert (answer.status_code, Proposal.objects.get().status) == (401, Status.PENDING)


def test_a_correction_is_located_in_the_passage_and_undone_whole(act, regulator, colleague, proposal):
    corrected = act(regulator, proposal, "correct", subject="海水 倒灌", relation="causes", object="道路积水").json()
    subject = corrected["content"]["subject"]
    assert proposal.document.text[subject["start"] : subject["end"]] == subject["text"] == "海水倒灌"
    assert (corrected["status"], corrected["original"]) == ("approved", proposal.content)
    assert act(colleague, proposal, "undo").status_code == 403
    undone = act(regulator, proposal, "undo", version=2).json()
    assert (undone["status"], undone["content"], undone["original"]) == ("pending", proposal.content, None)
    assert [event.action for event in history(proposal)] == ["proposal.correct", "proposal.undo"]
    assert history(proposal).last().before["content"] == corrected["content"]


def test_a_selection_may_reach_into_the_context_and_widens_the_passage(act, regulator, proposal):
    words = {"subject": "风暴潮", "relation": "causes", "object": "停电"}
    assert "“停电” is not in the passage" in act(regulator, proposal, "correct", **words).json()["detail"]
    start = proposal.document.text.index("停电")
    assert act(regulator, proposal, "correct", **words, object_start=start).json()["passage"].endswith("随后停电")


def test_a_relation_that_the_ontology_forbids_is_refused(act, regulator, proposal):
    words = {"subject": "风暴潮", "relation": "has_duty", "object": "海水倒灌", "subject_concept": "event"}
    assert "ontology" in act(regulator, proposal, "correct", **words).json()["detail"]
    assert Proposal.objects.get().status == Status.PENDING


def test_a_withdrawn_approval_is_announced_and_leaves_the_approved(act, proposal, regulator, colleague):
    heard = []

    def listen(approved, withdrawn, **others):
        heard.append((len(approved), len(withdrawn)))

    signals.decided.connect(listen)
    assert act(colleague, proposal, "withdraw", reason="early").status_code == 409
    act(regulator, proposal, "approve")
    assert act(colleague, proposal, "withdraw").status_code == 400
    assert act(colleague, proposal, "withdraw", reason="misread").json()["status"] == "rejected"
    assert (Proposal.objects.approved().count(), Proposal.objects.withdrawn().count()) == (0, 1)
    assert act(regulator, proposal, "reopen").json()["status"] == "pending"
    assert heard == [(1, 0), (0, 1), (0, 0)]


def test_identical_triples_go_together_but_for_flagged_own_and_foreign_ones(act, source, draft, regulator):
    document, other = source("\n".join(["暴雨导致内涝。"] * 4 + ["暴雨导致停电。"])), source("暴雨导致内涝。")
    extras = [{}, {}, {"flags": ["uncertain"]}, {"added_by": regulator}]
    drafts = [draft(document, "暴雨", "内涝", line, **fields) for line, fields in enumerate(extras)]
    first, *rest = proposals_add(document, [*drafts, draft(document, "暴雨", "停电", 4)])
    named = [item.pk for item in rest + proposals_add(other, [draft(other, "暴雨", "内涝")])]
    act(regulator, first, "approve", identical=named)
    assert list(Proposal.objects.order_by("id").values_list("basis", flat=True)) == ["seen", "identical", *[""] * 4]
    act(regulator, first, "undo", identical=named)
    assert not Proposal.objects.approved().exists()


def test_extracting_again_repeats_nothing_and_overwrites_no_decision(act, draft, proposal, regulator):
    document = proposal.document
    act(regulator, proposal, "correct", subject="风暴潮", relation="causes", object="道路积水")
    again = [draft(document, "风暴潮", target) for target in ("海水倒灌", "道路积水", "积水", "积水")]
    assert [new.content["object"]["text"] for new in proposals_add(document, again)] == ["积水"]
    for each in document.proposals.all():
        proposal_drop(each)
    assert document.proposals.get() == proposal


def test_a_slot_is_revised_until_it_is_decided_and_nobody_approves_a_version_unseen(act, proposal, regulator):
    def propose(value):
        content = {"element": "event", "value": value}
        item = Proposal(kind="element", slot="event", content=content, passage_start=0, passage_end=5)
        proposals_add(proposal.document, [item])
        return Proposal.objects.get(kind="element")

    item = propose("风暴")
    assert propose("风暴潮").pk == item.pk
    assert [act(regulator, item, "approve", version=version).status_code for version in (1, 2)] == [409, 200]
    assert propose("海啸").content["value"] == "风暴潮"
