"""Scores a model against the triples, scenario fields and snapshot values that regulators approved."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from typing import Any

from django.db.models import Q

from cases.extraction.examples import decided_items, examples_for
from cases.extraction.proposing import item_words
from cases.extraction.values import approved_values, stated_values
from graphs.proposals.models import Basis, CompletePassage, Kind, Proposal, Status
from graphs.sources.models import Purpose
from graphs.spans import Span
from ml.llm.backend import Backend, ModelError, Unavailable, Usage
from ml.llm.questions import Example
from ml.llm.quotations import LONGEST_PASSAGE, fold
from ml.llm.reading import read_findings, read_triples
from portal.notices import InputError, Notice

KINDS = (Kind.TRIPLE, Kind.ELEMENT, Kind.SNAPSHOT)
MOST_PASSAGES = 20  # of each kind
MOST_ITEMS = 1000  # the latest approvals, among which they are sought
MOST_MISSES = 10

Key = tuple[str, ...]


def _key(words: tuple[str, ...]) -> Key:
    return tuple(map(fold, words))


@dataclass
class Passage:
    kind: Kind
    text: str
    right: dict[Key, tuple[str, ...]]  # with the words as approved
    wrong: set[Key]
    is_complete: bool  # a regulator has said that it states nothing more

    def is_given_away_by(self, example: Example) -> bool:
        ours, theirs = fold(self.text), fold(example.passage)
        return ours in theirs or theirs in ours or any(_key(words) in self.right for words in example.right)


class Evaluation:
    """The prompts carry their usual examples, and what those would give away is not scored."""

    def __init__(self, organisation_id: int) -> None:
        self.examples: dict[Kind, list[Example]] = {}
        self.passages: list[Passage] = []
        for kind in KINDS:
            is_snapshot = kind == Kind.SNAPSHOT  # which share their prompt with scenario fields
            passages = _snapshot_passages(organisation_id) if is_snapshot else _passages(organisation_id, kind)
            examples = examples_for(organisation_id, Kind.ELEMENT if is_snapshot else kind)
            unseen = [passage for passage in passages if not any(map(passage.is_given_away_by, examples))]
            # With too few items for both, the examples give way.
            self.examples[kind] = examples if unseen else []
            self.passages += (unseen or passages)[:MOST_PASSAGES]
        if not self.passages:
            raise InputError("There is nothing to score against: none of your items is approved yet.")
        self.counts: dict[Kind, Counter[str]] = defaultdict(Counter)
        self.usage = Usage()
        self.misses: list[str] = []
        self.error: Notice | None = None

    def score(self, passage: Passage, backend: Backend) -> None:
        """A failed passage counts as missed. An outage says nothing of skill, and ends the run."""
        counts = self.counts[passage.kind]
        read = read_triples if passage.kind == Kind.TRIPLE else read_findings
        said: set[Key] = set()
        ungrounded: set[Key] = set()
        try:
            reading = read(backend, passage.text, Span(0, len(passage.text)), self.examples[passage.kind])
        except Unavailable:
            raise
        except ModelError as error:
            counts["failed"] += 1
            self.usage, self.error = self.usage + error.usage, error.notice
        else:
            self.usage += reading.usage
            for into, triples in ((said, reading.triples), (ungrounded, reading.ungrounded)):
                into |= {_key((triple.subject.text, triple.relation, triple.object.text)) for triple in triples}
            fields = [((one.element, one.value), bool(one.span)) for one in reading.findings.scene]
            is_snapshot = passage.kind == Kind.SNAPSHOT
            for words, is_grounded in stated_values(passage.text, reading.findings) if is_snapshot else fields:
                (said if is_grounded else ungrounded).add(_key(words))
        others = said - passage.right.keys()
        wrong = others if passage.is_complete else others & passage.wrong
        if passage.kind == Kind.SNAPSHOT:  # a status moves on within a paragraph, so another one may be right too
            settled = {key[:2] for key in passage.right if key[1] != "status"}
            wrong = {key for key in others if key[:2] in settled}
        counts.update(
            passages=1,
            approved=len(passage.right),
            found=len(said) - len(others),
            wrong=len(wrong) + len(ungrounded - said),
            unjudged=len(others - wrong),
        )
        self.misses += [" · ".join(words) for key, words in passage.right.items() if key not in said]

    def summary(self) -> dict[str, Any]:
        rows = []
        for kind, counts in self.counts.items():
            judged = counts["found"] + counts["wrong"]
            shares = {
                "recall": 100 * counts["found"] / counts["approved"],
                "precision": 100 * counts["found"] / judged if judged else None,
            }
            rows.append({"kind": kind.value, "examples": len(self.examples[kind]), "failed": 0, **counts, **shares})
        error = self.error and asdict(self.error)
        return {"rows": rows, "misses": self.misses[:MOST_MISSES], "error": error, **asdict(self.usage)}


def _snapshot_passages(organisation_id: int) -> list[Passage]:
    return [
        Passage(Kind.SNAPSHOT, text, {_key(words): words for words in values}, set(), is_complete=False)
        for text, values in approved_values(organisation_id).items()
    ]


def _passages(organisation_id: int, kind: Kind) -> list[Passage]:
    """Those with the latest approvals. Plans are used only if no incident has any, since the model reads incidents."""
    decided = decided_items(organisation_id).filter(kind=kind)
    approved = decided.approved().exclude(basis=Basis.SAMPLE).order_by("-decided_at")
    of_incidents = approved.filter(~Q(document__purpose=Purpose.PLAN))
    latest: Any = (of_incidents if of_incidents.exists() else approved).with_passage()
    places = dict.fromkeys(latest.values_list("document", "passage_start", "passage_end", "passage")[:MOST_ITEMS])
    passages: dict[str, Passage] = {}
    taken: dict[int, list[Span]] = defaultdict(list)  # passages do not overlap, so that no item counts twice
    for document_id, start, end, text in places:
        is_new = text not in passages and not any(map(Span(start, end).overlaps, taken[document_id]))
        if is_new and len(passages) < 3 * MOST_PASSAGES and 0 < len(text) <= 2 * LONGEST_PASSAGE:
            taken[document_id].append(Span(start, end))
            inside = decided.filter(document=document_id, passage_start__gte=start, passage_end__lte=end)
            marks = CompletePassage.objects.filter(document=document_id, start__lte=start, end__gte=end)
            passages[text] = _passage(kind, text, list(inside), is_complete=kind == Kind.TRIPLE and marks.exists())
    return list(passages.values())


def _passage(kind: Kind, text: str, items: list[Proposal], *, is_complete: bool) -> Passage:
    right = {
        _key(words): words for item in items if item.status == Status.APPROVED for words in [item_words(item.content)]
    }
    wrong = {_key(item_words(item.as_proposed)) for item in items} - right.keys()
    return Passage(kind, text, right, wrong, is_complete)
