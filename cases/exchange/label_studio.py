"""Label Studio's JSON export, for a project with Labels and Relations over a Text."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field, field_validator

from cases.exchange.examples import End, Example, check_span, checked_text, place, relation_named, triple_of
from graphs.ontology.relations import Concept, Relation
from graphs.proposals.content import TripleContent
from graphs.spans import Span
from portal.notices import InputError

SYMMETRIC = (Relation.ALIAS, Relation.CONCURRENT)


class Region(BaseModel):
    start: int
    end: int
    text: str | None = None
    labels: list[str] = []

    def fits(self, text: str) -> bool:
        is_quoted = self.text is None or _unspaced(self.text) == _unspaced(text[self.start : self.end])
        return self.end <= len(text) and is_quoted


class Result(BaseModel):
    type: str
    id: str | int | None = None
    to_name: str = ""
    value: dict[str, Any] = {}
    from_id: str | int | None = None
    to_id: str | int | None = None
    direction: Literal["right", "left", "bi"] = "right"
    labels: list[str] | None = None


class Annotation(BaseModel):
    result: list[Result] = []
    was_cancelled: bool = False
    ground_truth: bool | None = False

    @field_validator("result", mode="before")
    @classmethod
    def _nothing(cls, result: Any) -> Any:
        return result or []  # a skipped task may have null or {}


class Task(BaseModel):
    data: dict[str, Any]
    annotations: list[Annotation] = Field([], validation_alias=AliasChoices("annotations", "completions"))  # before 1.0
    predictions: list[Annotation | int] = []  # ids, unless the export was expanded


def read(entry: Any) -> Example:
    """The ground truth if there is one, else every annotator's triples, else the predictions."""
    task = Task.model_validate(entry)
    given = [annotation for annotation in task.annotations if not annotation.was_cancelled]
    predicted = [prediction for prediction in task.predictions if isinstance(prediction, Annotation)]
    chosen = [annotation for annotation in given if annotation.ground_truth] or given or predicted
    results = [result for annotation in chosen for result in annotation.result]
    text = checked_text(_text(task.data, results), sum(result.type == "relation" for result in results))
    return Example(text, [triple for annotation in chosen for triple in _triples(text, annotation.result)])


def _text(data: dict[str, Any], results: list[Result]) -> Any:
    """The project chooses its key, and the export does not say which it is. The quoted spans tell, or else the name."""
    texts = [value for value in data.values() if isinstance(value, str)]
    regions = [Region(**result.value) for result in results if result.type == "labels"]
    quoted = [text for text in texts if all(region.fits(text) for region in regions)]
    named = [data[key] for key in (*(result.to_name for result in results), "text") if key in data]
    if len(set(quoted)) == 1 and regions:
        return quoted[0]
    if named or not texts:
        return next(iter(named), None)
    if len(texts) > 1 and regions:
        raise InputError("Its data has several texts. Name the labelled one “text”.")
    return max(texts, key=len)


def _triples(text: str, results: list[Result]) -> Iterator[TripleContent]:
    ends = {result.id: _end(text, Region(**result.value)) for result in results if result.type == "labels"}
    for link in (result for result in results if result.type == "relation"):
        if link.from_id not in ends or link.to_id not in ends:
            raise InputError("A relation points at a span that is not there.")
        if not link.labels:
            raise InputError("A relation has no label.")
        first, second = ends[link.from_id], ends[link.to_id]
        for relation in map(relation_named, link.labels):
            if link.direction != "left":
                yield triple_of(text, first, relation, second)
            if link.direction == "left" or (link.direction == "bi" and relation not in SYMMETRIC):
                yield triple_of(text, second, relation, first)


def _end(text: str, region: Region) -> End:
    span = Span(region.start, region.end)
    check_span(text, span)
    found = span.of(text)
    if not region.fits(text):
        raise InputError(
            "From %(start)s to %(end)s the text says “%(found)s”, and not “%(quoted)s”. "
            "Offsets must count an emoji or a rare character as one.",
            **span._asdict(),
            found=found[:40],
            quoted=(region.text or "")[:40],
        )
    return End(span, next(iter(region.labels), ""))


def _unspaced(words: str) -> str:
    return "".join(words.replace("\\n", "").split())  # a quotation may spell a line break out


def write(example: Example, number: int) -> dict[str, Any]:
    regions: dict[tuple[int, int, str], dict[str, Any]] = {}
    links = []
    for triple in example.triples:
        keys = []
        for end in (triple["subject"], triple["object"]):
            value = {"start": end["start"], "end": end["end"], "text": end["text"], "labels": [end["concept"]]}
            region = {"id": f"e{len(regions) + 1}", "type": "labels", "from_name": "label", "to_name": "text"}
            keys.append(regions.setdefault(place(end), region | {"value": value})["id"])
        link = {"type": "relation", "from_id": keys[0], "to_id": keys[1], "direction": "right"}
        links.append({**link, "labels": [triple["relation"]]})
    return {"id": number, "data": {"text": example.text}, "annotations": [{"result": [*regions.values(), *links]}]}


def configuration() -> str:
    """The labelling configuration of a project that opens what `write` gives."""
    lines = [
        "<View>",
        "  <Relations>",
        *(f'    <Relation value="{relation.value}"/>' for relation in Relation),
        "  </Relations>",
        '  <Labels name="label" toName="text">',
        *(f'    <Label value="{concept.value}"/>' for concept in Concept),
        "  </Labels>",
        '  <Text name="text" value="$text"/>',
        "</View>",
    ]
    return "\n".join(lines)
