import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from graphs.plans.models import Plan
from graphs.plans.search import Query


def found(words):
    return [hit.plan_id for hit in Query(words).search(Plan.objects.all())]


@pytest.mark.parametrize(
    ("words", "is_found"),
    [
        *[
            (words, True)
            for words in ("泊", "锚地", "岸桥", "组织船舶离泊", "岸桥 船舶", "ii级响应", "１０人", "3人以上、10")
        ],
        *[
            (words, False)
            for words in ("桥岸", "岸桥 海啸", "III级", "0人以上", "风暴", '" OR *', "'; --", "%", "\x00")
        ],
    ],
)
def test_words_are_found_wherever_they_stand(add_plan, words, is_found):
    plan = add_plan(closing="防范台风、暴雨，开放锚\n地。")
    assert found(words) == ([plan.pk] if is_found else [])


def test_search_agrees_with_a_plain_scan(add_plan):
    chance, letters = random.Random(1), "甲乙丙丁戊己庚辛"
    plans = [add_plan(closing="".join(chance.choices(letters, k=length))) for length in (30, 300, 1500)]
    for _ in range(150):
        word = "".join(chance.choices(letters, k=chance.randint(1, 4)))
        assert set(found(word)) == {plan.pk for plan in plans if word in plan.document.text}
    tail = plans[2].document.text[-1500:]
    assert all(plans[2].pk in found(tail[at : at + 12]) for at in range(0, 1488, 7))


def test_a_title_outranks_many_mentions_which_outrank_one(add_plan):
    once, titled = add_plan(closing="联系宁波。"), add_plan(place="宁波市")
    often = add_plan(closing=("联系宁波。" + "补充说明，" * 70 + "\n") * 3)
    assert found("宁波") == [titled.pk, often.pk, once.pk]


def test_the_page_marks_the_words_and_escapes_the_rest(add_plan, pages_as, regulator):
    plan = add_plan(closing="𠮷<b>锚地</b>开放。")
    client = pages_as(regulator)
    page = client.get("/plans/", {"q": "锚地"})
    assert '𠮷&lt;b&gt;<mark class="">锚地</mark>&lt;/b&gt;' in page.text
    assert page.context["rows"][0]["excerpts"][0]["span"].of(plan.document.text) == "锚地"
    assert "at most 6 words" in client.get("/plans/", {"q": "一 二 三 四 五 六 七"}).text


def test_filters(add_plan, pages_as, regulator):
    zhoushan, shenzhen = add_plan(), add_plan(place="深圳市")
    Plan.objects.filter(pk=shenzhen.pk).update(hazards=["marine"], status="approved")

    def listed(**filters):
        return [row["plan"] for row in pages_as(regulator).get("/plans/", filters).context["rows"]]

    assert listed(region="330000") == listed(hazard="meteorological") == listed(status="pending") == [zhoushan]
    assert listed(hazard="storm_surge") == listed(region="440300", q="岸桥") == [shenzhen]
    assert listed(tier="city") == [shenzhen, zhoushan]
    assert listed(tier="town") == listed(hazard="nonsense") == []


def test_more_plans_take_no_more_queries(add_plan, pages_as, regulator):
    client = pages_as(regulator)

    def count():
        with CaptureQueriesContext(connection) as queries:
            for address in ("/plans/", "/plans/?q=岸桥", "/plans/coverage/"):
                client.get(address)
        return len(queries)

    add_plan()
    count()  # the first request also stores the user's language
    few = count()
    for place in ("宁波市", "温州市", "台州市"):
        add_plan(place=place)
    assert count() == few
