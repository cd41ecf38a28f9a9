"""Likelihood ratios in words, and the claims that each strength supports."""

from bisect import bisect_right
from collections.abc import Sequence

from stylechange.core.predictions import Passage

STRENGTHS = ("none", "weak", "moderate", "strong")
WEAK_RATIO, MODERATE_RATIO, STRONG_RATIO = 2, 10, 100  # The minimum ratio of each strength.


def describe_strength(ratio: float) -> str:
    """Return the word in `STRENGTHS` for a likelihood `ratio`."""
    return STRENGTHS[bisect_right((WEAK_RATIO, MODERATE_RATIO, STRONG_RATIO), ratio)]


def supports_claim(ratio: float | None) -> bool:
    """Return whether `ratio` was estimated, and is at least moderate."""
    return ratio is not None and ratio >= MODERATE_RATIO


def describe_evidence(passages: Sequence[Passage]) -> str:
    """Return sentences on the strongest evidence of each kind in the flagged `passages`."""
    style = [each.style_evidence for each in passages if each.style_evidence is not None]
    generated = [
        ratio
        for each in passages
        if (ratio := each.generated_text_evidence) is not None
        and (each.start_offset is not None or supports_claim(ratio))
    ]
    sentences = []
    for name, ratios, claim in (
        ("Style evidence", style, "another author"),
        ("Generated-text evidence", generated, "a language model or a more formal source"),
    ):
        if ratios:
            suffix = f", which suggests {claim}" if supports_claim(max(ratios)) else ""
            sentences.append(f"{name}: {describe_strength(max(ratios))}{suffix}.")
    if not any(map(supports_claim, style + generated)):
        sentences.append("A change of subject or source would explain it.")
    return " ".join(sentences)
