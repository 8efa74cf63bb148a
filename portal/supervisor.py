"""Starts the web server and one worker cluster per queue, and stops them all together."""

import logging
import os
import resource
import secrets
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import psutil
from django.db import DatabaseError, connection

from portal.jobs.presence import GROUP_VARIABLE
from portal.jobs.queues import Queue
from portal.jobs.services import jobs_sweep, swept
from portal.notices import InputError

SWEEP_SECONDS = 5
GRACE_SECONDS = 3
logger = logging.getLogger(__name__)


def listen(port: int) -> socket.socket:
    """Take the port first, so that a clash is reported before anything else starts. Port 0 takes any free one."""
    try:
        return socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise InputError("Port %(port)s cannot be used: %(cause)s", port=port, cause=str(error)) from None


class Family:
    """Processes that end with this one, however it ends."""

    def __init__(self) -> None:
        # The first member kills the whole process group when its input closes, as it does even after our SIGKILL.
        self.keeper = subprocess.Popen(["sh", "-c", "read _; kill -KILL 0"], stdin=subprocess.PIPE, process_group=0)
        self.members: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str, command: list[str], **options: Any) -> int:
        options |= {"stdin": subprocess.DEVNULL, "process_group": self.keeper.pid}
        self.members[name] = subprocess.Popen([sys.executable, "-m", *command], **options)
        return self.members[name].pid

    def stop(self) -> None:
        """A job that is cut short here stored nothing, and starts again later."""
        descendants = [each for each in psutil.Process().children(recursive=True) if each.pid != self.keeper.pid]
        for process in descendants:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        _, stubborn = psutil.wait_procs(descendants, timeout=GRACE_SECONDS)
        self.keeper.communicate()
        psutil.wait_procs(stubborn, timeout=1)


def _start_web(family: Family, listener: socket.socket) -> None:
    # An upload of a whole folder holds one open file for each plan.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 10_240), most_files))
    web = ["gunicorn", "portal.wsgi", f"--bind=fd://{listener.fileno()}", "--preload"]
    web += ["--workers=2", "--threads=4", "--timeout=120", "--log-level=warning", "--no-control-socket"]
    family.start("web server", web, pass_fds=[listener.fileno()])


def _start_workers(family: Family, queue: Queue, group: str) -> None:
    environment = os.environ | {"Q_CLUSTER_NAME": queue, GROUP_VARIABLE: group}
    cluster = psutil.Process(family.start(f"{queue} worker", ["portal", "qcluster", "--skip-checks"], env=environment))
    # Long work gives way to pages and forecasts. The cluster has not forked yet, so its workers inherit this.
    if queue != Queue.INTERACTIVE:
        cluster.nice(min(19, cluster.nice() + (15 if queue == Queue.TRAINING else 5)))


def _answers(address: str) -> bool:
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{address}healthz", timeout=1):
            return True
    except OSError as error:
        return isinstance(error, urllib.error.HTTPError)


def _sweep(group: str, *, stopped_on_purpose: bool = False) -> None:
    try:
        jobs_sweep(group, stopped_on_purpose=stopped_on_purpose)
    except DatabaseError:
        logger.exception("The job sweep failed.")
        connection.close()


def supervise(listener: socket.socket | None, queues: Sequence[Queue], on_ready: Callable[[str], None]) -> None:
    """Serve until a signal arrives. If one part dies, stop the rest, so that a service manager can restart us."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/" if listener else ""
    family, group = Family(), f"{socket.gethostname()}-{secrets.token_hex(2)}"
    ready, next_sweep = False, 0.0
    try:
        if listener:
            _start_web(family, listener)
        for queue in queues:
            _start_workers(family, queue, group)
        while not stopping.wait(0.2):
            for name, child in family.members.items():
                if child.poll() is not None and not stopping.is_set():
                    raise InputError("The %(part)s stopped with status %(status)s.", part=name, status=child.returncode)
            if not ready and (ready := not listener or _answers(address)):
                on_ready(address)
            if time.monotonic() >= next_sweep:
                next_sweep = time.monotonic() + SWEEP_SECONDS
                _sweep(group)
                swept.send_robust(None)
    finally:
        family.stop()
        _sweep(group, stopped_on_purpose=stopping.is_set())
