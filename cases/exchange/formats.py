"""Whole files: a JSON array, or JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import ValidationError

from cases.exchange import casrel, label_studio
from cases.exchange.examples import Example
from cases.exchange.models import Format
from ml.documents.decoding import decode_text
from portal.notices import InputError

MAX_ENTRIES = 50_000
READERS = {Format.LABEL_STUDIO: label_studio.read, Format.CASREL: casrel.read}
WRITERS = {Format.LABEL_STUDIO: label_studio.write, Format.CASREL: casrel.write}


def entries_of(data: bytes) -> list[Any]:
    """One JSON value after another. An array stands for its elements."""
    text, decoder = decode_text(data), json.JSONDecoder(parse_constant=lambda _name: None)
    entries: list[Any] = []
    at = _skip_space(text, 0)
    while at < len(text):
        try:
            value, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise InputError("Line %(line)s is not valid JSON.", line=error.lineno) from None
        except (RecursionError, ValueError):
            raise InputError("Line %(line)s is not valid JSON.", line=text.count("\n", 0, at) + 1) from None
        entries += value if isinstance(value, list) else [value]
        at = _skip_space(text, at)
        if len(entries) > MAX_ENTRIES:
            raise InputError("The file has more than %(limit)s entries. Split it.", limit=MAX_ENTRIES)
    if not entries:
        raise InputError("The file is empty.")
    return entries


def _skip_space(text: str, at: int) -> int:
    while at < len(text) and text[at].isspace():
        at += 1
    return at


def format_of(entries: list[Any]) -> Format:
    for keys in (entry.keys() for entry in entries if isinstance(entry, dict)):
        if keys & {"triple_list", "spo_list", "triples"}:
            return Format.CASREL
        if "data" in keys:
            return Format.LABEL_STUDIO
    raise InputError("This is neither Label Studio's JSON export nor CasRel's JSON with a triple_list.")


def example_of(entry: Any, form: Format) -> Example:
    try:
        stored = json.dumps(entry, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):  # half a surrogate pair, or an endless number
        stored = b""
    if not stored or b"\\u0000" in stored.replace(b"\\\\", b""):
        raise InputError("It holds a character or a value that cannot be stored.")
    try:
        return READERS[form](entry)
    except ValidationError as error:
        path = ".".join(str(part) for part in error.errors()[0]["loc"] if "[" not in str(part))
        raise InputError("It does not have the format's shape, at “%(path)s”.", path=path[:80] or "{}") from None


def as_json(entries: Iterable[Any]) -> Iterator[str]:
    """An array with an entry to a line, piece by piece."""
    yield "["
    for number, entry in enumerate(entries):
        yield ("," if number else "") + "\n" + json.dumps(entry, ensure_ascii=False)
    yield "\n]\n"
