from typing import Any

from django.core.management import CommandParser

from portal.commands import BreakwaterCommand
from portal.jobs.queues import Queue
from portal.supervisor import supervise


class Command(BreakwaterCommand):
    help = "Run workers without the web server, until Ctrl-C or SIGTERM. Any number of these can share a database."
    runs_jobs_here = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", action="append", type=Queue, choices=list(Queue), help="all by default")

    def handle(self, *args: Any, **options: Any) -> None:
        queues = list(dict.fromkeys(options["queue"] or Queue.in_use()))
        supervise(None, queues, lambda _: self.progress(f"Working on: {', '.join(queues)} (Ctrl-C stops it)"))
