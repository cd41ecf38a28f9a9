"""Checks for chapter 5, embeddings."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stylechange.core.documents import flatten_paragraphs
from stylechange.experiments.course_data import PrecomputedCorpus
from stylechange.experiments.exercises.checking import (
    register_check,
    require_choice,
    require_number,
)
from stylechange.strom2021.features import COLUMN_INDEX


@register_check("5.1", wrong_answers={"capitals_cosine = 1": "uncased"})
def check_cosines(capitals_cosine: Any, new_word_cosine: Any, *, embed: Callable) -> None:
    """Check the cosines of a sentence to its upper-case form and to a one-word edit."""
    vectors = map(embed, ["Please stop that.", "PLEASE STOP THAT.", "Please finish that."])
    original, capitals, new_word = (vector / np.linalg.norm(vector) for vector in vectors)
    hint = "Embed the three sentences, and read the first row of `compute_cosine_matrix`."
    require_number(
        "capitals_cosine",
        capitals_cosine,
        original @ capitals,
        tolerance=0.01,
        hint=hint,
        mistakes={1: "Only an uncased model would give the two sentences the same vector."},
    )
    require_number(
        "new_word_cosine", new_word_cosine, original @ new_word, tolerance=0.01, hint=hint
    )


@register_check("5.2", wrong_answers={"sentence_order_matters = True": "one at a time"})
def check_order(sentence_order_matters: Any, word_order_matters: Any) -> None:
    """Check which order a paragraph embedding depends on."""
    require_choice(
        "sentence_order_matters",
        sentence_order_matters,
        False,
        {True: "BERT reads the sentences one at a time. How are their vectors then combined?"},
    )
    require_choice(
        "word_order_matters",
        word_order_matters,
        True,
        {False: 'Compare the embeddings of "and then I went home." and "and I then went home."'},
    )


@register_check("5.3", wrong_answers={"correlation = 0.1": "axis=1"})
def check_norm_correlation(correlation: Any, *, dataset: PrecomputedCorpus) -> None:
    """Check the Pearson correlation of an embedding's norm with the paragraph's noun count."""
    paragraphs = flatten_paragraphs(dataset.train)
    norms = np.linalg.norm(dataset.get_embeddings(paragraphs), axis=1)
    noun_counts = dataset.get_features(paragraphs)[:, COLUMN_INDEX["tag: noun"]]
    require_number(
        "correlation",
        correlation,
        np.corrcoef(norms, noun_counts)[0, 1],
        tolerance=0.01,
        hint="Take a norm for each training paragraph, with `axis=1`, and use `np.corrcoef`.",
    )
