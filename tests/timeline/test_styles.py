"""The same kinds of fact as forms, logs, news and speech give them. All the accounts are fictional."""

import pytest

from ml.timeline.rules import read_findings
from ml.timeline.triples import english_triples


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("时间：2026-11-03 02:15\n地点：B5堆场\n简要经过：一危险品箱起火", [("fire", "B5堆场", "2026-11-03 02:15")]),
        ("事发时间：9月18日23:40\n事发地点：C4箱区\n类型：火灾", [("fire", "C4箱区", "9月18日23:40")]),
        ("Location: Block D2\nTime: 06:30\nA container caught fire.", [("fire", "Block D2", "06:30")]),
        ("处置：02:28 消防队到达", [("response", None, "02:28")]),
        ("3点，一个柜子冒烟，没多久就烧起来了。7点火灭了。", [
            ("smoke", "一个柜子", "3点"), ("fire", "一个柜子", "3点"), ("extinguished", None, "7点")
        ]),
        ("8:20，T-102储罐泄漏，8:45起火。", [("fire", "T-102储罐", "8:45"), ("leak", "T-102储罐", "8:20")]),
        ("15时管线爆炸起火。", [("fire", None, "15时"), ("explosion", None, "15时")]),
        ("13时，货物在高温下（当日最高气温39℃）起火。", [("fire", None, "13时")]),
        ("D区堆场起火。起火集装箱装有木炭。", [("fire", "D区堆场", None)]),
    ],
)  # fmt: skip
def test_events(text, expected):
    assert [(event.kind, event.facility, event.time) for event in read_findings(text).events] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("火势扩大，殃及B6堆场。", {("B6堆场", "burning", None)}),
        ("大火烧到岸边的1号岸桥。", {("1号岸桥", "burning", None)}),
        ("烧到了2号仓库，仓库烧塌了一半。", {("2号仓库", "burning", None), ("2号仓库", "damaged", 0.5)}),
        ("5号泊位岸电设施被烧毁。", {("5号泊位", "damaged", None)}),
        ("岸桥3损伤约25%。", {("岸桥3", "damaged", 0.25)}),
        ("B3箱区、B4箱区分别损毁60%和35%。", {("B3箱区", "damaged", 0.6), ("B4箱区", "damaged", 0.35)}),
        ("岸桥QC2停止运行，疏港大道交通中断。", {("岸桥QC2", "closed", None), ("疏港大道", "blocked", None)}),
        (
            "The fire spread to block B5 and crane 2 was 40% damaged.",
            {("block B5", "burning", None), ("crane 2", "damaged", 0.4)},
        ),
    ],
)
def test_facilities(text, expected):
    assert {(state.name, state.status, state.damage_ratio) for state in read_findings(text).facilities} == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("伤亡：2人轻伤，无人死亡", {"injured": 2, "dead": 0}),
        ("3人死亡，另有2人下落不明。", {"dead": 3, "missing": 2}),
        ("1人死亡，3人失踪。次日，2名失踪人员被找到，已确认死亡。", {"dead": 3, "missing": 1}),
        ("2人失踪。次日，2名失踪人员全部获救。", {"missing": 0}),
        ("另有2人受伤。", {}),  # besides a figure that is in another source
        ("It exploded, killing 49 people and injuring more than 200.", {"dead": 49, "injured": 200}),
        ("Two dockworkers were injured.", {"injured": 2}),
    ],
)
def test_tolls(text, expected):
    assert {loss.kind: loss.amount for loss in read_findings(text).losses} == expected


def test_the_casualties_field_keeps_its_denial():
    scene = read_findings("堆场起火。事故未造成人员伤亡。").scene
    assert [field.value for field in scene if field.element == "casualties"] == ["未造成人员伤亡"]


@pytest.mark.parametrize(
    "text",
    [
        "货物申报品名“家具”；经开箱查验为烟花爆竹20吨。",
        "申报为家具，开箱后发现内有烟花爆竹20吨。",
        "报关单上写的是家具，结果里面全是烟花爆竹，有二十来吨。",
    ],
)
def test_declared_and_found_goods(text):
    cargo = [(one.role, one.name, one.mass_t) for one in read_findings(text).cargo]
    assert cargo == [("declared", "家具", None), ("found", "烟花爆竹", 20)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("货主未申报温控要求。", ["temperature_control"]),
        ("The shipper had not declared the goods as dangerous.", ["category"]),
        ("未发现未申报危险品的情况。", []),
        ("如果货主未申报危险品，应予处罚。", []),
    ],
)
def test_an_omission_is_a_misdeclaration_unless_it_is_denied(text, expected):
    assert [one.misdeclaration_type for one in read_findings(text).management] == expected


def test_wind_as_it_is_spoken():
    assert read_findings("风速每秒8米。").weather[0].wind_speed_ms == 8
    assert read_findings("大概六七级西北风。").weather[0].wind_force == 7


def test_an_english_account_gives_triples():
    text = "Fire crews drilled.  Block B4 caught fire. Two workers were injured. Nobody died. A blast damaged crane 2."
    triples = english_triples(text, read_findings(text))
    assert [(one.subject.text, one.relation, one.object.span.of(text)) for one in triples] == [
        ("fire", "hits", "Block B4"),
        ("blast", "hits", "crane 2"),
        ("fire", "has_loss", "Two workers were injured"),
    ]
