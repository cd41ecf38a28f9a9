"""Checks for chapter 2, the data."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from stylechange.core.documents import Corpus, flatten_paragraphs
from stylechange.experiments.exercises.checking import (
    register_check,
    require,
    require_number,
    require_result,
)
from stylechange.pan.synthetic import sample_texts


@register_check(
    "2.1",
    wrong_answers={
        "recover_authors = lambda changes: np.cumsum([1, *changes])": "only two authors",
        "recover_authors = lambda changes: np.cumsum(changes) % 2 + 1": "shape",
    },
)
def check_recovered_authors(recover_authors: Callable) -> None:
    """Check the authors of two-author documents, given their changes."""
    for changes, expected in [
        ([0, 1, 1, 0], [1, 1, 2, 1, 1]),
        ([1, 0, 1, 1], [1, 2, 2, 1, 2]),
        ([0], [1, 1]),
    ]:
        require_result(
            f"recover_authors({changes})",
            recover_authors(changes),
            expected,
            hint="Give every paragraph an author, starting with 1. There are only two authors.",
        )


@register_check(
    "2.2",
    wrong_answers={"split_by_author = lambda texts, count: split_texts(texts)": "in both parts"},
)
def check_author_split(split_by_author: Callable) -> None:
    """Check that whole authors are held out, and that no text is lost."""
    texts = sample_texts()
    for count in (4, 2):
        parts = split_by_author(dict(texts), count)
        is_pair = isinstance(parts, Sequence) and len(parts) == 2
        require(
            is_pair and all(isinstance(part, Mapping) for part in parts),
            "Return two dictionaries, each shaped like `texts`.",
        )
        train_texts, held_out = parts
        shared_count = len(train_texts.keys() & held_out.keys())
        require(not shared_count, f"{shared_count} authors are in both parts; expected none.")
        require(
            len(held_out) == count,
            f"With held_out_count={count}, the second part has {len(held_out)} authors.",
        )
        require(
            {**train_texts, **held_out} == texts, "Keep every author, with all their paragraphs."
        )


@register_check("2.3", wrong_answers={"leaked_fraction = 0": "sample's own"})
def check_leaked_fraction(leaked_fraction: Any, *, sample: Mapping[str, Corpus]) -> None:
    """Check the fraction of the last 20 training documents' paragraphs that the first 60 hold."""
    first, last = flatten_paragraphs(sample["train"][:60]), flatten_paragraphs(sample["train"][60:])
    require_number(
        "leaked_fraction",
        leaked_fraction,
        np.isin(last, first).mean(),
        tolerance=0.01,
        hint="Give a fraction, from 0 to 1. The chapter has a function for it.",
        mistakes={
            0: "That holds for the sample's own two splits, "
            'but both parts come from `sample["train"]`.',
            np.isin(first, last).mean(): "The two parts are the wrong way round.",
        },
    )
