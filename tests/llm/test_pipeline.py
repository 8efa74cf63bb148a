"""From a filed incident to proposals, with rules alone and with a stand-in model."""

import copy
import io
import json

import av
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from cases.extraction import tasks
from cases.extraction.models import Part
from cases.extraction.selectors import findings_of
from cases.extraction.setup import model_choose
from cases.incidents.models import Incident
from cases.incidents.services import incident_file
from cases.review.services import proposal_approve, proposal_correct, proposal_reject
from graphs.ontology.relations import Relation
from graphs.proposals.content import mention_span
from graphs.proposals.models import Proposal
from graphs.spans import Span
from ml.llm.endpoint import Endpoint
from ml.llm.reading import read_findings
from portal.jobs.models import Job
from portal.jobs.runner import job_run
from portal.jobs.services import job_retry
from portal.notices import InputError

TEXT = "2026年8月3日14时20分，3号堆场集装箱起火，火灾造成13人受伤。\n𠮷🔥浓烟让两条航线停摆。"
QUOTE = "浓烟让两条航线停摆"
LONG = "\n".join(f"第{number}段：" + "现场情况仍在核实之中，" * 29 + "详情待查。" for number in range(10))
BY_MODEL = Proposal.objects.filter(proposed_by="small prompt-1", kind__in=["triple", "element"]).order_by("id")


def answer_with(server, **by_question):
    server.answer = lambda call: (
        server.says(by_question[call.question]) if call.question in by_question else server.nothing(call)
    )


def extraction(incident):
    return Incident.objects.get(pk=incident.pk).extraction


def model_findings(incident):
    return [(findings, second) for _, engine, findings, second in findings_of(incident) if engine.startswith("small")]


@pytest.fixture
def repeat(worked, api_as, operator):
    def post(incident, **body):
        assert (
            worked(lambda: api_as(operator).post(f"/api/incidents/{incident.pk}/extraction/", body)).status_code == 202
        )

    return post


def test_rules_alone_give_triples_fields_and_snapshots(worked, api_as, operator):
    api = api_as(operator)
    pk = worked(lambda: api.post("/api/incidents/", {"title": "堆场火灾", "narrative": TEXT})).json()["id"]
    assert api.get(f"/api/incidents/{pk}/").json()["extraction"] == "done"
    kinds = {item["kind"] for item in api.get(f"/api/proposals/?incident={pk}").json()["results"]}
    assert kinds == {"triple", "element", "snapshot"}
    assert not Job.objects.filter(queue="llm")


def test_a_true_quotation_does_not_vouch_for_a_made_up_name(server):
    text = "4号、5号岸桥受损，箱内是硝酸铵。"
    facilities = [{"quote": text, "name": name, "status": "damaged"} for name in ("4号岸桥", "9号岸桥")]
    goods = [{"name": "硝酸铵"}, {"name": "氰化钠"}, {"name": "硝酸铵", "un": "1689"}]
    cargo = [{"quote": text, "role": "found", **one} for one in goods]
    server.script(server.says({"facilities": facilities, "cargo": cargo}))
    reading = read_findings(Endpoint(server.address, "small"), text, Span(0, len(text)))
    assert [bool(one.span) for one in reading.findings.each()] == [True, False, True, False, False]


