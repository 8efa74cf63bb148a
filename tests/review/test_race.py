"""Two reviewers in two real processes decide the same items at the same moment."""

import multiprocessing
import sqlite3
from contextlib import closing

from django.db import connections

from cases.review.services import proposal_approve, proposal_reject
from graphs.proposals.models import Proposal
from portal.audit.models import AuditEvent
from portal.errors import Conflict

PATIENCE = 60  # seconds


def shared_database(folder):
    """Settings with which another process reaches the same data."""
    own = connections["default"]
    if own.vendor == "postgresql":
        own.close()  # or the children would inherit its socket
        return own.settings_dict
    with closing(sqlite3.connect(folder / "copy.sqlite3")) as copy:  # the tests' own is in memory
        own.connection.backup(copy)
        copy.execute("PRAGMA journal_mode=WAL")
    return own.settings_dict | {"NAME": str(folder / "copy.sqlite3")}


def review(database, actor, decide, together, reports):
    connections["default"] = type(connections["default"])(database)
    said = []
    for item in list(Proposal.objects.order_by("id")):
        together.wait(PATIENCE)
        try:
            decide(actor=actor, proposal=item)
            said.append("saved")
        except Conflict as error:
            said.append(str(error))
    together.wait(PATIENCE)
    stored = list(Proposal.objects.order_by("id").values_list("status", "decided_by__username"))
    reports.put((actor.username, said, stored, AuditEvent.objects.filter(target_type="proposals.proposal").count()))


def test_exactly_one_of_two_processes_decides_each_item(transactional_db, many, regulator, colleague, tmp_path):
    items = many(12, live=True)
    forking = multiprocessing.get_context("fork")  # a new interpreter would take seconds to load the product
    database, together, reports = shared_database(tmp_path), forking.Barrier(2), forking.Queue()
    processes = [
        forking.Process(target=review, args=(database, actor, decide, together, reports), daemon=True)
        for actor, decide in [(regulator, proposal_approve), (colleague, proposal_reject)]
    ]
    for process in processes:
        process.start()
    for name, said, stored, events in [reports.get(timeout=PATIENCE) for _ in processes]:
        assert events == len(items)
        for answer, (status, winner) in zip(said, stored, strict=True):
            assert status == {"regulator": "approved", "colleague": "rejected"}[winner]
            assert answer == "saved" if winner == name else f"already been decided by {winner}" in answer
    for process in processes:
        process.join()
