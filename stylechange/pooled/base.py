"""The hyperparameters and limits that all formats of `joint-pooled` share."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from stylechange.core.documents import Corpus, Document, build_labels, check_length
from stylechange.core.predictions import Segmentation, Verdict
from stylechange.core.systems import ArraySystem
from stylechange.features.stylometry import habit_rates
from stylechange.utils.cache import Vectorizer
from stylechange.utils.errors import InputError
from stylechange.utils.serialization import Arrays

MAX_PARAGRAPHS, MAX_SEGMENTS = 20_000, 500


@dataclass
class PooledSystem(ArraySystem):
    """Validates input and handles documents that have no boundary; see `JointPooled`."""

    name: ClassVar[str] = "joint-pooled"
    max_authors: int = 8
    keep_spacing: bool = True
    folds: int = 5
    seed: int = 0
    habits: Vectorizer = habit_rates
    weights: Arrays = field(default_factory=dict, repr=False)

    def check(self, document: Document) -> None:
        check_length(document, self.name, MAX_PARAGRAPHS)

    def verdicts(self, documents: Corpus) -> list[Verdict]:
        self._check_inputs(documents)
        self._check_fitted()
        verdicts = self._compute_verdicts(list(filter(self._is_divisible, documents)))
        return [
            next(verdicts) if self._is_divisible(document) else _build_undivided_verdict(document)
            for document in documents
        ]

    def examine(
        self, document: Document, false_alarms: float | None = None, segments: int | None = None
    ) -> Segmentation:
        """Segment one `document` for `stylechange.detect`.

        Args:
            document: The document.
            false_alarms: The accepted false-positive rate on one-author documents. Default: 0.05.
            segments: The number of segments, if it is known. No threshold then applies.

        Returns:
            The probabilities, the authors, the passages, and the error rates at this length.
        """
        self._check_inputs([document])
        self._check_fitted()
        length = len(document.paragraphs)
        max_segments = min(length, MAX_SEGMENTS) if self.max_authors > 1 else 1
        if segments is not None and not 1 <= segments <= max_segments:
            raise InputError(f"segments={segments}; expected an integer from 1 to {max_segments}")
        if not self._is_divisible(document):
            return Segmentation(0.0, [0.0] * (length - 1), [1] * length, [])
        return self._segment_document(document, false_alarms, segments)

    def _is_divisible(self, document: Document) -> bool:
        return len(document.paragraphs) > 1 and self.max_authors > 1

    def _segment_document(
        self, document: Document, false_alarms: float | None, segments: int | None
    ) -> Segmentation:
        """Implement `examine` for a validated `document` of two paragraphs or more."""
        return super().examine(document, false_alarms, segments)

    @abstractmethod
    def _compute_verdicts(self, documents: Corpus) -> Iterator[Verdict]:
        """Implement `verdicts` for validated `documents` of two paragraphs or more."""


def _build_undivided_verdict(document: Document) -> Verdict:
    labels = build_labels([1] * len(document.paragraphs))
    return Verdict(0.0, [0.0] * len(labels.changes), labels, labels)
