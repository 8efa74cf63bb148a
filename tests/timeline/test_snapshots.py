from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from cases.incidents.services import incident_file
from cases.review.services import proposal_approve, proposal_correct, proposal_reject
from cases.timeline.proposing import snapshot_proposals
from cases.timeline.selectors import hours_of, incident_start, scenario_hints, timeline_of
from cases.timeline.services import facility_link, picture_correct, region_add, timeline_update
from graphs.proposals.models import Flag, SecondReview, Status
from graphs.proposals.snapshots import Key
from graphs.terminals.models import PortCase
from ml.port.layouts.layout import Layout
from ml.timeline.inference import approved_case
from portal.accounts.models import User

SHANGHAI = ZoneInfo("Asia/Shanghai")
CRANE = Key("facilities", "QC3", "damage_ratio")
INJURED = Key("losses", "", "injured")


def hours(incident):
    return hours_of(incident, timeline_of(incident))[0]


def at_hour(incident, hour):
    return snapshot_proposals(incident).filter(content__snapshot__hour=hour).last()


def stored(incident):
    return list(snapshot_proposals(incident).values_list("pk", "version", "status", "content"))


def test_a_narrative_becomes_documented_hours_and_the_rest_is_inferred(incident):
    assert incident_start(incident) == datetime(2024, 7, 22, 14, 10, tzinfo=SHANGHAI)
    assert sorted(proposal.content["snapshot"]["hour"] for proposal in snapshot_proposals(incident)) == [0, 1, 2, 4]
    assert at_hour(incident, 1).slot.startswith("hour:1:")
    crane = [(one.value, one.basis) if (one := hour.values.get(CRANE)) else None for hour in hours(incident)]
    assert crane == [None, None, (0.4, "observed"), (0.4, "inferred"), (0.4, "inferred")]
    second = hours(incident)[2].values
    assert second[CRANE._replace(attribute="functional_index")].value == 0.6
    assert second[Key("dependency", "A2", "B2")].value == 1
    assert second[Key("units", "fire_engine", "resources.count")].value == 6
    assert any(key.group == "transport" and "A2" in key for key in second)


def test_a_forecast_is_offered_what_the_sources_give(incident):
    hints = scenario_hints(incident)
    assert hints.pop("origin") == pytest.approx([122.9036, 29.4014], abs=1e-3)
    assert hints == {
        "origin_facility": "A2",
        "cargo": {"un": "1942", "hazard_class": "5.1", "mass_t": 26},
        "misdeclaration": {"type": "category", "deviation": 0.3},
        "weather": {"wind_speed_ms": 8, "wind_from_deg": 225, "temperature_c": 34},
        "response_level": "III",
    }


def test_a_second_source_is_merged_and_its_disagreement_is_kept(incident, add):
    report = "At 06:12 UTC on 22 July 2024 a fire broke out in block A2. By 10:00 UTC, six people were injured."
    add(name="report.txt", data=report.encode())
    (fire,) = [event for event in timeline_of(incident).events if event.kind == "fire"]
    assert len(fire.tellings) == 2
    fourth = hours(incident)[4]
    assert (fourth.values[INJURED].value, [rival.value for rival in fourth.support[INJURED].rivals]) == (6, [4])
    assert Flag.CONFLICT in at_hour(incident, 4).flags


def test_rebuilding_leaves_decisions_alone_and_asks_only_about_what_is_new(incident, regulator, add):
    change = {"key": CRANE, "value": 0.7, "basis": "observed"}
    proposal_correct(actor=regulator, proposal=at_hour(incident, 2), values=[change])
    proposal_reject(actor=regulator, proposal=at_hour(incident, 4), reason="Another event's toll")
    before = stored(incident)
    timeline_update(incident)
    assert stored(incident) == before
    assert hours(incident)[-1].values[CRANE].value == 0.7
    assert INJURED not in hours(incident)[-1].values

    add("15时50分，闸口封闭。")
    assert stored(incident)[:4] == before
    assert [state["id"] for state in at_hour(incident, 2).content["snapshot"]["facilities"]] == ["Gate"]


def test_whoever_may_give_the_second_review_is_not_shown_the_first(incident, regulator, api_as, pages_as, settings):
    def seen(user):
        page = f"/incidents/{incident.pk}/timeline/"
        table = pages_as(user).get(f"{page}?export=csv&table=hours").getvalue()
        return api_as(user).get(f"/api{page}").json(), table, 'class="badge approved"' in pages_as(user).get(page).text

    settings.SECOND_REVIEW_SHARE = 1
    second = User.objects.create(username="second", organisation=regulator.organisation, is_regulator=True)
    before = seen(second)
    change = {"key": CRANE, "value": 0.7, "basis": "observed"}
    proposal_correct(actor=regulator, proposal=at_hour(incident, 2), values=[change])
    proposal_reject(actor=regulator, proposal=at_hour(incident, 4), reason="Another event's toll")
    assert SecondReview.objects.count() == 2
    assert seen(second) == before
    assert all(now != then for now, then in zip(seen(regulator), before, strict=True))


