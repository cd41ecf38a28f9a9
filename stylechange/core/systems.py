"""The base classes of systems, with the one implementation of saving and loading."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import fields
from itertools import groupby
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from stylechange.core.documents import Corpus, Document, Labels, check_length
from stylechange.core.predictions import Passage, Segmentation, Verdict
from stylechange.utils.cache import Vectorizer
from stylechange.utils.errors import InputError
from stylechange.utils.manifests import read_manifest
from stylechange.utils.serialization import AllowedTypes, Arrays, read_weights, write_model

# By task, an array for each document: the probability of label 1 for each of its samples.
type Probabilities = Mapping[str, Sequence[np.ndarray]]
type Manifest = dict[str, Any]


class System(ABC):
    """A style change detector: `fit` it, `predict` with it, `save` it and `load` it.

    A subclass implements `fit` and `verdicts`. To support `save` and `load`, it also implements
    `_get_state` and `_restore_state`.

    Attributes:
        name: Its name in `stylechange train --system` and in a saved model.
        format: The format version that `save` writes.
        allowed_types: The types that saved weights may hold besides scikit-learn's estimators, or
            None if the weights are plain arrays.
    """

    name: ClassVar[str]
    format: ClassVar[int]
    allowed_types: ClassVar[AllowedTypes] = None

    @abstractmethod
    def fit(self, corpus: Corpus) -> Self:
        """Fit the system to the labelled documents of `corpus`, and return it."""

    @abstractmethod
    def verdicts(self, documents: Corpus) -> list[Verdict]:
        """Compute a `Verdict` for each of `documents`, without reading their labels."""

    def predict(self, documents: Corpus) -> list[Labels]:
        """Label `documents` for PAN: each task is decided separately, so answers can disagree."""
        return [verdict.solution for verdict in self.verdicts(documents)]

    def detect(self, documents: Corpus) -> list[Labels]:
        """Label `documents` so that the answers to the three tasks agree."""
        return [verdict.consistent for verdict in self.verdicts(documents)]

    def probabilities(self, documents: Corpus) -> Probabilities:
        """Compute the probabilities behind the labels of `documents`.

        Returns:
            By task, an array for each document: under `"task1"` the probability of several
            authors, shape (1,), and under `"task2"` that of a change, shape (boundary_count,).
            A system may add tasks of its own.
        """
        verdicts = self.verdicts(documents)
        return {
            "task1": [np.array([verdict.multi_author_probability]) for verdict in verdicts],
            "task2": [np.array(verdict.change_probabilities) for verdict in verdicts],
        }

    def check(self, document: Document) -> None:
        """Raise `InputError` if `document` exceeds this system's limits."""
        check_length(document, self.name)

    def save(self, folder: str | Path) -> None:
        """Write the fitted system into the directory `folder`, replacing any model there."""
        manifest, weights = self._get_state()
        self._check_fitted()
        manifest = {"format": self.format, "system": self.name} | manifest
        write_model(folder, manifest, weights, self.allowed_types)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Load and validate the system that `save` wrote into the directory `folder`."""
        manifest = read_manifest(folder)
        if manifest["system"] != cls.name:
            raise InputError(f"holds a {manifest['system']!r} model; expected {cls.name!r}", folder)
        weights = read_weights(manifest["weights"], cls.allowed_types)
        try:
            system = cls._restore_state(manifest, weights)
            system._validate_weights()
        except OSError, ModuleNotFoundError:  # The environment is at fault, not the model.
            raise
        except Exception as error:  # Damaged weights can fail in any library that uses them.
            raise InputError(f"the model is damaged ({error!r})", folder) from error
        return system

    @property
    def _is_fitted(self) -> bool:
        return True

    def _check_fitted(self) -> None:
        if not self._is_fitted:
            class_name = type(self).__name__
            raise InputError(f"{class_name} is not fitted: call fit, or load a saved model")

    def _get_state(self) -> tuple[Manifest, Any]:
        """Return this system's entries of the manifest, and its weights."""
        raise NotImplementedError(f"{type(self).__name__} does not implement _get_state")

    @classmethod
    def _restore_state(cls, manifest: Manifest, weights: Any) -> Self:
        """Build a system from what `_get_state` returned."""
        raise NotImplementedError(f"{cls.__name__} does not implement _restore_state")

    def _validate_weights(self) -> None:
        """Predict a two-paragraph document, so that inconsistent weights fail at load."""
        self.verdicts([Document("probe", ["One.", "Two."])])


