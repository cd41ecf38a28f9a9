import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from stylechange import Document, Labels
from stylechange.core.documents import compute_changes, renumber_authors
from stylechange.core.pairs import build_pairs, build_pairs_from_lengths
from stylechange.joint.pairs import (
    build_pair_targets,
    compare_rates,
    flatten_authors,
    stack_columns,
)


def test_compare_rates_is_symmetric():
    rates, pair = np.array([[1.0, 0.0], [3.0, 2.0]]), build_pairs_from_lengths([2])
    for order in (rates, rates[::-1]):
        assert stack_columns(compare_rates(order, pair)).tolist() == [[2, 2, 1, 0]]


@given(st.lists(st.integers(1, 4), min_size=2, max_size=6).map(renumber_authors))
def test_build_pair_targets_is_correct_from_change_labels(authors):
    corpus = [Document("1", ["x"] * len(authors), Labels(True, compute_changes(authors), []))]
    pairs = build_pairs(corpus)
    same_author, weights = build_pair_targets(pairs, flatten_authors(corpus))
    assert (same_author == build_pair_targets(pairs, np.array(authors))[0])[weights > 0].all()
    assert weights[pairs.later - pairs.earlier == 1].all()
