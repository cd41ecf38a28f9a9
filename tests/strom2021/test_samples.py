from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylechange.core.documents import Document, build_labels, renumber_authors
from stylechange.strom2021 import matrices
from stylechange.strom2021.samples import (
    TASKS,
    View,
    average_per_sentence,
    build_sample_matrix,
    build_targets,
    split_by_document,
)


def build_document(authors):
    return Document("1", ["x"] * len(authors), build_labels(renumber_authors(authors)))


def test_targets_mark_change_in_task2_and_same_author_in_task3():
    labels = [build_targets([build_document([1, 2, 1])], task)[0].tolist() for task in TASKS]
    assert labels == [[1], [1, 1], [0, 1, 0]]


@given(st.lists(st.lists(st.integers(1, 4), min_size=1, max_size=6), min_size=1, max_size=5))
def test_build_targets_concatenates_document_targets(authors):
    corpus = list(map(build_document, authors))
    for task in TASKS:
        labels, documents = build_targets(corpus, task)
        expected = [build_targets([document], task)[0].tolist() for document in corpus]
        assert [part.tolist() for part in split_by_document(labels, corpus, task)] == expected
        assert documents.tolist() == [n for n, part in enumerate(expected) for _ in part]


@pytest.mark.parametrize("rows", [slice(None), slice(1, 8), np.arange(9) % 2 == 0])
def test_build_sample_matrix_orders_pairs_within_documents(rows, monkeypatch):
    monkeypatch.setattr(matrices, "JOIN_BATCH_SIZE", 2)
    corpus, vectors = [build_document([1] * 4), build_document([1] * 3)], np.arange(7.0)[:, None]
    pairs = [*combinations(range(4), 2), *combinations(range(4, 7), 2)]
    expected = np.array(sorted(pairs, key=lambda pair: pair[::-1]))
    matrix = build_sample_matrix(View(None), vectors, corpus, "task3_binary")
    np.testing.assert_array_equal(matrix[rows], expected[rows])
    assert build_sample_matrix(View(None), vectors, corpus, "task1").tolist() == [[6], [15]]


def test_average_per_sentence_divides_by_sentence_count():
    assert average_per_sentence(np.array([[4.0], [2.0]]), ["One. Two.", "three"]) == 2
