"""The posterior, its decoding and its gradient, against brute-force references."""

from itertools import combinations, pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylechange.core.documents import compute_changes, renumber_authors
from stylechange.pooled import network
from stylechange.pooled.decoding import ScoredDocument, correct_roles, prefer_insertion
from stylechange.pooled.profiles import normalize_rows
from stylechange.pooled.spans import (
    PRIMARY,
    SECONDARY,
    Spans,
    compute_posterior,
    decode_viterbi_segments,
)

seeds = st.integers(0, 999)


def enumerate_spans(length):
    pairs = [pair for pair in combinations(range(length + 1), 2) if pair != (0, length)]
    start, stop = np.array(pairs).T
    return pairs, Spans(start, stop, np.zeros_like(start), np.array([length]))


def enumerate_segmentations(length, pairs, scores):
    for count in range(1, length):
        for cuts in combinations(range(1, length), count):
            for roles in product((PRIMARY, SECONDARY), repeat=count + 1):
                if (PRIMARY, PRIMARY) not in pairwise(roles):
                    segments = [(*span, r) for span, r in zip(pairwise([0, *cuts, length]), roles)]
                    yield segments, np.exp(sum(scores[pairs.index(t[:2]), t[2]] for t in segments))


@settings(max_examples=25)
@given(st.integers(2, 6), seeds)
def test_forward_backward_and_viterbi_match_enumeration(length, seed):
    pairs, spans = enumerate_spans(length)
    scores = np.random.default_rng(seed).normal(0, 2, (len(pairs), 2))
    segmentations = list(enumerate_segmentations(length, pairs, scores))
    expected = np.zeros_like(scores)
    for segments, weight in segmentations:
        for start, stop, role in segments:
            expected[pairs.index((start, stop)), role] += weight
    total = sum(weight for _, weight in segmentations)
    log_odds, marginals = compute_posterior(spans, scores)
    assert log_odds == pytest.approx([np.log(total)])
    assert marginals == pytest.approx(expected / total)
    for count in [None, *range(2, length + 1)]:
        allowed = [
            segmentation for segmentation in segmentations if count in (None, len(segmentation[0]))
        ]
        assert decode_viterbi_segments(spans, scores, count) == max(allowed, key=lambda d: d[1])[0]


@settings(max_examples=40)
@given(st.integers(2, 20), st.integers(2, 5), seeds)
def test_scored_document_outputs_are_consistent(length, limit, seed):
    rng, (pairs, spans) = np.random.default_rng(seed), enumerate_spans(length)
    scores, vectors = (
        rng.normal(-2, 2, (len(pairs), 2)),
        normalize_rows(rng.normal(size=(length, 3))),
    )
    scored = ScoredDocument(spans, scores, vectors)
    segments = decode_viterbi_segments(spans, scores)
    authors, passages = scored.assign_authors(segments, limit), scored.rank_passages(segments)
    assert list(np.flatnonzero(compute_changes(authors)) + 1) == [
        start for start, _, _ in segments[1:]
    ]
    assert authors == renumber_authors(authors) and max(authors) <= limit
    covered = [index for passage in passages for index in range(passage.start, passage.stop)]
    assert passages and len(covered) == len(set(covered))
    probabilities = [passage.probability for passage in passages]
    assert probabilities == sorted(probabilities, reverse=True)
    assert max(*probabilities, *scored.change_probabilities) <= scored.probability + 1e-9


def test_assign_authors_reuses_label_of_recurring_author():
    _, spans = enumerate_spans(12)
    vectors = np.eye(3)[np.repeat([0, 1, 0, 2, 0, 1], 2)]
    segments = [(2 * index, 2 * index + 2, index % 2) for index in range(6)]
    scored = ScoredDocument(spans, np.zeros((len(spans.start), 2)), vectors)
    assert scored.assign_authors(segments, 8)[::2] == [1, 2, 1, 3, 1, 2]


@pytest.mark.parametrize(
    "authors, expected",
    [
        ([1, 1, 2, 2, 1], [PRIMARY, SECONDARY, PRIMARY]),
        ([1, 1, 2, 2, 3], [SECONDARY, PRIMARY, SECONDARY]),
    ],
)
def test_correct_roles_makes_majority_author_primary(authors, expected):
    segments = [(0, 2, SECONDARY), (2, 4, PRIMARY), (4, 5, SECONDARY)]
    assert [role for _, _, role in correct_roles(segments, authors)] == expected


@pytest.mark.parametrize(
    "stop, length, role", [(4, 5, SECONDARY), (6, 7, PRIMARY), (30, 90, PRIMARY)]
)
def test_prefer_insertion_reverses_only_short_middle_segment(stop, length, role):
    segments = prefer_insertion([(0, 2, SECONDARY), (2, stop, PRIMARY), (stop, length, SECONDARY)])
    assert segments == [(0, 2, 1 - role), (2, stop, role), (stop, length, 1 - role)]


def test_rank_passages_complements_only_reversed_segments():
    pairs, spans = enumerate_spans(7)
    scores = np.full((len(pairs), 2), -20.0)
    for span, role in [((0, 2), PRIMARY), ((2, 5), SECONDARY), ((5, 7), SECONDARY)]:
        scores[pairs.index(span), role] = 10
    corrected = [(0, 2, SECONDARY), (2, 5, PRIMARY), (5, 7, SECONDARY)]
    passages = ScoredDocument(spans, scores, np.eye(7)).rank_passages(corrected, corrected[:2])
    probabilities = {each.start: each.probability for each in passages}
    assert probabilities == pytest.approx({0: 1, 5: 1, 3: 0}, abs=1e-6)


def test_compute_gradients_matches_finite_differences():
    rng, batch = np.random.default_rng(0), []
    for length, segments in [(4, []), (3, [((0, 2), PRIMARY), ((2, 3), SECONDARY)])]:
        pairs, spans = enumerate_spans(length)
        targets = np.array(
            [[(pair, role) in segments for role in (PRIMARY, SECONDARY)] for pair in pairs]
        )
        batch.append(network.SpanSamples(spans, rng.normal(size=(len(pairs), 3)), targets))
    layers = [rng.normal(size=(4, 5)), rng.normal(size=(6, 2))]
    spans, features, targets = batch = network.collate_samples(batch)

    def compute_loss():
        scores = network.score_spans([layers], spans, features)
        true = (scores * targets).sum(axis=1)
        losses = np.logaddexp(0, compute_posterior(spans, scores)[0]) - np.bincount(
            spans.document, true
        )
        return losses @ spans.lengths**network.LENGTH_EXPONENT

    for layer, gradient in zip(layers, network.compute_gradients(layers, batch)):
        before, step = compute_loss(), 1e-6 * rng.normal(size=layer.shape)
        layer += step
        assert compute_loss() - before == pytest.approx((gradient * step).sum(), rel=1e-2)
