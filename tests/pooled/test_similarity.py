"""The prefix sums of pair similarities, and the candidate spans selected from them."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylechange.core.pairs import build_pairs_from_lengths
from stylechange.pooled.features import select_candidate_spans
from stylechange.pooled.similarity import CHANNELS, MAX_DISTANCE, PairSums, Similarities

seeds = st.integers(0, 999)


def build_pair_sums(values, pairs):
    weights = {"size effects": np.zeros((1, len(CHANNELS))), "usual spread": np.ones(len(CHANNELS))}
    columns, ones = np.tile(values[:, None], len(CHANNELS)), np.ones(len(pairs))
    return PairSums(Similarities(pairs, columns, ones, ones[:, None]), weights)


@settings(max_examples=20)
@given(st.integers(2, 3 * MAX_DISTANCE), seeds)
def test_pair_sums_match_direct_sums(length, seed):
    rng, pairs = np.random.default_rng(seed), build_pairs_from_lengths([length], MAX_DISTANCE)
    values = rng.uniform(size=len(pairs))
    sums = build_pair_sums(values, pairs)
    standardized = (values - values.mean()) / sums.std[0]
    start, cut, stop = np.sort(rng.integers(length + 1, size=(3, 10)), axis=0)
    for a, b, c, actual in zip(start, cut, stop, sums.sum_across(start, cut, stop)):
        across = (a <= pairs.earlier) & (pairs.earlier < b) & (b <= pairs.later) & (pairs.later < c)
        assert actual[[0, -1]] == pytest.approx(
            [standardized[across].sum(), across.sum()], abs=0.01
        )


def test_select_candidate_spans_is_sparse_and_covers_true_segments():
    cuts, pairs = [0, 217, 240, 611, 614, 1000], build_pairs_from_lengths([1000], MAX_DISTANCE)
    segment = np.repeat(range(5), np.diff(cuts))
    noise = np.random.default_rng(0).normal(0, 0.3, len(pairs))
    spans = select_candidate_spans(
        build_pair_sums((segment[pairs.later] == segment[pairs.earlier]) + noise, pairs)
    )
    assert set(pairwise(cuts)) <= spans and len(spans) < 12_000
