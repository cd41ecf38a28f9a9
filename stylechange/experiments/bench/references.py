"""Our code beside reference implementations: the papers' way, and the best ordinary way.

Both sides of a benchmark get the same texts and no cache on disk. Each runs in a new process, which
first loads its models and starts its workers on other text.
"""

import os
import random
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from stylechange.core.documents import Corpus, flatten_paragraphs
from stylechange.experiments.measuring import measure_cost, measure_in_new_process
from stylechange.experiments.publishing import Table
from stylechange.experiments.splits import run_stylechange
from stylechange.experiments.strom2021 import reference
from stylechange.experiments.zlatkova2018.reference import (
    compute_reference_windows,
    compute_sliced_windows,
)
from stylechange.pan.corpora import write_corpus
from stylechange.strom2021.embeddings import embed_paragraphs
from stylechange.strom2021.features import extract_features, extract_paragraph_features
from stylechange.strom2021.stores import MIN_PARALLEL_PARAGRAPHS, embed_sentences
from stylechange.strom2021.system import Strom2021
from stylechange.utils.cache import Vectorizer, get_cache_directory

PREDICTED_DOCUMENTS = 100
SMALL_MODEL_DOCUMENTS = 40
PARAGRAPHS_PER_TEXT = 16  # The window features describe whole documents.


class Benchmark(NamedTuple):
    """Two ways to compute the same rows, and how many texts to time them on."""

    work: str
    reference_name: str
    ours: Vectorizer
    reference: Vectorizer
    texts: int


def _extract_features_serially(paragraphs: Sequence[str]) -> np.ndarray:
    return np.array([extract_paragraph_features(paragraph) for paragraph in paragraphs])


_our_embeddings = partial(embed_paragraphs, vectorizer=embed_sentences)
_stock_embeddings = partial(embed_paragraphs, vectorizer=reference.embed_sentences_stock)

BENCHMARKS = {
    "embeddings": Benchmark(
        "BERT", "One sentence a pass", _our_embeddings, reference.embed_paragraphs_reference, 200
    ),
    "embeddings_stock": Benchmark(
        "BERT", "Stock batches, sorted by length", _our_embeddings, _stock_embeddings, 200
    ),
    "features": Benchmark(
        "Strøm's features, on all cores",
        "NLTK and textstat, in one process",
        extract_features,
        reference.extract_reference_features,
        10_000,
    ),
    "features_one_process": Benchmark(
        "Strøm's features, in one process",
        "NLTK and textstat, in one process",
        _extract_features_serially,
        reference.extract_reference_features,
        10_000,
    ),
    "windows": Benchmark(
        "Zlatkova's windows",
        "Each window tagged afresh",
        compute_sliced_windows,
        compute_reference_windows,
        300,
    ),
}


def time_vectorizer(
    compute: Vectorizer, texts: Sequence[str]
) -> tuple[np.ndarray, dict[str, float]]:
    """Return `compute(texts)` and its cost, from a new process."""
    # Enough copies to start any workers.
    copies = MIN_PARALLEL_PARAGRAPHS if len(texts) >= MIN_PARALLEL_PARAGRAPHS else 1
    warm_up = partial(compute, ["An unremarkable warm-up."] * copies)
    return measure_in_new_process(partial(compute, texts), warm_up)


def compare_with_references(train: Corpus) -> dict[str, dict[str, Any]]:
    """Measure each benchmark's two costs and their agreement, on text from `train`."""
    paragraphs = list(dict.fromkeys(flatten_paragraphs(train)))
    random.Random(0).shuffle(paragraphs)
    starts = range(0, len(paragraphs), PARAGRAPHS_PER_TEXT)
    documents = ["\n".join(paragraphs[start : start + PARAGRAPHS_PER_TEXT]) for start in starts]
    timings, outcomes = {}, {}
    for name, benchmark in BENCHMARKS.items():
        texts = (documents if name == "windows" else paragraphs)[: benchmark.texts]
        for side in (benchmark.ours, benchmark.reference):
            if side not in timings:  # A side that two benchmarks share is timed once.
                timings[side] = time_vectorizer(side, texts)
        our_rows, our_cost = timings[benchmark.ours]
        reference_rows, reference_cost = timings[benchmark.reference]
        outcomes[name] = {
            "texts": len(texts),
            "ours": our_cost,
            "reference": reference_cost,
            "speed_ratio": reference_cost["seconds"] / our_cost["seconds"],
            "lowest_cosine": float(reference.compute_cosines(our_rows, reference_rows).min()),
        }
    return outcomes


