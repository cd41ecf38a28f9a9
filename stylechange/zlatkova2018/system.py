"""The stack as a system that one can train, save and submit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import batched
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone

from stylechange.core.documents import Corpus, Document, Labels
from stylechange.core.predictions import Verdict
from stylechange.core.systems import Manifest, System
from stylechange.utils.cache import get_versions
from stylechange.utils.errors import InputError
from stylechange.utils.serialization import Arrays
from stylechange.zlatkova2018.base_models import BaseModel, FitTask, get_labels, run_fits
from stylechange.zlatkova2018.boosting import Boosted
from stylechange.zlatkova2018.committees import Committee
from stylechange.zlatkova2018.groups import LIBRARIES, load_group_features
from stylechange.zlatkova2018.stacking import fit_stack, hold_out_quarter, predict_stack

STACKED_GROUPS = (
    "frequent words",
    "lexical",
    "repetition",
    "contractions",
    "quotation marks",
    "richness",
    "readability",
    "length",
)

# The types that a saved model may hold, besides scikit-learn's public estimators.
ALLOWED_TYPES = (
    "numpy.dtype",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "stylechange.zlatkova2018.boosting.Boosted",
    "stylechange.zlatkova2018.committees.Committee",
    "stylechange.zlatkova2018.edges.Edges",
    "stylechange.zlatkova2018.readers.BagOfWords",
    "stylechange.zlatkova2018.readers.CNN",
    "stylechange.zlatkova2018.tfidf.Ngrams",
)

# The repetition feature takes quadratic time. PAN's texts have about 4,000 characters.
MAX_CHARACTERS = 100_000
MIN_DOCUMENTS_PER_LABEL = 10
PREDICTION_BATCH_SIZE = 2000  # This bounds the memory of the TF-IDF matrix.


def build_default_models() -> list[BaseModel]:
    """Build the base models of the paper's submission: LightGBM, and eight soft votes."""
    return [Boosted(), *map(Committee, STACKED_GROUPS)]


@dataclass
class Zlatkova2018(System):
    """Zlatkova et al.'s PAN 2018 system, which only tells whether a document has several authors.

    Its labels have empty `changes` and `authors`.

    Args:
        experts: The base models to stack. `fit` replaces them with fitted copies.
        stack: The weights that `fit` learns for them. Leave it out.
    """

    name: ClassVar[str] = "zlatkova2018"
    format: ClassVar[int] = 5
    allowed_types: ClassVar[Sequence[str]] = ALLOWED_TYPES

    experts: Sequence[BaseModel] = field(default_factory=build_default_models)
    stack: Arrays = field(default_factory=dict, repr=False)

    def fit(self, corpus: Corpus, unlabelled: Sequence[Document] = ()) -> Self:
        """Fit the base models and the stack.

        Args:
            corpus: Labelled documents: at least ten with one author, and ten with several.
            unlabelled: Documents whose texts also go into the vocabulary, as the validation texts
                do in the paper. This ties the model to the documents that it will be tested on.

        Returns:
            This system, fitted.
        """
        for document in corpus:
            self.check(document)
        single, multi = np.bincount(get_labels(corpus), minlength=2)
        if min(single, multi) < MIN_DOCUMENTS_PER_LABEL:
            raise InputError(
                f"insufficient training data: corpus has {single} single-author and {multi} "
                f"multi-author documents; expected at least {MIN_DOCUMENTS_PER_LABEL} of each"
            )
        load_group_features(corpus)  # Fill the cache once, in parallel.

        # Each base model is fitted twice: without the held-out quarter, and on everything.
        train, held_out = hold_out_quarter(corpus)
        jobs: list[tuple[BaseModel, Callable[[], Any]]] = []
        for model in self.experts:
            task = FitTask(model, train, held_out, leaky=bool(unlabelled))
            jobs.append((model, partial(task.load_or_predict, task.get_cache_path())))
            jobs.append((model, partial(clone(model).fit, corpus, unlabelled)))
        results = run_fits(jobs, len(corpus))
        held_out_probabilities, self.experts = results[::2], results[1::2]
        self.stack = fit_stack(held_out_probabilities, get_labels(held_out))
        return self

    def multi_author_probabilities(self, documents: Corpus) -> np.ndarray:
        """Predict the probability of several authors, shape (document_count,)."""
        self._check_fitted()
        for document in documents:
            self.check(document)
        probabilities: list[float] = []
        for batch in map(list, batched(documents, PREDICTION_BATCH_SIZE, strict=False)):
            by_model = [model.probabilities(batch) for model in self.experts]
            probabilities.extend(predict_stack(self.stack, by_model))
        return np.array(probabilities)

    def verdicts(self, documents: Corpus) -> list[Verdict]:
        verdicts = []
        for probability in self.multi_author_probabilities(documents).tolist():
            labels = Labels(probability > 0.5, changes=[], authors=[])
            verdicts.append(Verdict(probability, [], consistent=labels, solution=labels))
        return verdicts

    def check(self, document: Document) -> None:
        if (length := sum(map(len, document.paragraphs))) > MAX_CHARACTERS:
            reason = f"text has {length:,} characters; the limit is {MAX_CHARACTERS:,}"
            raise InputError(reason, f"problem-{document.id}.txt")

    @property
    def _is_fitted(self) -> bool:
        return bool(self.stack)

    def _get_state(self) -> tuple[Manifest, dict[str, Any]]:
        manifest = {"versions": get_versions(*LIBRARIES, "scikit-learn", "lightgbm")}
        return manifest, {"experts": self.experts, "stack": self.stack}

    @classmethod
    def _restore_state(cls, manifest: Manifest, weights: dict[str, Any]) -> Self:
        return cls(**weights)
