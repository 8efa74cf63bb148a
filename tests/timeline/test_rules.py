from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cases.terminals.sample import sample_terminal
from graphs.proposals.snapshots import Key
from graphs.spans import Span
from ml.port.layouts.reading import read_layout
from ml.port.snapshots import values_of, with_values
from ml.timeline.building import build_timeline
from ml.timeline.checks import finding_problems
from ml.timeline.clock import Clock
from ml.timeline.findings import (
    CargoFinding,
    Event,
    FacilityFinding,
    Findings,
    LinkFinding,
    LossFinding,
    Point,
    UnitFinding,
    WeatherFinding,
)
from ml.timeline.linking import Facilities
from ml.timeline.rules import read_findings
from ml.timeline.sightings import Extract, Source

SHANGHAI = ZoneInfo("Asia/Shanghai")
FILED = datetime(2024, 8, 10, 9, tzinfo=SHANGHAI)
LAYOUT = read_layout(sample_terminal(), "egret.geojson", "wgs84")


def built(*texts, model=None):
    sources = [
        Source(n, str(n), FILED, text, n == 0, [Extract("rules", read_findings(text))]) for n, text in enumerate(texts)
    ]
    sources[0].extracts += [Extract("model", model)] if model else []
    return build_timeline(sources, LAYOUT, None, {})


def values(text):
    hours = built(text).hours
    return {
        key[1:] if key.id else key.attribute: one.reading.value
        for hour in sorted(hours)
        for key, one in hours[hour].items()
    }


def test_a_wreck_stays_one_when_the_fire_is_out():
    assert (
        values("14时A2箱区起火。15时大火波及2号岸桥，2号岸桥被烧毁。20时大火被扑灭。")["QC2", "status"] == "destroyed"
    )


def test_a_damaged_crane_that_has_stopped_does_no_work():
    found = values("14时A2箱区起火。15时，3号岸桥受损约30%，停止作业。")
    assert (found["QC3", "damage_ratio"], found["QC3", "functional_index"]) == (0.3, 0)


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("2023年8月9日13时46分30秒", "2023-08-09 13:46"),
        ("８月 9 日下午一点半", "2024-08-09 13:30"),
        ("12月30日晚11时许", "2023-12-30 23:00"),
        ("8月9日23:40起火，0:15扑灭", "2024-08-10 00:15"),
        ("8月9日22时起火。次日凌晨1时", "2024-08-10 01:00"),
        ("昨晚9点起火，一个半小时后", "2024-08-09 22:30"),
        ("9日13时起火，14时蔓延。事发后20分钟", "2024-08-09 13:20"),
        ("22:10", "2024-08-09 22:10"),
        ("At 1400 on March 6", "2024-03-06 14:00"),
        ("On 9 Aug 2024 at 2:05 p.m. a fire began. Half an hour later", "2024-08-09 14:35"),
        ("At 0830 hrs Pacific, 12-JUL-2020", "2020-07-12 23:30"),
        ("2024-08-09T05:46:00Z", "2024-08-09 13:46"),
        ("At 10:00 UTC+3 on 9 August it began. At 11:00", "2024-08-09 16:00"),
        ("At 10:00 in the Central yard on 9 August", "2024-08-09 00:00"),
    ],
)
def test_times(text, last):
    clock = Clock(text, FILED)
    span = clock.plain.in_source(clock.stamps[-1].span)
    assert f"{clock.moment_of(span, span.of(text)).earliest.astimezone(SHANGHAI):%Y-%m-%d %H:%M}" == last


@pytest.mark.parametrize(
    "text", ["03/04/2024", "一时无法确认，有三点要求", "3日内", "at 1500 feet", "2月30日", "比例为1:200"]
)
def test_what_is_not_surely_a_time(text):
    assert not Clock(text, FILED).stamps


@pytest.mark.parametrize(
    "text",
    [
        "现场未发生爆炸，也没有起火。",
        "如果风向改变，T3储罐可能发生爆炸，造成10人死亡。",
        "为防止发生火灾，要求各单位严防泄漏。仓库存在火灾隐患。",
        "今天开展消防演练，模拟A2箱区起火。",
        "该码头去年曾发生火灾，造成2人死亡。",
        "预计明天台风登陆，港区将停止作业。",
        "全省灾害类型涉及洪涝、森林火灾、地震。",
        "There was no fire or explosion, and tank 4 has not leaked.",
        "If the wind shifts, the warehouse could catch fire and five people would be injured.",
        "A similar fire last year killed two people.",
        "Crews cooled the tank to prevent an explosion. The fire department was not required.",
    ],
)
def test_what_did_not_happen_is_not_found(text):
    found = read_findings(text)
    assert (found.events, found.facilities, found.losses, found.scene) == ([], [], [], [])


