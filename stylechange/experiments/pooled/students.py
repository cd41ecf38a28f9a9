"""Surrogates for students' essays, of which none has an open license.

A class's essays share a prompt, an outline and most of their words, and differ in their errors. So
errors are injected into a language model's essay, each at a rate drawn for the simulated student.
"""

import random
import re
from collections.abc import Callable
from dataclasses import replace

from stylechange.experiments.pooled.texts import AuthoredText

Replacement = str | Callable[[re.Match[str]], str]


def _delete_letter(match: re.Match[str]) -> str:
    """Delete one of the later letters of the matched word."""
    word = match[0]
    index = 2 + sum(map(ord, word)) % (len(word) - 3)
    return word[:index] + word[index + 1 :]


# Each rule: its pattern, its replacement, and the maximum rate of any student.
ERROR_RULES: dict[str, tuple[str, Replacement, float]] = {
    "missing comma": (",", "", 1),
    "stray comma": (r"(?<=\w) (?=(?:and|because|that|but|so|when|if) )", ", ", 0.5),
    "run-on sentence": (r"\. [A-Z]", lambda match: match[0][1:].lower(), 0.5),
    "comma splice": (r"\. [A-Z]", lambda match: "," + match[0][1:].lower(), 0.5),
    "and for a full stop": (r"\. [A-Z]", lambda match: " and" + match[0][1:].lower(), 0.4),
    "missing capital": (r"\b[A-Z](?![A-Z])", lambda match: match[0].lower(), 0.7),
    "stray capital": (r"\b[a-z](?=[a-z]{4})", lambda match: match[0].upper(), 0.06),
    "missing apostrophe": (r"(?<=\w)'(?=\w)", "", 1),
    "misspelling": (r"\b[a-z]{5,}\b", _delete_letter, 0.15),
    "missing article": (r"\b(?:the|an?) ", "", 0.4),
    "missing ending": (r"(?<=[a-z]{3})(?:s|ed)\b", "", 0.3),
    "missing connective": (r"\b[A-Z][a-z]+(?:ly|ore|ver), (\w)", lambda match: match[1].upper(), 1),
    "you for them": (r"\b(?:they|students|people|individuals)\b", "you", 0.6),
}


def _inject_errors(
    text: str, pattern: str, replacement: Replacement, rate: float, rng: random.Random
) -> str:
    """Apply `replacement` to each match of `pattern` in `text`, with probability `rate`."""

    def sample_replacement(match: re.Match[str]) -> str:
        if rng.random() >= rate:
            return match[0]
        return replacement if isinstance(replacement, str) else replacement(match)

    return re.sub(pattern, sample_replacement, text)


def simulate_student(essay: AuthoredText, name: str, rng: random.Random) -> AuthoredText:
    """Rewrite `essay` as the student `name`, for whom about half of the rules are active."""
    paragraphs, error_level = essay.paragraphs, rng.uniform(0.1, 0.8)
    for pattern, replacement, max_rate in ERROR_RULES.values():
        rate = error_level * max_rate * max(rng.uniform(-1, 1), 0)
        # The rate varies between paragraphs.
        paragraphs = [
            _inject_errors(paragraph, pattern, replacement, rate * rng.uniform(0, 2), rng)
            for paragraph in paragraphs
        ]
    return replace(essay, id=name, author=name, source="human", paragraphs=paragraphs)
