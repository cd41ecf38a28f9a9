"""`predict`'s default model against the other bundled ones, on documents that none was trained on.

Each test runs if its variable names the corpus: DATA for 2021, or PAN18, PAN24 or PAN25. PAN 2021,
split into sentences, is a surrogate for 2022's dataset 3, which is from the same site.
"""

import os
from pathlib import Path

import pytest

from stylechange.api.models import load_model
from stylechange.cli.pan import get_default_model
from stylechange.core.documents import Document, build_labels
from stylechange.core.metrics import (
    bootstrap_difference,
    compute_accuracy,
    compute_macro_f1,
    count_task_confusions,
)
from stylechange.features.tokenization import PUNKT
from stylechange.pan.corpora import read_corpus, read_level
from stylechange.pan.editions import LEVELS
from stylechange.pan.synthetic import subsample_corpus

DATASETS = [
    ("PAN18", 2018, "", "train"),
    ("DATA", 2021, "", "validation"),
    ("DATA", 2022, "dataset3", "validation"),
    *[("PAN24", 2024, level, "validation") for level in LEVELS],
    *[("PAN25", 2025, level, "validation") for level in LEVELS],
]


def split_into_sentences(document):
    paragraphs = zip(document.paragraphs, document.truth.authors)
    rows = [(sentence, author) for text, author in paragraphs for sentence in PUNKT.tokenize(text)]
    sentences, authors = zip(*rows)
    return Document(document.id, list(sentences), build_labels(authors))


@pytest.mark.parametrize("variable, year, dataset, split", DATASETS)
def test_default_model_outscores_alternatives(variable, year, dataset, split):
    if not os.environ.get(variable):
        pytest.skip(f"needs {variable}=directory-or-zip")
    path = Path(os.environ[variable]).expanduser()
    corpus = read_level(path, dataset, split) if dataset in LEVELS else read_corpus(path, split)
    documents = subsample_corpus(corpus, 400 / len(corpus))
    if year == 2022:
        documents = list(map(split_into_sentences, documents))
    task, score = ("task1", compute_accuracy) if year == 2018 else ("task2", compute_macro_f1)
    truth, default = [document.truth for document in documents], get_default_model(year)
    counts = {
        name: count_task_confusions(task, truth, load_model(name).predict(documents))
        for name in ("pan21", "general", *["pan25"] * (year in (2022, 2025)))
    }
    print(year, dataset, {name: float(score(each.sum(axis=0))) for name, each in counts.items()})
    for name in counts.keys() - {default}:
        lead = bootstrap_difference(counts[default], counts[name], score=score)
        assert lead["difference"] > 0
        # On PAN 2018 the docs claim only that the models are close: a test of non-inferiority.
        assert lead["difference_interval"][0] > (-0.1 if year == 2018 else 0)
