"""Stylometric contrasts between two passages."""

from stylechange.pan.synthetic import sample_texts
from stylechange.reporting.contrasts import count_features, describe_contrasts

TEXTS = sample_texts()


def test_count_features_ignores_abbreviation_periods():
    counts = count_features(["Mr. Hale met Dr. Ross and J. Smith, e.g. at noon. They left."])
    assert counts["sentences"] == 2 and not counts["sentences without a capital"]


def test_describe_contrasts_is_antisymmetric():
    formal, chatty = TEXTS["formal"][:4], TEXTS["chatty"][:4]
    forward, backward = (
        describe_contrasts(formal, chatty)[0].split(),
        describe_contrasts(chatty, formal)[0].split(),
    )
    assert (
        forward[0] != backward[0]
        and forward[1] == backward[1]
        and describe_contrasts(formal, formal) == []
    )
