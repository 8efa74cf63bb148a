from pathlib import Path
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.management import CommandError, CommandParser

from cases.exchange.importing import labels_import
from ml.tables import read_limited
from portal.accounts.models import User
from portal.commands import BreakwaterCommand, naming
from portal.jobs.models import Job
from portal.web.wording import say


class Command(BreakwaterCommand):
    help = "Send the triples of a Label Studio or CasRel file to review. Entries with errors are listed and left out."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--user", required=True, help="who imports it, and so can never approve it")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if not (actor := User.objects.filter(username=options["user"]).first()):
            raise CommandError(f"There is no user {options['user']}.")
        with naming(file), file.open("rb") as labels:
            try:
                upload = labels_import(actor=actor, name=file.name, data=read_limited(labels))
            except PermissionDenied as refusal:
                raise CommandError(str(refusal)) from None
        job = Job.objects.get(pk=upload.job_id or 0)
        if job.error:
            raise CommandError(f"{file}: {say(job.error)}")
        tally: Any = job.result
        errors = [{"entry": each["entry"], "error": say(each["error"])} for each in tally["errors"]]
        result = {"id": upload.pk, "format": upload.format, **tally, "errors": errors}
        if options["json"]:
            self.print_json(result)
        else:
            for each in errors:
                self.stdout.write("Entry {entry}: {error}".format(**each))
            summary = "Import {id}: {entries} entries with {triples} triples await review; {known} were there already."
            self.stdout.write(summary.format(**result))
        if errors:
            raise CommandError(f"{file}: entries with errors: {len(errors)}.")