def test_a_reply_is_held_to_the_source_and_the_ontology(connected, file_incident, triple):
    triples = [
        triple(QUOTE, "浓烟", "两条航线 停摆"),
        triple("火灾造成3人受伤", "火灾", "3人受伤"),  # the text says 13
        triple(QUOTE, "浓烟", "30人死亡"),  # a true quotation for a made-up loss
        triple(QUOTE, "浓烟", "两条航线", "has_member"),
    ]
    scene = [
        {"quote": QUOTE, "element": "hazard_factor", "value": "浓烟"},
        {"quote": QUOTE, "element": "land_use", "value": "Water and water works"},
        {"quote": QUOTE, "element": "phase", "value": "panic"},
        {"quote": QUOTE, "element": "casualties", "value": "30人死亡"},
    ]
    weather = [{"quote": QUOTE, "wind_speed_ms": 900}, {"quote": "东风", "wind_from_deg": 90, "span": [0, 2]}]
    answer_with(connected, triples={"triples": triples}, findings={"scene": scene, "weather": weather})
    incident = file_incident(TEXT)

    grounded, *made_up = BY_MODEL.filter(kind="triple")
    assert mention_span(grounded.content["object"]).of(TEXT) == "两条航线停摆"
    assert (grounded.flags, grounded.span.of(TEXT)) == ([], TEXT.split("\n")[1])
    assert grounded.provenance.items() >= {"model": "small", "prompt_version": "prompt-1", "prompt_tokens": 100}.items()
    assert [item.flags for item in made_up] == [["ungrounded"]] * 2
    fields = [(item.content["value"], item.flags) for item in BY_MODEL.filter(kind="element")]
    assert fields == [("浓烟", []), ("11", []), ("30人死亡", ["ungrounded"])]
    ((findings, _),) = model_findings(incident)
    assert [found.span is None for found in findings.weather] == [False, True]
    remarks = str(list(Part.objects.values_list("remarks")))
    assert all(words in remarks for words in ("has_member", "panic", "900"))
    assert incident.extraction == "done"


def test_an_invented_toll_reaches_review_flagged(connected, file_incident):
    answer_with(connected, findings={"losses": [{"quote": "火灾造成13人受伤", "kind": "dead", "amount": 30}]})
    file_incident(TEXT)
    flagged = [item.flags for item in Proposal.objects.filter(kind="snapshot") if "30" in str(item.notices)]
    assert flagged and all("implausible" in flags for flags in flagged)


@pytest.mark.parametrize("reply", [{}, {"answer": "A fire."}, {"type": "object", "properties": {}}, "A fire."])
def test_an_ignored_schema_is_a_failure_and_not_nothing_found(connected, file_incident, api_as, operator, reply):
    connected.script(connected.says(reply))
    incident = file_incident(TEXT)
    assert api_as(operator).get(f"/api/incidents/{incident.pk}/").json()["extraction"] == "failed"
    assert Part.objects.filter(status="failed").count() == 2
    assert Proposal.objects.filter(kind="triple").exists(), "what the rules found stays"


@pytest.mark.parametrize("through", ["the incident", "the job"])
def test_a_failed_piece_is_shown_and_a_retry_repeats_only_that(
    connected, file_incident, repeat, worked, pages_as, operator, through
):
    def is_broken(call):
        return "第5段" in call.text and call.question == "triples"

    connected.answer = lambda call: connected.Response(status=500) if is_broken(call) else connected.nothing(call)
    incident = file_incident(LONG)
    for question in ("triples", "findings"):
        read = [call.text for call in connected.calls if call.question == question]
        assert len(read) > 2 and all(any(line in piece for piece in read) for line in LONG.split("\n"))
    assert (incident.extraction, Part.objects.filter(status="failed").count()) == ("failed", 1)
    page = pages_as(operator).get(f"/incidents/{incident.pk}/extraction/").text
    assert "HTTP 500" in page and "Retry what failed" in page

    connected.calls, connected.answer = [], connected.nothing
    if through == "the job":
        worked(lambda: job_retry(actor=operator, job=incident.documents.get().job))
    else:
        repeat(incident)
    assert [is_broken(call) for call in connected.calls] == [True]
    assert extraction(incident) == "done"


def test_a_piece_whose_reply_is_cut_off_is_read_in_smaller_ones(connected, file_incident):
    connected.answer = lambda call: connected.says("{", "length") if len(call.text) > 700 else connected.nothing(call)
    assert file_incident(LONG).extraction == "done"
    assert Part.objects.filter(status="split").exists()
    for question in ("triples", "findings"):
        read = {at for part in Part.objects.filter(status="done", question=question) for at in range(*part.span)}
        assert read == set(range(len(LONG)))


def test_an_outage_fails_the_rest_without_waiting_for_each(connected, file_incident):
    connected.script(connected.Response(status=401))
    assert file_incident(LONG).extraction == "failed"
    assert len(connected.calls) == 4 < Part.objects.filter(status="failed").count()


