"""Precomputed data for the chapters on the joint model, which scores 1.0 on the bundled sample.

The file holds the outputs of the bundled `pan21` on a subset of PAN 2021's validation documents,
and their labels. It holds no text.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stylechange.core.documents import Labels, build_labels
from stylechange.core.pairs import Pairs, build_pairs_from_lengths, split_pairs_by_document
from stylechange.experiments.publishing import REPOSITORY_ROOT
from stylechange.utils.errors import InputError
from stylechange.utils.serialization import Arrays, read_arrays, write_arrays
lazy from stylechange.api.models import get_bundled_directory
lazy from stylechange.experiments.running import find_corpus
lazy from stylechange.joint.features import compare_pairs, extract_features
lazy from stylechange.joint.metric import compare_vectors, project_style_vectors
lazy from stylechange.joint.pairs import flatten_authors
lazy from stylechange.joint.system import Joint
lazy from stylechange.pan.corpora import read_corpus

DATA_PATH = REPOSITORY_ROOT / "nbs/data/joint.npz"
DOCUMENT_COUNT = 800
COSINE_PREFIX = "cosine of "  # Key prefix of the cosine arrays.


@dataclass(frozen=True)
class ScoredPairs:
    """The labels and pair scores of PAN 2021 documents, without their text.

    Attributes:
        truth: The labels of each document.
        authors: Author labels of all documents, shape (paragraph_count,).
        pairs: The pairs of paragraphs within each document.
        logits: For each document, `pan21`'s same-author logits, shape (pair_count,).
        cosines: The cosines of all pairs, by n-gram space and under "style vectors".
    """

    truth: list[Labels]
    authors: np.ndarray
    pairs: Pairs
    logits: list[np.ndarray]
    cosines: dict[str, np.ndarray]


def load_scored_pairs(path: Path = DATA_PATH) -> ScoredPairs:
    """Load the arrays that `write_course_data` stored at `path`."""
    arrays = read_arrays(path)
    pairs, authors = build_pairs_from_lengths(arrays["lengths"]), arrays["authors"].astype(int)
    by_document = np.split(authors, pairs.lengths.cumsum()[:-1])
    return ScoredPairs(
        truth=[build_labels(document.tolist()) for document in by_document],
        authors=authors,
        pairs=pairs,
        logits=split_pairs_by_document(arrays["logits"].astype(np.float32), pairs),
        cosines={
            name.removeprefix(COSINE_PREFIX): array.astype(np.float32)
            for name, array in arrays.items()
            if name.startswith(COSINE_PREFIX)
        },
    )


def write_course_data(data: Path | None, path: Path = DATA_PATH) -> None:
    """Score a seeded sample of the validation split of `data`, and write it to `path`."""
    corpus = find_corpus(data)
    if corpus is None:
        raise InputError("PAN 2021 not found; set DATA=PATH to its directory or zip", path)
    validation = read_corpus(corpus, "validation")
    indices = np.random.default_rng(0).permutation(len(validation))[:DOCUMENT_COUNT]
    documents = [validation[index] for index in indices]

    model, features = Joint.load(get_bundled_directory("pan21")), extract_features(documents)
    groups, x = compare_pairs(features, model.weights)
    style_columns = compare_vectors(
        project_style_vectors(x, model.weights["metric"]), features.pairs
    )
    cosines = groups["cosines"] | {"style vectors": style_columns["style cosine"]}
    arrays: Arrays = {
        "lengths": features.pairs.lengths.astype(np.int16),
        "authors": flatten_authors(documents).astype(np.int8),
        "logits": np.concatenate(model.logits(documents)).astype(np.float16),
        **{COSINE_PREFIX + name: cosine.astype(np.float16) for name, cosine in cosines.items()},
    }
    write_arrays(path, arrays)
    print(f"Wrote {path.name}: {len(documents)} documents and {len(features.pairs):,} pairs.")
