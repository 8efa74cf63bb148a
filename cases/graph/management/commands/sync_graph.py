from typing import Any

from django.core.management import CommandError, CommandParser

from cases.graph.building import graph_update
from cases.graph.services import documents_mark_all
from graphs.knowledge.models import Entity, Fact
from graphs.knowledge.neo import Unavailable, is_configured
from graphs.knowledge.syncing import graph_sync
from portal.accounts.models import Organisation
from portal.commands import BreakwaterCommand


class Command(BreakwaterCommand):
    help = "Bring every organisation's knowledge graph into step with review, and Neo4j's copy with that."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--org", help="only this organisation")
        parser.add_argument("--rebuild", action="store_true", help="make Neo4j's copy anew")
        parser.add_argument("--reread", action="store_true", help="first go through every approved triple again")

    def handle(self, *args: Any, **options: Any) -> None:
        organisations = Organisation.objects.order_by("id")
        if options["org"] and not (organisations := organisations.filter(name=options["org"])):
            raise CommandError(f"There is no organisation called {options['org']}.")
        if options["rebuild"] and not is_configured():
            raise CommandError("There is no Neo4j to rebuild: BREAKWATER_NEO4J_URL is not set.")
        for organisation in organisations:
            if options["reread"]:
                documents_mark_all(organisation.pk)
            graph_update(organisation.pk)
        for organisation in organisations:
            try:
                if is_configured():
                    graph_sync(organisation.pk, rebuild=options["rebuild"])
            except Unavailable as error:
                raise CommandError(f"Neo4j is unavailable, so pages answer from SQL: {error}") from None
            entities, facts = (model.objects.filter(organisation=organisation).count() for model in (Entity, Fact))
            if options["json"]:
                counts = {"entities": entities, "facts": facts, "neo4j": is_configured()}
                self.print_json({"organisation": organisation.name, **counts})
            else:
                self.stdout.write(f"{organisation}: {entities} entities, {facts} facts")