@pytest.mark.parametrize(("is_live", "turn", "goes_first"), [(True, 60, True), (True, -1, False), (False, 60, False)])
def test_a_past_event_or_a_long_turn_gives_way(connected, operator, monkeypatch, is_live, turn, goes_first):
    incident_file(actor=operator, title="先", narrative="码头停电。", is_live=is_live)
    incident_file(actor=operator, title="后", narrative="航道大雾。")
    for seconds in (60, 60, turn, 60, 60):  # the rules twice, then the model's queue in its order
        monkeypatch.setattr(tasks, "TURN_SECONDS", seconds)
        if job := Job.objects.filter(status="queued", task__contains="extraction").order_by("id").first():
            job_run(job.pk)
    order = ["码头停电。"] * 2 + ["航道大雾。"] * 2
    assert [call.text for call in connected.calls] == (order if goes_first else order[::-1])
    assert {incident.extraction for incident in Incident.objects.all()} == {"done"}


def test_extracting_again_changes_no_decision_and_repeats_none(connected, file_incident, triple, repeat, regulator):
    stated = [triple(QUOTE, "浓烟", loss) for loss in ("两条航线", "航线停摆", "停摆")]
    answer_with(connected, triples={"triples": stated})
    incident = file_incident(TEXT)
    corrected, approved, rejected = BY_MODEL.all()
    proposal_correct(
        actor=regulator, proposal=corrected, subject="浓烟", relation=Relation.HAS_LOSS, target="两条航线停摆"
    )
    proposal_approve(actor=regulator, proposal=approved)
    for proposal in Proposal.objects.filter(status="pending"):
        proposal_reject(actor=regulator, proposal=proposal, reason="Wrong.")
    before = list(Proposal.objects.order_by("id").values())

    again = [stated | {"subject_concept": "place"} for stated in [*stated, triple(QUOTE, "浓烟", "两条航线停摆")]]
    answer_with(connected, triples={"triples": [*again, triple(QUOTE, "浓烟", "条航线")]})
    repeat(incident)
    *after, new = Proposal.objects.order_by("id").values()
    assert after == before and new["content"]["object"]["text"] == "条航线"
    assert rejected.pk in [item["id"] for item in after]


def test_earlier_findings_count_until_a_later_round_is_whole(connected, file_incident, repeat):
    answer_with(connected, findings={"events": [{"quote": QUOTE, "kind": "smoke"}]})
    incident = file_incident(TEXT)
    connected.script(connected.Response(status=400))
    repeat(incident)
    assert [found.events[0].kind for found, _ in model_findings(incident)] == ["smoke"]
    answer_with(connected, findings={"events": [{"quote": QUOTE, "kind": "closure"}]})
    repeat(incident)
    assert [found.events[0].kind for found, _ in model_findings(incident)] == ["closure"]


def test_corrections_return_as_examples_within_their_organisation_only(
    connected, serve, file_incident, triple, regulator, administrator, outsider
):
    answer_with(connected, triples={"triples": [triple(QUOTE, "浓烟", "两条航线")]})
    file_incident(TEXT)
    proposal_correct(
        actor=regulator, proposal=BY_MODEL[0], subject="浓烟", relation=Relation.HAS_LOSS, target="两条航线停摆"
    )
    file_incident("码头停电。")
    shown = '"right": [["浓烟", "has_loss", "两条航线停摆"]], "wrong": [["浓烟", "has_loss", "两条航线"]]'
    assert shown in connected.calls[-1].material and "浓烟" not in connected.calls[-1].instructions

    administrator.is_operator = True
    for other in (administrator, outsider):  # the bureau sees the incident, but its model must not
        theirs, connected.calls = serve(), []
        model_choose(actor=other, engine="endpoint", address=theirs.address, model="other")
        file_incident("航道大雾。", actor=other)
        assert [call.material.split("\n")[1:-1] for call in theirs.calls] == [["TEXT", "航道大雾。"]] * 2
        assert not connected.calls


