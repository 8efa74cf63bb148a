import json
from io import StringIO

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from cases.exchange.examples import End, Example, triple_of
from cases.exchange.formats import WRITERS, as_json, entries_of, example_of
from cases.exchange.importing import labels_import
from cases.exchange.models import Format
from cases.incidents.services import incident_file
from cases.review.services import proposal_approve, proposal_reject
from graphs.ontology.relations import Relation
from graphs.proposals.models import Proposal
from graphs.spans import Span
from portal.notices import InputError

TEXT = "🌀𠮷田港：\r\n台风导致停运，台风过境。"


def region(key, start, end, label="灾害", **value):
    return {
        "id": key,
        "type": "labels",
        "to_name": "text",
        "value": {"start": start, "end": end, "labels": [label], **value},
    }


def task(*results, **more):
    return {"id": 7, "data": {"text": TEXT, "page": 3}, "annotations": [{"result": list(results)}], **more}


def link(**fields):
    return {"type": "relation", "from_id": "a", "to_id": "b", "labels": ["导致"], **fields}


ENDS = region("a", 7, 9, text="台风"), region("b", 11, 13, "后果", text="停运")
FILES = {
    Format.LABEL_STUDIO: [task(*ENDS, region("c", 1, 4), link(), meta={"status": "approved"}), task(id=8)],
    Format.CASREL: [{"text": TEXT, "triple_list": [["台风", "causes", "停运"]]}, {"text": "无事。", "triple_list": []}],
}


@pytest.fixture
def take_in(worked):
    return lambda actor, entries: worked(
        lambda: labels_import(actor=actor, name="a.json", data=json.dumps(entries).encode())
    )


@pytest.fixture
def export(pages_as):
    def download(user, form, selection="standing"):
        return json.loads(pages_as(user).get("/labels/export/", {"format": form, "selection": selection}).getvalue())

    return download


@pytest.mark.parametrize("form", Format)
def test_a_file_comes_back_as_it_went_in_and_only_once(form, take_in, export, operator, outsider):
    take_in(operator, FILES[form])
    take_in(operator, FILES[form])
    proposal = Proposal.objects.get()
    assert (proposal.status, proposal.content["object"]) == (
        "pending",
        {"text": "停运", "start": 11, "end": 13, "concept": "event"},
    )
    assert export(operator, form) == FILES[form]
    assert export(operator, form, "approved") == export(outsider, form) == []


@pytest.mark.parametrize("form", Format)
def test_our_export_survives_import_and_review_elsewhere(form, take_in, export, operator, regulator, outsider, worked):
    worked(
        lambda: incident_file(
            actor=operator, title="台风", narrative="🌀𠮷田港通报。😀台风“海燕”在湛江登陆，造成3人死亡。"
        )
    )
    for proposal in Proposal.objects.filter(kind="triple"):
        proposal_approve(actor=regulator, proposal=proposal)
    ours = export(regulator, form, "approved")
    assert {triple["object"]["text"] for entry in ours for triple in example_of(entry, form).triples} == {
        "湛江",
        "3人死亡",
    }
    take_in(outsider, ours)
    Proposal.objects.filter(filed_by=outsider).update(status="approved")
    assert export(outsider, form, "approved") == ours  # written afresh, from the items


def test_a_rejected_triple_leaves_the_export(take_in, export, operator, regulator):
    take_in(operator, FILES[Format.CASREL])
    proposal_reject(actor=regulator, proposal=Proposal.objects.get())
    assert [entry["triple_list"] for entry in export(operator, Format.CASREL)] == [[], []]


def test_an_importer_never_approves_what_they_imported(regulator, tmp_path, worked, monkeypatch):
    monkeypatch.setattr("django.db.transaction.on_commit", lambda send: send())
    path = tmp_path / "labels.jsonl"
    path.write_text(
        '{"text": "台风导致停运", "spo_list": [{"subject": "台风", "predicate": "导致", "object": "停运"}]}\n{}'
    )
    output = StringIO()
    with pytest.raises(CommandError, match="entries with errors: 1"):
        call_command("import_labels", path, user="regulator", json=True, stdout=output)
    assert json.loads(output.getvalue())["errors"][0]["entry"] == 2
    with pytest.raises(PermissionDenied):
        proposal_approve(actor=regulator, proposal=Proposal.objects.get())


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (task(region("a", 9, 11, text="台风")), "count an emoji"),  # as JavaScript would count
        (task(region("a", 7, 99)), "does not lie in the text"),
        (task(ENDS[0], link()), "not there"),
        (task(*ENDS, link(labels=[])), "no label"),
        (task(*ENDS, link(labels=["作曲"])), "not one of"),
        (task(*ENDS, link(direction="up")), "shape"),
        (task(region("a", 7, 9, "place"), ENDS[1], link()), "cannot have"),
        ({"data": {"text": "\ud83c"}}, "cannot be stored"),
        ({"data": {"text": "\x00"}}, "cannot be stored"),
    ],
)
def test_a_bad_task_is_refused_with_its_cause(entry, cause):
    with pytest.raises(InputError, match=cause):
        example_of(entry, Format.LABEL_STUDIO)


@pytest.mark.parametrize(
    ("form", "entry"),
    [
        (Format.LABEL_STUDIO, task(*ENDS, link(), data={"source": "值班日志", "content": TEXT})),
        (Format.LABEL_STUDIO, task(*ENDS, link(), data={"text": "标题", "body": TEXT})),
        (Format.LABEL_STUDIO, {"data": {"text": TEXT}, "completions": [{"result": [*ENDS, link()]}]}),
        (Format.LABEL_STUDIO, task(annotations=[{"result": None, "was_cancelled": True}, {"result": [*ENDS, link()]}])),
        (
            Format.CASREL,
            {"text": TEXT, "spo_list": [{"subject": "台风", "predicate": "导致", "object": {"@value": "停运"}}]},
        ),
    ],
)
def test_other_projects_and_versions_give_the_same_triple(form, entry):
    assert example_of(entry, form) == example_of(task(*ENDS, link()), Format.LABEL_STUDIO)


def test_direction_and_cancelled_annotations():
    entry = task(*ENDS, link(direction="left"))
    entry["annotations"].append({"was_cancelled": True, "result": [*ENDS, link()]})
    assert [triple["subject"]["text"] for triple in example_of(entry, Format.LABEL_STUDIO).triples] == ["停运"]


@pytest.mark.parametrize("data", [b"", b"[]", b'[{"data":', b"[" * 10**5, b'{"other": 1}'], ids=range(5))
def test_a_file_that_is_neither_format_comes_back_with_a_message(pages_as, operator, data):
    page = pages_as(operator).post("/labels/", {"labels": SimpleUploadedFile("a.json", data)})
    assert page.context["importing"].errors["labels"]


@settings(max_examples=60)
@given(st.text('台风𠮷😀é\u0301\n"\\', min_size=1, max_size=12), st.sampled_from(Format), st.data())
def test_offsets_survive_any_text(text, form, data):
    text = f"港{text}"
    spans = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(
        lambda ends: End(Span(*sorted(ends)))
    )
    pairs = data.draw(st.lists(st.tuples(spans, spans), max_size=3))
    example = Example(text, [triple_of(text, first, Relation.CAUSES, second) for first, second in pairs])
    (entry,) = entries_of("".join(as_json([WRITERS[form](example, 1)])).encode())
    assert example_of(entry, form) == example
