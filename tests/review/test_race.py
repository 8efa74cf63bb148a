"""Two reviewers in two real processes decide the same items at the same moment."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

from django.db import connection

REVIEWER = """
import json, sys, django
django.setup()
from cases.review import services
from graphs.proposals.models import Proposal
from portal.accounts.models import User
from portal.audit.models import AuditEvent
from portal.errors import Conflict

actor, decide = User.objects.get(username=sys.argv[1]), getattr(services, sys.argv[2])
for item in list(Proposal.objects.order_by("id")):
    print("ready", flush=True)
    input()
    try:
        decide(actor=actor, proposal=item)
        print("saved", flush=True)
    except Conflict as error:
        print(error, flush=True)
input()
stored = Proposal.objects.order_by("id").values_list("status", "decided_by__username")
print(json.dumps([list(stored), AuditEvent.objects.filter(target_type="proposals.proposal").count()]))
"""
REVIEWERS = {"regulator": ("proposal_approve", "approved"), "colleague": ("proposal_reject", "rejected")}


def shared_database(folder):
    if connection.vendor == "postgresql":
        return urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{connection.settings_dict['NAME']}").geturl()
    with closing(sqlite3.connect(folder / "copy.sqlite3")) as copy:  # the tests' own is in memory
        connection.connection.backup(copy)
        copy.execute("PRAGMA journal_mode=WAL")
    return f"sqlite:///{folder / 'copy.sqlite3'}"


def test_exactly_one_of_two_processes_decides_each_item(transactional_db, many, regulator, colleague, tmp_path):
    items = many(12, live=True)
    environment = os.environ | {"DATABASE_URL": shared_database(tmp_path), "DJANGO_SETTINGS_MODULE": "tests.settings"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": environment}
    with ExitStack() as stack:
        processes = {
            name: stack.enter_context(subprocess.Popen([sys.executable, "-c", REVIEWER, name, service], **pipes))
            for name, (service, _) in REVIEWERS.items()
        }

        def hear():
            return {name: process.stdout.readline().strip() for name, process in processes.items()}

        def go():
            for process in processes.values():
                print(file=process.stdin, flush=True)
            return hear()

        expected = []
        for _ in items:
            assert set(hear().values()) == {"ready"}
            said = go()
            [winner] = [name for name, answer in said.items() if answer == "saved"]
            assert sum(f"already been decided by {winner}" in answer for answer in said.values()) == 1
            expected.append([REVIEWERS[winner][1], winner])
        assert json.loads(go()["regulator"]) == [expected, len(items)]
