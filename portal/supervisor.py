"""Starts the web server and one worker cluster per queue, and stops them all together."""

import logging
import os
import resource
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from contextlib import suppress

import psutil
from django.db import DatabaseError, connection

from portal.jobs.queues import Queue
from portal.jobs.services import jobs_sweep
from portal.notices import InputError

SWEEP_SECONDS = 15
GRACE_SECONDS = 3
logger = logging.getLogger(__name__)


def listen(port: int) -> socket.socket:
    """Take the port first, so that a clash is reported before anything else starts. Port 0 takes any free one."""
    try:
        return socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise InputError("Port %(port)s cannot be used: %(cause)s", port=port, cause=str(error)) from None


def _start(listener: socket.socket) -> dict[str, subprocess.Popen[bytes]]:
    # An upload of a whole folder holds one open file for each plan.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 10_240), most_files))
    web = [sys.executable, "-m", "gunicorn", "portal.wsgi", f"--bind=fd://{listener.fileno()}", "--preload"]
    web += ["--workers=2", "--threads=4", "--timeout=120", "--log-level=warning", "--no-control-socket"]
    children = {"web server": subprocess.Popen(web, pass_fds=[listener.fileno()])}
    for queue in Queue:
        children[f"{queue} worker"] = subprocess.Popen(
            [sys.executable, "-m", "portal", "qcluster", "--skip-checks"], env=os.environ | {"Q_CLUSTER_NAME": queue}
        )
    # Long work gives way to pages and forecasts. The clusters have not forked yet, so their workers inherit this.
    for queue in (Queue.SCHEDULES, Queue.IMPORTS, Queue.LLM, Queue.TRAINING):
        cluster = psutil.Process(children[f"{queue} worker"].pid)
        cluster.nice(min(19, cluster.nice() + 5))
    return children


def _stop_descendants() -> None:
    """A job that is cut short here stored nothing, and the sweep restarts it next time."""
    descendants = psutil.Process().children(recursive=True)
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for process in descendants:
            with suppress(psutil.NoSuchProcess):
                stop(process)
        _, descendants = psutil.wait_procs(descendants, timeout=GRACE_SECONDS)


def _answers(address: str) -> bool:
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{address}healthz", timeout=1):
            return True
    except OSError as error:
        return isinstance(error, urllib.error.HTTPError)


def supervise(listener: socket.socket, on_ready: Callable[[str], None]) -> None:
    """Serve until a signal arrives. If one part dies, stop the rest, so that a service manager can restart us."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
    ready, next_sweep = False, 0.0
    try:
        children = _start(listener)
        while not stopping.wait(0.2):
            for name, child in children.items():
                if child.poll() is not None and not stopping.is_set():
                    raise InputError("The %(part)s stopped with status %(status)s.", part=name, status=child.returncode)
            if not ready and (ready := _answers(address)):
                on_ready(address)
            if time.monotonic() >= next_sweep:
                next_sweep = time.monotonic() + SWEEP_SECONDS
                try:
                    jobs_sweep()
                except DatabaseError:
                    logger.exception("The job sweep failed, and will be tried again.")
                    connection.close()
    finally:
        _stop_descendants()
