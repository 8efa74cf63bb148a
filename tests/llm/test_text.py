"""Cutting a text into pieces, and finding quotations in one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphs.spans import Span
from ml.llm.chunks import chunk
from ml.llm.quotations import Source


def located(text, words, **options):
    span = Source(text, Span(0, len(text))).locate(words, **options)
    return span and span.of(text)


@settings(max_examples=40)
@given(st.text("港a 。，\n.𠮷", max_size=400), st.integers(8, 120))
def test_pieces_cover_every_character_and_keep_to_their_size(text, size):
    pieces = chunk(text, Span(0, len(text)), size)
    assert {offset for piece in pieces for offset in range(*piece)} == set(range(len(text)))
    assert all(0 < piece.end - piece.start <= size for piece in pieces)
    assert len(pieces) <= 4 * len(text) / size + 1


def test_each_sentence_is_whole_in_some_piece():
    sentences = [f"{number}号堆场起火，造成{number}人受伤。" for number in range(200)]
    text = "".join(sentences)
    pieces = [piece.of(text) for piece in chunk(text, Span(0, len(text)), 300)]
    assert all(any(sentence in piece for piece in pieces) for sentence in sentences)


@pytest.mark.parametrize(
    ("text", "words", "found"),
    [
        ("𠮷🔥３号堆场\n起火，烟大。", "3号堆场起火,烟大", "３号堆场\n起火，烟大"),
        ("The  Crane fell, and burned", "the crane fell.", "The  Crane fell"),
        ("台风“海燕”登陆", '台风"海燕"', "台风“海燕”"),
        ("造成13人死亡", "3人死亡", None),
        ("造成十三人死亡", "三人死亡", None),
        ("3.2万人受灾", "2万人受灾", None),
        ("风速15.5米", "风速15", None),
        ("起火。", "。", None),
        ("起火。", "", None),
    ],
)
def test_a_quotation_may_differ_in_form_but_not_in_substance(text, words, found):
    assert located(text, words) == found


def test_only_the_piece_is_searched_and_the_nearest_place_wins():
    text = "火灾。火灾。爆炸。火灾。"
    source = Source(text, Span(3, len(text)))
    assert (source.locate("火灾"), source.locate("火灾", near=Span(8, 12))) == (Span(3, 5), Span(9, 11))


@given(st.text("港区起火ßﬁⅡ𠮷 \n，a", min_size=1, max_size=40), st.data())
def test_whatever_is_copied_from_a_text_is_found(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    words = text[start : data.draw(st.integers(start + 1, len(text)))]
    assert (located(text, words) is not None) == bool(words.strip(" \n，"))
