from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from cases.incidents.importing.services import (
    events_preview,
    events_read,
    import_confirm,
    import_preview,
    import_upload,
)
from ml.tables import read_limited
from portal.accounts.services import organisation_get_or_create
from portal.commands import BreakwaterCommand, naming
from portal.web.wording import say


class Command(BreakwaterCommand):
    help = "File past events from a CSV or Excel table. Rows with errors are listed and left out."
    takes_organisation = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--preview", action="store_true", help="show what would be filed, and file nothing")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        organisation = organisation_get_or_create(options["org"])
        result: dict[str, Any]
        with naming(file), file.open("rb") as table:
            data = read_limited(table)
            if options["preview"]:
                preview = events_preview(organisation, events_read(organisation=organisation, data=data))
                rows = [event.model_dump(mode="json", exclude={"line", "key", "errors"}) for event in preview.new]
                result = preview.summary() | {"added": 0, "events": rows}
            else:
                upload = import_upload(actor=None, organisation=organisation, name=file.name, data=data)
                result = import_preview(upload).summary()
                import_confirm(actor=None, upload=upload)
                upload.refresh_from_db()
                if upload.job and upload.job.error:
                    raise CommandError(f"{file}: {say(upload.job.error)}")
                result["added"] = upload.added
        if options["json"]:
            self.print_json(result)
        else:
            for wrong in result["errors"]:
                self.stdout.write(f"Row {wrong['row']}: {' '.join(wrong['errors'])}")
            self.stdout.write("{new} new, {known} there already, {added} filed.".format(**result))
        if result["errors"]:
            raise CommandError(f"{file}: rows with errors: {len(result['errors'])}.")
