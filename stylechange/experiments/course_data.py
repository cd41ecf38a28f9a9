"""Precomputed vectors for the chapters on Strøm's system, which must run with no corpus.

The file describes a tenth of PAN 2021: each paragraph's 478 features, its embedding projected on
the first principal components, and its author, with the fitted ensemble's probabilities for the
validation documents. It holds no text. Each paragraph is a `Placeholder` with its row index, which
the views look up. A view that reads it as text raises `InputError`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, Self

import numpy as np
lazy from sklearn.decomposition import PCA

from stylechange.core.documents import Corpus, Document, build_labels, flatten_paragraphs
from stylechange.core.systems import System
from stylechange.experiments.publishing import REPOSITORY_ROOT
from stylechange.pan.synthetic import subsample_corpus
from stylechange.strom2021.samples import TASKS, VIEWS, View, split_by_document
from stylechange.strom2021.sentences import list_sentences
from stylechange.utils.cache import get_cache_directory
from stylechange.utils.errors import InputError
from stylechange.utils.serialization import Arrays, read_arrays, write_arrays
lazy from stylechange.experiments.joint import course_data as joint_data
lazy from stylechange.experiments.running import find_corpus
lazy from stylechange.pan.corpora import read_corpus
lazy from stylechange.strom2021.system import Strom2021

FILE = REPOSITORY_ROOT / "nbs/data/strom2021.npz"
CORPUS_FRACTION = 0.1
COMPONENT_COUNT = 48
_TEXT_ADVICE = "for a feature that reads text, use the documents of Recipe 3 in chapter 10"


@dataclass(frozen=True, repr=False)
class Placeholder:
    """A paragraph of `PrecomputedCorpus`: a row index on which string operations raise.

    It is not a `str`, because a feature could then read "#4697" as text. The row index identifies
    the document, so such a feature can score above chance.
    """

    row_index: int

    def __repr__(self) -> str:
        return f"#{self.row_index}"

    def _raise_missing_text(self, *_: object) -> NoReturn:
        raise InputError(
            f"paragraph {self!r} of PrecomputedCorpus has no text, only the vectors of "
            f"get_features and get_embeddings; {_TEXT_ADVICE}"
        )

    __str__ = __len__ = __iter__ = __contains__ = _raise_missing_text

    def __getitem__(self, index: int | slice) -> Self:
        """Return `self` for a slice, which error messages use to abbreviate a paragraph."""
        return self if isinstance(index, slice) else self._raise_missing_text()

    def __getattr__(self, name: str) -> NoReturn:
        if not name.startswith("_") and hasattr(str, name):
            self._raise_missing_text()
        raise AttributeError(name)


# `re` calls no method of its argument, and raises a TypeError that quotes only the type's name.
Placeholder.__name__ = f"Placeholder, which has no text; {_TEXT_ADVICE}"


class PrecomputedCorpus:
    """Documents of PAN 2021 with precomputed vectors and no text.

    Args:
        file: What `write_course_data` stored.

    Attributes:
        train: Labelled training documents. Each paragraph is a `Placeholder`.
        validation: Validation documents of the same kind.
        views: The paper's two views, for these documents.
        probabilities: Those of a fitted `Strom2021`, for the validation documents.
        model: The name of that model's directory, such as "strom2021-full".
    """

    def __init__(self, file: Path = FILE):
        self._arrays = arrays = read_arrays(file)
        documents, start = [], 0
        for document_id, length in enumerate(arrays["lengths"].tolist(), start=1):
            paragraphs: list[Any] = [Placeholder(row) for row in range(start, start + length)]
            authors = arrays["authors"][start : start + length].tolist()
            documents.append(Document(str(document_id), paragraphs, build_labels(authors)))
            start += length
        train_count = int(arrays["training_documents"])
        self.train, self.validation = documents[:train_count], documents[train_count:]
        self.views = {
            "embeddings": View(self.get_embeddings, pair=np.add, pool=self._average_per_sentence),
            "text": View(self.get_features),
        }
        self.probabilities = {
            task: split_by_document(arrays[task], self.validation, task) for task in TASKS
        }
        self.model = str(arrays["model"])

    def get_features(self, paragraphs: Sequence[str]) -> np.ndarray:
        """Look up the features of `paragraphs`; shape (paragraph_count, 478)."""
        return self._get_rows("features", paragraphs)

    def get_embeddings(self, paragraphs: Sequence[str]) -> np.ndarray:
        """Look up the PCA-reduced embeddings; shape (paragraph_count, COMPONENT_COUNT)."""
        return self._get_rows("embeddings", paragraphs)

    def _average_per_sentence(self, vectors: np.ndarray, paragraphs: Sequence[str]) -> np.ndarray:
        sentence_count = int(self._get_rows("sentences", paragraphs).sum())
        return vectors.sum(axis=0) / max(sentence_count, 1)

    def _get_rows(self, name: str, paragraphs: Sequence[Any]) -> np.ndarray:
        if not all(isinstance(paragraph, Placeholder) for paragraph in paragraphs):
            raise InputError("paragraphs must come from a PrecomputedCorpus; for text, use VIEWS")
        return self._arrays[name][[paragraph.row_index for paragraph in paragraphs]]


def build_course_arrays(train: Corpus, validation: Corpus, system: System) -> Arrays:
    """Build the stored arrays: both splits' vectors, and `system`'s validation probabilities."""
    documents = train + validation
    paragraphs = flatten_paragraphs(documents)
    embeddings = VIEWS["embeddings"].vectors(paragraphs)
    pca = PCA(COMPONENT_COUNT, svd_solver="full").fit(embeddings[: len(flatten_paragraphs(train))])
    # The mean is not subtracted, so the sum of two reduced vectors is still the reduced sum.
    # Their values run into the hundreds, and integers compress to half the size.
    reduced = np.round(embeddings @ pca.components_.T)
    probabilities = system.probabilities(validation)
    return {
        "training_documents": np.array(len(train)),
        "lengths": np.array([len(document.paragraphs) for document in documents]),
        "authors": np.concatenate([document.truth.authors for document in documents]),
        "sentences": np.array([len(list_sentences(paragraph)) for paragraph in paragraphs]),
        "features": VIEWS["text"].vectors(paragraphs),
        "embeddings": reduced,
        **{task: np.concatenate(probabilities[task]).astype(np.float32) for task in TASKS},
    }


def write_course_data(data: Path | None, model: Path | None) -> None:
    """Rewrite the files of `nbs/data`: this one, and that of the chapters on the joint model.

    Args:
        data: PAN 2021, as a directory or a zip. By default it is downloaded.
        model: The directory of a fitted `Strom2021`. By default, that of the full reproduction.
    """
    model = model or get_cache_directory("models") / "strom2021-full"
    if not model.exists():
        raise InputError("no such model; make reproduce fits the default one", model)
    corpus = find_corpus(data)
    if corpus is None:
        raise InputError("needs PAN 2021; name it with DATA=directory-or-zip", FILE)
    train = subsample_corpus(read_corpus(corpus, "train"), CORPUS_FRACTION)
    validation = subsample_corpus(read_corpus(corpus, "validation"), CORPUS_FRACTION)
    arrays = build_course_arrays(train, validation, Strom2021.load(model))
    write_arrays(FILE, arrays | {"model": np.array(model.name)})
    print(f"Wrote {FILE.name}: {len(train):,} and {len(validation)} documents, with {model.name}.")
    joint_data.write_course_data(corpus)
