"""The assessment of a claimed author."""

import pytest

from stylechange import compare
from stylechange.attribution.review import ReviewReason, review_claim
from stylechange.pan.synthetic import sample_texts

TEXTS = sample_texts()
NAMES = ["formal", "chatty", "academic", "storyteller", "rambler"]
KNOWN = {name: [TEXTS[name][:7], TEXTS[name][7:14]] for name in NAMES}


def test_review_claim_accepts_true_author_and_names_other_author():
    match = compare(TEXTS["chatty"][14:], KNOWN)
    honest, swapped = review_claim(match, "chatty"), review_claim(match, "formal")
    assert honest.probability < 0.15 and swapped.probability > 0.5
    assert (swapped.reason, swapped.other_author) == (ReviewReason.OTHER_AUTHOR, "chatty")
    assert swapped.markers_against and swapped.markers_against != honest.markers_against


def test_review_claim_detects_half_by_other_author():
    review = review_claim(compare(TEXTS["formal"][14:] + TEXTS["chatty"][14:], KNOWN), "formal")
    assert review.probability > 0.5
    assert (review.reason, review.other_author) == (ReviewReason.PARTLY_OTHER, "chatty")


def test_review_claim_detects_copy_of_other_authors_known_text():
    match = compare(KNOWN["chatty"][0], KNOWN)
    review = review_claim(match, "formal")
    assert (review.probability, review.other_author, review.is_copied) == (1, "chatty", True)
    assert not review_claim(match, "chatty").is_copied


def test_review_claim_without_claim_returns_probability_of_someone_else():
    match = compare(TEXTS["excited"][14:], KNOWN)
    assert review_claim(match, None).probability == dict(match.ranking)[None]
    with pytest.warns(UserWarning, match="too_short"):
        unscored = compare("Too short.", KNOWN)
    with pytest.raises(ValueError, match="no scores"):
        review_claim(unscored, "formal")
