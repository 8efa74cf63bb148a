"""Turns text into what BERT can read, in windows that remember where each character came from."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

# BERT's vocabulary has no curly quotes or long dashes. A tab parts a table's cells.
_STAND_INS = str.maketrans("“”‘’—–…\t", "「」「」--.|")
_CUTS = ("。", ";", ",", "、")  # best first


class Normalised(NamedTuple):
    text: str
    offsets: list[int]  # for each character, where it stands in the original

    def positions(self, start: int, end: int) -> range:
        """The characters that came from this part of the original."""
        return range(bisect_left(self.offsets, start), bisect_left(self.offsets, end))


def normalise(text: str) -> Normalised:
    """Ⅳ becomes iv and ① becomes 1, which would otherwise be unknown tokens. Spaces and line breaks go."""
    characters, offsets = [], []
    for offset, original in enumerate(text.translate(_STAND_INS)):
        for character in unicodedata.normalize("NFKC", original).lower():
            if character.isprintable() and not character.isspace():
                characters.append(character)
                offsets.append(offset)
    return Normalised("".join(characters), offsets)


def windows(text: str, size: int) -> Iterator[list[int]]:
    """Positions in a normalised text, `size` at most at a time, that together cover all of it.

    Windows are cut at punctuation and overlap. Each later one also repeats the opening words, which name the subject
    of a long list.
    """
    lead = size // 6
    start = 0
    while start < len(text):
        opening = list(range(min(lead, start)))
        limit = start + size - len(opening)
        if limit >= len(text):
            yield [*opening, *range(start, len(text))]
            return
        middle = (start + limit) // 2
        end = _cut(text, middle, limit) or limit
        yield [*opening, *range(start, end)]
        start = _cut(text, (start + end) // 2, end - 1) or (start + 3 * end) // 4


def _cut(text: str, start: int, end: int) -> int | None:
    return next(filter(None, (text.rfind(mark, start, end) + 1 for mark in _CUTS)), None)