class LocalizingSystem(System):
    """A system that also localizes changes, and assigns an author to each paragraph.

    Attributes:
        max_authors: The maximum number of authors that it predicts in one document.
    """

    max_authors: int

    def examine(
        self, document: Document, false_alarms: float | None = None, segments: int | None = None
    ) -> Segmentation:
        """Segment one `document` for `stylechange.detect`, whose arguments these are.

        This default has no measured false-positive rates, and so rejects `false_alarms`. It cuts
        `segments` at the most probable boundaries, and gives each segment its own author.
        """
        if false_alarms is not None:
            raise InputError(
                f"false_alarms={false_alarms}: {self.name} has no measured false-alarm rate; "
                "use the model general"
            )
        (verdict,) = self.verdicts([document])
        probabilities, authors = verdict.change_probabilities, verdict.consistent.authors
        if segments is not None:
            is_change = np.zeros(len(probabilities), int)
            is_change[np.argsort(probabilities)[::-1][: segments - 1]] = 1
            authors = np.cumsum([1, *is_change]).tolist()
        passages = _find_secondary_passages(authors, probabilities)
        return Segmentation(verdict.multi_author_probability, probabilities, authors, passages)


class ArraySystem(LocalizingSystem):
    """A dataclass system whose fitted state is a dictionary of arrays.

    Its other fields, except `habits`, are hyperparameters, and are saved in the manifest.

    Attributes:
        ranges: The valid values of each integer hyperparameter.
        habits: The stylometric feature extractor. Only the class's default can be saved.
        weights: The fitted arrays, by name.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]
    ranges: ClassVar[dict[str, range]] = {
        "max_authors": range(1, 21),
        "folds": range(2, 21),
        "seed": range(2**31),
    }
    habits: Vectorizer
    weights: Arrays

    @property
    def _is_fitted(self) -> bool:
        return bool(self.weights)

    def _check_inputs(self, documents: Corpus) -> None:
        """Raise `InputError` for an invalid hyperparameter, or a document past the limits."""
        for name, valid_range in self.ranges.items():
            value = getattr(self, name)
            if not isinstance(value, int) or value not in valid_range:
                expected = f"an integer from {valid_range[0]} to {valid_range[-1]}"
                raise InputError(f"{name} is {value!r}; expected {expected}")
        for document in documents:
            self.check(document)

    def _get_state(self) -> tuple[Manifest, Arrays]:
        if self.habits is not type(self).habits:
            raise InputError("can't save a custom `habits` function: loading it would run code")
        self._check_inputs([])
        names = [field.name for field in fields(self) if field.name not in ("habits", "weights")]
        return {"settings": {name: getattr(self, name) for name in names}}, self.weights

    @classmethod
    def _restore_state(cls, manifest: Manifest, weights: Arrays) -> Self:
        return cls(**manifest["settings"], habits=cls.habits, weights=weights)  # type: ignore[call-arg,misc]


def _find_secondary_passages(
    authors: Sequence[int], change_probabilities: Sequence[float]
) -> list[Passage]:
    """Rank the spans of secondary authors by the lower change probability at their two ends."""
    primary_author = max(set(authors), key=authors.count)
    edge_probabilities = [1.0, *change_probabilities, 1.0]  # The document's ends are certain.
    passages, start = [], 0
    for author, span in groupby(authors):
        stop = start + len(list(span))
        if author != primary_author:
            probability = min(edge_probabilities[start], edge_probabilities[stop])
            passages.append(Passage(start, stop, probability))
        start = stop
    return sorted(passages, key=lambda passage: -passage.probability)
