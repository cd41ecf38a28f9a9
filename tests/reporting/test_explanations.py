"""The explanation of percentages and threshold in a report of `detect`."""

from stylechange import detect, sample_texts

ESSAY = sample_texts()["formal"][:8]


def test_page_explains_threshold_with_requested_rate():
    page = detect(ESSAY, false_alarms=0.3).html()
    assert "not the fraction of the text" in page and "The threshold is set" in page
    assert (
        f"so that about {detect(ESSAY, false_alarms=0.3).false_alarm_rate:.0%} of continuous"
        in page
    )


def test_page_has_no_threshold_for_requested_segments():
    assert "No threshold applies" in detect(ESSAY, segments=2).html()
