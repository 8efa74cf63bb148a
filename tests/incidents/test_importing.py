import io
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from cases.incidents.importing import tasks
from cases.incidents.importing.times import TimeReader
from cases.incidents.models import Incident
from ml.tables import tidy
from portal.jobs.models import Job
from portal.notices import InputError
from portal.notifications.models import Notification

ZONE = ZoneInfo("Asia/Shanghai")
TABLE = """历史事件台账,,
序号,事件名称,发生时间,事件经过
1,台风烟花,2021年7月25日12时30分,台风“烟花”在舟山登陆，造成2人受伤。

2,堆场火灾,2020/5/3,堆场起火。
3,,昨天,没有标题。
4,堆场火灾,2020-05-03,堆场起火。
"""


def read(cell, *others):
    return TimeReader([cell, *others], ZONE).read(cell)


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "2021-07-25 14:30",
            "2021/7/25 14:30:00",
            "2021.7.25 14:30",
            "２０２１－０７－２５　１４：３０",
            "202107251430",
        ),
        *("2021年7月25日14时30分许", "2021年07月25日（星期日）下午2点半", "25/07/2021 14:30", "7/25/2021 2:30 PM"),
        *("25 Jul 2021 14:30", "2021-07-25T06:30:00Z", "2021-07-25 15:30 GMT+9", "44402.604166667"),
    ],
)
def test_a_time_however_it_is_written(cell):
    assert read(cell) == datetime(2021, 7, 25, 14, 30, tzinfo=ZONE)


@pytest.mark.parametrize(
    "cell",
    [
        "2021年7月",
        "7月25日",
        "14:30",
        "21/7/25",
        "2021-02-30",
        "2021-25-07",
        "2021-07-25 14:30 CST",
        "2021年7月25日晚上12点",
    ],
)
def test_a_time_that_is_not_whole_and_sure_is_refused(cell):
    with pytest.raises(InputError, match="not a whole date"):
        read(cell)


def test_the_column_says_whether_the_day_comes_first():
    assert read("03/04/2021", "25/07/2021").month == 4
    assert read("03/04/2021", "07/25/2021").month == 3
    for others in ([], ["25/07/2021", "07/25/2021"]):
        with pytest.raises(InputError, match="either way"):
            read("03/04/2021", *others)


@settings(max_examples=150)
@given(st.text("0129-/.: 年月日时分下午TZ+e", max_size=22))
def test_any_cell_gives_a_time_or_a_message(cell):
    try:
        assert 1900 < read(cell).astimezone(ZONE).year <= 3000
    except InputError as error:
        assert cell in str(error)


def test_preview_then_file_and_never_twice(api_as, operator, regulator, worked, monkeypatch):
    client = api_as(operator)

    def upload(name, data):
        return client.post(
            "/api/incident-imports/", {"file": SimpleUploadedFile(name, data)}, format="multipart"
        ).json()

    preview = upload("台账.csv", TABLE.replace("台账,,", "台账").encode("gbk"))
    assert (preview["new"], preview["known"], Incident.objects.count()) == (2, 1, 0)
    assert [(each["row"], len(each["errors"])) for each in preview["errors"]] == [(6, 2)]

    monkeypatch.setattr(tasks, "ROWS_PER_WRITE", 1)
    monkeypatch.setattr(tasks, "WRITES_PER_JOB", 1)
    address = f"/api/incident-imports/{preview['id']}/"
    worked(lambda: client.post(f"{address}confirm/"))
    assert client.post(f"{address}confirm/").status_code == 409
    assert {key: client.get(address).json()[key] for key in ("status", "added")} == {"status": "done", "added": 2}
    assert list(Job.objects.values_list("queue", flat=True)) == ["imports"] * 4
    typhoon = Incident.objects.for_user(regulator).get(title="台风烟花")
    assert (typhoon.is_live, typhoon.extraction) == (False, "done")
    assert typhoon.occurred_at == datetime(2021, 7, 25, 12, 30, tzinfo=ZONE)
    assert typhoon.documents.get().proposals.filter(status="pending", filed_by=operator).exists()
    assert {"triple", "element", "snapshot"} == set(typhoon.documents.get().proposals.values_list("kind", flat=True))
    assert not Notification.objects.exists()

    book, saved = Workbook(), io.BytesIO()
    book.active.append(["Title", "Date", "What happened"])
    book.active.append(["堆场火灾", datetime(2020, 5, 3), "堆场起火。"])
    book.active.append(["溢油", None, "泊位溢油。"])
    book.save(saved)
    again = upload("ledger.xlsx", saved.getvalue())
    assert (again["known"], [each["title"] for each in again["first"]]) == (1, ["溢油"])


def test_the_page_names_a_missing_column_and_lists_errors_by_row(pages_as, operator):
    def upload(text):
        table = SimpleUploadedFile("a.csv", text.encode())
        return pages_as(operator).post("/incidents/imports/", {"table": table}, follow=True)

    assert "no column headed" in upload("标题,备注\n甲,乙").text
    page = upload("标题,经过,码头,日期\n<b>甲</b>,起火,不存在,\n乙,起火,,2999-01-01")
    assert "&lt;b&gt;甲" in page.text
    assert "“不存在” is not the name" in page.text
    assert "cannot lie in the future" in page.text


def test_a_compound_emoji_keeps_its_joiner_and_a_stray_one_goes():
    assert tidy("👩\u200d🚒到\u200d场\x07 ❤\ufe0f\u200d🔥\u200d") == "👩\u200d🚒到场 ❤\ufe0f\u200d🔥"
