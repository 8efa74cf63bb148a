import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from cases.incidents.drafts import draft_file, draft_save
from cases.incidents.life import Move, incident_move
from cases.incidents.models import DraftFile, Incident
from cases.incidents.services import incident_amend, incident_file, incident_update
from cases.review.services import proposal_approve, proposal_undo
from graphs.proposals.adding import proposals_add
from graphs.proposals.models import Proposal
from graphs.sources.models import Document
from portal.audit.models import AuditEvent
from portal.errors import Conflict
from portal.jobs.models import Job


def decide_all(regulator):
    for proposal in Proposal.objects.filter(status="pending"):
        proposal_approve(actor=regulator, proposal=proposal)


def state(incident):
    return Incident.objects.get(pk=incident.pk).state


def test_a_draft_is_private_and_unread_until_it_is_filed(pages_as, api_as, operator, colleague, regulator, worked):
    client = pages_as(operator)
    report = SimpleUploadedFile("报告.txt", "风暴潮导致海水倒灌。".encode())
    address = client.post("/incidents/new/", {"title": "机密草稿", "draft": "", "attachments": report}).url
    draft, stored = Incident.objects.get(), DraftFile.objects.get().file.name
    assert not (Document.objects.exists() or Job.objects.exists() or AuditEvent.objects.exists())
    assert "机密草稿" in client.get("/incidents/").text
    for other in (colleague, regulator):
        assert api_as(other).get(f"/api/incidents/{draft.pk}/").status_code == 404
        assert api_as(other).get("/api/incidents/?state=draft").json()["results"] == []
        assert "机密草稿" not in pages_as(other).get("/incidents/?q=草稿").text
    assert api_as(operator).post(f"/api/incidents/{draft.pk}/file/").status_code == 400  # it says nothing yet
    assert api_as(operator).post(f"/api/incidents/{draft.pk}/updates/", {"narrative": "x"}).status_code == 409

    worked(lambda: client.post(address, {"title": "风暴潮", "narrative": "湛江发生风暴潮。"}))
    filed = api_as(regulator).get(f"/api/incidents/{draft.pk}/").json()
    assert (filed["state"], filed["extraction"]) == ("filed", "done")
    assert [each["name"] for each in filed["documents"]] == ["风暴潮", "报告.txt"]
    assert Document.objects.get(name="报告.txt").text == "风暴潮导致海水倒灌。"
    assert not default_storage.exists(stored)
    assert api_as(operator).delete(f"/api/incidents/{draft.pk}/").status_code == 409


def test_a_draft_is_filed_once_from_two_windows(operator):
    draft = draft_save(actor=operator, title="台风", narrative="台风登陆。")
    stale = Incident.objects.get()
    draft_file(actor=operator, draft=draft)
    with pytest.raises(Conflict):
        draft_file(actor=operator, draft=stale)
    assert Document.objects.count() == 1


def test_from_filed_to_closed_and_back(incident, api_as, operator, regulator):
    def post(user, move, **body):
        response = api_as(user).post(f"/api/incidents/{incident.pk}/{move}/", body)
        return response.json().get("state", response.status_code)

    assert post(regulator, "approve") == 409  # its items wait
    assert post(operator, "close", reason="误报") == 403
    decide_all(regulator)
    assert state(incident) == "in_review"
    assert post(regulator, "approve") == "approved"
    assert post(regulator, "approve") == 409
    assert post(operator, "close") == "closed"
    assert post(operator, "reopen") == 400
    assert post(operator, "reopen", reason="复燃") == "reopened"
    assert post(regulator, "close") == 400
    assert post(regulator, "close", reason="重复上报") == "closed"
    activity = api_as(operator).get(f"/api/incidents/{incident.pk}/activity/").json()[::-1]
    assert [entry["action"].split(".")[1] for entry in activity if entry["action"] != "items.review"] == [
        *("file", "review", "approve", "close", "reopen", "close")
    ]
    assert (activity[-1]["who"], activity[-1]["details"]) == ("regulator", ["Reason: 重复上报"])
    assert "items.review" in {entry["action"] for entry in activity}


@pytest.mark.parametrize("part", ["filed", "updated", "amended"])
def test_nobody_approves_an_incident_that_they_had_a_hand_in(operator, colleague, part):
    incident = incident_file(actor=colleague if part == "filed" else operator, title="演练", narrative="无。")
    if part == "updated":
        incident_update(actor=colleague, incident=incident, narrative="补充。")
    if part == "amended":
        incident_amend(actor=colleague, incident=incident, is_live=False)
    for move in (Move.APPROVE, Move.CLOSE):
        with pytest.raises(PermissionDenied):
            incident_move(actor=colleague, incident=incident, move=move, reason="x")


def test_an_approval_ends_when_an_item_is_undecided_again_or_news_arrives(incident, operator, regulator):
    def approve():
        decide_all(regulator)
        incident_move(actor=regulator, incident=incident, move=Move.APPROVE)

    approve()
    proposal_undo(actor=regulator, proposal=Proposal.objects.first())
    assert state(incident) == "in_review"
    approve()
    late = Proposal(kind="element", content={"element": "phase", "value": "x"}, passage_start=0, passage_end=1)
    proposals_add(incident.documents.get(), [late])
    assert state(incident) == "in_review"
    approve()
    incident_update(actor=operator, incident=incident, narrative="死亡人数升至5人。")
    assert state(incident) == "reopened"
    with pytest.raises(Conflict, match="still being read"):
        approve()


def test_details_are_corrected_on_the_record_but_words_never(incident, api_as, operator):
    def patch(**body):
        return api_as(operator).patch(f"/api/incidents/{incident.pk}/", body)

    assert patch(narrative="改写").status_code == 400
    assert patch(occurred_at="0001-01-02T00:00:00Z").status_code == 400
    assert patch(terminal=999).status_code == 400
    assert patch(occurred_at="2021-07-25T14:30:00+08:00").json()["is_live"]
    event = AuditEvent.objects.get(action="incident.amend")
    assert (event.before, event.after) == ({"occurred_at": None}, {"occurred_at": "2021-07-25 14:30+08:00"})


def test_a_multipart_filing_is_live_unless_it_says_otherwise(api_as, operator):
    body = {"title": "火灾", "narrative": "堆场起火。"}
    assert api_as(operator).post("/api/incidents/", body, format="multipart").json()["is_live"]
    assert (
        not api_as(operator).post("/api/incidents/", body | {"is_live": "false"}, format="multipart").json()["is_live"]
    )


def test_search_and_filters(incident, api_as, pages_as, operator):
    client = api_as(operator)
    past = {
        "title": "溢油 100%",
        "narrative": "码头溢油。",
        "is_live": False,
        "occurred_at": "2019-03-01T23:30:00+08:00",
    }
    spill = client.post("/api/incidents/", past).json()["id"]
    incident_update(actor=operator, incident=incident, narrative="岸桥UN3108倒塌。")
    for query, found in {
        "q=台风 岸桥": [incident.pk],
        "q=ｕｎ３１０８": [incident.pk],
        "q=台风 溢油": [],
        "q=%25": [spill],
        "kind=past": [spill],
        "since=2019-03-01&until=2019-03-01": [spill],
        "since=2019-03-02": [incident.pk],
        "state=closed": [],
    }.items():
        assert [each["id"] for each in client.get(f"/api/incidents/?{query}").json()["results"]] == found, query
    assert client.get("/api/incidents/?until=9999-12-31").status_code == 400
    assert [each.pk for each in pages_as(operator).get("/incidents/").context["page"]] == [incident.pk, spill]
