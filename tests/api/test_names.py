"""Matching of paths to authors' names."""

import unicodedata
from pathlib import PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylechange.api.names import NameIndex

NAMES = ["Ann", "Ann Lee", "Bo", "Will", "José Ruiz", "Ida van der Berg", "Sean O'Neil", "李明"]
INDEX = NameIndex([*NAMES, "Student 1", "Student 12"])


@pytest.mark.parametrize(
    "path, expected",
    [
        ("new/lee_ann_essay2.docx", "Ann Lee"),
        ("new/ann.txt", "Ann"),
        ("new/Bo/essay.pdf", "Bo"),
        ("new/annual-book.txt", None),
        ("new/ann-and-bo.txt", None),
        ("new/Ann Marie Lee.txt", "Ann Lee"),
        ("new/JoseRuizEssay3.txt", "José Ruiz"),
        ("new/李明_作文.txt", "李明"),
        ("new/student1_2.txt", "Student 1"),
        ("new/student12.txt", "Student 12"),
        ("new/student7_essay1.txt", None),
        ("new/Ann Lee on free will.txt", "Ann Lee"),
        ("new/Will on Ann Lee.txt", None),
        ("Ann Lee (late)/On free will.txt", "Ann Lee"),
        ("Bo/drafts/About Ann Lee.txt", "Bo"),
        ("free will/Ann Lee.txt", "Ann Lee"),
        ("new/leeann_100_900_On free will.docx", "Ann Lee"),
        ("new/leeann_LATE_100_900_essay.docx", "Ann Lee"),
        ("new/ruizjos_101_901_essay.docx", "José Ruiz"),
        ("new/vanderbergida_102_text.html", "Ida van der Berg"),
        ("new/oneilsean_103_903_essay.pdf", "Sean O'Neil"),
        ("new/doejane_104_904_On free will.pdf", None),
        ("new/essay_2026_01_Ann Lee.pdf", "Ann Lee"),
        ("José Ruiz_7_assignsubmission_file_/On free will.txt", "José Ruiz"),
        ("new/Bo_8_assignsubmission_file_Ann Lee.txt", "Bo"),
        ("Jane Doe_9_assignsubmission_file/On free will.txt", None),
    ],
)
def test_find_author_requires_unambiguous_match(path, expected):
    assert INDEX.find_author(PurePath(path)) == expected


@given(
    name=st.sampled_from(NAMES),
    rotation=st.integers(0, 3),
    separator=st.sampled_from(["", " ", "_", "-", ", ", "."]),
    convert_case=st.sampled_from([str, str.lower, str.upper]),
    form=st.sampled_from(["NFC", "NFD"]),
)
def test_find_author_ignores_spelling(name, rotation, separator, convert_case, form):
    words = name.split()
    spelling = convert_case(separator.join(words[rotation:] + words[:rotation]))
    assert INDEX.find_author(PurePath(unicodedata.normalize(form, f"{spelling}_essay.txt"))) == name


def test_find_author_separates_similar_names_by_exact_spelling():
    index = NameIndex(["Jose", "José", "Ann Lee", "Lee Ann"])
    paths = map(PurePath, ["josé.txt", "jose.txt", "lee_ann.txt", "leeann.txt"])
    assert list(map(index.find_author, paths)) == ["José", "Jose", "Lee Ann", None]
