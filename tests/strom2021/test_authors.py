import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from stylechange.core.documents import Document, Labels, build_labels, renumber_authors
from stylechange.strom2021.authors import assign_authors, decode_labels
from stylechange.strom2021.samples import build_targets


@given(st.lists(st.integers(1, 4), min_size=1, max_size=12).map(renumber_authors))
def test_assign_authors_recovers_truth_from_perfect_probabilities(authors):
    document = Document("1", ["x"] * len(authors), build_labels(authors))
    assert (
        assign_authors(True, build_targets([document], "task3_binary")[0], len(authors)) == authors
    )


@given(st.integers(1, 12), st.integers(1, 5), st.integers(0, 10**6))
def test_assign_authors_numbers_in_order_of_appearance(length, limit, seed):
    same = np.random.default_rng(seed).random(length * (length - 1) // 2) ** 4
    authors = assign_authors(True, same, length, max_authors=limit)
    assert authors == renumber_authors(authors) and len(authors) == length and max(authors) <= limit
    assert assign_authors(False, same, length) == [1] * length


def test_assign_authors_caps_at_four_and_breaks_ties_by_earliest():
    assert assign_authors(True, np.full(15, 0.5), 6) == [1, 2, 3, 4, 1, 1]


def test_decode_labels_keeps_tasks_independent_except_for_one_paragraph():
    probabilities = {
        "task1": [np.array([0.4]), np.array([0.9])],
        "task2": [np.array([0.6]), np.empty(0)],
        "task3_binary": [np.array([0.3]), np.empty(0)],
    }
    assert decode_labels(probabilities) == [Labels(False, [1], [1, 1]), Labels(False, [], [1])]
