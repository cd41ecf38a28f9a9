from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from stylechange.core.documents import Labels, build_labels, renumber_authors
from stylechange.joint.calibration import compute_marginals
from stylechange.joint.decoder import (
    CHOICE_FEATURES,
    build_logit_matrices,
    decode_partitions,
    fit_theta,
    infer_length,
)


def score_partition(authors, s, theta):
    """Score one partition with a direct implementation of the chapter's formula."""
    n, total = len(authors), 0.0
    for i in range(1, n):
        group = [j for j in range(i) if authors[j] == authors[i]]
        if group:
            size, evidence, continues = len(group), sum(s[i, j] for j in group), i - 1 in group
            phi = {"evidence / √size": evidence / size**0.5, "evidence / size": evidence / size}
            phi |= {"log size": np.log(size), "size / n": size / n}
            phi |= {"continues": continues, "continues × log n": continues * np.log(n)}
        else:
            phi = {{2: "second author", 3: "third author"}.get(authors[i], "later author"): 1}
            phi |= {"new × log n": np.log(n), "new × position": i / n}
            phi["second × log n"] = (authors[i] == 2) * np.log(n)
        total += sum(theta[CHOICE_FEATURES.index(name)] * value for name, value in phi.items())
    return total


def generate_inputs(n, seed):
    rng = np.random.default_rng(seed)
    return rng.normal(0, 2, n * (n - 1) // 2), rng.normal(size=len(CHOICE_FEATURES))


@settings(max_examples=30)
@given(st.integers(1, 6), st.integers(1, 4), st.integers(0, 10**6))
def test_decode_partitions_matches_exhaustive_search(n, max_authors, seed):
    logits, theta = generate_inputs(n, seed)
    all_partitions = sorted(
        {tuple(renumber_authors(names)) for names in product(range(max_authors), repeat=n)}
    )
    (s,) = build_logit_matrices([logits])
    expected = dict(
        zip(all_partitions, softmax([score_partition(a, s, theta) for a in all_partitions]))
    )
    (posterior,) = decode_partitions([logits], theta, max_authors)
    actual = list(map(tuple, posterior.partitions.tolist()))
    assert sorted(actual) == all_partitions
    np.testing.assert_allclose(posterior.probabilities, [expected[a] for a in actual], atol=1e-5)
    assert (np.diff(posterior.probabilities) <= 0).all()

    author, same_author, author_count = compute_marginals(posterior, max_authors)
    for i, j in combinations(range(n), 2):
        probability = sum(p for a, p in expected.items() if a[i] == a[j])
        assert abs(same_author[i, j] - probability) < 1e-4
    assert abs(author[-1, 0] - sum(p for a, p in expected.items() if a[-1] == 1)) < 1e-4
    assert abs(author_count[0] - expected[(1,) * n]) < 1e-4


@settings(max_examples=30)
@given(st.lists(st.integers(1, 14), min_size=1, max_size=5), st.integers(1, 7))
def test_decode_partitions_is_valid_and_independent_of_batch(lengths, max_authors):
    logits = [generate_inputs(n, seed)[0] for seed, n in enumerate(lengths)]
    theta = generate_inputs(2, 0)[1]
    for document, posterior in zip(
        logits, decode_partitions(logits, theta, max_authors, beam_size=16)
    ):
        partitions = posterior.partitions.tolist()
        assert all(a == renumber_authors(a) and max(a) <= max_authors for a in partitions)
        assert len(set(map(tuple, partitions))) == len(partitions)
        assert (
            decode_partitions([document], theta, max_authors, beam_size=16)[0].partitions.tolist()
            == partitions
        )


def test_infer_length_inverts_pair_count():
    assert all(infer_length(range(n * (n - 1) // 2)) == n for n in range(1, 5001))


@pytest.mark.parametrize("truth", [build_labels([1, 2, 1, 2, 1]), Labels(True, [1, 1, 1, 1], [])])
def test_fit_theta_learns_alternation_prior_from_zero_logits(truth):
    theta = fit_theta([np.zeros(10)] * 30, [truth] * 30)
    best = build_labels(decode_partitions([np.zeros(10)], theta)[0].partitions[0].tolist())
    assert best.changes == truth.changes
    assert not truth.authors or best.authors == truth.authors
