from typing import Any

from django.core.management import CommandError, CommandParser

from cases.exchange.exporting import Selection, entries_export
from cases.exchange.formats import as_json
from cases.exchange.models import Format, LabelImport
from graphs.sources.models import Document
from portal.accounts.services import organisation_get_or_create
from portal.commands import BreakwaterCommand


class Command(BreakwaterCommand):
    help = "Print passages with their triples as Label Studio or CasRel JSON."
    takes_organisation = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("format", choices=Format.values)
        parser.add_argument(
            "--select",
            choices=Selection.values,
            help="approved (the default), complete passages only, or standing: approved and pending alike",
        )
        parser.add_argument("--import", type=int, metavar="ID", help="only this import; by default, all that stands")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["import"] is None:
            documents = Document.objects.for_organisation(organisation_get_or_create(options["org"]))
        elif upload := LabelImport.objects.filter(pk=options["import"]).first():
            documents = Document.objects.filter(pk__in=upload.entries.values("document"))
        else:
            raise CommandError(f"There is no import {options['import']}.")
        selection = Selection(options["select"] or (Selection.STANDING if options["import"] else Selection.APPROVED))
        for piece in as_json(entries_export(documents, Format(options["format"]), selection)):
            self.stdout.write(piece, ending="")
