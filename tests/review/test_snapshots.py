import pytest

from cases.terminals.sample import sample_terminal
from cases.timeline.models import Picture
from graphs.proposals.adding import proposals_add
from graphs.proposals.models import Proposal
from graphs.terminals.models import PortCase
from ml.port.layouts.reading import read_layout
from portal.audit.services import audit

RATIO = ["facilities", "A1", "damage_ratio"]


def seen(value, basis="observed"):
    return {"value": value, "basis": basis}


@pytest.fixture(scope="module")
def layout():
    return read_layout(sample_terminal(), "sample").model_dump(mode="json")


@pytest.fixture
def hour(source, layout):
    """Hour 2, after an hour 1 in which A1 was burning already."""
    document = source("A1堆场起火。一小时后烧毁三成，另有人说一半。", live=True)
    case = PortCase.objects.create(layout=layout, scenario={}, **document.ownership())
    cited = {"document": document.pk, "source": "report", "by": "test"}
    region = cited | {"picture": True, "region": [[0, 0], [0.5, 0], [0.5, 0.5], [0, 0.5]], "area_m2": 600}
    burning = {"id": "A1", "status": seen("burning")}
    second = {
        "facilities": [burning | {"damage_ratio": seen(0.3), "damaged_area_m2": seen(600)}],
        "environment": {"wind_speed_ms": seen(9), "temperature_c": seen(30, "inferred")},
    }
    support = [
        {"key": RATIO, "evidence": [region], "rivals": [{"value": 0.5, "evidence": [cited | {"span": [20, 22]}]}]},
        {"key": ["facilities", "A1", "damaged_area_m2"], "evidence": [region]},
        {"key": ["environment", "", "wind_speed_ms"], "evidence": [cited | {"quote": "<i>风速9米</i>"}]},
    ]
    contents = [
        {"case": case.pk, "snapshot": {"hour": 1, "facilities": [burning]}},
        {"case": case.pk, "snapshot": {"hour": 2, **second}, "support": support},
    ]
    drafts = [Proposal(kind="snapshot", content=content, passage_start=0, passage_end=7) for content in contents]
    return proposals_add(document, drafts)[1]


def test_every_value_is_shown_with_what_changed_and_how_it_is_known(pages_as, regulator, hour):
    page = pages_as(regulator).get(hour.get_absolute_url())
    rows = {row.key.attribute: row for group in page.context["cards"][0].details["groups"] for row in group}
    assert {name: (row.value, row.now.style.split()) for name, row in rows.items()} == {
        "status": ("burning", []),
        "damage_ratio": ("30", ["changed"]),
        "damaged_area_m2": ("600", ["changed"]),
        "wind_speed_ms": ("9", ["changed"]),
        "temperature_c": ("30", ["inferred", "changed"]),
    }
    assert [name for name, row in rows.items() if row.support and row.support.is_ungrounded] == ["wind_speed_ms"]
    assert ("&lt;i&gt;风速9米" in page.text, '<mark class="object">一半</mark>' in page.text) == (True, True)


def test_values_are_changed_cleared_and_added_and_take_their_own_evidence(act, regulator, hour):
    values = [
        {"key": RATIO, **seen(0.5)},
        {"key": ["environment", "", "wind_speed_ms"], **seen(None)},
        {"key": ["facilities", "A2", "status"], **seen("damaged", "inferred")},
    ]
    content = act(regulator, hour, "correct", values=values).json()["content"]
    first, added = content["snapshot"]["facilities"]
    assert (first["damage_ratio"], added["status"]) == (seen(0.5), seen("damaged", "inferred"))
    assert list(content["snapshot"]["environment"]) == ["temperature_c"]
    [support] = [support for support in content["support"] if support["key"] == RATIO]
    assert [evidence["span"] for evidence in support["evidence"]] == [[20, 22]]


