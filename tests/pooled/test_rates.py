"""The pooled rates of common tokens, on text drawn from known word distributions."""

import numpy as np
import pytest

from stylechange.pooled.profiles import extract_profiles
from stylechange.pooled.rates import PooledRates


def build_rates(author_count, paragraph_count):
    rng, paragraphs = np.random.default_rng(0), []
    words = [f"w{first}{second}" for first in "abcdefghij" for second in "abcdefghij"]
    for probabilities in rng.dirichlet(np.full(len(words), 4), author_count):
        sizes = rng.integers(20, 120, paragraph_count)
        paragraphs += [" ".join(rng.choice(words, size, p=probabilities)) for size in sizes]
    return PooledRates(extract_profiles(paragraphs, lambda texts: np.zeros((len(texts), 1))))


def test_pooled_rates_are_near_one_for_equal_rates():
    rates, start = build_rates(1, 200), np.arange(0, 180, 20)
    assert np.median(rates.contrasts, axis=0) == pytest.approx([1, 1], abs=0.1)
    assert rates.compute_gains(start, start + 20).mean() == pytest.approx(0.9, abs=0.1)


def test_pooled_rates_peak_at_change_of_rates():
    rates, cuts = build_rates(2, 80), np.arange(1, 160)
    gains = rates.compute_gains(0 * cuts, cuts) + rates.compute_gains(cuts, 0 * cuts + 160)
    assert abs(cuts[gains.argmax()] - 80) <= 1 and abs(rates.contrasts[:, 1].argmax() - 80) <= 1


def test_describe_spans_is_zero_for_short_document():
    features = build_rates(2, 10).describe_spans(np.array([0, 10]), np.array([10, 20]))
    assert all(abs(column).max() < 0.01 for column in features.values())
