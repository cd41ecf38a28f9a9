"""The explanation of the evidence, the percentages and the threshold in a report of `detect`."""

from stylechange.api.result import Result
from stylechange.reporting.evidence import MODERATE_RATIO, STRONG_RATIO, WEAK_RATIO
from stylechange.reporting.wording import format_percent

PERCENTAGES = (
    "The percentage at the top is the model's probability that the document has several authors."
    " It is not the fraction of the text that someone else wrote. A passage's percentage is the"
    " probability that someone else wrote that passage, and a boundary's that the author changes"
    " exactly there."
)
STYLE_EVIDENCE = (
    "Style evidence says how many times likelier the passage's style is if someone else wrote it,"
    " than if the same author wrote it on another subject."
)
GENERATED_TEXT_EVIDENCE = (
    "Generated-text evidence says how many times likelier its wording is if a language model wrote"
    " it, than if the document's own author did. Formal sentences by a person can score high too."
)
SCALE = (
    f"Evidence is weak from {WEAK_RATIO} times, moderate from {MODERATE_RATIO}, and strong from"
    f" {STRONG_RATIO}."
)


def explain_detection(result: Result) -> list[str]:
    """Return a paragraph each on the evidence, the percentages and the threshold of `result`."""
    has_style = any(passage.style_evidence is not None for passage in result.passages)
    has_generated = any(passage.generated_text_evidence is not None for passage in result.passages)
    evidence = [STYLE_EVIDENCE] * has_style + [GENERATED_TEXT_EVIDENCE] * has_generated
    paragraphs = [" ".join([*evidence, SCALE])] if evidence and result.multi_author else []
    if result.segments:
        threshold = "No threshold applies, since you gave the number of segments."
        return [*paragraphs, PERCENTAGES, threshold]
    if result.false_alarm_rate is None:
        threshold = "This model's threshold is not set to a measured false-alarm rate."
        return [*paragraphs, PERCENTAGES, threshold]
    return [
        *paragraphs,
        f"{PERCENTAGES} They suppose that {'a third' if has_style else 'half'} of all documents"
        " have several authors. Where that is rare, as in a class, the true probability is lower.",
        "A flag means that a passage stands apart, whoever wrote it, so a flagged document can have"
        " a low percentage. The threshold is set for each length, here so that about"
        f" {format_percent(result.false_alarm_rate)} of continuous texts by one author pass it. The"
        " option --false-alarms moves it.",
    ]