def test_an_earlier_incident_stays_off_the_timeline():
    timeline = built("2019年3月2日，该港仓库起火。2024年8月9日14时，A2箱区起火。8月9日15时扑灭。").timeline
    assert [(event.kind, event.hours) for event in timeline.events] == [("fire", 0), ("extinguished", 1)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("集装箱申报重量18吨，实际重量27吨。", {"misdeclaration_type": "weight", "deviation_rate": 0.5}),
        ("该箱申报为20吨瓷砖，夹带5吨烟花爆竹。", {"misdeclaration_type": "category", "deviation_rate": 0.25}),
        ("该箱申报为20吨瓷砖，实为20吨电石。", {"un": "1402", "deviation_rate": None}),
        ("货物为有机过氧化物（UN3103，5.2类），重16吨。", {"un": "3103", "hazard_class": "5.2", "mass_t": 16}),
        (
            "It was declared as 18 tonnes of furniture but held 24,000 kg of calcium hypochlorite (UN 1748).",
            {"declared_name": "furniture", "un": "1748", "deviation_rate": 0.333},
        ),
        (
            "东南风3级，阵风8级，气温零下5度，箱内温度70℃。",
            {"wind_speed_ms": 4.4, "wind_from_deg": 135, "temperature_c": -5},
        ),
        (
            "Winds were NNW at 20 knots, gusting 35 knots, and the temperature was 50°F.",
            {"wind_speed_ms": 10.3, "wind_from_deg": 337.5, "temperature_c": 10},
        ),
        ("潮位4.2米，警戒潮位3.9米。", {"water_level_m": 4.2, "alert_thresholds.water_level_m": 3.9}),
        ("造成2人重伤、3人轻伤，死亡8人，其中港区死亡5人。西区死亡3人。", {"injured": 5, "dead": 8}),
        ("18:37 乘客疏散。无人员伤亡。", {"evacuated": None, "dead": 0, "injured": 0}),
        (
            "One docker was badly injured and five more had minor injuries. Nine lives were lost.",
            {"injured": 6, "dead": 9},
        ),
        ("One driver and two dockers were killed. Later two more people died.", {"dead": 5}),
        ("市防指将防台风应急响应由Ⅱ级提升至Ⅰ级。建议启动Ⅲ级响应。", {"response_level": "I"}),
        ("1号、2号岸桥因变电站停电停止作业。", {("QC2", "status"): "closed", ("Substation", "QC1"): 0.6}),
        (
            "A2箱区6个集装箱烧毁，T3储罐完好。",
            {("A2", "status"): "damaged", ("A2", "damage_ratio"): None, ("T3", "status"): "normal"},
        ),
        (
            "D3箱区一只40英尺冷藏箱起火。货主将次氯酸钙谎报为水处理剂，申报重量20吨，实测重量25吨。",
            {"origin": "D3", "name": "次氯酸钙", "deviation_rate": 0.25},
        ),
        ("4号岸桥倒塌、B2箱区约六成集装箱被毁。", {("QC4", "damage_ratio"): 1, ("B2", "damage_ratio"): 0.6}),
        ("一艘油轮在1号泊位卸货时起火。", {("Berth-1", "status"): None, ("一艘油轮", "status"): "burning"}),
        ("B1箱区过火面积约610平方米。", {("B1", "damage_ratio"): 0.1}),
        (
            "The fire spread to block B4, and crane QC2 was 30% damaged.",
            {("B4", "damage_ratio"): None, ("QC2", "damage_ratio"): 0.3},
        ),
        ("A container near tank 4 caught fire.", {("T4", "status"): None}),
        ("Cargo was moved from block A1 to berth 2.", {("A1", "Berth-2"): 0.6}),
        (
            "3艘消拖船赶赴现场扑救，消防员40名在A2箱区灭火。",
            {("fireboat", "status"): "deployed", ("personnel", "working_on"): "A2"},
        ),
    ],
)
def test_values(text, expected):
    found = values(text)
    assert {key: found.get(key) for key in expected} == expected


@pytest.mark.parametrize(
    ("text", "statuses"),
    [
        ("14时A2箱区起火。16时，A2箱区受损严重。", ["burning"]),
        ("14时A2箱区起火。16时，现场明火全部扑灭。", ["burning", "damaged"]),
        ("14时A2箱区起火，蔓延至B2箱区。16时，B2箱区明火被扑灭。", ["burning"]),
        ("A2箱区起火，随即被扑灭。", ["damaged"]),
        ("14时A2箱区起火。16时A2箱区烧毁。18时A2箱区明火被扑灭。", ["burning", "destroyed"]),
    ],
)
def test_a_facility_burns_until_its_fire_is_said_to_be_out(text, statuses):
    key = Key("facilities", "A2", "status")
    assert [values[key].reading.value for values in built(text).hours.values() if key in values] == statuses


def test_the_ten_scenario_fields():
    text = "9月14日9时，台风“青鸾”袭击浙江省嵊泗县澄湾港区，平均风力11级。A1箱区进水，受灾面积30公顷，造成2人受伤。"
    fields = {field.element.value: field.value for field in read_findings(text).scene}
    assert fields.pop("environment")
    assert fields == {
        "event": "台风“青鸾”",
        "hazard_factor": "台风“青鸾”",
        "exposed": "A1箱区",
        "category": "natural",
        "affected_area": "受灾面积30公顷",
        "casualties": "2人受伤",
        "location": "浙江省舟山市嵊泗县澄湾港区",
        "phase": "response",
        "land_use": "10",
    }


