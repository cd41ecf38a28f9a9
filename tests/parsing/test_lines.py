"""However its lines are broken, a text gives the same paragraphs."""

import re
import textwrap

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from stylechange.pan.synthetic import sample_texts
from stylechange.parsing.blocks import Reason
from stylechange.parsing.sources import parse_bytes, parse_source

TEXTS = sample_texts()
passages = st.builds(
    lambda style, start, size: TEXTS[style][start : start + size],
    st.sampled_from(sorted(TEXTS)),
    st.integers(0, 12),
    st.integers(4, 9),
)
widths = st.integers(40, 120)


def parse_block_texts(source):
    return [block.text for block in parse_source(source).blocks]


def wrap_paragraphs(paragraphs, width, **options):
    return [textwrap.fill(paragraph, width, **options) for paragraph in paragraphs]


@given(passages, st.sampled_from(["\n", "\r\n", "\r", "\n\n", " \n\t\n\n", "\n    ", "\u2029"]))
def test_join_keeps_one_paragraph_per_line(paragraphs, separator):
    assert parse_block_texts(separator.join(paragraphs)) == paragraphs


@given(passages, passages)
def test_join_keeps_unpunctuated_paragraphs(first, last):
    paragraphs = first + TEXTS["chatty"][:6] + last
    assert parse_block_texts("\n".join(paragraphs)) == paragraphs


@given(widths, st.sampled_from(["", "    ", "\t"]), st.sampled_from(["", "# Title\n\n"]))
def test_join_unwraps_with_blank_lines(essay, width, indent, title):
    assert (
        parse_source(
            title + "\n\n".join(wrap_paragraphs(essay, width, initial_indent=indent))
        ).prose
        == essay
    )


@given(widths, st.sampled_from(["\n", "\n\n"]))
def test_join_unwraps_with_indents(essay, width, spacing):
    text = "\n".join(wrap_paragraphs(essay, width, initial_indent="    "))
    assert parse_block_texts(text.replace("\n", spacing)) == essay


@given(passages, widths)
@example(TEXTS["chatty"][3:12], 84)
def test_join_preserves_words_and_paragraphs(paragraphs, width):
    assert " ".join(parse_block_texts("\n".join(wrap_paragraphs(paragraphs, width)))) == " ".join(
        paragraphs
    )
    actual = parse_block_texts("\n\n".join(wrap_paragraphs(paragraphs, width)))
    assert all(any(paragraph in text for text in actual) for paragraph in paragraphs)


@given(widths, st.integers(9, 14), st.sampled_from(["{}", "- {} -", "Page {} of 9"]), st.booleans())
@example(width=94, page_length=14, footer="{}", is_at_top=True)
def test_pasted_headers_and_page_numbers_are_excluded(essay, width, page_length, footer, is_at_top):
    lines = "\n".join(wrap_paragraphs(essay, width)).split("\n")
    pasted = []
    for page, top in enumerate(range(0, len(lines), page_length), 1):
        header, body = f"Example {page}", lines[top : top + page_length]
        pasted += [header, *body] if is_at_top else ["The mill", *body, footer.format(page)]
    parsed = parse_source("\n".join(pasted))
    assert " ".join(parsed.prose) == " ".join(essay)


@pytest.mark.parametrize("headers", [{7: "Example 2"}, {7: "On the mill", 19: "On the mill"}])
def test_mid_sentence_header_is_excluded(essay, headers):
    lines = "\n".join(wrap_paragraphs(essay, 70, initial_indent="  ")).split("\n")
    for index, header in headers.items():
        lines.insert(index, header)
    assert parse_source("\n".join(lines)).prose == essay


def test_pasted_footnote_does_not_split_paragraph(essay):
    lines = "\n".join(wrap_paragraphs([essay[0] + "1", *essay[1:]], 70, initial_indent="  ")).split(
        "\n"
    )
    lines[7:7] = ["1 The vestry book has this story too, but it was written", "long after.", "12"]
    parsed = parse_source("\n".join(lines))
    assert parsed.prose == essay
    assert parsed.words_left_out[Reason.FOOTNOTE] == 14


@given(st.randoms(use_true_random=True))
def test_markdown_line_break_does_not_split_paragraph(essay, random):
    separators = [" ", " ", " ", "\n", "  \n"]
    broken = [
        re.sub(" ", lambda _: random.choice(separators), paragraph) for paragraph in essay[:2]
    ]
    assert parse_bytes("\n\n".join(broken).encode(), "essay.md").prose == essay[:2]


@pytest.mark.parametrize("after", [r"\.", "[.,]"])
def test_join_handles_semantic_line_breaks(essay, after):
    assert parse_block_texts(re.sub(f"({after}) ", "\\1\n", "\n\n".join(essay))) == essay


def test_join_unwraps_single_pasted_passage(essay):
    assert (
        parse_block_texts("\n".join([*essay[:3], *wrap_paragraphs(essay[3:4], 70), *essay[4:]]))
        == essay
    )


def test_join_separates_heading_after_full_line(essay):
    for width in range(60, 80):
        first, second = wrap_paragraphs(essay[:2], width)
        assert parse_block_texts(f"{first}\nThe wheels\n{second}") == [
            essay[0],
            "The wheels",
            essay[1],
        ]


def test_indented_quotation_is_excluded(essay):
    paragraphs = wrap_paragraphs(essay, 70, initial_indent="  ")
    paragraphs[3] = textwrap.indent(textwrap.fill(essay[3], 58), " " * 6)
    parsed = parse_source("\n".join(paragraphs))
    assert parsed.prose == essay[:3] + essay[4:]
    assert parsed.blocks[3].left_out is Reason.QUOTATION


def test_dehyphenation_keeps_compounds():
    text = (
        "The well-known mill was working when we came, and the well-\n"
        "known miller, who was by then a very old man, was still wor-\n"
        "king in it, although he could hardly manage the great mach-\n"
        "ines that he had."
    )
    assert parse_block_texts(text) == [text.replace("well-\n", "well-").replace("-\n", "")]


@pytest.mark.parametrize("separator", [" ", "\n"])
def test_long_paragraph_splits_at_sentences(essay, separator):
    chunks = parse_source(" ".join(essay).replace(". ", f".{separator}")).prose
    assert " ".join(chunks) == " ".join(essay)
    assert all(chunk.endswith(".") and 40 < len(chunk.split()) < 110 for chunk in chunks)


def test_long_sentence_splits_at_spaces(essay):
    text = re.sub("[.,]", "", " ".join(essay).lower())
    assert parse_source(text).status == "ok" and " ".join(parse_source(text).prose) == text


@given(st.text("ab A.:1()[]\n\r\t\f", max_size=80))
def test_join_preserves_letters(text):
    assert re.findall("[abA]", "".join(parse_block_texts(text))) == re.findall("[abA]", text)
