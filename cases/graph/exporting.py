"""A whole graph as files for other tools. Rows are written in batches, so memory does not grow with their text."""

import csv
import io
import zipfile
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any
from xml.sax.saxutils import escape

from cases.exports.tables import FORMULA
from graphs.knowledge.models import Entity, Fact
from graphs.knowledge.neo import labels_of, type_of
from graphs.knowledge.store import Edge, Node
from graphs.knowledge.syncing import in_batches


def _entities(organisation_id: int, sent: set[int]) -> Iterator[dict[str, Any]]:
    for row in chain.from_iterable(in_batches(Entity.objects.filter(organisation=organisation_id), Node._fields)):
        sent.add(row["id"])
        yield row


def _facts(organisation_id: int, sent: set[int]) -> Iterator[dict[str, Any]]:
    """Without any that were approved after the entities were written."""
    rows = chain.from_iterable(in_batches(Fact.objects.filter(organisation=organisation_id), Edge._fields))
    return (row for row in rows if row["subject"] in sent and row["object"] in sent)


def write_csv(organisation_id: int, file: IO[bytes]) -> None:
    """A zip of the two files that `neo4j-admin database import` reads."""
    sent: set[int] = set()
    nodes = (
        [row["id"], _inert(row["name"]), _inert(row["context"]), row["concept"], ";".join(labels_of(row["concept"]))]
        for row in _entities(organisation_id, sent)
    )
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        _add_table(archive, "nodes.csv", ["id:ID", "name", "context", "concept", ":LABEL"], nodes)
        edges = (
            [row["subject"], row["object"], type_of(row["relation"]), row["id"], row["sources"]]
            for row in _facts(organisation_id, sent)
        )
        _add_table(archive, "relationships.csv", [":START_ID", ":END_ID", ":TYPE", "id:long", "sources:int"], edges)


def _add_table(archive: zipfile.ZipFile, name: str, header: list[str], rows: Iterator[list[Any]]) -> None:
    with io.TextIOWrapper(archive.open(name, "w", force_zip64=True), "utf-8", newline="") as text:
        csv.writer(text).writerows(chain([header], rows))


def _inert(text: str) -> str:
    """Someone will open these files in a spreadsheet."""
    return f"'{text}" if FORMULA.match(text) else text


def write_graphml(organisation_id: int, file: IO[bytes]) -> None:
    node_keys = {"name": "string", "context": "string", "concept": "string"}
    edge_keys = {"relation": "string", "sources": "int"}

    def data(row: dict[str, Any], keys: dict[str, str]) -> str:
        return "".join(f'<data key="{key}">{escape(str(row[key]))}</data>' for key in keys)

    sent: set[int] = set()
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for target, keys in (("node", node_keys), ("edge", edge_keys)):
        for key, kind in keys.items():
            file.write(f'<key id="{key}" for="{target}" attr.name="{key}" attr.type="{kind}"/>\n'.encode())
    file.write(b'<graph edgedefault="directed">\n')
    for row in _entities(organisation_id, sent):
        file.write(f'<node id="n{row["id"]}">{data(row, node_keys)}</node>\n'.encode())
    for row in _facts(organisation_id, sent):
        ends = f'source="n{row["subject"]}" target="n{row["object"]}"'
        file.write(f'<edge id="e{row["id"]}" {ends}>{data(row, edge_keys)}</edge>\n'.encode())
    file.write(b"</graph>\n</graphml>\n")


WRITERS = {"zip": write_csv, "graphml": write_graphml}
