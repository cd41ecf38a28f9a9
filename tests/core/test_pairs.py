import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from stylechange.core.documents import Document
from stylechange.core.pairs import (
    UNLIMITED_DISTANCE,
    build_pairs,
    build_pairs_from_lengths,
    split_pairs_by_document,
)


@given(
    st.lists(st.integers(1, 6), min_size=1, max_size=5), st.sampled_from([1, 2, UNLIMITED_DISTANCE])
)
def test_build_pairs_from_lengths_matches_nested_loops(lengths, max_distance):
    expected = [
        (document, sum(lengths[:document]) + earlier, sum(lengths[:document]) + later)
        for document, length in enumerate(lengths)
        for later in range(length)
        for earlier in range(max(0, later - max_distance), later)
    ]
    pairs = build_pairs_from_lengths(lengths, max_distance)
    assert list(zip(pairs.document, pairs.earlier, pairs.later)) == expected
    assert len(pairs) == len(expected)
    parts = split_pairs_by_document(pairs.document, pairs)
    assert len(parts) == len(lengths)
    assert all(np.all(part == document) for document, part in enumerate(parts))


def test_build_pairs_uses_paragraph_counts():
    pairs = build_pairs([Document("1", list("ab")), Document("2", list("cde"))], max_distance=1)
    assert list(zip(pairs.earlier, pairs.later)) == [(0, 1), (2, 3), (3, 4)]
