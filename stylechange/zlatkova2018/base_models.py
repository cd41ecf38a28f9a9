"""The base model interface, and cached parallel fitting.

The rows of the paper's Table 4 combine the same few base models, so the probabilities of each
fit are cached under a hash of its inputs.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, clone

from stylechange.core.documents import Corpus, Document
from stylechange.utils.cache import get_versions
from stylechange.utils.fit_cache import get_fit_path, load_or_fit
from stylechange.utils.jobs import WORKER_COUNT, run_jobs

CACHE_VERSION = 1  # Increment to invalidate cached fits when a base model's output changes.
MIN_PARALLEL_DOCUMENTS = 1500  # Summed over the fits. Below it, worker start-up dominates.


class BaseModel(BaseEstimator, ABC):
    """A model whose probabilities the stack combines. To add your own, subclass it.

    Attributes:
        has_vocabulary: Whether `fit` makes any use of unlabelled documents.
        is_soft_vote: Whether it returns several probabilities per document, to be averaged.
        uses_torch: Whether it uses all cores, and so must not run in parallel with other fits.
    """

    has_vocabulary: ClassVar[bool] = False
    is_soft_vote: ClassVar[bool] = False
    uses_torch: ClassVar[bool] = False

    @abstractmethod
    def fit(self, corpus: Corpus, unlabelled: Sequence[Document] = ()) -> Self:
        """Fit to the labelled `corpus`. A vocabulary is also fitted on the `unlabelled` texts."""

    @abstractmethod
    def probabilities(self, documents: Corpus) -> np.ndarray:
        """Predict multi-author probabilities, shape (document_count, classifier_count)."""

    def is_built_in(self) -> bool:
        """Return False if any component is user-defined: it then runs in-process and uncached."""
        return type(self).__module__.startswith("stylechange.")

    def get_cache_key(self) -> str:
        """Return a string of all hyperparameters that determine the model's output."""
        return repr(self)


def get_labels(corpus: Corpus) -> np.ndarray:
    """Return 1 for each multi-author document and 0 otherwise, shape (document_count,)."""
    return np.array([document.truth.multi_author for document in corpus], int)


def _join_texts(documents: Corpus) -> str:
    return "\0".join("\n".join(document.paragraphs) for document in documents)


@dataclass(frozen=True)
class FitTask:
    """One fit of a base model, of which only the predicted probabilities are kept.

    Attributes:
        model: The base model. A clone of it is fitted.
        train: The training documents.
        test: The documents to predict. Their labels are removed first.
        leaky: Whether the vocabulary is fitted on the `test` texts too, as in the paper.
    """

    model: BaseModel
    train: Corpus
    test: Corpus
    leaky: bool = False

    def get_cache_path(self) -> Path | None:
        """Return the cache file of the probabilities, or None for a user-defined model."""
        if not self.model.is_built_in():
            return None
        inputs = {
            "code": [CACHE_VERSION, get_versions("scikit-learn", "lightgbm")],
            "model": self.model.get_cache_key(),
            "texts": [_join_texts(self.train), _join_texts(self.test)],
            "labels": repr([(document.truth, document.cuts) for document in self.train]),
            "leaky": self.leaky and self.model.has_vocabulary,
        }
        return get_fit_path("zlatkova", inputs)

    def load_or_predict(self, path: Path | None) -> np.ndarray:
        """Return the probabilities of `test`, cached at `path` unless it is None."""
        arrays = load_or_fit(path, self._fit_predict) if path else self._fit_predict()
        return arrays["probabilities"]

    def _fit_predict(self) -> dict[str, np.ndarray]:
        unlabeled = [Document(document.id, document.paragraphs) for document in self.test]
        model = clone(self.model).fit(self.train, unlabeled if self.leaky else ())
        return {"probabilities": model.probabilities(unlabeled)}


def run_fits[T](jobs: Sequence[tuple[BaseModel, Callable[[], T]]], corpus_size: int) -> list[T]:
    """Run jobs that each fit a model, and return their results in order.

    Jobs run in parallel, except those of torch and user-defined models, which run sequentially.

    Args:
        jobs: Pairs of a model and the job that fits it.
        corpus_size: The maximum number of training documents of a fit.
    """
    is_parallel = [model.is_built_in() and not model.uses_torch for model, _ in jobs]
    workers = WORKER_COUNT if corpus_size * sum(is_parallel) >= MIN_PARALLEL_DOCUMENTS else 1
    parallel_jobs = [job for (_, job), flag in zip(jobs, is_parallel) if flag]
    sequential_jobs = [job for (_, job), flag in zip(jobs, is_parallel) if not flag]
    parallel = run_jobs(parallel_jobs, "base models", workers)
    sequential = run_jobs(sequential_jobs, "base models", workers=1)
    return [(parallel if flag else sequential).pop(0) for flag in is_parallel]
