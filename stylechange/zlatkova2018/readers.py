"""The two networks as base models: from documents to a network's input, and back to probabilities.

Nothing here imports torch. It runs in a worker process, since it can clash with LightGBM on macOS.
Each vocabulary is kept as one string, which saves and loads far faster than a list of words.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, strip_accents_ascii
from sklearn.model_selection import StratifiedKFold

from stylechange.core.documents import Corpus, Document
from stylechange.utils.errors import require_extra
from stylechange.utils.fit_cache import get_fit_path, load_or_fit
from stylechange.utils.jobs import run_jobs
from stylechange.utils.serialization import Arrays
from stylechange.utils.worker import run_in_worker
from stylechange.zlatkova2018.base_models import CACHE_VERSION, BaseModel, get_labels
from stylechange.zlatkova2018.cleaning import get_text

CNN_FOLDS = StratifiedKFold(5, shuffle=True, random_state=1_000_000_007)  # The release's seed.
BASELINE_VOCABULARY_SIZE = 50_000
BASELINE_TRAIN_FRACTION = 0.9  # As in the release, the last tenth of the documents is unused.


def tokenize_document(document: Document) -> list[str]:
    """Tokenize `document` as Keras does: lower case, with no punctuation but apostrophes."""
    return re.findall(r"[a-z0-9']{1,100}", strip_accents_ascii(get_text(document)).lower())


def encode_documents(documents: Corpus, vocabulary: Sequence[str], length: int) -> np.ndarray:
    """Encode token ids, shape (document_count, length). Unknown words are dropped, and 0 pads."""
    token_ids = {word: token_id for token_id, word in enumerate(vocabulary, start=1)}
    X = np.zeros((len(documents), length), np.int32)
    for row, document in zip(X, documents):
        ids = [token_ids[word] for word in tokenize_document(document) if word in token_ids]
        row[: len(ids)] = ids[:length]
    return X


def _call_torch_worker(function: str, *arguments: Any) -> Any:
    require_extra("bert", "torch")
    return run_in_worker(f"stylechange.zlatkova2018.training:{function}", *arguments)


def _load_or_fit_cnn(*arguments: Any) -> Arrays:
    """Call `training.fit_cnn` with `arguments`, through the cache."""
    path = get_fit_path("cnn", [CACHE_VERSION, arguments])
    checkpoint = path.with_suffix(".checkpoint")
    weights = load_or_fit(path, partial(_call_torch_worker, "fit_cnn", *arguments, checkpoint))
    checkpoint.unlink(missing_ok=True)
    return weights


@dataclass
class CNN(BaseModel):
    """An ensemble of up to five convolutional networks, each with its own held-out fold.

    Args:
        length: The maximum sequence length, in words.
        networks: The number of folds to train a network for.
        epochs: The maximum number of epochs per network.
    """

    has_vocabulary: ClassVar[bool] = True
    uses_torch: ClassVar[bool] = True
    length: int = 1280
    networks: int = 5
    epochs: int = 50

    def fit(self, corpus: Corpus, unlabelled: Sequence[Document] = ()) -> Self:
        # Ids follow first occurrence, so `unlabelled` texts change no training input.
        words = chain.from_iterable(map(tokenize_document, [*corpus, *unlabelled]))
        self.words_ = " ".join(dict.fromkeys(words))
        X, y = encode_documents(corpus, self.words_.split(), self.length), get_labels(corpus)
        folds = islice(CNN_FOLDS.split(X, y), self.networks)
        jobs = [
            partial(_load_or_fit_cnn, X, y, np.isin(range(len(y)), held_out), self.epochs, seed)
            for seed, (_, held_out) in enumerate(folds)
        ]
        self.members_ = run_jobs(jobs, "CNN", workers=1)
        return self

    def probabilities(self, documents: Corpus) -> np.ndarray:
        X = encode_documents(documents, self.words_.split(), self.length)
        return _call_torch_worker("predict_cnn", self.members_, X)[:, None]


@dataclass
class BagOfWords(BaseModel):
    """The paper's baseline: TF-IDF of single words into one hidden layer.

    The formula is Keras's. Unlike LightGBM's input, a document's weights aren't L2-normalized.
    """

    has_vocabulary: ClassVar[bool] = True
    uses_torch: ClassVar[bool] = True

    def fit(self, corpus: Corpus, unlabelled: Sequence[Document] = ()) -> Self:
        documents = [*corpus, *unlabelled]
        counts = Counter(chain.from_iterable(map(tokenize_document, documents)))
        self.words_ = " ".join(word for word, _ in counts.most_common(BASELINE_VOCABULARY_SIZE))
        log_counts = self._compute_log_counts(documents)
        document_frequencies = log_counts.getnnz(axis=0)
        self.idf_ = np.log(1 + len(documents) / (1 + document_frequencies), dtype=np.float32)
        train_count = round(BASELINE_TRAIN_FRACTION * len(corpus))
        X = log_counts[:train_count].multiply(self.idf_).tocsr()
        self.weights_ = _call_torch_worker("fit_baseline", X, get_labels(corpus[:train_count]))
        return self

    def probabilities(self, documents: Corpus) -> np.ndarray:
        X = self._compute_log_counts(documents).multiply(self.idf_).tocsr()
        return _call_torch_worker("predict_baseline", self.weights_, X)[:, None]

    def _compute_log_counts(self, documents: Corpus) -> sparse.csr_matrix:
        vectorizer = CountVectorizer(analyzer=tokenize_document, vocabulary=self.words_.split())
        X = vectorizer.transform(documents).astype(np.float32)
        X.data = 1 + np.log(X.data)
        return X
