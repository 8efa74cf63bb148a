"""One sentence for each way of telling a cause, a place, a loss or a response."""

import pytest

from ml.extraction.genre import Genre
from ml.extraction.rules import extract_triples


def found(text, relation, genre=Genre.REPORT):
    return {f"{t.subject.text} {t.object.text}" for t in extract_triples(text, genre) if t.relation == relation}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "受暴雨影响，宁海县发生山洪和滑坡，导致村道中断。",
            {"暴雨 山洪", "暴雨 滑坡", "山洪 村道中断", "滑坡 村道中断"},
        ),
        ("货物因受潮自燃，引起木托盘燃烧，进而导致爆炸。", {"受潮 自燃", "自燃 木托盘燃烧", "木托盘燃烧 爆炸"}),
        ("由于水闸失灵，沿河仓库被淹。", {"水闸失灵 沿河仓库被淹"}),
        ("事故的原因是缆绳断裂，导致驳船搁浅。", {"缆绳断裂 驳船搁浅"}),
        ("受台风“青鸾”和冷空气共同影响，舟山出现大风。", {"台风“青鸾” 大风", "冷空气 大风"}),
        ("天文大潮叠加本地强降雨，导致海水倒灌。", {"天文大潮 海水倒灌", "强降雨 海水倒灌"}),
        ("台风“青鸾”的阵风导致电杆折断。", {"台风“青鸾” 阵风", "阵风 电杆折断"}),
        ("暴雨使得宁波、象山等地农田受淹。", {"暴雨 农田受淹"}),
        ("暴雨易引发滑坡等地质灾害及城市内涝。", {"暴雨 滑坡", "暴雨 城市内涝"}),
        ("洪水导致国道228线交通中断，大片农作物受灾。", {"洪水 交通中断", "洪水 农作物受灾"}),
        ("大风来袭，多处围挡被刮落。", {"大风 围挡被刮落"}),
        ("冷空气使台风“青鸾”迅速减弱。", set()),
    ],
)
def test_causes(text, expected):
    assert found(text, "causes") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("台风“青鸾”擦过浙江沿海。", {"台风“青鸾” 浙江沿海"}),
        ("台风“青鸾”在浙江玉环、福建福鼎两次登陆。", {"台风“青鸾” 浙江玉环", "台风“青鸾” 福建福鼎"}),
        ("台风“青鸾”在菲律宾塔拉市（Tala）登陆。", {"台风“青鸾” 菲律宾塔拉市"}),
        ("台风“青鸾”影响最大的地区是塔拉和米罗。", {"台风“青鸾” 塔拉", "台风“青鸾” 米罗"}),
        ("台风“青鸾”给浙江特别是台州的渔业造成损失。", {"台风“青鸾” 浙江", "台风“青鸾” 台州"}),
        ("大暴雨主要出现在宁波、绍兴。", {"大暴雨 宁波", "大暴雨 绍兴"}),
        ("一艘拖轮在长江口水域与驳船发生碰撞。", {"碰撞 长江口水域"}),
        ("在象山，巨浪造成2人受伤。", {"巨浪 象山"}),
        ("大风引发的风暴潮导致舟山海水倒灌。", {"海水倒灌 舟山"}),
        ("干旱。高危险区集中在华北。", set()),
    ],
)
def test_places(text, expected):
    assert found(text, "hits") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("象山县有30间房屋倒塌。台风已经远离。", {"台风 30间房屋倒塌"}),
        ("受台风“青鸾”影响，台州遭遇暴雨，3人受伤。", {"台风“青鸾” 3人受伤"}),
        ("泄漏引发爆炸。事故造成2人受伤。", {"爆炸 2人受伤"}),
        ("洪水造成3个县、17个乡镇受灾。", {"洪水 3个县、17个乡镇受灾"}),
        ("洪水损坏护岸12处、3公里。", {"洪水 损坏护岸12处、3公里"}),
        ("受大雾影响，多家航空公司取消40个航班。", {"大雾 取消40个航班"}),
        ("大火迫使200人疏散至附近学校。", {"大火 200人疏散"}),
        ("火灾中40人安全撤出、2人受伤。", {"火灾 2人受伤"}),
        ("浙江省死亡5人，其中台州市3人；倒塌房屋90间。", {"浙江省 死亡5人", "浙江省 倒塌房屋90间"}),
        ("航运方面舟山市有9条航线停航。", {"舟山市 9条航线停航"}),
    ],
)
def test_losses(text, expected):
    assert found(text, "has_loss") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("市防指会商研判，决定启动防汛Ⅲ级应急响应。", {"市防指 防汛Ⅲ级应急响应"}),
        ("市气象局将台风三级应急响应变更为台风二级应急响应。", {"市气象局 台风二级应急响应"}),
        ("记者从舟山海事局获悉，该局已启动防台二级响应。", {"舟山海事局 防台二级响应"}),
        ("市防指维持防风Ⅱ级、防汛Ⅲ级应急响应。", {"市防指 防风Ⅱ级", "市防指 防汛Ⅲ级应急响应"}),
        ("区防办启动防暴雨关注级应急响应。", {"区防办 防暴雨关注级应急响应"}),
    ],
)
def test_responses(text, expected):
    assert found(text, "activates") == expected


def test_a_finding_of_fault_is_no_duty():
    assert not found("镇政府未按规定及时组织群众避险，未按规定安排专人负责。", "has_duty", None)


def test_a_matter_that_a_body_sees_to_is_its_duty():
    assert found("避险船员的食宿由县民政局负责保障。", "has_duty", Genre.PLAN) == {"县民政局 避险船员的食宿"}


def test_a_symbol_before_a_body_is_no_part_of_its_name():
    assert found("😀市港航局负责疏散锚地船舶。", "has_duty", Genre.PLAN) == {"市港航局 疏散锚地船舶"}
