"""The steps that plans and incident evidence share: store, read, propose."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import PureWindowsPath

from django.core.files.base import ContentFile

from cases.lexicon.extractors import active_extractor
from graphs.proposals.content import mention_content
from graphs.proposals.models import Flag, Kind, Proposal
from graphs.sources.models import Document, Purpose
from ml.documents import formats
from ml.documents.limits import MEGABYTE
from ml.documents.reading import read_document
from ml.extraction.genre import Genre
from ml.extraction.triples import Triple
from ml.media import pictures
from portal.notices import InputError

MAX_VIDEO_BYTES = 200 * MEGABYTE
EVIDENCE_SUFFIXES = sorted({*formats.SUFFIXES, *pictures.SUFFIXES} - {".zip"})  # for a file chooser

# An attachment may be either, so the extractor decides.
GENRES = {Purpose.PLAN: Genre.PLAN, Purpose.NARRATIVE: Genre.REPORT}


def document_prepare(*, name: str, data: bytes, purpose: Purpose, owner: dict[str, int | None]) -> Document:
    """An unsaved document, after the cheap checks. Saving it stores the original, untouched."""
    name = _base_name(name)
    return _with_file(name, data, formats.check_upload(data, name), purpose, owner)


def evidence_prepare(*, name: str, data: bytes, owner: dict[str, int | None]) -> Document:
    """The same for an incident's attachment, which may also be a video."""
    if pictures.picture_format(data) != "video":
        document = document_prepare(name=name, data=data, purpose=Purpose.EVIDENCE, owner=owner)
        if document.format == "zip":
            raise InputError("This is a zip archive. Attach the files that are inside it.")
        return document
    if len(data) > MAX_VIDEO_BYTES:
        raise InputError("The file is larger than %(limit)s MB.", limit=MAX_VIDEO_BYTES // MEGABYTE)
    pictures.describe(data)  # which refuses a damaged one
    return _with_file(_base_name(name), data, "video", Purpose.EVIDENCE, owner)


def _base_name(name: str) -> str:
    return PureWindowsPath(name).name[-255:]  # which understands both kinds of slash


def _with_file(name: str, data: bytes, found: str, purpose: Purpose, owner: dict[str, int | None]) -> Document:
    digest, file = hashlib.sha256(data).hexdigest(), ContentFile(data, name="original")
    return Document(purpose=purpose, name=name, format=found, size=len(data), sha256=digest, file=file, **owner)


def document_typed(*, name: str, text: str, purpose: Purpose, owner: dict[str, int | None]) -> Document:
    """An unsaved document for words that someone typed. It has no file."""
    text = "\n".join(text.splitlines())
    data = text.encode()
    digest = hashlib.sha256(data).hexdigest()
    return Document(purpose=purpose, name=name, format="txt", size=len(data), sha256=digest, text=text, **owner)


def document_read(document: Document) -> None:
    """Store the text of the original, unless that is done. Slow: call it in a job, outside any transaction."""
    if document.text or document.format == "video":
        return
    with document.file.open("rb") as original:
        read = read_document(original.read(), document.name)
    document.text, document.pages, document.notices = read.text, read.pages, [asdict(note) for note in read.notices]
    document.save(update_fields=["text", "pages", "notices"])


def document_seconds(document: Document) -> list[float]:
    """When to look at it: a video's sampled frames, 0 for a picture, and never for anything else."""
    if document.format != "video":
        return [0.0] if document.is_visual else []
    with document.file.storage.open(document.file.name) as original:
        return pictures.frame_times(pictures.describe(original))


def document_jpeg(document: Document, *, at: float | None = None, side: int = 1280) -> bytes:
    with document.file.storage.open(document.file.name) as original:
        return pictures.jpeg(original, at, side)


def triple_draft(triple: Triple, proposed_by: str, flags: Sequence[Flag] = ()) -> Proposal:
    """Unsaved, for `proposals_add`."""
    return Proposal(
        kind=Kind.TRIPLE,
        passage_start=triple.passage.start,
        passage_end=triple.passage.end,
        content={
            "subject": mention_content(*triple.subject),
            "relation": triple.relation,
            "object": mention_content(*triple.object),
        },
        proposed_by=proposed_by,
        flags=list(flags),
    )


def triples_find(document: Document) -> list[Proposal]:
    """Drafts of what the organisation's active extractor finds in the document's text."""
    genre = GENRES.get(Purpose(document.purpose))
    extractor = active_extractor(document.organisation_id)
    return [triple_draft(triple, extractor.name) for triple in extractor.extract([document.text], genre)[0]]