def test_a_redrawn_region_changes_the_area_and_the_ratio(act, regulator, hour):
    ratios = []
    for height in (0.25, 1):
        outline = [[0, 0], [0.5, 0], [0.5, height], [0, height]]
        content = act(regulator, hour, "correct", regions=[{"number": 0, "outline": outline}]).json()["content"]
        [state] = content["snapshot"]["facilities"]
        assert state["damaged_area_m2"] == seen(1200 * height)
        assert content["support"][0]["evidence"][0]["region"] == outline
        ratios.append(state["damage_ratio"]["value"])
        act(regulator, hour, "undo")
    assert ratios[1] == pytest.approx(4 * ratios[0])


def test_a_new_region_is_measured_if_the_picture_has_a_scale_and_otherwise_needs_a_status(act, regulator, hour):
    drawn = {"document": hour.document_id, "facility": "A2", "outline": [[0.5, 0.5], [1, 0.5], [1, 1], [0.5, 1]]}
    for wrong in ({}, {"document": hour.document_id + 1}, {"second": 3}):
        assert act(regulator, hour, "correct", drawn=[drawn | wrong]).status_code == 400
    status = {"key": ["facilities", "A2", "status"], **seen("damaged")}
    [cited] = act(regulator, hour, "correct", drawn=[drawn], values=[status]).json()["content"]["support"][-1][
        "evidence"
    ]
    assert (cited["region"], cited["by"], cited["area_m2"]) == (drawn["outline"], "regulator", None)
    act(regulator, hour, "undo")
    Picture.objects.create(document=hour.document, width=200, height=100, ground_width_m=40)
    added = act(regulator, hour, "correct", drawn=[drawn]).json()["content"]["snapshot"]["facilities"][1]
    assert (added["damaged_area_m2"], 0 < added["damage_ratio"]["value"] < 1) == (seen(200), True)


def test_impossible_changes_are_refused_and_change_nothing(act, regulator, hour):
    keys = [["facilities", "Z9", "damage_ratio"], ["facilities", "A1", "id.x"], ["hour", "", "x"], ["edges", "", "x"]]
    bodies = [{"values": [{"key": key, **seen(0.5)}]} for key in [*keys, ["units", "u", "status"], ["", "", ""]]]
    bodies += [{"values": [{"key": RATIO, **seen(value)}]} for value in (1.5, "half", [1], {"a": 1})]
    bodies += [{"values": [{"key": ["cargo", "", "origin"], **seen([1])}]}]
    bodies += [{"regions": [{"number": n, "outline": [[0, 0], [1, 1], [1, 0], [0, 1]]}]} for n in (0, 1)]
    assert [act(regulator, hour, "correct", **body).status_code for body in bodies] == [400] * len(bodies)
    assert Proposal.objects.get(pk=hour.pk).version == 1


def test_a_scenario_field_with_a_closed_list_takes_only_its_terms(act, pages_as, regulator, proposal):
    field = Proposal(kind="element", content={"element": "phase", "value": "warning"}, passage_start=0, passage_end=5)
    proposals_add(proposal.document, [field])
    assert '<option value="warning" selected>' in pages_as(regulator).get(field.get_absolute_url()).text
    assert [act(regulator, field, "correct", value=value).status_code for value in ("soon", "response")] == [400, 200]


@pytest.mark.parametrize("action", ["incident.amend", "timeline.link", "picture.correct", "picture.mark"])
def test_whoever_shaped_an_incident_approves_neither_it_nor_its_hours(action, act, api_as, regulator, colleague, hour):
    incident = hour.document.incidents.get()
    audit(regulator, action, hour.document if action.startswith("picture") else incident)
    assert api_as(regulator).post(f"/api/incidents/{incident.pk}/approve/").status_code == 403
    assert [act(user, hour, "approve").status_code for user in (regulator, colleague)] == [403, 200]


def test_a_quotation_shows_where_it_is_cut(pages_as, regulator, hour, monkeypatch):
    monkeypatch.setattr("cases.review.kinds.snapshot_sources.QUOTE_CONTEXT", 2)
    assert '…人说<mark class="object">一半</mark>。<' in pages_as(regulator).get(hour.get_absolute_url()).text
