"""The admin's page: keys, Test and Evaluate."""

import logging

import pytest

from cases.extraction.models import LanguageModel
from cases.review.services import proposal_approve, proposal_correct, proposal_reject
from graphs.ontology.relations import Relation
from graphs.proposals.models import Proposal
from portal.audit.models import AuditEvent
from portal.jobs.models import Job

PAGE = "/admin/extraction/languagemodel/"
KEY = "sk-not-a-real-key"


@pytest.fixture
def panel(pages_as, manager):
    return pages_as(manager)


@pytest.fixture
def save(panel, server):
    usual = {"engine": "endpoint", "address": server.address, "model": "small", "json_mode": "schema"}
    usual |= {"context_tokens": 8192, "reply_tokens": 2048, "seconds": 60}
    return lambda **changes: panel.post(PAGE, usual | changes, follow=True)


@pytest.fixture
def press(panel, worked):
    def post(trial):
        worked(lambda: panel.post(PAGE, {"trial": trial}))
        return Job.objects.filter(task__endswith=trial).first()

    return post


def test_a_key_is_used_but_never_shown_stored_plainly_logged_or_audited(save, press, panel, server, caplog):
    caplog.set_level(logging.DEBUG)
    server.script(server.Response({"error": {"message": f"{KEY} is out of credit"}}, 400))
    pages = [save(key=f" {KEY} "), save(key=KEY, seconds="soon"), save(model="large")]
    press("test")
    assert server.calls[0].headers["Authorization"] == f"Bearer {KEY}"
    pages.append(panel.get(PAGE))
    assert "A key is stored" in pages[-1].text and "is out of credit" in pages[-1].text
    stored = [list(model.objects.values()) for model in (LanguageModel, AuditEvent, Job)]
    assert KEY not in f"{[page.text for page in pages]} {stored} {caplog.text}"


@pytest.mark.parametrize("change", ["form", "database", "forget", "secret"])
def test_a_key_goes_only_to_the_address_that_it_was_given_for(save, press, server, settings, manager, change):
    save(key=KEY)
    if change == "form":
        save(address=f"{server.address}2")
    elif change == "database":
        LanguageModel.objects.update(address=f"{server.address}2")
    elif change == "forget":
        save(forget_key="on")
    else:
        settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "another", [settings.SECRET_KEY]
    press("test")
    assert server.calls and "Authorization" not in server.calls[0].headers


def test_the_installations_key_does_not_follow_an_admins_address(save, press, server, settings):
    settings.LLM_URL, settings.LLM_KEY = f"{server.address}2", KEY
    save()
    press("test")
    assert "Authorization" not in server.calls[0].headers


@pytest.mark.parametrize(
    "bad",
    [
        *({"address": ""}, {"address": "localhost:8000"}, {"model": ""}, {"key": "密钥"}, {"engine": "default"}),
        *({"extra_body": "[1]"}, {"extra_body": "{"}, {"extra_body": '{"a": NaN}'}, {"reply_tokens": 8000}),
    ],
)
def test_bad_settings_are_refused_beside_their_field(save, bad):
    assert list(save(**bad).context["form"].errors) == list(bad)
    assert not LanguageModel.objects.exists()


def test_settings_are_for_the_organisations_own_admins(save, pages_as, operator, administrator, server):
    save()
    assert pages_as(operator).post(PAGE, {"engine": "rules"}, follow=True).status_code == 403
    assert server.address not in pages_as(administrator).get(PAGE).text


@pytest.mark.parametrize(("colour", "passed"), [("green", True), ("red", False)])
def test_the_test_notices_a_dropped_picture(connected, press, triple, colour, passed):
    found = {"triples": [triple("火灾造成2人受伤", "火灾", "2人受伤")]}
    connected.script(*map(connected.says, (found, {"events": []}, {"colour": colour})))
    assert [step["passed"] for step in press("test").result["steps"]] == [True, passed]


def test_evaluation_scores_approved_items_that_the_prompt_does_not_show(
    connected, press, panel, file_incident, triple, regulator
):
    assert "nothing to score" in press("evaluate").error["template"]
    lines = ["浓烟让两条航线停摆。", "巨浪让甲船、乙船和丙船滞留。"]
    stated = [
        triple(lines[0], "浓烟", "两条航线"),
        *(triple(lines[1], "巨浪", ship) for ship in ("甲船", "乙船", "丙船")),
    ]
    connected.script(connected.says({"events": []}), connected.says({"triples": stated}))
    file_incident("\n".join(lines))
    example, first, second, third = Proposal.objects.filter(proposed_by="small prompt-1", kind="triple").order_by("id")
    proposal_correct(
        actor=regulator, proposal=example, subject="浓烟", relation=Relation.HAS_LOSS, target="两条航线停摆"
    )
    proposal_approve(actor=regulator, proposal=first)
    proposal_approve(actor=regulator, proposal=second)

    connected.calls, count = [], Proposal.objects.count()
    connected.script(connected.says({"triples": [stated[1], stated[3], triple("虚构", "巨浪", "丁船")]}))
    (row,) = press("evaluate").result["rows"]
    (call,) = connected.calls
    assert call.text == lines[1] and "两条航线停摆" in call.material and call.material.count("甲船") == 1
    assert [row[name] for name in ("approved", "found", "wrong", "unjudged", "recall", "precision")] == [
        2,
        1,
        1,
        1,
        50,
        50,
    ]
    assert "巨浪 · has_loss · 乙船" in panel.get(PAGE).text and Proposal.objects.count() == count
    assert "Triple,1,0,2,1,50.0,1,50.0,1" in panel.get(f"{PAGE}?export=csv").getvalue().decode()

    # Now both passages are examples, so the examples give way.
    proposal_reject(actor=regulator, proposal=third, reason="Wrong.")
    connected.calls = []
    (row,) = press("evaluate").result["rows"]
    assert (row["approved"], row["found"], row["examples"], row["unjudged"]) == (3, 1, 0, 0)
    assert not any("REVIEWED" in call.material for call in connected.calls)


def test_evaluation_scores_the_values_of_approved_snapshots(connected, press, file_incident, regulator):
    text = "14时，A2箱区起火，3号岸桥受损约40%，4人受伤。"
    file_incident(text)
    hour = Proposal.objects.get(kind="snapshot", content__snapshot__hour=1)
    proposal_approve(actor=regulator, proposal=hour)
    crane = {"quote": text, "name": "3号岸桥", "status": "damaged", "damage_ratio": 0.4}
    connected.script(
        connected.says({"facilities": [crane], "losses": [{"quote": text, "kind": "injured", "amount": 3}]})
    )
    result = press("evaluate").result
    (row,) = result["rows"]
    assert [row[name] for name in ("kind", "approved", "found", "wrong")] == ["snapshot", 4, 2, 1]
    assert sorted(result["misses"]) == ["facilities a2 · status · burning", "losses · injured · 4"]
