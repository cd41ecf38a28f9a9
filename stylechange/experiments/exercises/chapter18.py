"""Checks for chapter 18, comparing paragraphs."""

from typing import Any

import numpy as np

from stylechange.core.pairs import build_pairs_from_lengths
from stylechange.experiments.exercises.checking import (
    format_value,
    register_check,
    require,
    require_number,
)
from stylechange.experiments.joint.course_data import ScoredPairs
from stylechange.features.ngrams import TOKEN_PATTERN, compute_token_forms
from stylechange.joint.pairs import build_context_columns, build_pair_targets


@register_check(
    "18.1",
    wrong_answers={
        "second_sentence = 'The bank raised a fee.'": "masked tokens differ",
        "second_sentence = 'The dogs chased a fee.'": "'chase'",
    },
)
def check_masked_sentences(first_sentence: Any, second_sentence: Any) -> None:
    """Check two sentences for equal masked tokens and disjoint stems."""
    masked, stems = [], []
    for sentence in (first_sentence, second_sentence):
        require(
            isinstance(sentence, str) and len(sentence.split()) >= 4,
            f"Each sentence must be a string of four words or more; got {format_value(sentence)}.",
        )
        forms = [compute_token_forms(token) for token in TOKEN_PATTERN.findall(sentence)]
        masked.append([form.masked for form in forms])
        stems.append({form.stem for form in forms if form.stem})
    require(
        masked[0] == masked[1],
        f"The masked tokens differ: {masked[0]} and {masked[1]}. Keep the function words, the "
        "capitals, the punctuation and the suffixes.",
    )
    require(all(stems), "The sentences have only function words. Give them content words.")
    shared = sorted(stems[0] & stems[1])
    require(not shared, f"Both sentences have the stems {shared}. Change those words.")


@register_check(
    "18.2",
    wrong_answers={
        "changed_columns = []": "no difference",
        "changed_columns = [*changed_columns, 's: above the lower best']": "cancels",
    },
)
def check_changed_columns(changed_columns: Any) -> None:
    """Check which context columns move when a constant is added to every similarity."""
    s, pairs = np.array([0.1, 0.6, 0.2]), build_pairs_from_lengths([3])
    before, after = (build_context_columns({"s": values}, pairs) for values in (s, s + 0.2))
    expected = {name for name in before if not np.allclose(before[name], after[name], atol=1e-6)}
    require(
        isinstance(changed_columns, list | tuple | set),
        f"`changed_columns` must be a list of names; got {format_value(changed_columns)}.",
    )
    for name in changed_columns:
        require(name in before, f"There is no column {name!r}. The names are {list(before)}.")
        require(
            name in expected,
            f"{name!r} doesn't move: its baseline rises by 0.2 too, which cancels. If you compared "
            "arrays, allow for rounding errors, with `np.allclose(..., atol=1e-6)`.",
        )
    require(set(changed_columns) == expected, "One column is no difference, so it does move.")


@register_check("18.3", wrong_answers={"distant_fraction = y[distance == 4].mean()": "exactly 4"})
def check_same_author_fractions(
    neighbour_fraction: Any, distant_fraction: Any, *, dataset: ScoredPairs
) -> None:
    """Check the fraction of same-author pairs at distance 1, and at 4 or more."""
    y, _ = build_pair_targets(dataset.pairs, dataset.authors)
    distance = dataset.pairs.later - dataset.pairs.earlier
    other_distances = {
        y[distance == 4].mean(): "That is for a distance of exactly 4.",
        y[distance > 4].mean(): "That leaves out the distance 4 itself.",
    }
    for name, actual, mask, mistakes in [
        ("neighbour_fraction", neighbour_fraction, distance == 1, {}),
        ("distant_fraction", distant_fraction, distance >= 4, other_distances),
    ]:
        expected = y[mask].mean()
        require_number(
            name,
            actual,
            expected,
            tolerance=0.001,
            hint="Select from `y` by `later - earlier`, and give the mean to three decimals.",
            mistakes=mistakes | {1 - expected: "That is the fraction with different authors."},
        )
