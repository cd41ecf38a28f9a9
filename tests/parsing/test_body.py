"""Front and back matter is found by content and position, and the body is never lost to a title."""

import pytest

from stylechange.parsing.blocks import Reason
from stylechange.parsing.outline import list_excluded_sections
from stylechange.parsing.selection import Selection
from stylechange.parsing.sources import parse_source
from stylechange.utils.errors import InputError

THANKS = "Huge thanks to my supervisor, who read every draft. I am grateful to my family as well."
DECLARATION = "I hereby declare that this thesis is my own work, and has earned me no other degree."
OTHER = (
    "These words were written by someone else, at another time and for another purpose, and they "
    "have none of the usual formulas in them. Only their position shows that they are not a part "
    "of the body, and so they must never reach the model at all."
)
REFERENCES = [
    f"Example, A. ({year}). Water and work. Journal, 12(3), 11-99." for year in (1990, 1991)
]


def parse_paragraphs(*paragraphs, exclude=()):
    return parse_source("\n\n".join(paragraphs), selection=Selection.parse(exclude, None))


@pytest.mark.parametrize(
    "title, text",
    [
        ("A C K N O W L E D G M E N T S", THANKS),
        ("Debts", THANKS),
        ("PREFACE.", OTHER),
        ("Abstract", OTHER),
        ("Statement by the Candidate", DECLARATION),
        ("Dedication", "For my grandmother, who taught me to read and would have liked this."),
    ],
)
@pytest.mark.parametrize("mark", ["", "# "])
def test_body_excludes_matter_at_either_end(essay, title, text, mark):
    assert parse_paragraphs(mark + title, text, f"{mark}The Mill", *essay).prose == essay
    assert parse_paragraphs(f"{mark}The Mill", *essay, mark + title, text).prose == essay


@pytest.mark.parametrize("title", ["Dedication", "Declaration", "Contents", "List of Grievances"])
@pytest.mark.parametrize("index", [0, 1, 3])
def test_body_keeps_chapter_with_ambiguous_title(essay, title, index):
    titles = ["Trade", "Decline", "Ruin", "Prospects"]
    titles[index] = title
    parts = [part for i in range(4) for part in (f"# {titles[i]}", *essay[2 * i : 2 * i + 2])]
    assert parse_paragraphs(*parts).prose == essay


def test_body_keeps_conventional_title_in_its_middle(essay):
    parts = ["# Trade", *essay[:3], "# Preface", *essay[3:5], "# Ruin", *essay[5:]]
    assert parse_paragraphs(*parts).prose == essay


def test_body_keeps_opening_before_numbered_sections(essay):
    parts = ["# The Mill", essay[0], "## 1. Trade", *essay[1:4], "## 2. Ruin", *essay[4:]]
    assert parse_paragraphs(*parts).prose == essay


def test_body_excludes_unknown_sections_by_position(essay):
    parsed = parse_paragraphs(
        *["Impact", OTHER, "Contents", "Chapter 1 Trade 1", "Chapter 2 Ruin 9", "Appendix A 20"],
        *["Chapter 1", "Trade", *essay * 3, "Chapter 2", "Ruin", *essay * 3],
        *["References", *REFERENCES, "Later Work", OTHER],
        *["Appendix A", "Letters", OTHER, "1. The first letter", OTHER],
    )
    assert parsed.prose == essay * 6
    titles = list_excluded_sections(parsed.blocks)
    assert {"Impact", "References", "Appendix A Letters"} <= set(titles)


def test_body_resumes_after_a_chapters_own_appendix(essay):
    parts = ["1 Trade", *essay[:4], "Appendix", OTHER, "2 Ruin", *essay[4:]]
    assert parse_paragraphs(*parts).prose == essay


@pytest.mark.parametrize(
    "paragraphs",
    [
        [f"{term}: the channel by which the water is led to or from the wheel" for term in "XYZ"],
        [
            f"{name}: Well, I would say that it was very loud in there."
            for name in ["Ann", "Bo"] * 2
        ],
        [f"{number}. What did you think of the mill when you saw it?" for number in (1, 2, 3)],
        [f"- The wheel and the {part} that goes with it must be mended." for part in "abc"],
        ["Figure 3.2 The wheel as it was seen from the north in the year of the flood."],
        ["Fig. 1. The wheel.", "(A) The view from the north, as it was in the year of the flood."],
        ["Ruin", "The wheel goes round, and we all go round with it.", "— Alma Example"],
    ],
)
def test_body_excludes_lists_transcripts_legends_and_epigraphs(essay, paragraphs):
    assert parse_paragraphs(*essay[:4], *paragraphs, *essay[4:]).prose == essay


def test_body_keeps_essay_of_numbered_points(essay):
    sentences = [paragraph.split(". ")[0] + "." for paragraph in essay]
    assert (
        parse_paragraphs(*(f"{i}. {text}" for i, text in enumerate(sentences, 1))).prose
        == sentences
    )


@pytest.mark.parametrize("pattern", ["2 ruin", "Ruin", "R*", "2"])
def test_exclude_removes_section_with_subsections(essay, pattern):
    parts = [
        "# 1 Trade",
        *essay[:3],
        "# 2 Ruin",
        essay[3],
        "## Silt",
        essay[4],
        "# 3 Hope",
        *essay[5:],
    ]
    parsed = parse_paragraphs(*parts, exclude=pattern)
    assert parsed.prose == essay[:3] + essay[5:]
    assert Reason.EXCLUDED in parsed.words_left_out
    assert list_excluded_sections(parsed.blocks) == ["2 Ruin"]


def test_exclude_notes_pattern_without_match(essay):
    assert "'Apendix'" in parse_paragraphs(*essay, exclude=["Apendix"]).notes[0]


@pytest.mark.parametrize("pages", ["", "0", "9-3", "x", "1,,2", [], [0], [1.5]])
def test_selection_rejects_malformed_pages(pages):
    with pytest.raises(InputError, match="pages must be"):
        Selection.parse((), pages)


def test_notes_report_unread_prose(essay):
    parsed = parse_paragraphs(*essay[:5], *(f"> {paragraph}" for paragraph in essay[5:]))
    assert "were not read, as block quotations" in parsed.notes[0]


def test_homoglyphs_are_read_as_latin_and_noted(essay):
    disguised = [paragraph.translate(str.maketrans("aeo", "аео")) for paragraph in essay[4:]]
    parsed = parse_paragraphs(*essay[:4], *disguised)
    assert parsed.prose == essay
    assert "look-alike letters" in parsed.notes[0]
