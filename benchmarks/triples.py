"""Accuracy and speed of the rule extractor.

    breakwater bench triples LABELS.jsonl PLANS_FOLDER

Each line of LABELS.jsonl is {"kind": "plan" | "report", "text", "triples": [[subject, relation, object], ...]}.
"""

import argparse
import json
import statistics
import time
from collections import defaultdict
from pathlib import Path

from ml.casrel.examples import tally, total
from ml.casrel.extractor import wordings
from ml.documents.reading import read_document
from ml.extraction.rules import extract_triples


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="breakwater bench triples", description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("plans", type=Path)
    options = parser.parse_args(arguments)
    _report_accuracy(options.labels)
    _report_speed(options.plans)


def _report_accuracy(labels: Path) -> None:
    tallies = defaultdict(list)
    for line in filter(str.strip, labels.read_text("utf-8").split("\n")):
        row = json.loads(line)
        tallies[row["kind"]].append(tally(wordings(extract_triples(row["text"])), row["triples"]))
    for kind, each in tallies.items():
        score = total(each)
        print(f"{kind}: {len(each)} passages, P {score.precision:.3f}, R {score.recall:.3f}, F1 {score.f1:.3f}")


def _milliseconds(text: str) -> float:
    """Processor time, which other work on the machine disturbs less than the clock does."""
    timings = []
    for _ in range(3):
        start = time.process_time()
        extract_triples(text)
        timings.append(1000 * (time.process_time() - start))
    return statistics.median(timings)


def _report_speed(folder: Path) -> None:
    texts = sorted((read_document(path.read_bytes(), path.name).text for path in folder.iterdir()), key=len)
    timings = [_milliseconds(text) for text in texts]
    median = texts[len(texts) // 2]
    print(f"{len(texts)} plans: median {statistics.median(timings):.0f} ms, slowest {max(timings):.0f} ms")
    for copies in (1, 10):
        text = "\n".join([median] * copies)
        print(f"{len(text):,} characters: {_milliseconds(text):.0f} ms")
