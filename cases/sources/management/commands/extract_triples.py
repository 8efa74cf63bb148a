from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.db import connection

from cases.lexicon.extractors import Extractor, active_extractor
from cases.sources.batches import read_batch
from ml.casrel.extractor import wordings
from portal.accounts.models import Organisation
from portal.accounts.services import DEFAULT_ORGANISATION
from portal.commands import BreakwaterCommand
from portal.notices import InputError

LINES_AT_A_TIME = 200  # a model reads them in batches


class Command(BreakwaterCommand):
    help = 'Extract triples from each {"id", "text"} line of a file with the active extractor, and store nothing.'
    uses_database = False  # where there is none yet, nothing has been trained

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--batch", type=Path, required=True, metavar="FILE.jsonl")
        parser.add_argument("--org", default=DEFAULT_ORGANISATION, help="the organisation whose extractor reads it")

    def handle(self, *args: Any, **options: Any) -> None:
        rows = read_batch(options["batch"])
        extractor = _extractor_of(options["org"].strip())
        for start in range(0, len(rows), LINES_AT_A_TIME):
            keys, texts = zip(*rows[start : start + LINES_AT_A_TIME], strict=True)
            for key, found in zip(keys, extractor.extract(texts), strict=True):
                triples = dict.fromkeys(wordings(found))
                if options["json"]:
                    self.print_json({"id": key, "triples": list(triples), "engine": extractor.name})
                else:
                    for triple in triples:
                        self.stdout.write("\t".join((str(key), *triple)))


def _extractor_of(name: str) -> Extractor:
    is_set_up = Organisation._meta.db_table in connection.introspection.table_names()
    if is_set_up and (organisation := Organisation.objects.filter(name=name).first()):
        return active_extractor(organisation.pk)
    if name != DEFAULT_ORGANISATION:
        raise InputError("There is no organisation called %(name)s.", name=name)
    return Extractor()