def test_an_earlier_event_moves_hour_zero_without_a_second_review(incident, regulator, add):
    proposal_approve(actor=regulator, proposal=at_hour(incident, 2))
    add("经查，7月22日12时10分，A2箱区已冒烟。")
    assert [hour.hour for hour in hours(incident) if CRANE in hour.support] == [4]
    assert not [
        item
        for item in snapshot_proposals(incident).filter(status=Status.PENDING)
        if "QC3" in str(item.content["snapshot"])
    ]


def test_only_what_is_approved_makes_a_case_to_learn_from(incident, regulator):
    def case():
        approved = [proposal.content for proposal in snapshot_proposals(incident).approved()]
        port_case = PortCase.objects.get(pk=approved[0]["case"])
        return approved_case(Layout.model_validate(port_case.layout), port_case.scenario, approved)

    proposal_approve(actor=regulator, proposal=at_hour(incident, 2))
    assert case() is None
    proposal_approve(actor=regulator, proposal=at_hour(incident, 0))
    assert (case().scenario.cargo.un, len(case().snapshots)) == ("1942", 2)


def test_a_region_has_a_ratio_only_once_the_picture_has_a_scale(incident, operator, photo):
    region_add(actor=operator, picture=photo, facility="C2", status="damaged", points=[(0.1, 0.1), (0.35, 0.35)])
    ratio = Key("facilities", "C2", "damage_ratio")
    assert hours(incident)[-1].values[ratio._replace(attribute="status")].basis == "inferred"  # it has no time
    assert ratio not in hours(incident)[-1].values

    taken_at = datetime(2024, 7, 22, 17, tzinfo=SHANGHAI)
    picture_correct(actor=operator, picture=photo, taken_at=taken_at, ground_width_m=200)
    reading = hours(incident)[3].values[ratio]
    assert (reading.value, reading.basis) == (pytest.approx(50 * 25 / (226 * 27), abs=1e-3), "observed")


def test_the_pages_and_the_api_show_it_and_refuse_bad_regions(incident, operator, photo, pages_as, api_as):
    pages, page = pages_as(operator), f"/incidents/{incident.pk}/pictures/{photo.document_id}/"
    region = {"facility": "<b>shed</b>", "status": "destroyed", "points": "0.1,0.1 0.5,0.1 0.3,0.9"}
    assert "Outline the damage" in pages.post(page, region | {"points": "0.1,0.1 2,2"}).text
    assert "after 1900" in pages.post(page, {"taken_at": "0001-01-01T12:00"}).text
    assert pages.post(page, region).status_code == 302
    shown = pages.get(f"/incidents/{incident.pk}/timeline/?hour=4").text
    assert "0.1000,0.1000 0.5000,0.1000" in shown and "&lt;b&gt;shed" in shown and "<b>shed" not in shown
    assert (
        "QC3 · Damage ratio,0.4"
        in pages.get(f"/incidents/{incident.pk}/timeline/?export=csv&table=hours").getvalue().decode()
    )

    api = api_as(operator)
    picture = api.patch(f"/api/pictures/{photo.document_id}/", {"ground_width_m": 80}, format="json").json()
    assert api.delete(f"/api/pictures/{photo.document_id}/regions/{picture['regions'][0]['id']}/").status_code == 204
    answer = api.get(f"/api/incidents/{incident.pk}/timeline/").json()
    assert [len(hour["proposals"]) for hour in answer["hours"]] == [1, 1, 1, 0, 1]
    assert answer["hours"][3]["snapshot"]["environment"]["amplification"] == {"value": 1.74, "basis": "inferred"}


def test_an_unsure_name_is_kept_until_a_person_links_it(operator, terminal, worked):
    incident = worked(lambda: incident_file(actor=operator, title="火", narrative="3号堆场起火。", terminal=terminal))
    assert [(place.id, place.linked) for place in timeline_of(incident).facilities] == [("3号堆场", False)]
    facility_link(actor=operator, incident=incident, name="3号堆场", facility="C3")
    assert scenario_hints(incident)["origin_facility"] == "C3"
    assert snapshot_proposals(incident).count() == 2
