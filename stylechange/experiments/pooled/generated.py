"""Training and cross-validating the scan for generated sentences, `pooled.generated`.

Each fold holds out a family of generating models and several genres of human text. The bundled
arrays average the folds' models, and the thresholds come from the out-of-fold scores.
"""

import json
import random
import re
import warnings
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from stylechange.core.documents import Corpus
from stylechange.experiments.pooled.recipe import extract_posts
from stylechange.experiments.pooled.students import simulate_student
from stylechange.experiments.pooled.texts import AuthoredText
from stylechange.experiments.publishing import Table
from stylechange.pooled import generated
from stylechange.pooled.calibration import DEFAULT_FALSE_ALARMS, TABULATED_RATES
from stylechange.pooled.generated import Sentences, Windows
from stylechange.utils.cache import hash_json
from stylechange.utils.fit_cache import get_fit_path, load_or_fit
from stylechange.utils.serialization import Arrays

VERSION = 2  # Part of the cache key.
FOLDS = 3
FOLD_BY_MODEL_PREFIX = {"gpt-3": 0, "gpt-4": 1, "gemini": 1}  # Other models are in the last fold.
PAIR_BUCKETS = 6  # A fold also holds out one bucket of the rewritten passages, in every version.
EXCERPT_WORD_COUNTS = (200, 700)
TRAINING_EXCERPT_COUNT, HOST_COUNT = 500, 600  # For each genre.
LONG_TEXT_COUNT, LONG_TEXT_WORD_COUNT = 60, 4000  # For each genre that has such texts.
FALSE_ALARM_FRACTION = 0.1  # The scan's fraction of the accepted false-positive rate.
ERROR_FRACTION = 0.15  # The fraction of human excerpts that get a simulated student's errors.
INSERTION_SIZES = (2, 3, 3, 3, 4, 5)  # In sentences.
COMMON_WORD_COUNT, KEYWORD_COUNT, MIN_WORD_COUNT = 200, 25, 4
L2_PENALTY, ESSAY_WEIGHT, SMOOTHING = 2.5, 2.0, 0.5
HIDDEN_SIZE = 16
# Windows with a lower contrast are easy negatives, and are subsampled with this stride.
MIN_HARD_CONTRAST, EASY_STRIDE = 2.0, 10
UNMODIFIED, CONTROL, LONG, WHOLE = "unmodified", "control", "long", "wholly generated"

_WORD = re.compile(r"\b[a-z]{3,}\b")
type Paragraphs = list[list[str]]


class Sample(NamedTuple):
    """A document for the window model.

    Attributes:
        paragraphs: The sentences of each paragraph.
        kind: `UNMODIFIED`, `CONTROL`, `LONG`, `WHOLE`, or the model whose sentences are inserted.
        genre: The genre of the primary author.
        start: The index of the first inserted sentence.
        stop: The index after the last one; 0 without an insertion.
    """

    paragraphs: Paragraphs
    kind: str
    genre: str
    start: int = 0
    stop: int = 0


def _split_sentences(paragraphs: Sequence[str]) -> Paragraphs:
    return [[text[i:j] for i, j in generated.find_sentences(text)] for text in paragraphs]


def _count_words(text: AuthoredText) -> int:
    return sum(paragraph.count(" ") + 1 for paragraph in text.paragraphs)


def _sample_excerpt(texts: Sequence[AuthoredText], rng: random.Random) -> AuthoredText:
    """Sample consecutive paragraphs of about `EXCERPT_WORD_COUNTS` words, sometimes with errors."""
    text, word_count = rng.choice(texts), rng.randint(*EXCERPT_WORD_COUNTS)
    size = max(round(len(text.paragraphs) * word_count / _count_words(text)), 2)
    start = rng.randint(0, max(len(text.paragraphs) - size, 0))
    excerpt = replace(text, paragraphs=text.paragraphs[start : start + size])
    return simulate_student(excerpt, text.author, rng) if rng.random() < ERROR_FRACTION else excerpt


