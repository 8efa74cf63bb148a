"""Runs a real model on a made-up report, a drawn picture and a short drawn video, with the portal's own prompts.

    breakwater bench llm MODEL               in this process, with decoding held to the schema
    breakwater bench llm MODEL --url URL     through an OpenAI-compatible endpoint

A very small model repeats itself until it is cut off. `--short` bounds the schema's lists and strings, so that it ends.

It shows that text and pictures reach the model and what becomes of its replies. It does not measure accuracy.
"""

import argparse
import io
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import av
from PIL import Image, ImageDraw

from cases.extraction.trials import sees_a_picture
from graphs.spans import Span
from ml.llm.backend import Backend, Limits, ModelError, Reply, Request, Usage
from ml.llm.endpoint import Endpoint
from ml.llm.local import LocalModel
from ml.llm.reading import Reading, read_findings, read_picture, read_triples
from ml.media import pictures

REPORT = "At 14:20 a container caught fire in yard 3. The fire injured 2 people."
VIDEO_SECONDS = 4


class _Short:
    def __init__(self, backend: Backend) -> None:
        self.backend, self.model, self.limits = backend, backend.model, backend.limits

    def complete(self, request: Request) -> Reply:
        return self.backend.complete(replace(request, schema=_bounded(request.schema)))


def _bounded(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_bounded(member) for member in schema]
    if not isinstance(schema, dict):
        return schema
    bound = {"array": {"maxItems": 1}, "string": {"maxLength": 45}}.get(str(schema.get("type")), {})
    return {key: _bounded(value) for key, value in schema.items()} | bound


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="breakwater bench llm", description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--url")
    parser.add_argument("--reply-tokens", type=int, default=400)
    parser.add_argument("--short", action="store_true")
    options = parser.parse_args(arguments)
    limits = Limits(reply_tokens=options.reply_tokens)
    backend: Backend = (
        Endpoint(options.url, options.model, limits=limits) if options.url else LocalModel(options.model, limits)
    )

    backend = _Short(backend) if options.short else backend
    whole, video = Span(0, len(REPORT)), _video()
    photo = io.BytesIO()
    _yard(flame=60).save(photo, "PNG")
    frames = {"picture": pictures.jpeg(photo.getvalue())}
    frames |= {f"video at {at:g} s": pictures.jpeg(video, at) for at in pictures.frame_times(pictures.describe(video))}

    print(f"{'input':<16}{'tokens in':>10}{'out':>6}{'seconds':>9}  outcome")
    _report("colour", lambda: sees_a_picture(backend)[1:])
    _report("text, triples", lambda: _counted(read_triples(backend, REPORT, whole)))
    _report("text, findings", lambda: _counted(read_findings(backend, REPORT, whole)))
    for name, jpeg in frames.items():
        _report(name, partial(lambda jpeg: _counted(read_picture(backend, jpeg, ["yard 3"])), jpeg))


def _report(name: str, attempt: Callable[[], tuple[object, Usage]]) -> None:
    try:
        outcome, usage = attempt()
    except ModelError as error:
        outcome, usage = f"failed: {error}", error.usage
    print(f"{name:<16}{usage.prompt_tokens:>10}{usage.reply_tokens:>6}{usage.seconds:>9.1f}  {outcome}", flush=True)


def _counted(reading: Reading) -> tuple[str, Usage]:
    kept = len([*reading.findings.each(), *reading.triples, *reading.ungrounded])
    return f"fits the schema; items kept: {kept}; flagged or left out: {len(reading.remarks)}", reading.usage


def _yard(flame: int) -> Image.Image:
    """A row of containers on a quay, with flames over the second."""
    picture = Image.new("RGB", (640, 160), "skyblue")
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, 135, 640, 160), "grey")
    for place, colour in enumerate(("navy", "black", "darkgreen", "brown")):
        draw.rectangle((30 + 150 * place, 85, 160 + 150 * place, 135), colour)
    for left in range(180, 300, 30):
        draw.polygon([(left, 90), (left + 20, 85 - flame), (left + 40, 90)], "orange", "red")
    return picture


def _video() -> bytes:
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("mpeg4", rate=2)
        stream.width, stream.height = _yard(0).size
        for step in range(2 * VIDEO_SECONDS):
            container.mux(stream.encode(av.VideoFrame.from_image(_yard(flame=10 * step))))
        container.mux(stream.encode())
    return file.getvalue()
