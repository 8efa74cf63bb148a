"""One spelling for Chinese and English alike, cut into sentences and clauses, with the way back to the source."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property

from graphs.spans import Span
from ml.triggers.amounts import NUMBER, number

LONGEST_SENTENCE = 600

_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("\u3000\xa0\t’–—−", "   '---")
_HAN = re.compile("[\u4e00-\u9fff]")
_SPACES = re.compile(" +")
_WRAPPED = re.compile(r"(?<=[a-z,])\n(?=[a-z])")
_SHORT_FORMS = "No no Nos St Mt Mr Dr Inc Co Ltd approx a.m p.m Jan Feb Mar Apr Aug Sep Sept Oct Nov Dec"
_NOT_SHORT = "".join(rf"(?<!\b{re.escape(form)})" for form in _SHORT_FORMS.split())
_SENTENCE_END = re.compile(
    r"[。!\n]|(?<!\d)\?|\.(?<!\.[A-Za-z]\.)(?![A-Z]\.)(?=\s?[A-Z“\"(])(?<!\bNo\.)"
    rf"(?<!\bSt\.)|(?=\.)(?<! ){_NOT_SHORT}\.(?= \d|\d\d? [A-Z]|$)"
)
_CLAUSE_END = re.compile(
    r";|,(?!\d{3}\b)(?! ?(?:19|20)\d\d\b(?![年时]))"
    r"| (?=(?:and|but|when|while|although|though|because|before|after|as|which)\b)"
)

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), start=2)}
_SCALES = {"hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_WORD = rf"(?:(?:{'|'.join(_TENS.split())})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])}))?|{'|'.join(_SMALL.split())})"
FIGURE = (
    rf"(?:(?:(?<![\d.,])\d{{1,3}}(?:,\d{{3}}){{1,4}}(?:\.\d{{1,3}})?|{NUMBER}|(?i:\b{_WORD}\b))"
    rf"(?: (?:{'|'.join(_SCALES)})\b)?)"
)
"""A regular expression with no groups for a number in digits or in either language's words."""


def figure(spelling: str) -> float | None:
    total = 0.0
    for word in re.split("[- ]", spelling.lower().replace(",", "")):
        if word in _SCALES:
            total *= _SCALES[word]
        elif (value := _WORDS[word] if word in _WORDS else number(word)) is None:
            return None
        else:
            total += value
    return total


def bilingual(chinese: str, english: str = "(?!)") -> re.Pattern[str]:
    """Any of these terms. Chinese ones are parted by spaces; English ones by new lines or `|`, as whole words."""
    words = "|".join(line.strip() for line in english.strip().splitlines())
    return re.compile(rf"(?:{'|'.join(chinese.split()) or '(?!)'})|(?<![A-Za-z])(?i:{words})(?![A-Za-z])")


def is_chinese(words: str) -> bool:
    return bool(_HAN.search(words))


class Plain:
    """Spans are in `text` unless they are said to be in the source."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._cuts: dict[Span, list[int]] = {}  # between each sentence's clauses
        even = _WRAPPED.sub(" ", source.translate(_HALF_WIDTH))
        pieces: list[str] = []
        self._starts, self._source_starts = [0], [0]  # of each stretch between dropped spaces
        for space in _SPACES.finditer(even):
            before, after = even[space.start() - 1 : space.start()], even[space.end() : space.end() + 1]
            # Chinese puts spaces around figures and Latin letters, and between phrases in place of commas.
            kept = ("", ",", " ")[0 if is_chinese(before) != is_chinese(after) else 1 if is_chinese(before) else 2]
            if kept != space[0]:
                pieces.append(even[self._source_starts[-1] : space.start()] + kept)
                self._starts.append(self._starts[-1] + len(pieces[-1]))
                self._source_starts.append(space.end())
        self.text = "".join(pieces) + even[self._source_starts[-1] :]

    def in_source(self, span: Span) -> Span:
        first, last = (_moved(at, self._starts, self._source_starts) for at in (span.start, span.end - 1))
        return Span(first, last + 1)

    def from_source(self, span: Span) -> Span:
        first, last = (_moved(at, self._source_starts, self._starts) for at in (span.start, span.end - 1))
        return Span(first, last + 1)

    @cached_property
    def sentences(self) -> list[Span]:
        found: list[Span] = []
        start = 0
        for end in [*(mark.end() for mark in _SENTENCE_END.finditer(self.text)), len(self.text)]:
            for first in range(start, end, LONGEST_SENTENCE):
                words = self.text[first : min(end, first + LONGEST_SENTENCE)]
                if kept := words.strip():
                    found.append(Span(at := first + words.index(kept[0]), at + len(kept)))
            start = end
        return found

    def sentence_at(self, position: int) -> Span:
        index = bisect_right(self.sentences, position, key=lambda span: span.start) - 1
        return self.sentences[max(index, 0)] if self.sentences else Span(0, 0)

    def clause_at(self, position: int) -> Span:
        sentence = self.sentence_at(position)
        if sentence not in self._cuts:
            self._cuts[sentence] = [
                sentence.start,
                *(cut.end() for cut in _CLAUSE_END.finditer(self.text, *sentence)),
                sentence.end,
            ]
        cuts = self._cuts[sentence]
        index = min(max(bisect_left(cuts, position + 1), 1), len(cuts) - 1)
        return Span(cuts[index - 1], cuts[index])


def _moved(position: int, starts: list[int], other_starts: list[int]) -> int:
    stretch = max(bisect_right(starts, position) - 1, 0)
    moved = other_starts[stretch] + position - starts[stretch]
    return min([moved, *other_starts[stretch + 1 : stretch + 2]])
