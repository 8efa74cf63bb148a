import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from cases.incidents.models import Incident
from cases.incidents.services import incident_file
from graphs.sources.models import Document
from portal.accounts.models import Organisation, User
from portal.jobs.models import Job, JobStatus

FILING = {"title": "台风来袭", "narrative": "台风“海燕”在湛江登陆，造成3人死亡。"}


def test_an_incident_is_filed_queued_and_extracted(api_as, operator, worked):
    client = api_as(operator)
    filed = worked(lambda: client.post("/api/incidents/", FILING))
    key = filed.json()["id"]
    assert (filed.status_code, filed.json()["extraction"]) == (201, "queued")
    assert client.get(f"/api/incidents/{key}/").json()["extraction"] == "done"
    worked(lambda: client.post("/api/incidents/", {"title": "另一起", "narrative": "暴雨导致山洪。"}))
    proposals = client.get(f"/api/proposals/?incident={key}&kind=triple").json()
    assert proposals["next"] is None
    assert {(item["kind"], item["status"], item["content"]["object"]["text"]) for item in proposals["results"]} == {
        ("triple", "pending", "湛江"),
        ("triple", "pending", "3人死亡"),
    }


def test_the_bureau_sees_what_was_filed_to_it_and_nobody_else_does(api_as, operator, regulator, outsider, bureau):
    incident = incident_file(actor=operator, **FILING)
    sibling = Organisation.objects.create(name="Another terminal", supervisor=bureau)
    neighbour = User.objects.create(username="neighbour", organisation=sibling, is_operator=True)
    Organisation.objects.filter(pk=operator.organisation_id).update(supervisor=outsider.organisation)
    for user, status, listed in [(regulator, 200, 1), (neighbour, 404, 0), (outsider, 404, 0)]:
        assert api_as(user).get(f"/api/incidents/{incident.pk}/").status_code == status
        assert len(api_as(user).get("/api/incidents/").json()["results"]) == listed


def test_only_operators_file(api_as, pages_as, regulator):
    assert api_as(regulator).post("/api/incidents/", FILING).status_code == 403
    assert pages_as(regulator).post("/incidents/new/", FILING).status_code == 403


@pytest.mark.parametrize(
    "body",
    [
        '{"title": "x"}',
        '{"title": " ", "narrative": "x"}',
        '{"title": "\\u0000", "narrative": "x"}',
        "[1]",
        "{",
        "[" * 10**5,
    ],
    ids=range(6),
)
def test_a_bad_body_is_a_400(api_as, operator, body):
    assert api_as(operator).post("/api/incidents/", body, content_type="application/json").status_code == 400


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("empty.txt", b"", "empty"),
        ("cut.docx", b"PK\x03\x04cut", "damaged"),
        ("tool.exe", b"MZ\x90\x00\x03\x00", "cannot"),
    ],
)
def test_a_bad_attachment_is_named_with_its_cause_and_the_form_is_kept(pages_as, operator, name, data, cause):
    page = pages_as(operator).post("/incidents/new/", FILING | {"attachments": SimpleUploadedFile(name, data)})
    (error,) = page.context["form"].errors["attachments"]
    assert error.startswith(f"{name}: ")
    assert cause in error
    assert FILING["narrative"] in page.text
    assert not Incident.objects.exists()


def test_an_attachment_is_read_and_handed_back_untouched_as_a_download(pages_as, operator, outsider, worked):
    data = "<html><script>x</script><p>风暴潮导致海水倒灌，沿海多个村庄的道路已经无法通行。</p></html>".encode("gbk")
    client = pages_as(operator)
    worked(lambda: client.post("/incidents/new/", FILING | {"attachments": SimpleUploadedFile("报告.html", data)}))
    document = Document.objects.get(name="报告.html")
    assert document.proposals.filter(content__object__text="海水倒灌").exists()
    download = client.get(f"/documents/{document.pk}/original/")
    assert (download.getvalue(), download["Content-Disposition"].split(";")[0]) == (data, "attachment")
    assert pages_as(outsider).get(f"/documents/{document.pk}/original/").status_code == 404
    assert client.get(f"/{document.file.name}").status_code == 404


@pytest.mark.parametrize(
    ("parts", "whole"),
    [(("done", "queued"), "running"), (("done", "done"), "done"), (("running", "failed"), "failed")],
)
def test_extraction_sums_up_its_parts(operator, parts, whole):
    incident = incident_file(actor=operator, **FILING, attachments=[SimpleUploadedFile("a.txt", b"text")])
    for job, status in zip(Job.objects.all(), parts, strict=True):
        Job.objects.filter(pk=job.pk).update(status=JobStatus(status))
    assert incident.extraction == whole
