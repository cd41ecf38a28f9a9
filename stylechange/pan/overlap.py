"""Measuring text reuse in a corpus, and the accuracy that memorization alone achieves.

Corpora for this task are spliced from a pool of posts. If a post is used twice, a model can
memorize it and ignore style.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from stylechange.core.documents import Corpus, Document

MIN_CHARACTERS = 40  # Shorter sentences, such as a word of thanks, recur by coincidence.


def extract_long_sentences(document: Document) -> list[str]:
    """Extract the sentences of `document` that have at least `MIN_CHARACTERS`."""
    sentences = re.split(r"\n|(?<=[.?!])\s+", "\n".join(document.paragraphs))
    return [sentence for sentence in map(str.strip, sentences) if len(sentence) >= MIN_CHARACTERS]


def count_shared_sentences(documents: Corpus, others: Iterable[Document]) -> np.ndarray:
    """Count the long sentences of each document that occur in `others`, excluding itself.

    Returns:
        The reused and the total count, shape (document_count, 2).
    """
    sentences_by_id = {id(other): set(extract_long_sentences(other)) for other in others}
    document_frequencies = Counter(chain.from_iterable(sentences_by_id.values()))
    rows = []
    for document in documents:
        own_count = int(id(document) in sentences_by_id)
        counts = [document_frequencies[sentence] for sentence in extract_long_sentences(document)]
        rows.append((sum(count > own_count for count in counts), len(counts)))
    return np.array(rows).reshape(-1, 2)


def compute_reuse_fractions(documents: Corpus, others: Iterable[Document]) -> np.ndarray:
    """Compute the fraction of each document's long sentences that occur in `others`."""
    reused, total = count_shared_sentences(documents, others).T
    return reused / np.maximum(total, 1)


def _get_targets(documents: Corpus) -> np.ndarray:
    return np.array([document.truth.multi_author for document in documents])


def score_lookup_baseline(train: Corpus, validation: Corpus, memorized: Corpus) -> dict[str, float]:
    """Fit a memorization baseline, and return its threshold and validation accuracy.

    It predicts several authors when the fraction of sentences that occur in `memorized`, a subset
    of `train`, exceeds a threshold. The threshold is tuned on `train`.
    """
    thresholds = np.arange(101) / 100
    predictions = compute_reuse_fractions(train, memorized) > thresholds[:, None]
    best = thresholds[(predictions == _get_targets(train)).mean(axis=1).argmax()]
    is_correct = (compute_reuse_fractions(validation, memorized) > best) == _get_targets(validation)
    return {"threshold": float(best), "accuracy": float(is_correct.mean())}


def _compute_reuse_by_class(documents: Corpus, others: Corpus) -> dict[str, float | None]:
    counts, is_multi = count_shared_sentences(documents, others), _get_targets(documents)
    sums = {"single": counts[~is_multi].sum(axis=0), "multi": counts[is_multi].sum(axis=0)}
    return {key: float(reused / total) if total else None for key, (reused, total) in sums.items()}


def overlap(train: Corpus, validation: Corpus) -> dict[str, Any]:
    """Measure a corpus's reuse of sentences. Call this before you believe a score on it.

    Args:
        train: The labelled training documents.
        validation: The labelled documents that systems are scored on.

    Returns:
        A dictionary. `validation_in_train` and `within_train` give the fraction of sentences that
        also occur in another training document, for `single`- and `multi`-author documents.
        `lookup_any` and `lookup_multi` give the `threshold` and Task 1 `accuracy` of a detector
        that only memorizes the sentences of all training documents, or of the multi-author ones.
        `majority` is the accuracy of always predicting the majority class.
    """
    multi_author = [document for document in train if document.truth.multi_author]
    positive_rate = _get_targets(validation).mean()
    return {
        "validation_in_train": _compute_reuse_by_class(validation, train),
        "within_train": _compute_reuse_by_class(train, train),
        "lookup_any": score_lookup_baseline(train, validation, train),
        "lookup_multi": score_lookup_baseline(train, validation, multi_author),
        "majority": float(max(positive_rate, 1 - positive_rate)),
    }
