"""The base-classifier probabilities of the full run, from which `PROFILE=stored` starts.

The file holds labels and probabilities, and no text. Probabilities are quantized to 16 bits.
"""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from stylechange.core.documents import Corpus, Document, build_labels
from stylechange.experiments.publishing import REPOSITORY_ROOT, load_results
from stylechange.strom2021.samples import TASKS
from stylechange.utils.errors import InputError
from stylechange.utils.serialization import read_arrays, write_arrays

FILE_NAME = "probabilities.npz"
MAX_QUANTIZED_VALUE = np.iinfo(np.uint16).max
# The entries of results.json that depend on the corpus's text.
COPIED_KEYS = ("corpus", "table1", "fits", "importance", "cores", "timings")
STAGES_NOTE = (
    "Read from the full run: labels, base-classifier and LightGBM probabilities, feature "
    "importances, corpus statistics and costs. Recomputed: meta-learners, recursion, scores and "
    "confidence intervals."
)
CORPUS_NOTE = (
    "For a full run, request PAN 2021 at https://zenodo.org/records/4589145 and pass it as DATA."
)


@dataclass(frozen=True)
class BaseProbabilities:
    """Probabilities of label 1 from every classifier that reads text features or embeddings.

    Attributes:
        out_of_fold: By task, shape (training_sample_count, base_classifier_count).
        validation: By task, shape (validation_sample_count, base_classifier_count).
        lightgbm: The stand-alone LightGBM's by task, shape (validation_sample_count,).
        leaky_lightgbm: The same, early-stopped on the validation split; Task 1 only.
    """

    out_of_fold: dict[str, np.ndarray]
    validation: dict[str, np.ndarray]
    lightgbm: dict[str, np.ndarray]
    leaky_lightgbm: dict[str, np.ndarray]


def write_probabilities(
    path: Path, probabilities: BaseProbabilities, train: Corpus, validation: Corpus
) -> None:
    """Write `probabilities` and the author labels of both splits to `path`."""
    arrays = {
        f"{group}.{task}": np.round(values * MAX_QUANTIZED_VALUE).astype(np.uint16)
        for group, by_task in vars(probabilities).items()
        for task, values in by_task.items()
    }
    for split, corpus in {"train": train, "validation": validation}.items():
        authors = [document.truth.authors for document in corpus]
        arrays[f"{split}.paragraph_counts"] = np.array(list(map(len, authors)), np.uint16)
        arrays[f"{split}.authors"] = np.concatenate(authors).astype(np.uint8)
    write_arrays(path, arrays)


def read_probabilities(path: Path) -> tuple[BaseProbabilities, Corpus, Corpus]:
    """Read the probabilities and both splits; each paragraph's text is a placeholder."""
    if not path.is_file():
        raise InputError("file not found; `make reproduce DATA=...` writes it", path)
    arrays = read_arrays(path)
    groups = {
        group.name: {
            task: arrays[key] / MAX_QUANTIZED_VALUE
            for task in TASKS
            if (key := f"{group.name}.{task}") in arrays
        }
        for group in fields(BaseProbabilities)
    }
    train, validation = (
        _build_placeholder_corpus(arrays[f"{split}.paragraph_counts"], arrays[f"{split}.authors"])
        for split in ("train", "validation")
    )
    return BaseProbabilities(**groups), train, validation


def _build_placeholder_corpus(paragraph_counts: np.ndarray, authors: np.ndarray) -> Corpus:
    """Split the concatenated `authors` into labelled documents of `paragraph_counts`."""
    document_authors = np.split(authors, paragraph_counts.cumsum(dtype=int)[:-1])
    return [
        Document(str(document_id), ["#"] * len(labels), build_labels(labels.tolist()))
        for document_id, labels in enumerate(document_authors, start=1)
    ]


def load_stored_run() -> tuple[BaseProbabilities, Corpus, Corpus, dict[str, Any]]:
    """Load the committed probabilities, both splits, and the results that are not recomputed."""
    probabilities, train, validation = read_probabilities(REPOSITORY_ROOT / "figures" / FILE_NAME)
    full_results = load_results("results")
    label = (
        f"STORED RUN: {len(train):,} training and {len(validation):,} validation documents. "
        f"{STAGES_NOTE} {CORPUS_NOTE}"
    )
    results = {"profile": "stored", "label": label}
    return probabilities, train, validation, results | {k: full_results[k] for k in COPIED_KEYS}
