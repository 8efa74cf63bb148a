from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser, call_command

from portal.jobs.queues import Queue
from portal.notices import InputError
from portal.supervisor import listen, supervise


def _announce(address: str) -> None:
    print(f"Breakwater is at {address} (Ctrl-C stops it)", flush=True)


class Command(BaseCommand):
    help = "Migrate, then run the web server and the workers on 127.0.0.1 until Ctrl-C or SIGTERM."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="0 takes any free port")
        parser.add_argument("--sample", action="store_true", help="add a fictional organisation if there are no users")
        parser.add_argument("--no-workers", action="store_true", help="leave the jobs to `breakwater work`")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            with listen(options["port"]) as listener:
                call_command("migrate", verbosity=0)
                if options["sample"]:
                    call_command("add_sample")
                supervise(listener, [] if options["no_workers"] else Queue.in_use(), _announce)
        except InputError as error:
            raise CommandError(str(error)) from None