def _copy_topic(primary: AuthoredText, source: AuthoredText, common: set[str]) -> list[str]:
    """Replace the keywords of `primary` by those of `source`, as if on the same prompt."""

    def find_keywords(text: AuthoredText) -> list[str]:
        counts = Counter(w for w in _WORD.findall(" ".join(text.paragraphs)) if w not in common)
        return [word for word, count in counts.most_common(KEYWORD_COUNT) if count > 1]

    swaps = dict(zip(find_keywords(primary), find_keywords(source)))
    return [
        _WORD.sub(lambda word: swaps.get(word[0], word[0]), text) for text in primary.paragraphs
    ]


def insert_sentences(
    primary: Sample, source: AuthoredText, kind: str, rng: random.Random
) -> Sample:
    """Insert consecutive sentences of `source` into `primary`; long paragraphs are likelier."""
    pool = list(chain.from_iterable(_split_sentences(source.paragraphs)))
    size = min(rng.choice(INSERTION_SIZES), len(pool))
    first = rng.randint(0, len(pool) - size)
    paragraphs = [list(paragraph) for paragraph in primary.paragraphs]
    (index,) = rng.choices(range(len(paragraphs)), [len(each) ** 2 for each in paragraphs])
    offset = rng.randint(0, len(paragraphs[index]))
    paragraphs[index][offset:offset] = pool[first : first + size]
    start = sum(map(len, paragraphs[:index])) + offset
    return Sample(paragraphs, kind, primary.genre, start, start + size)


def _build_samples(
    genres: Mapping[str, Sequence[AuthoredText]],
    sources: Mapping[str, Sequence[AuthoredText]],
    common: set[str],
    rng: random.Random,
) -> Iterator[Sample]:
    """Yield each excerpt unmodified, with a model's sentences, and with another person's."""
    for genre, texts in genres.items():
        for _ in range(min(HOST_COUNT, 3 * len(texts))):
            excerpt, model = _sample_excerpt(texts, rng), rng.choice(list(sources))
            source = rng.choice(sources[model])
            primary = Sample(
                _split_sentences(_copy_topic(excerpt, source, common)), UNMODIFIED, genre
            )
            yield primary
            yield insert_sentences(primary, source, model, rng)
            other = rng.choice(genres[rng.choice(list(genres))])
            if other.author != excerpt.author:
                other = _sample_excerpt([other], rng)
                paragraphs = _split_sentences(_copy_topic(excerpt, other, common))
                yield insert_sentences(primary._replace(paragraphs=paragraphs), other, CONTROL, rng)
        long_texts = [text for text in texts if _count_words(text) > LONG_TEXT_WORD_COUNT]
        for text in rng.sample(long_texts, min(len(long_texts), LONG_TEXT_COUNT)):
            yield Sample(_split_sentences(text.paragraphs), LONG, genre)
    for text in chain.from_iterable(sources.values()):
        if _count_words(text) > EXCERPT_WORD_COUNTS[0]:
            yield Sample(_split_sentences(text.paragraphs), WHOLE, WHOLE)


def _fit_vocabulary(sentences: Sentences, is_counted: np.ndarray) -> Arrays:
    """Count the hashed words of the sentences in the mask `is_counted`."""
    tokens = sentences.tokens[np.repeat(is_counted, sentences.sizes)]
    words, counts = np.unique(sentences.types[tokens, 0], return_counts=True)
    is_kept = counts >= MIN_WORD_COUNT
    return {
        "generated vocabulary": words[is_kept].astype(np.uint32),
        "generated frequencies": (counts[is_kept] / counts.sum()).astype(np.float32),
    }


def _count_ngrams(sentences: Sentences, vocabulary: Arrays) -> sparse.csr_array:
    """Count each sentence's n-grams, divided by the square root of its token count."""
    columns = generated.hash_ngrams(sentences, vocabulary)
    row_sizes = sentences.sizes * columns.shape[1]
    values = np.repeat(sentences.sizes.astype(np.float32) ** -0.5, row_sizes)
    offsets = np.r_[0, np.cumsum(row_sizes)].astype(np.int32)
    counts = sparse.csr_array(
        (values, columns.ravel(), offsets), (len(row_sizes), 2**generated.HASH_BITS)
    )
    counts.sum_duplicates()
    return counts


