"""The ranked list of a batch."""

import csv

import pytest

from stylechange.api.analysis import Analysis
from stylechange.reporting.index import (
    Row,
    Summary,
    add_coverage,
    render_csv,
    render_index_page,
    render_index_text,
)


def test_render_csv_escapes_non_text_cells():
    cells = ["=1+1", " @x", "-a", "+a", "007", "1-2", "\t=1", "a\n=1", "é.txt"]
    table = render_csv([Row(cell, "", cells={"fraction": 0.25}) for cell in cells]).decode(
        "utf-8-sig"
    )
    written = [row["file"] for row in csv.DictReader(table.splitlines())]
    assert written == [*(f"'{cell}" for cell in cells[:6]), "'\\t=1", "a\\n=1", "é.txt"]


@pytest.mark.parametrize(
    "words_left_out, notes, expected",
    [
        ({"references": 400, "block quotations": 100}, [], ""),
        ({"block quotations": 300}, [], "33% unread, chiefly block quotations"),
        ({"tables": 900}, ["Page 3 is scanned."], "60% unread, chiefly tables; 1 note"),
        ({}, ["Page 3 is scanned."], "1 note"),
    ],
)
def test_list_marks_unread_prose_and_notes(words_left_out, notes, expected):
    coverage = {"words_read": 600, "words_left_out": words_left_out, "notes": notes}
    analysis = Analysis(status="ok", paragraphs=[], evidence=[], left_out=[], **coverage)
    rows, summary = [add_coverage(Row("a.txt", "Fine", 0.1), analysis)], Summary("", "", [])
    (record,) = csv.DictReader(render_csv(rows).decode("utf-8-sig").splitlines())
    text, page = render_index_text(summary, rows), render_index_page(summary, rows, [])
    assert record["warning"] == expected
    assert (f"[! {expected}]" in text) == (f'class="warning">{expected}' in page) == bool(expected)
    assert all(note in text and note in page for note in notes)