def find_or_fit_strom2021(train: Corpus, temporary: Path) -> tuple[Path, str]:
    """Return the directory of the largest available `strom2021` model, and its description."""
    for profile in ("full", "quick"):
        directory = get_cache_directory("models") / f"strom2021-{profile}"
        if any(directory.glob("*.skops")):
            return directory, f"that of the {profile} reproduction"
    documents = train[:SMALL_MODEL_DOCUMENTS]
    Strom2021().fit(documents).save(temporary / "model")
    return temporary / "model", f"a small one, fitted on {len(documents)} documents"


def time_predict(model: str | Path, documents: Corpus) -> dict[str, float]:
    """Measure the whole `stylechange predict` command on `documents`, with an empty cache."""
    with tempfile.TemporaryDirectory() as temporary:
        texts, solutions, cache = (
            Path(temporary, name) for name in ("texts", "solutions", "cache")
        )
        write_corpus([replace(document, labels=None) for document in documents], texts)
        with patch.dict(os.environ, STYLECHANGE_CACHE=str(cache)), measure_cost() as cost:
            run_stylechange("predict", "-i", texts, "-o", solutions, "--model", model)
    return cost


def compare_systems(train: Corpus, documents: Corpus) -> dict[str, Any]:
    """Measure the cost of labelling `documents` with `pan21` and with `strom2021`."""
    with tempfile.TemporaryDirectory() as temporary:
        model, description = find_or_fit_strom2021(train, Path(temporary))
        pan21, strom2021 = time_predict("pan21", documents), time_predict(model, documents)
    return {
        "documents": len(documents),
        "strom2021_model": description,
        "pan21": pan21,
        "strom2021": strom2021,
        "speed_ratio": strom2021["seconds"] / pan21["seconds"],
    }


def run_benchmarks(train: Corpus, validation: Corpus, trial: Path | None) -> dict[str, Any]:
    """Measure this part's entries for `bench.json`."""
    references = compare_with_references(train)
    systems = compare_systems(train, validation[:PREDICTED_DOCUMENTS])
    ratios = {name: outcome["speed_ratio"] for name, outcome in references.items()}
    ratios["joint_predict"] = systems["speed_ratio"]
    return {"references": references, "systems": systems, "ratios": ratios}


def build_tables(results: dict[str, Any]) -> dict[str, Table]:
    """Build this part's tables from the `results` in `bench.json`."""
    references = [
        {
            "Work": BENCHMARKS[name].work,
            "Reference": BENCHMARKS[name].reference_name,
            "Texts": f"{outcome['texts']:,}",
            "Seconds, ours": f"{outcome['ours']['seconds']:.1f}",
            "Seconds, reference": f"{outcome['reference']['seconds']:.1f}",
            "Times as fast": f"{outcome['speed_ratio']:.1f}",
            "Lowest cosine": f"{outcome['lowest_cosine']:.5f}",
        }
        for name, outcome in results["references"].items()
    ]
    systems = results["systems"]
    models = [
        {
            "Model": f"`{name}`",
            "Seconds": f"{systems[name]['seconds']:.1f}",
            "Peak memory, GB": f"{systems[name]['peak_gb']:.1f}",
        }
        for name in ("pan21", "strom2021")
    ]
    return {
        "bench": Table(references, f"Our code beside its references. {results['label']}"),
        "bench_joint": Table(
            models,
            f"`stylechange predict` on {systems['documents']} documents, with start-up and an "
            f"empty cache: `pan21` is {systems['speed_ratio']:.0f} times as fast. The `strom2021` "
            f"model is {systems['strom2021_model']}. {results['label']}",
        ),
    }