def _fit_sentence_model(X: sparse.csr_array, y: np.ndarray, sample_weight: np.ndarray) -> Arrays:
    """Fit a logistic regression on features scaled by their naive Bayes log-count ratios."""
    positives, negatives = (X.T @ (y == label).astype(np.float32) for label in (1, 0))
    positives *= negatives.sum() / positives.sum()
    scale = np.sqrt(abs(np.log((positives + SMOOTHING) / (negatives + SMOOTHING)))) + 0.1
    scale /= scale[X.indices].mean()
    X.data *= scale[X.indices]
    model = LogisticRegression(alpha=L2_PENALTY, max_iter=40).fit(X, y, sample_weight)
    return {"generated n-grams": model.coef_[0] * scale, "generated intercept": model.intercept_}


class ScoredSamples:
    """One fold's samples, with the features of their windows under that fold's sentence model."""

    def __init__(self, samples: list[Sample], weights: Arrays) -> None:
        sentences = Sentences([sample.paragraphs for sample in samples])
        self.samples, self.windows = samples, generated.build_windows(sentences)
        scores = generated.score_sentences(sentences, weights)
        self.features = generated.extract_window_features(sentences, self.windows, scores)
        self.offsets = sentences.document.searchsorted(np.arange(len(samples)))

    def select_training_rows(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the features, labels and weights of exact insertions and of unmixed windows."""
        start, stop, document = self.windows
        kinds = np.array([sample.kind for sample in self.samples])[document]
        bounds = np.array([(each.start, each.stop) for each in self.samples]).T + self.offsets
        y = (start == bounds[0, document]) & (stop == bounds[1, document]) & (kinds != CONTROL)
        is_hard = self.features[:, 0] > MIN_HARD_CONTRAST
        is_sampled = is_hard | (np.arange(len(y)) % EASY_STRIDE == 0)
        rows = y | (np.isin(kinds, (UNMODIFIED, WHOLE)) & is_sampled)
        return self.features[rows], y[rows], np.where(is_hard & ~y, 1, EASY_STRIDE)[rows]

    def evaluate(self, weights: Arrays) -> Iterator[dict[str, Any]]:
        """Yield each sample's best window: its log evidence, and whether it is the insertion."""
        ratios = generated.compute_window_ratios(self.features, weights)
        edges = self.windows.document.searchsorted(np.arange(len(self.samples) + 1))
        for sample, offset, (first, last) in zip(self.samples, self.offsets, pairwise(edges)):
            windows = Windows(*(column[first:last] for column in self.windows))
            ranked = generated.rank_windows(windows, ratios[first:last])
            start, stop, evidence = next(ranked, (0, 0, 1e-20))
            size = sample.stop - sample.start
            overlap = min(stop - offset, sample.stop) - max(start - offset, sample.start)
            yield {
                "kind": sample.kind,
                "genre": sample.genre,
                "score": np.log(evidence),
                "is_localized": not size or (overlap >= size / 2 and stop - start <= 3 * size),
            }


def _fit_window_model(folds: Sequence[ScoredSamples]) -> Arrays:
    """Fit the perceptron; standardization and the training prior are folded into its layers."""
    X, y, sample_weight = map(np.concatenate, zip(*(each.select_training_rows() for each in folds)))
    mean, std = X.mean(axis=0), X.std(axis=0) + 1e-6
    model = MLPClassifier(
        (HIDDEN_SIZE,), alpha=0.3, max_iter=20, learning_rate_init=0.005, random_state=0
    ).fit((X - mean) / std, y, sample_weight=sample_weight)
    hidden = model.coefs_[0] / std[:, None]
    log_prior_odds = np.log(sample_weight[y].sum() / sample_weight[~y].sum())
    return {
        "generated hidden layer": np.vstack([hidden, model.intercepts_[0] - mean @ hidden]),
        "generated output layer": np.r_[
            model.coefs_[1][:, 0], model.intercepts_[1] - log_prior_odds
        ],
    }


def _average_models(models: Sequence[Arrays]) -> Arrays:
    """Return the arrays of one model whose logits are the mean of those of `models`."""
    stacked = {key: np.array([model[key] for model in models]) for key in models[0]}
    outputs = stacked["generated output layer"] / len(models)
    return {
        "generated n-grams": stacked["generated n-grams"].mean(axis=0).astype(np.float16),
        "generated intercept": stacked["generated intercept"].mean(axis=0),
        "generated hidden layer": np.hstack([*stacked["generated hidden layer"]], dtype=np.float32),
        "generated output layer": np.append(outputs[:, :-1], outputs[:, -1].sum()).astype("f4"),
    }


def _fit_thresholds(rows: pd.DataFrame) -> np.ndarray:
    """Return rows of false-positive rates, log thresholds, and the genres' minimum and maximum."""
    negatives = rows[rows["kind"] == UNMODIFIED]
    thresholds = np.quantile(negatives["score"], 1 - TABULATED_RATES)
    is_flagged = pd.DataFrame(negatives["score"].to_numpy()[:, None] > thresholds)
    by_genre = is_flagged.groupby(negatives["genre"].to_numpy()).mean()
    return np.array([TABULATED_RATES, thresholds, by_genre.min(), by_genre.max()])


def _summarize_rows(rows: pd.DataFrame, thresholds: np.ndarray) -> dict[str, Any]:
    """Return the out-of-fold detection rates at the default threshold."""
    rate = DEFAULT_FALSE_ALARMS * FALSE_ALARM_FRACTION
    threshold = np.interp(rate, thresholds[0], thresholds[1])
    is_found = (rows["score"] > threshold) & rows["is_localized"]
    is_unmodified = rows["kind"] == UNMODIFIED
    by_kind = is_found.groupby(rows["kind"])
    return {
        "false_alarm_rate": round(rate, 9),
        "threshold": float(np.exp(threshold)),
        "documents": by_kind.size().to_dict(),
        "flagged": by_kind.mean().to_dict(),
        "false positives by genre": is_found[is_unmodified].groupby(rows["genre"]).mean().to_dict(),
    }


def _get_model_fold(model: str) -> int:
    folds = (k for prefix, k in FOLD_BY_MODEL_PREFIX.items() if model.lower().startswith(prefix))
    return next(folds, FOLDS - 1)


def fit_scan(
    files: Mapping[str, Sequence[AuthoredText]], seed: int = 0
) -> tuple[Arrays, dict[str, Any]]:
    """Fit and cross-validate the scan.

    Args:
        files: Texts by genre. A genre with both human and generated texts is taken to hold
            rewrites, whose versions share a `pair`. Each fold needs a human genre and a model.
        seed: The random seed.

    Returns:
        The arrays of `pooled.generated`, and the out-of-fold results for `build_scan_table`.
    """
    rng = random.Random(seed)
    human_genres: dict[str, list[AuthoredText]] = {}
    rows = []  # A training text, the fold of its genre or model, that of its pair, and its weight.
    for genre, texts in sorted(files.items()):
        authors = {text.source == "human" for text in texts}
        if authors == {True}:
            fold = len(human_genres) % FOLDS
            human_genres[genre] = human_texts = [text for text in texts if _count_words(text) > 120]
            count = min(TRAINING_EXCERPT_COUNT, 3 * len(human_texts))
            rows += [(_sample_excerpt(human_texts, rng), fold, fold, 1.0) for _ in range(count)]
            continue
        for text in filter(lambda text: text.paragraphs, texts):
            fold = -1 if text.source == "human" else _get_model_fold(text.source)
            if authors == {False}:
                rows.append((text, fold, fold, ESSAY_WEIGHT))
            else:
                rows.append((text, fold, zlib.crc32(text.pair.encode()) % PAIR_BUCKETS, 1.0))
    texts = [row[0] for row in rows]
    sentences = Sentences([_split_sentences(text.paragraphs) for text in texts])
    source_fold, pair_fold, weight = np.array([row[1:] for row in rows])[sentences.document].T
    y = np.array([text.source != "human" for text in texts])[sentences.document]
    vocabulary = _fit_vocabulary(sentences, weight != ESSAY_WEIGHT)
    X = _count_ngrams(sentences, vocabulary)
    human_text = " ".join(text.paragraphs[0] for text in texts if text.source == "human")
    common = {word for word, _ in Counter(_WORD.findall(human_text)).most_common(COMMON_WORD_COUNT)}
    models, folds = [], []
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for fold in range(FOLDS):
            is_training = (source_fold != fold) & (pair_fold != fold)
            models.append(_fit_sentence_model(X[is_training], y[is_training], weight[is_training]))
            sources: dict[str, list[AuthoredText]] = {}
            for text, *text_folds, _ in rows:
                if text.source != "human" and text_folds == [fold, fold]:
                    sources.setdefault(text.source, []).append(text)
            genres = dict(list(human_genres.items())[fold::FOLDS])
            samples = list(_build_samples(genres, sources, common, rng))
            folds.append(ScoredSamples(samples, vocabulary | models[fold]))
        for fold, model in enumerate(models):
            model |= _fit_window_model(folds[:fold] + folds[fold + 1 :])
    scored = pd.DataFrame(chain.from_iterable(map(ScoredSamples.evaluate, folds, models)))
    thresholds = _fit_thresholds(scored)
    weights = vocabulary | _average_models(models) | {"generated thresholds": thresholds}
    weights["generated fraction"] = np.array(FALSE_ALARM_FRACTION)
    return weights, _summarize_rows(scored, thresholds)


def load_or_fit_scan(
    files: Mapping[str, Sequence[AuthoredText]], forums: Mapping[str, Corpus]
) -> tuple[Arrays, dict[str, Any]]:
    """Run `fit_scan` on `files` and the posts of PAN 2024's `forums`, or load its cached result.

    Without generated texts in every fold there is no scan, and both dictionaries are empty.
    """
    models = {text.source for texts in files.values() for text in texts} - {"human"}
    if len(set(map(_get_model_fold, models))) < FOLDS:
        return {}, {}
    levels = [forums[name] for name in ("2024 medium", "2024 hard") if name in forums]
    if posts := list(chain.from_iterable(map(extract_posts, levels))):
        files = {**files, "forum posts": posts}
    inputs = hash_json({name: [text.paragraphs for text in texts] for name, texts in files.items()})

    def fit_arrays() -> Arrays:
        weights, results = fit_scan(files)
        return weights | {"results": np.array(json.dumps(results))}

    path = get_fit_path("generated", [VERSION, FALSE_ALARM_FRACTION, inputs])
    weights = load_or_fit(path, fit_arrays)
    return weights, json.loads(weights.pop("results").item())


def build_scan_table(results: Mapping[str, Any]) -> Table:
    """Tabulate the out-of-fold results of `fit_scan`, which are in `results["generated"]`."""
    flagged = results["generated"].get("flagged", {})
    controls = {
        CONTROL: "Control: another person's sentences",
        UNMODIFIED: "Nothing",
        LONG: f"Nothing, in over {LONG_TEXT_WORD_COUNT:,} words",
        WHOLE: "Nothing, in a wholly generated text",
    }
    models = sorted(flagged.keys() - controls.keys(), key=str.lower)
    rows = [
        {
            "Inserted": controls.get(kind, f"Sentences by {kind}"),
            "Documents": f"{results['generated']['documents'][kind]:,}",
            "Flagged": f"{flagged[kind]:.0%}",
        }
        for kind in [*models, *controls]
        if kind in flagged
    ]
    caption = (
        "The sentence scan alone, cross-validated with the generating model and the genre held out."
        " An insertion has two to five sentences, and counts if the top passage holds half of it."
        " The threshold was set on the documents with nothing inserted."
    )
    return Table(rows or [{"Not scored": "No generated texts"}], f"{caption} {results['label']}")
