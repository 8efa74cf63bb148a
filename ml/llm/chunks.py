"""Cuts a long text into pieces that a model can read. Every character is in one."""

from graphs.spans import Span

OVERLAP = 150  # characters, so that a statement across a cut is whole in one piece
_BREAKS = (("\n",), ("。", "！", "？", ". "), ("；", "; ", "，", ", "), (" ",))


def chunk(text: str, within: Span, size: int) -> list[Span]:
    """Pieces of at most `size` characters, cut at a paragraph or a sentence where one is near."""
    pieces, start = [], within.start
    while within.end - start > size:
        end = _last_break(text, start + size // 2, start + size)
        pieces.append(Span(start, end))
        start = end if text[end - 1] == "\n" else _last_break(text, end - min(OVERLAP, size // 4), end - 2, end)
    return [*pieces, Span(start, within.end)] if start < within.end else pieces


def _last_break(text: str, low: int, high: int, otherwise: int | None = None) -> int:
    for marks in _BREAKS:
        if ends := [found + len(mark) for mark in marks if (found := text.rfind(mark, low, max(low, high))) >= 0]:
            return max(ends)
    return high if otherwise is None else otherwise
