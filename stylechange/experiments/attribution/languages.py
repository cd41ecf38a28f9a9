"""`compare` in other languages, beside Cosine Delta on the most frequent words."""

import random
import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import StandardScaler, normalize

from stylechange.attribution.calibration import Calibration
from stylechange.attribution.pipeline import DocumentBatch
from stylechange.experiments.attribution.candidate_sets import (
    CandidateSet,
    Paragraphs,
    TextsByAuthor,
    sample_excerpt,
)
from stylechange.experiments.attribution.scoring import read_records, score_candidate_sets

TRAINING_LANGUAGES, HELD_OUT_LANGUAGES = ("es", "fr", "pl"), ("de", "it", "pt")
DELTA_WORD_COUNTS = (100, 300, 500, 1000, 2000)
EXCERPT_WORDS, EXCERPTS_PER_NOVEL, FOLD_COUNT = 2000, 3, 2
ASSIGNMENT_COUNT = 4


def read_novels(directory: Path, language: str) -> TextsByAuthor:
    """Read the novels in one `language`, by author."""
    corpus = defaultdict(list)
    for record in read_records(directory, f"novels_{language}"):
        corpus[record["author"]].append(record["paragraphs"])
    return dict(corpus)


def read_learner_essays(directory: Path) -> tuple[TextsByAuthor, TextsByAuthor]:
    """Read the learners who wrote on the commonest four prompts, aligned by prompt.

    Returns:
        Half of the learners for training, and the other half for scoring.
    """
    essays: dict[str, dict[str, Paragraphs]] = defaultdict(dict)
    for record in read_records(directory, "learner_essays_es"):
        essays[record["author"]][record["topic"]] = record["paragraphs"]
    prompt_sets = (tuple(sorted(p)) for p in essays.values() if len(p) == ASSIGNMENT_COUNT)
    ((prompts, _),) = Counter(prompt_sets).most_common(1)
    halves: tuple[dict[str, list[Paragraphs]], ...] = ({}, {})
    for author, by_prompt in essays.items():
        if by_prompt.keys() >= set(prompts):
            halves[zlib.crc32(author.encode()) % 2][author] = [by_prompt[p] for p in prompts]
    return halves[0], halves[1]


def split_novels(corpus: TextsByAuthor) -> list[CandidateSet]:
    """Hold out one novel per author in each fold, with up to two others as the known texts."""
    folds, rng = [], random.Random(1)
    for fold in range(FOLD_COUNT):
        known = {name: [*texts[:fold], *texts[fold + 1 :]][:2] for name, texts in corpus.items()}
        names = [name for name in corpus for _ in range(EXCERPTS_PER_NOVEL)]
        documents = [sample_excerpt(corpus[name][fold], EXCERPT_WORDS, rng) for name in names]
        folds.append(CandidateSet(known, documents, [*names]))
    return folds


def split_learners(corpus: TextsByAuthor, class_count: int = 12) -> list[CandidateSet]:
    """Sample classes of 25, each with one assignment questioned and the other three known."""
    classes, rng = [], random.Random(1)
    for index in range(class_count):
        names, prompt = rng.sample(sorted(corpus), 25), index % ASSIGNMENT_COUNT
        known = {name: [*corpus[name][:prompt], *corpus[name][prompt + 1 :]] for name in names}
        classes.append(CandidateSet(known, [corpus[name][prompt] for name in names], [*names]))
    return classes


def score_cosine_delta(candidate_set: CandidateSet) -> list[float]:
    """Return the accuracy of Cosine Delta (Evert et al., 2017) at each of `DELTA_WORD_COUNTS`."""
    authors = np.array([name for name, texts in candidate_set.known.items() for _ in texts])
    vectorizer = CountVectorizer(token_pattern=r"[^\W\d_]+")
    known = vectorizer.fit_transform(" ".join(t) for ts in candidate_set.known.values() for t in ts)
    documents = vectorizer.transform(map(" ".join, candidate_set.documents))
    known, documents = normalize(known, "l1"), normalize(documents, "l1")
    names, accuracies = np.array(list(candidate_set.known)), []
    for word_count in DELTA_WORD_COUNTS:
        columns = np.argsort(-np.ravel(known.sum(axis=0)))[:word_count]
        scaler = StandardScaler()
        z_scores = scaler.fit_transform(known[:, columns].toarray())
        profiles = [z_scores[authors == name].mean(axis=0) for name in names]
        cosines = cosine_similarity(scaler.transform(documents[:, columns].toarray()), profiles)
        accuracies.append(float(np.mean(names[cosines.argmax(axis=1)] == candidate_set.truth)))
    return accuracies


def strip_orthography(candidate_set: CandidateSet) -> CandidateSet:
    """Remove punctuation, case and diacritics, which an edition may impose on an author."""

    def strip_text(paragraphs: Paragraphs) -> Paragraphs:
        decomposed = unicodedata.normalize("NFD", " ".join(paragraphs).lower())
        return [re.sub(r"[\W_]+", " ", re.sub("[\u0300-\u036f]", "", decomposed))]

    known = {name: list(map(strip_text, texts)) for name, texts in candidate_set.known.items()}
    return CandidateSet(known, list(map(strip_text, candidate_set.documents)), candidate_set.truth)


def _score_closed_set(candidate_set: CandidateSet, calibration: Calibration) -> float:
    """Return how often the true author is first of the names, which needs no cross-validation."""
    model, documents = candidate_set.fit_model(calibration)
    rates, token_counts = model.vectorize_texts(documents)
    batch = DocumentBatch.fit(documents, model)
    scores = batch.model.predict_proba(rates - batch.backgrounds, token_counts)[:, :-1]
    return float(np.mean(scores.argmax(axis=1) == candidate_set.encode_labels(model)))


def score_languages(directory: Path, calibration: Calibration) -> dict[str, dict[str, Any]]:
    """Score the novels of each language, and classes of the held-out learners."""
    settings = {
        language: split_novels(read_novels(directory, language))
        for language in TRAINING_LANGUAGES + HELD_OUT_LANGUAGES
    }
    settings["learners"] = split_learners(read_learner_essays(directory)[1])
    results = {}
    for name, candidate_sets in settings.items():
        scores = score_candidate_sets(candidate_sets, calibration, ["together"])["together"]
        stripped = [_score_closed_set(strip_orthography(s), calibration) for s in candidate_sets]
        delta = np.mean(list(map(score_cosine_delta, candidate_sets)), axis=0).tolist()
        results[name] = {
            "authors": scores["writers"],
            "documents": scores["documents"],
            "compare": scores["first_of_names"]["accuracy"],
            "compare_words_only": float(np.mean(stripped)),
            "cosine_delta": dict(zip(map(str, DELTA_WORD_COUNTS), delta)),
            "calibration_error": scores["calibration_error"],
            "calibration_noise": scores["calibration_noise"],
        }
    return results
