"""Solutions for unusual problems, checked against the rules of PAN's verifiers."""

import json

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from stylechange.api.models import load_model
from stylechange.core.documents import Document, build_labels, check_length
from stylechange.core.predictions import Verdict
from stylechange.core.systems import LocalizingSystem
from stylechange.pan import solving
from stylechange.pan.corpora import read_corpus
from stylechange.pan.datasets import find_datasets
from stylechange.pan.editions import EDITIONS
from stylechange.pan.submissions import score_submission
from stylechange.utils.errors import InputError


class InitialLetterSystem(LocalizingSystem):
    """Predicts one author for each initial letter, in documents of at most 4 paragraphs."""

    name = "initials"

    def fit(self, corpus):
        return self

    def check(self, document):
        check_length(document, self.name, 4)

    def verdicts(self, documents):
        verdicts = []
        for document in documents:
            self.check(document)
            initials = [paragraph[0] for paragraph in document.paragraphs]
            labels = build_labels([list(dict.fromkeys(initials)).index(i) + 1 for i in initials])
            verdicts.append(Verdict(0.5, labels.changes, labels, labels))
        return verdicts


def solve_problem(root, text, year=2025, name="easy", system=None):
    """Solve `text` in `root/name`, and return its solution and the errors."""
    (root / name).mkdir(exist_ok=True)
    (root / name / "problem-1.txt").write_bytes(text.encode())
    (dataset,) = find_datasets(root / name, "problems").values()
    system, output = system or InitialLetterSystem(), root / "out"
    _, errors = solving.solve_dataset(system, dataset, EDITIONS[year], output)
    return json.loads((output / "solution-problem-1.json").read_text()), errors


def write_truth(root, changes):
    (root / "easy/truth-problem-1.json").write_text(json.dumps({"changes": changes}))


@pytest.fixture(scope="module")
def pan25():
    return load_model("pan25")


tokens = ["\n", "\n", "\r\n", "\r", " ", "\xa0", "\u2028", "\ufeff", "\0", ".", "a", "B", "İ", "😀"]
texts = st.lists(st.sampled_from(tokens), max_size=30).map("".join)


@settings(max_examples=30)
@given(texts)
@example("")
@example(".\n.\n")
def test_solve_dataset_labels_each_line_feed(tmp_path_factory, pan25, text):
    solution, errors = solve_problem(tmp_path_factory.mktemp("pan"), text, system=pan25)
    assert len(solution["changes"]) == text.count("\n")
    assert all(type(label) is int and label in (0, 1) for label in solution["changes"])
    assert not errors or "\0" in text or "\r" in text


@settings(max_examples=60)
@given(texts, st.sampled_from([(2020, "dataset-wide"), (2022, "dataset1"), (2022, "dataset2")]))
def test_solve_dataset_satisfies_earlier_verifiers(tmp_path_factory, text, dataset):
    solution, _ = solve_problem(tmp_path_factory.mktemp("pan"), text, *dataset)
    boundary_count = text.replace("\r\n", "\n").count(EDITIONS[dataset[0]].separator)
    assert len(solution["changes"]) == len(solution["paragraph-authors"]) - 1 == boundary_count
    assert set(solution["paragraph-authors"]) <= {1, 2, 3, 4}
    assert dataset[1] != "dataset1" or sum(solution["changes"]) == min(boundary_count, 1)


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(["a", "b", "", " "]), max_size=14).map(lambda x: [*x, "a", "a", "b"]),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(0, 2),
    st.booleans(),
)
def test_score_submission_aligns_blank_lines(
    tmp_path_factory, lines, line_end, final_count, labels_blanks
):
    root, paragraphs = tmp_path_factory.mktemp("pan"), list(filter(str.strip, lines))
    solution, errors = solve_problem(root, line_end.join(lines + [""] * final_count))
    changes = build_labels(paragraphs).changes
    write_truth(root, solution["changes"][: len(lines) - 1] if labels_blanks else changes)
    assert not errors
    assert score_submission(root / "out", root / "easy", year=2025)[0] == {"task1_f1_score": 1}
    (document,) = read_corpus(root / "easy", year=2025)
    assert (document.paragraphs, document.truth.changes) == (paragraphs, changes)


def test_solve_dataset_places_change_before_next_text(tmp_path):
    assert solve_problem(tmp_path, "\na\n\nb\n")[0]["changes"] == [0, 0, 1, 0]
    assert solve_problem(tmp_path, "\na\n\nb\n", year=2021)[0]["changes"] == [1]


def test_score_submission_rejects_solution_without_labelled_blank_line(tmp_path):
    solve_problem(tmp_path, "a\n\nb", year=2021)
    write_truth(tmp_path, [0, 1])
    with pytest.raises(InputError, match="solution-problem-1.json: 1 changes don't fit 3"):
        score_submission(tmp_path / "out", tmp_path / "easy")


def test_solve_dataset_reports_problem_past_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(solving, "MAX_PROBLEM_UNITS", 3)
    solution, (error,) = solve_problem(tmp_path, "a\nb\na\nb")
    assert solution["changes"] == [0, 0, 0]
    assert str(error).endswith("problem-1.txt: 4 lines; the limit is 3")


def test_merge_window_labels_keeps_authors_consistent_with_changes():
    system, letters = InitialLetterSystem(), np.random.default_rng(0).choice([*"abc"], 50).tolist()
    windows = solving.split_into_windows(Document("1", letters), system)
    labels = solving.merge_window_labels(system.predict(windows))
    assert labels.changes == build_labels(letters).changes == build_labels(labels.authors).changes
