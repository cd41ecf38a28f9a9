"""Listing of directories, and grouping of known texts by author."""

import os
from pathlib import Path

import pytest

from stylechange.api.directories import list_documents, list_known_documents
from stylechange.utils.errors import InputError


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def create_files(*paths):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def count_known_documents(*paths):
    create_files(*(f"known/{path}" for path in paths))
    return {name: len(files) for name, files in list_known_documents(Path("known"))[0].items()}


def test_list_documents_follows_links_and_reports_cycles():
    create_files("class/a.txt", "elsewhere/b.txt")
    Path("class/late").symlink_to("../elsewhere")
    Path("class/up").symlink_to("..")
    Path("elsewhere/back").symlink_to("../class")
    documents, skipped = list_documents(Path("class"))
    assert documents == [Path("class/a.txt"), Path("class/late/b.txt")]
    assert skipped == [Path("class/late/back"), Path("class/up")]


def test_list_documents_reports_fifo_without_opening_it():
    create_files("class/a.txt")
    os.mkfifo("class/pipe.html")
    assert list_documents(Path("class")) == ([Path("class/a.txt")], [Path("class/pipe.html")])


def test_known_names_that_differ_in_case_or_unicode_form_are_one_author():
    paths = ["Ann Lee/a.txt", "ann_lee.txt", "Zoë/a.txt", "Zoe\u0308.txt", "Zoe/a.txt"]
    counts = count_known_documents(*paths)
    assert counts.pop("Ann Lee") == 2 and counts.pop("Zoe") == 1 and list(counts.values()) == [2]


def test_known_downloads_are_split_by_student():
    counts = count_known_documents(
        "spring/Ann Lee_1_assignsubmission_file/essay.txt",
        "spring/Max Roth_2_assignsubmission_file/essay.txt",
        "autumn/leeann_10_900_essay.txt",
        "autumn/rothmax_11_901_essay.txt",
        "autumn/doejane_12_902_essay.pages",
        "J. Bo/boj_13_903_essay.txt",
        "J. Bo/essay_2026_01_draft.txt",
    )
    assert counts == {"Ann Lee": 2, "Max Roth": 2, "doejane": 0, "J. Bo": 2}


def test_known_author_without_readable_files_is_listed():
    Path("known/Max").mkdir(parents=True)
    counts = count_known_documents("Ann/a.txt", "Bo/a.pages", ".git/a.txt", "notes.xyz")
    assert counts == {"Ann": 1, "Bo": 0, "Max": 0}


def test_known_download_rejects_two_students_with_one_name():
    with pytest.raises(InputError, match="leeann has two ids, 10 and 11"):
        count_known_documents("leeann_10_900_a.txt", "leeann_11_901_b.txt")
