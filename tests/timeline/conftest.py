import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from cases.incidents.services import incident_file, incident_update
from cases.terminals.sample import sample_terminal
from cases.terminals.services import terminal_upload

# Fictional, as are all the accounts in these tests.
FIRE = (
    "2024年7月22日14时10分，白鹭湾码头A2箱区一个集装箱起火。该箱申报为20吨塑料助剂，实际装有26吨硝酸铵。"
    "现场气温34℃，西南风，风速8米/秒。14时25分，6辆消防车到达现场，港区启动Ⅲ级应急响应。"
    "15时40分，火势迅速蔓延至B2箱区，3号岸桥受损约40%。截至18时，事故造成4人受伤，无人死亡。"
)


@pytest.fixture
def terminal(operator):
    return terminal_upload(actor=operator, file_name="egret.geojson", data=sample_terminal(), datum="wgs84")


@pytest.fixture
def incident(operator, terminal, worked):
    return worked(lambda: incident_file(actor=operator, title="堆场火灾", narrative=FIRE, terminal=terminal))


@pytest.fixture
def add(operator, incident, worked):
    """Adds an update, or a file, to the incident."""

    def add(narrative="", name=None, data=b""):
        attachments = [SimpleUploadedFile(name, data)] if name else []
        worked(lambda: incident_update(actor=operator, incident=incident, narrative=narrative, attachments=attachments))
        return incident.documents.latest("id")

    return add


@pytest.fixture
def photo(add, monkeypatch):
    monkeypatch.setattr("cases.extraction.tasks.document_read", lambda document: None)  # OCR takes seconds
    buffer = io.BytesIO()
    Image.new("RGB", (400, 200), "grey").save(buffer, "PNG")
    return add(name="drone.png", data=buffer.getvalue()).picture