def test_a_corrected_snapshot_returns_as_an_example(connected, file_incident):
    file_incident(TEXT)
    snapshot = next(item for item in Proposal.objects.filter(kind="snapshot") if "losses" in item.content["snapshot"])
    snapshot.original, snapshot.status = copy.deepcopy(snapshot.content), "approved"
    snapshot.content["snapshot"]["losses"]["injured"]["value"] = 12
    snapshot.save()
    file_incident("码头停电。")
    (example,) = [json.loads(line) for line in connected.calls[-2].material.split("\n") if line.startswith("{")]
    assert "13人受伤" in example["passage"]
    assert (example["right"], example["wrong"]) == ([["losses", "injured", "12.0"]], [["losses", "injured", "13.0"]])


def test_the_bureaus_model_is_not_sent_what_is_filed_to_it(server, administrator, file_incident):
    model_choose(actor=administrator, engine="endpoint", address=server.address, model="small")
    assert (file_incident(TEXT).extraction, server.calls) == ("done", [])


def test_the_environments_endpoint_serves_until_an_admin_says_otherwise(server, settings, file_incident, manager):
    settings.LLM_URL, settings.LLM_MODEL = server.address, "from-the-environment"
    file_incident(TEXT)
    model_choose(actor=manager, engine="rules")
    file_incident(TEXT)
    assert [call.body["model"] for call in server.calls] == ["from-the-environment"] * 2


def test_nothing_more_is_sent_once_the_model_is_switched_off(connected, file_incident, manager, repeat):
    connected.script(connected.Response(status=400))
    incident = file_incident(TEXT)
    model_choose(actor=manager, engine="rules")
    repeat(incident)
    assert (len(connected.calls), extraction(incident), Part.objects.filter(status="skipped").count()) == (2, "done", 2)


def test_nothing_starts_again_while_it_runs(api_as, operator):
    api = api_as(operator)
    pk = api.post("/api/incidents/", {"title": "堆场火灾", "narrative": TEXT}).json()["id"]
    assert api.post(f"/api/incidents/{pk}/extraction/").status_code == 409
    job_run(Incident.objects.get().documents.get().job_id)
    assert api.post(f"/api/incidents/{pk}/extraction/").status_code == 202


@pytest.fixture
def media(monkeypatch):
    monkeypatch.setattr("ml.documents.ocr.is_installed", lambda: False)  # it takes seconds to load
    picture, photo, video = Image.new("RGB", (64, 48), "orange"), io.BytesIO(), io.BytesIO()
    picture.save(photo, "PNG")
    with av.open(video, "w", format="mp4") as container:
        stream = container.add_stream("mpeg4", rate=1, width=64, height=48)
        for frame in [*(av.VideoFrame.from_image(picture) for _ in range(4)), None]:
            container.mux(stream.encode(frame))
    return [SimpleUploadedFile("现场.png", photo.getvalue()), SimpleUploadedFile("监控.MP4", video.getvalue())]


def test_pictures_and_frames_are_read_with_their_times(connected, file_incident, media, pages_as, operator, outsider):
    region = [{"x": 0.1, "y": 0.1}, {"x": 0.5, "y": 0.6}]
    answer_with(connected, picture={"facilities": [{"name": "3号堆场", "region": region, "damage_ratio": 0.9}]})
    incident = file_incident(TEXT, attachments=media)
    seen = [(second, found.facilities[0]) for found, second in model_findings(incident)]
    assert [(second, len(facility.region), facility.damage_ratio) for second, facility in seen] == [
        (second, 2, None) for second in (0, 1, 3)
    ]
    assert incident.extraction == "done"
    assert "3号堆场" in connected.calls[-1].material and "受伤" not in connected.calls[-1].material
    frame = f"/documents/{incident.documents.get(format='video').pk}/picture/?at=3"
    assert Image.open(io.BytesIO(pages_as(operator).get(frame).content)).size == (64, 48)
    assert pages_as(outsider).get(frame).status_code == 404


def test_a_model_without_eyes_is_sent_no_picture(connected, manager, file_incident, media):
    model_choose(actor=manager, sees_pictures=False)
    assert file_incident(TEXT, attachments=media).extraction == "done"
    assert "picture" not in [call.question for call in connected.calls]
    assert Part.objects.filter(status="skipped").count() == 3


def test_a_damaged_video_is_refused_at_once(file_incident, media):
    with pytest.raises(InputError, match="video is damaged"):
        file_incident(TEXT, attachments=[SimpleUploadedFile("监控.mp4", media[1].read()[:100])])
