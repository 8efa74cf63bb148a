"""Find a model's quotations in the source. Offsets that a model gives are never trusted."""

import unicodedata
from functools import lru_cache

from graphs.spans import Span
from ml.timeline.findings import Findings

SHORTEST_QUOTE = 2  # letters; a single one is found anywhere


def find_quote(text: str, quote: str, within: Span | None = None) -> Span | None:
    """The first place where the words stand, whatever their spacing, case, width and punctuation."""
    start, end = within or (0, len(text))
    letters, offsets = _letters(text[start:end])
    wanted = _letters(quote)[0]
    at = letters.find(wanted) if len(wanted) >= SHORTEST_QUOTE else -1
    return Span(start + offsets[at], start + offsets[at + len(wanted) - 1] + 1) if at >= 0 else None


def ground(findings: Findings, text: str, within: Span | None = None) -> Findings:
    """A copy in which each finding has the span of its quote, or None. `within` is the chunk that was read."""
    grounded = findings.model_copy(deep=True)
    for finding in grounded.each():
        finding.span = find_quote(text, finding.quote, within)
    return grounded


@lru_cache(maxsize=4)  # one chunk is searched for many quotes in turn
def _letters(text: str) -> tuple[str, list[int]]:
    kept = [
        (letter, offset)
        for offset, character in enumerate(text)
        for letter in unicodedata.normalize("NFKC", character).casefold()
        if letter.isalnum() or (letter == "." and text[offset + 1 : offset + 2].isdigit())  # 1.5 is not 15
    ]
    return "".join(letter for letter, _ in kept), [offset for _, offset in kept]
