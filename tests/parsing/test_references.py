"""References, notes and front matter are no evidence, and prose that resembles them still is."""

import textwrap
from pathlib import Path

import pytest

from stylechange.parsing.blocks import Reason
from stylechange.parsing.sources import parse_source

# Each style's name, and then its entries. Every author and title is made up.
LISTS = Path(__file__).with_name("references.txt").read_text("utf-8").strip().split("\n\n")
STYLES = dict(entries.split("\n", 1) for entries in LISTS)
LAYOUTS = {
    "a paragraph each": "\n\n".join,
    "a line each": "\n".join,
    "hanging": lambda texts: "\n".join(
        textwrap.fill(t, 70, subsequent_indent="    ") for t in texts
    ),
}


@pytest.mark.parametrize("heading", ["", "References", "7. WORKS CITED:"])
@pytest.mark.parametrize("style", STYLES)
def test_references_are_excluded_at_any_position(essay, style, heading):
    entries = STYLES[style].split("\n")
    for index in 4, 8:
        assert parse_source([*essay[:index], heading, *entries, *essay[index:]]).prose == essay
        for name, layout in LAYOUTS.items():
            text = "\n\n".join([*essay[:index], heading, layout(entries), *essay[index:]])
            assert parse_source(text).prose == essay, name


@pytest.mark.parametrize(
    "paragraph",
    [
        "Example, A. (1998) argued that the wheel was old, and we think that she was right.",
        "However, Alma. That is what he called her when they met again at the mill in 1851.",
        '"Mill, Sir, and farm too," said Mr. J. Sample, "have been ours since 1790, and shall be."',
        "In 1850, 1861 and 1874 the Samples sold timber to the University and the Press.",
        "J. B. Placeholder, the last owner, died in 1931 and left the mill to a nephew.",
        "Prices rose in the north (Example, 1990; Sample, 1991) and then fell (Specimen, 2004).",
        "1. The society must find the slates by 2031, or it will lose the grant that it was given.",
        "Table 2 shows how the price of planks fell in the years after the railway came.",
        "Notes of this kind were kept by every miller, and some of them are still to be seen.",
    ],
)
def test_prose_with_names_and_years_is_evidence(essay, paragraph):
    assert all(block.is_evidence for block in parse_source([*essay, paragraph]).blocks)


def test_informal_references_are_excluded_under_heading(essay):
    entries = ["A talk with my grandmother about what she did when she was at the mill"]
    assert parse_source([*essay, "Sources", *entries]).prose == essay


NOTE = "The vestry book has this story too, but it was written long after and is not to be trusted."


@pytest.mark.parametrize(
    "mark, notes",
    [
        ("[1]", f"[1] {NOTE}"),
        ("[^a]", f"[^a]: {NOTE}"),
        ("¹", f"¹ {NOTE}"),
        ("1", f"1. {NOTE}"),
        ("", f"Notes\n\n1. {NOTE}\n\n2) {NOTE}"),
    ],
)
def test_notes_are_excluded(essay, mark, notes):
    parsed = parse_source("\n\n".join([essay[0] + mark, *essay[1:], notes]))
    assert parsed.prose == essay
    assert parsed.blocks[-1].left_out is Reason.FOOTNOTE


def test_front_matter_is_excluded(essay):
    front = [
        "A thesis submitted to the college in partial fulfilment of the rules for a degree.",
        "Declaration",
        "I declare that this is my own work, and that it has not been handed in anywhere else.",
        "Contents",
        "The mill and the people who worked in it . . . . . . . . . . 1",
        "Chapter 1",
    ]
    assert parse_source([*front, *essay]).prose == essay


def test_front_matter_heading_keeps_body(essay):
    assert parse_source(["Dedication", *essay]).prose == essay


def test_gutenberg_notices_are_excluded(essay):
    start, end = (f"*** {edge} OF THE PROJECT GUTENBERG EBOOK ***" for edge in ("START", "END"))
    assert parse_source([NOTE, start, *essay, end, NOTE]).prose == essay