@pytest.mark.parametrize(
    ("name", "facility"),
    [
        ("三号岸桥", "QC3"),
        ("quay crane No. 3", "QC3"),
        ("2#泊位", "Berth-2"),
        ("tank 4", "T4"),
        ("闸口", "Gate"),
        ("仓库", "Warehouse"),
        ("3号堆场", None),
        ("岸桥", None),
        ("2号仓库", None),
        ("container 3", None),
    ],
)
def test_only_a_sure_match_is_linked(name, facility):
    known = Facilities(LAYOUT, {}).named(name)
    assert (known.id if known.linked else None) == facility


def test_two_blasts_stay_two_and_two_sources_of_one_become_one():
    first = "8月9日23时34分06秒发生第一次爆炸，23时34分37秒发生第二次爆炸。10日6时明火被扑灭。"
    timeline = built(first, "An explosion occurred at 23:35 on 9 August. The fire was extinguished at 07:30.").timeline
    told = [(event.kind, len(event.tellings), event.is_disputed) for event in timeline.events if event.kind != "fire"]
    assert told == [("explosion", 1, False), ("explosion", 2, False), ("extinguished", 2, True)]


def test_a_models_inventions_are_flagged_and_never_outrank_the_text():
    text = "14时A2箱区起火，3人死亡。"
    wrong = LossFinding(kind="dead", amount=30, quote="3人死亡", span=Span(10, 14))
    model = Findings(
        losses=[
            LossFinding(kind="dead", amount=9, quote="9人死亡"),
            LossFinding(kind="injured", amount=9, quote="9人受伤"),
        ],
        weather=[WeatherFinding(wind_speed_ms=900, quote=text, span=Span(0, 5))],
    )
    result = built(text, model=model)
    dead, injured = (result.hours[1][Key("losses", "", kind)] for kind in ("dead", "injured"))
    assert (dead.reading.value, [rival.value for rival in dead.support.rivals]) == (3, [9])
    assert (injured.reading.basis, injured.support.is_ungrounded) == ("inferred", True)
    assert "wind_speed_ms is 900" in str(result.timeline.objections[0].problem)
    assert "not in its quotation" in str(finding_problems(wrong)[0])
    assert finding_problems(FacilityFinding(name="A2", status="destroyed", damage_ratio=0.1))


WORDS = """8月9日 次日 23:59 24时 9999 0 -5 , 。 A2 3号 岸桥 tank 起火 爆炸 未 申报为 实际 吨 硝酸铵 UN 风速 米/秒 度
气温 人死亡 % 受损 蔓延至 消防车 辆 到场 启动 Ⅱ级 响应 小时后 UTC+99 at caught fire and the two killed 二〇 万 ( “
1900年 、 因"""


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*WORDS.split(), " ", "\n"]), max_size=40).map("".join))
def test_any_text_gives_true_quotations_and_valid_snapshots(text):
    assert all(finding.span.of(text) == finding.quote for finding in read_findings(text).each())
    result = built(text)
    for hour, settled in result.hours.items():
        assert with_values(hour, {key: one.reading for key, one in settled.items()}, [result.nodes]).hour == hour


@settings(max_examples=25)
@given(st.data())
def test_no_reply_that_fits_the_schema_breaks_the_timeline(data):
    text = "8月9日14时A2箱区起火。"
    figure = st.sampled_from([None, -1.0, 0.0, 0.5, 40.0, 1e300])
    name = st.sampled_from(["", "A2", "A2箱区", "status", "x" * 500])
    common = {"span": st.sampled_from([None, Span(0, 9)]), "time": st.sampled_from([None, "14时", "0001-01-01", "?"])}
    region = st.lists(st.builds(Point, x=st.sampled_from([0, 0.5, 1, 2]), y=st.sampled_from([0, 0.5, 1])), max_size=5)
    shapes = {
        "events": st.builds(Event, facility=name, **common),
        "facilities": st.builds(
            FacilityFinding, name=name, damage_ratio=figure, damaged_area_m2=figure, region=region, **common
        ),
        "units": st.builds(UnitFinding, name=name, working_on=name, service_range_m=figure, **common),
        "cargo": st.builds(CargoFinding, name=name, un=name, hazard_class=name, mass_t=figure, **common),
        "weather": st.builds(
            WeatherFinding, wind_speed_ms=figure, temperature_c=figure, is_threshold=st.booleans(), **common
        ),
        "losses": st.builds(LossFinding, amount=figure.map(lambda amount: amount or 0), **common),
        "links": st.builds(LinkFinding, source=name, target=name, **common),
    }
    reply = Findings(**{group: data.draw(st.lists(shape, max_size=3)) for group, shape in shapes.items()})
    extracts = [Extract("model", reply), Extract("model", reply, 0.0)]
    result = build_timeline([Source(1, "", FILED, text, extracts=extracts, ground_m2=1e4)], LAYOUT, None, {})
    for hour, settled in result.hours.items():
        readings = {key: one.reading for key, one in settled.items()}
        assert values_of(with_values(hour, readings, [result.nodes])).keys() == readings.keys()
