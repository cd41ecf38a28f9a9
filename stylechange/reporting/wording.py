"""Number formats and sentences that the reports of `detect` and `compare` share."""

from stylechange.api.analysis import Analysis
from stylechange.parsing.sources import MIN_WORDS
from stylechange.utils.errors import escape_control_characters


def format_percent(probability: float) -> str:
    """Format `probability` as a percentage, never rounded to 0% or 100%."""
    if probability > 0.99:
        return "over 99%"
    return "under 1%" if probability < 0.01 else f"{probability:.0%}"


def format_count(count: int, noun: str) -> str:
    """Format `count` with a singular or plural `noun`: "1 change", "2 changes"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def truncate_text(text: str, max_length: int) -> str:
    """Return `text` as one printable line of at most `max_length` characters."""
    line = escape_control_characters(" ".join(text[: 4 * max_length].split()))
    return line if len(line) <= max_length else line[: max_length - 3].rstrip() + "..."


def describe_coverage(analysis: Analysis) -> list[str]:
    """Return a sentence with the counts of read and excluded words, followed by the notes."""
    excluded = analysis.words_left_out
    total = format_count(analysis.words_read + sum(excluded.values()), "word")
    reasons = "; ".join(f"{reason} ({count:,})" for reason, count in excluded.items() if count)
    sentence = f"Read {analysis.words_read:,} of {total}."
    return [f"{sentence} Left out: {reasons}." if reasons else sentence, *analysis.notes]


def describe_status(analysis: Analysis) -> tuple[str, str]:
    """Return the headline and summary of an `analysis` whose status is not "ok"."""
    if analysis.status == "too_short":
        requirement = f"It takes two paragraphs of prose, with {MIN_WORDS} words in all."
        return "Too little text to judge", requirement
    if analysis.status == "other_language":
        return "Not judged: another language", "It is not in the language of the known texts."
    return "Not judged: the text is not English", "The models know only English prose."


def qualify_verdict(analysis: Analysis, headline: str, summary: str) -> tuple[str, str]:
    """Return `headline` and `summary`, led by a warning if most words were excluded."""
    excluded_count = sum(analysis.words_left_out.values())
    if excluded_count <= analysis.words_read:
        return headline, summary
    fraction = format_percent(analysis.words_read / (analysis.words_read + excluded_count))
    return f"Most was left out: {fraction} was read", f"In that part: {headline}. {summary}"
