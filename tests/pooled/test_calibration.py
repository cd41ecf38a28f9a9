"""The thresholds and their error rates."""

import numpy as np
import pytest

from stylechange.pooled.calibration import (
    LENGTH_BINS,
    RANGE_KEYS,
    TABULATED_RATES,
    GenreScores,
    find_operating_point,
    find_rate_range,
    fit_thresholds,
    tabulate_rate_ranges,
)


@pytest.mark.parametrize("rate", [0.01, 0.05, 0.3])
def test_fit_thresholds_meets_requested_rate_at_each_length(rate):
    rng = np.random.default_rng(0)
    lengths, secondary_counts = rng.choice([5, 60], 8000), rng.choice([0, 3], 8000)
    log_odds = rng.normal(size=8000) + secondary_counts / 2 + np.log(lengths)
    weights = fit_thresholds(log_odds, lengths, secondary_counts, np.zeros(8000))
    for length in (5, 60):
        threshold, reported, misses = find_operating_point(weights, length, rate)
        flagged, is_mixed = (
            log_odds[lengths == length] > threshold,
            secondary_counts[lengths == length] > 0,
        )
        assert flagged[~is_mixed].mean() == pytest.approx(rate, abs=0.002)
        assert reported == pytest.approx(rate, abs=0.002)
        assert 1 - flagged[is_mixed].mean() == pytest.approx(misses)


def test_fit_thresholds_pools_sparse_bin_and_reports_its_own_rate():
    rng = np.random.default_rng(0)
    lengths, secondary_counts = np.repeat([30, 60], [8000, 400]), rng.choice([0, 3], 8400)
    log_odds = rng.normal(size=8400) + (lengths == 60)
    weights = fit_thresholds(log_odds, lengths, secondary_counts, np.zeros(8400))
    threshold, reported, _ = find_operating_point(weights, 60, 0.05)
    assert reported == pytest.approx(
        np.mean(log_odds[(lengths == 60) & (secondary_counts == 0)] > threshold)
    )
    assert reported > 0.15


def test_tabulate_rate_ranges_spans_nearest_genres():
    weights = {"thresholds": np.tile(1 - TABULATED_RATES, (len(LENGTH_BINS) + 1, 1))}
    scores = np.linspace(0, 1, 1001)
    shifts = [(5, 0), (5, 0.1), (6, 0.2), (300, 0.5)]
    rows = [GenreScores(length, scores + shift, scores + 2 * shift) for length, shift in shifts]
    weights |= tabulate_rate_ranges(weights, rows)
    ranges = [find_rate_range(weights, key, 4, 0.05) for key in RANGE_KEYS]
    assert np.array(ranges) == pytest.approx(np.array([[0.05, 0.25], [0.55, 0.95]]), abs=0.002)
    assert find_rate_range({}, "miss range", 4, 0.05) is None
