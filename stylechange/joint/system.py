"""The joint system: the scorer, the decoder and the calibration behind the `System` interface."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np

from stylechange.core.batching import batch_documents
from stylechange.core.documents import Corpus
from stylechange.core.predictions import Verdict
from stylechange.core.systems import ArraySystem
from stylechange.features.stylometry import habit_rates, normalize_whitespace
from stylechange.joint.calibration import compute_verdicts, fit_calibration
from stylechange.joint.scorer import fit_scorer, predict_pair_logits
from stylechange.utils.cache import Vectorizer
from stylechange.utils.errors import InputError
from stylechange.utils.serialization import Arrays

# Prediction is batched to bound its memory. The unit of cost is the memory of one pair.
MAX_BATCH_COST = 100_000
CHARACTERS_PER_PAIR = 50  # This much text takes about as much memory as a pair.


def _batch_documents(documents: Corpus) -> Iterator[Corpus]:
    """Split `documents` into consecutive batches that cost about `MAX_BATCH_COST` each."""
    pairs = np.array([len(document.paragraphs) ** 2 / 2 for document in documents])
    characters = np.array([sum(map(len, document.paragraphs)) for document in documents])
    return batch_documents(documents, MAX_BATCH_COST, pairs + characters / CHARACTERS_PER_PAIR)


def check_corpus(corpus: Corpus, folds: int) -> None:
    """Raise `InputError` unless each boundary label occurs in at least 2 * `folds` documents."""
    positive_count = sum(any(document.truth.changes) for document in corpus)
    negative_count = sum(not all(document.truth.changes) for document in corpus)
    if min(positive_count, negative_count) < 2 * folds:
        raise InputError(
            f"insufficient training data: folds={folds} requires {2 * folds} documents for each "
            f"change label; got {positive_count} with label 1 and {negative_count} with label 0"
        )


@dataclass
class Joint(ArraySystem):
    """Our system for PAN's corpora: score every pair, then decode the whole document.

    It needs no torch. The bundled model `pan21` is one of these.

    Args:
        max_authors: Maximum authors in a document, from 1 to 20. It can be changed after fitting.
        keep_spacing: False removes repeated, leading and trailing whitespace, in training and in
            prediction.
        folds: Number of cross-fitting folds, split by document.
        seed: The random seed.
        habits: The stylometric feature extractor, from paragraphs to an array of shape
            (paragraph_count, feature_count). Only the default can be saved.
        weights: The fitted arrays, by name.
    """

    name: ClassVar[str] = "joint"
    format: ClassVar[int] = 1
    max_authors: int = 4
    keep_spacing: bool = True
    folds: int = 5
    seed: int = 0
    habits: Vectorizer = habit_rates
    weights: Arrays = field(default_factory=dict, repr=False)

    def fit(self, corpus: Corpus) -> Self:
        """Fit the system to the labelled documents of `corpus`, and return it."""
        self.weights, _ = self._fit_stages(corpus)
        return self

    def logits(self, documents: Corpus) -> list[np.ndarray]:
        """Score every pair of paragraphs within each of `documents`.

        Returns:
            For each document, the same-author logits, shape (pair_count,), in the order (0, 1),
            (0, 2), (1, 2), (0, 3) and so on.
        """
        self._check_fitted()
        documents = self._preprocess_documents(documents)
        if all(len(document.paragraphs) == 1 for document in documents):
            return [np.zeros(0, np.float32) for _ in documents]
        return predict_pair_logits(self.weights, documents, self.habits)

    def verdicts(self, documents: Corpus) -> list[Verdict]:
        """Compute the probabilities and the labels of each of `documents`."""
        verdicts = []
        for batch in _batch_documents(documents):
            verdicts += compute_verdicts(self.weights, self.logits(batch), self.max_authors)
        return verdicts

    def _preprocess_documents(self, documents: Corpus) -> Corpus:
        """Validate `documents`, and normalize their whitespace unless `keep_spacing` is set."""
        self._check_inputs(documents)
        return documents if self.keep_spacing else normalize_whitespace(documents)

    def _fit_stages(self, corpus: Corpus) -> tuple[Arrays, list[np.ndarray]]:
        """Fit every stage, and return the weights and the scorer's out-of-fold logits."""
        corpus = self._preprocess_documents(corpus)
        check_corpus(corpus, self.folds)
        scorer, logits = fit_scorer(corpus, self.habits, self.folds, self.seed)
        truth = [document.truth for document in corpus]
        return scorer | fit_calibration(logits, truth, self.max_authors), logits
