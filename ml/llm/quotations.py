"""Finds a model's quotation in the source. A model's own offsets are never used."""

import unicodedata

from graphs.spans import Span

_SAME = str.maketrans("“”‘’「」。、–—", '""\'\'"".,--')
_AT_THE_ENDS = ".,;:!?\"'"
LONGEST_PASSAGE = 1000


def fold(text: str) -> str:
    """Without what a model changes as it copies: spacing, letter case, and the width and style of punctuation."""
    return "".join(map(_fold_character, text))


def _fold_character(character: str) -> str:
    return "".join(unicodedata.normalize("NFKC", character).casefold().translate(_SAME).split())


class Source:
    """One piece of a document, ready to be searched. Spans count into the whole document."""

    def __init__(self, text: str, piece: Span) -> None:
        self.text, self.piece = text, piece
        folded = [_fold_character(character) for character in piece.of(text)]
        self._folded = "".join(folded)
        self._offsets = [offset for offset, part in enumerate(folded, piece.start) for _ in part]

    def locate(self, words: str, near: Span | None = None) -> Span | None:
        """Where the words stand: the first place, or the one inside or nearest to `near`."""
        exact = fold(words)
        if not exact.strip(_AT_THE_ENDS):
            return None
        found = self._places(exact) or self._places(exact.strip(_AT_THE_ENDS))
        if near:
            found.sort(key=lambda span: max(near.start - span.start, span.end - near.end, 0))
        return found[0] if found else None

    def _places(self, wanted: str) -> list[Span]:
        places, at = [], self._folded.find(wanted)
        while at >= 0:
            span = Span(self._offsets[at], self._offsets[at + len(wanted) - 1] + 1)
            if not self._cuts_a_number(span.start) and not self._cuts_a_number(span.end):
                places.append(span)
            at = self._folded.find(wanted, at + 1)
        return places

    def _cuts_a_number(self, at: int) -> bool:
        """3人死亡 is not a quotation of 13人死亡, nor 2万 of 3.2万."""
        before, after = self.text[max(at - 2, 0) : at].rjust(2), self.text[at : at + 2].ljust(2)
        return (
            (before[1].isdigit() and after[0].isdigit())
            or (before[0].isdigit() and before[1] == "." and after[0].isdigit())
            or (before[1].isdigit() and after[0] == "." and after[1].isdigit())
            or (before[1] in "十百千" and after[0] in "一二三四五六七八九")
        )

    def passage(self, *spans: Span) -> Span:
        """The paragraphs that hold the spans, for a reviewer to read."""
        start, end = min(span.start for span in spans), max(span.end for span in spans)
        first = self.text.rfind("\n", 0, start) + 1
        last = found if (found := self.text.find("\n", end)) >= 0 else len(self.text)
        margin = max(LONGEST_PASSAGE - (end - start), 0) // 2
        if last - first <= LONGEST_PASSAGE:
            return Span(first, last)
        return Span(max(first, start - margin), min(last, end + margin))
