from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from cases.graph.building import graph_update
from cases.graph.exporting import WRITERS
from portal.accounts.services import organisation_get_or_create
from portal.commands import BreakwaterCommand, naming


class Command(BreakwaterCommand):
    help = "Write an organisation's knowledge graph as GraphML, or as a zip of CSV files for Neo4j."
    takes_organisation = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a new file, ending in .graphml or .zip")

    def handle(self, *args: Any, **options: Any) -> None:
        path: Path = options["file"]
        if not (write := WRITERS.get(path.suffix.lower().lstrip("."))):
            raise CommandError(f"{path}: the name must end in .graphml or .zip.")
        organisation = organisation_get_or_create(options["org"])
        graph_update(organisation.pk)
        with naming(path), path.open("xb") as file:
            write(organisation.pk, file)
        if options["json"]:
            self.print_json({"file": str(path)})
