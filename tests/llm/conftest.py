"""A stand-in for an OpenAI-compatible server, on a loopback port of its own."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from cases.extraction.setup import model_choose
from cases.incidents.models import Incident
from cases.incidents.services import incident_file
from ml.llm import endpoint
from portal.accounts.models import User


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def instructions(self):
        return self.body["messages"][0]["content"]

    @property
    def material(self):
        content = self.body["messages"][1]["content"]
        return content if isinstance(content, str) else content[-1]["text"]

    @property
    def text(self):
        """The piece to be read, without the examples."""
        return self.material.partition("TEXT\n")[2].rpartition("\n")[0]

    @property
    def question(self):
        if isinstance(self.body["messages"][1]["content"], list):
            return "picture"
        return "triples" if '"triples"' in self.instructions else "findings"


@dataclass
class Response:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    stalls: bool = False


def says(content, finish_reason="stop", prompt_tokens=100):
    text = content if isinstance(content, str | None) else json.dumps(content, ensure_ascii=False)
    choice = {"message": {"content": text}, "finish_reason": finish_reason}
    return Response({"choices": [choice], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 10}})


def nothing(call):
    return says({"triples": []} if call.question == "triples" else {"events": []})


class Server(ThreadingHTTPServer):
    """Set `answer` to a function from a Call to a Response, or give `script` the responses in order."""

    says, nothing, Response = staticmethod(says), staticmethod(nothing), Response

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/v1"
        self.calls, self.answer, self.closing = [], nothing, threading.Event()

    def script(self, *responses):
        left = list(responses)
        self.answer = lambda call: left.pop(0) if len(left) > 1 else left[0]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        call = Call(self.path, dict(self.headers), json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.calls.append(call)
        response = self.server.answer(call)
        if response.stalls:
            self.server.closing.wait(5)
            return
        self.send_response(response.status)
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((response.body if isinstance(response.body, str) else json.dumps(response.body)).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def waits(monkeypatch):
    """The pauses between tries, which are noted and not taken."""
    noted = []
    monkeypatch.setattr(endpoint, "time", SimpleNamespace(sleep=noted.append, monotonic=endpoint.time.monotonic))
    return noted


@pytest.fixture
def serve(waits):
    started = []

    def start():
        started.append(server := Server())
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        return server

    yield start
    for server in started:
        server.closing.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def manager(company):
    """The admin of the organisation that files the incidents."""
    return User.objects.create(username="manager", organisation=company, is_admin=True)


@pytest.fixture
def connected(server, manager):
    """The server, as that organisation's endpoint."""
    model_choose(actor=manager, engine="endpoint", address=server.address, model="small")
    return server


@pytest.fixture
def file_incident(worked, operator):
    def file(narrative, actor=operator, **options):
        incident = worked(lambda: incident_file(actor=actor, title="演练", narrative=narrative, **options))
        return Incident.objects.get(pk=incident.pk)

    return file


@pytest.fixture
def triple():
    def stated(quote, subject, target, relation="has_loss", concepts=("event", "loss")):
        ends = {"subject": subject, "subject_concept": concepts[0], "object": target, "object_concept": concepts[1]}
        return {"quote": quote, "relation": relation, **ends}

    return stated
