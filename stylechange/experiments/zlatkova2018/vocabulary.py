"""Inspection of the TF-IDF vocabulary: its highest-weighted n-grams, and its coverage."""

from collections.abc import Sequence

import numpy as np

from stylechange.core.documents import Corpus
from stylechange.zlatkova2018.boosting import Boosted
from stylechange.zlatkova2018.cleaning import get_text
from stylechange.zlatkova2018.tfidf import NGRAM_SIZES, Ngrams, hash_ngrams, split_units


def find_ngram(key: int, unit: str, texts: Sequence[str]) -> str:
    """Find the n-gram with the hash `key` by searching `texts`, since a hash can't be inverted."""
    for text in texts:
        indices = np.flatnonzero(hash_ngrams(text, unit) == key)
        if len(indices):
            units, sizes = split_units(text, unit), NGRAM_SIZES[unit]
            ngrams = [units[i : i + n] for n in sizes for i in range(len(units) - n + 1)]
            return ("" if unit == "char" else " ").join(ngrams[indices[0]])
    raise KeyError(key)


def find_top_terms(model: Boosted, corpus: Corpus, count: int = 12) -> list[tuple[str, str, float]]:
    """Return the unit, text and weight of the `count` n-grams with the largest coefficients."""
    blocks = model.vectoriser_.transformer_list
    columns = [(unit, key) for unit, block in blocks for key in block["ngrams"].keys_]
    texts = [get_text(document) for document in corpus]
    terms = []
    for index in np.argsort(-model.weights_)[:count]:
        unit, key = columns[model.kept_[index]]
        terms.append((unit, find_ngram(key, unit, texts), float(model.weights_[index])))
    return terms


def compute_coverage(
    documents: Corpus, fitted_on: Corpus, max_features: int = Boosted.cap
) -> np.ndarray:
    """Compute the in-vocabulary fraction of each document's distinct word uni- and bigrams."""
    counter = Ngrams("word", max_features).fit([get_text(document) for document in fitted_on])
    texts = [get_text(document) for document in documents]
    distinct = [len(np.unique(hash_ngrams(text, "word"))) for text in texts]
    return counter.transform(texts).getnnz(axis=1) / distinct
