"""The feedback on answers, the assignments for nbgrader, and the glossary's links."""

import re
from pathlib import Path

import nbformat
import numpy as np
import pytest

from stylechange.experiments import glossary
from stylechange.experiments.exercises import assignments, check_answer
from stylechange.experiments.exercises.checking import IncorrectAnswerError
from stylechange.experiments.exercises.notebooks import find_exercises

HIDDEN_REGION = re.compile(r"### BEGIN .*?### END [A-Z ]+", re.DOTALL)


@pytest.mark.parametrize(
    ("answers", "status", "phrase"),
    [
        ((32, np.int64(187)), "correct", "is correct"),
        ((32.0, 187), "correct", "is correct"),
        ((..., ...), "unanswered", "waiting"),
        ((32, ...), "unanswered", "Replace every"),
        (("32", 187), "incorrect", "must be a number; got '32'"),
        ((float("nan"), 187), "incorrect", "must be a number"),
        ((np.arange(2), 187), "incorrect", "must be a number; got [0, 1]"),
        ((64, 187), "incorrect", "five boundaries"),
        ((32, 100), "incorrect", "too low"),
    ],
)
def test_check_answer_describes_numbers_without_revealing_them(answers, status, phrase):
    feedback = check_answer("1.3", *answers)
    assert feedback.status == status
    assert phrase in repr(feedback)
    assert "187" not in repr(feedback)


@pytest.mark.parametrize(
    ("function", "phrase"),
    [
        (lambda changes: None, "Is a `return` missing?"),
        (lambda changes: 1 / 0, "raised ZeroDivisionError"),
        (lambda: [], "raised TypeError"),
        (lambda changes: changes, "shape (4,); expected (5,)"),
        (lambda changes: list("abcde"), "expected [1, 1, 2, 1, 1]"),
    ],
)
def test_check_answer_describes_faulty_function(function, phrase):
    feedback = check_answer("2.1", function)
    assert phrase in repr(feedback)
    with pytest.raises(IncorrectAnswerError, match="2.1 is not correct"):
        feedback.raise_for_status()


def test_check_answer_lists_choices():
    assert "one of ['higher', 'lower', 'unchanged']" in repr(check_answer("7.1", "same"))


def test_feedback_html_escapes_answer():
    markup = check_answer("7.1", "<b>same</b>")._repr_html_()
    assert "<code>probability_change</code>" in markup
    assert "&lt;b&gt;same" in markup


def test_raise_for_status_rejects_unanswered_exercise():
    with pytest.raises(IncorrectAnswerError, match="waiting"):
        check_answer("7.1", ...).raise_for_status()


@pytest.mark.parametrize("path", assignments.list_assignment_notebooks(), ids=lambda p: p.stem)
def test_source_notebook_hides_only_solutions_and_tests(path):
    chapter = nbformat.read(path, 4)
    notebook = assignments.build_source_notebook(chapter)
    nbformat.validate(notebook)
    released = "\n".join(HIDDEN_REGION.sub("", cell.source) for cell in notebook.cells)
    graded = [cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get("grade")]
    for exercise, cell in zip(find_exercises(chapter), graded, strict=True):
        assert f"{exercise.stub}\n\n{exercise.check_call}" in released
        assert exercise.solution not in released
        assert f"{exercise.check_call}.raise_for_status()" in cell.source
    assert not re.search(r"\]\((?!http)[^)]*\.(ipynb|md)", released)
    assert not any(cell.get("outputs") for cell in notebook.cells)


def test_write_course_sources_keeps_edited_files(tmp_path, root, monkeypatch):
    monkeypatch.setattr(
        assignments, "list_assignment_notebooks", lambda: [root / "nbs/project.ipynb"]
    )
    assert assignments.write_course_sources(tmp_path) == ["project"]
    paths = [tmp_path / "nbgrader_config.py", tmp_path / "source/project/project.ipynb"]
    for path in paths:
        path.write_text("edited", "utf-8")
    assert assignments.write_course_sources(tmp_path) == []
    assert [path.read_text("utf-8") for path in paths] == ["edited", "edited"]


def test_link_glossary_links_defining_chapters():
    text = f"| a | b | c |\n{glossary.GLOSSARY_HEADER}| Precision, recall | Two rates | stale |"
    terms = {Path("part/03_a.ipynb"): {"recal"}, Path("part/04_b.ipynb"): {"token"}}
    assert glossary.link_glossary(text, terms) == text.replace("stale", "[3](part/03_a.ipynb)")
    with pytest.raises(ValueError, match="Precision, recall"):
        glossary.link_glossary(text, {})


def test_glossary_links_only_chapters_that_define_each_term(root):
    stored = nbformat.read(root / "nbs/index.ipynb", 4).cells[-1].source
    generated = glossary.link_glossary(stored, glossary.collect_defined_terms())
    for stored_row, row in zip(stored.splitlines(), generated.splitlines(), strict=True):
        links = re.findall(r"\(.*?\.ipynb\)", stored_row.rpartition(" | ")[2])
        assert all(link in row for link in links), f"run make outputs, for {stored_row}"
