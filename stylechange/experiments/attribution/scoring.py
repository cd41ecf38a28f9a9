"""Scoring `compare` on texts that its calibration never saw."""

import gzip
import json
import random
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np

from stylechange.attribution.calibration import Calibration
from stylechange.attribution.markers import find_markers
from stylechange.attribution.model import AttributionModel
from stylechange.attribution.ngrams import TokenizedText
from stylechange.attribution.pipeline import DocumentBatch
from stylechange.attribution.segmentation import segment_by_author
from stylechange.attribution.validation import score_held_out_texts
from stylechange.core.metrics import compute_calibration_curve
from stylechange.experiments.attribution.candidate_sets import (
    CandidateSet,
    TextsByAuthor,
    count_words,
    sample_candidate_set,
)
from stylechange.parsing.sources import parse_source
from stylechange.reporting.comparison import MIN_HEADLINE_PROBABILITY

DRAW_COUNT = 10
KNOWN_PAPER_COUNTS = {"Hamilton": 12, "Madison": 12, "Jay": 3}
UNLIMITED_WORDS = 10**6  # As a number of words: all of a text.
DOCUMENT_WORDS = 800


def read_records(trial: Path, name: str) -> list[dict[str, Any]]:
    """Read the records of `{name}.jsonl.gz` in the `trial` directory."""
    with gzip.open(trial / f"{name}.jsonl.gz") as lines:
        return list(map(json.loads, lines))


def read_speeches(trial: Path) -> TextsByAuthor:
    """Read the speeches of each speaker who has three of at least `DOCUMENT_WORDS` words."""
    speeches = defaultdict(list)
    for speech in read_records(trial, "speeches"):
        if count_words(speech["paragraphs"]) >= DOCUMENT_WORDS:
            speeches[speech["author"]].append(speech["paragraphs"])
    return {speaker: texts for speaker, texts in speeches.items() if len(texts) >= 3}


def sample_speech_candidates(
    speeches: TextsByAuthor,
    author_count: int,
    insiders: int,
    outsiders: int,
    draw_count: int = DRAW_COUNT,
) -> list[CandidateSet]:
    """Sample two known speeches per author, and excerpts by `insiders` and by `outsiders`."""
    word_counts = [DOCUMENT_WORDS] * (insiders + outsiders)
    seeds = map(random.Random, range(draw_count))
    return [
        sample_candidate_set(
            speeches, [2] * author_count, UNLIMITED_WORDS, word_counts, outsiders, rng
        )
        for rng in seeds
    ]


def sample_federalist_candidates(
    papers: Sequence[dict[str, Any]], seed: int
) -> tuple[dict, list[int]]:
    """Sample the indices of each author's known papers; also return the other solo papers'."""
    rng, known = random.Random(seed), {}
    for name, count in KNOWN_PAPER_COUNTS.items():
        undisputed = [i for i, p in enumerate(papers) if p["author"] == name and not p["disputed"]]
        known[name] = rng.sample(undisputed, count)
    others = [
        index
        for index, paper in enumerate(papers)
        if paper["author"] in known and index not in known[paper["author"]]
    ]
    return known, others


def predict_one_by_one(model: AttributionModel, texts: Sequence[TokenizedText]) -> np.ndarray:
    """Return the posteriors of `texts`, as from a call of `compare` for each."""
    model = copy(model)
    _, model.tempering = score_held_out_texts(model)
    return model.predict_proba(*model.vectorize_texts(texts))


def predict_together(model: AttributionModel, texts: Sequence[TokenizedText]) -> np.ndarray:
    """Return the posteriors of `texts`, as from one call of `compare_all`."""
    batch = DocumentBatch.fit(texts, model)
    model = copy(batch.model)
    _, model.tempering = score_held_out_texts(model)
    rates, token_counts = model.vectorize_texts(texts)
    return model.predict_proba(rates - batch.backgrounds, token_counts)


PREDICTORS = {"one by one": predict_one_by_one, "together": predict_together}


def _summarize_draws(by_draw: Sequence[float]) -> dict[str, Any]:
    """Return the mean and its 95% confidence interval, over draws of known texts only."""
    mean = float(np.mean(by_draw))
    margin = 1.96 * float(np.std(by_draw, ddof=1) / np.sqrt(len(by_draw)))
    return {"accuracy": mean, "interval": [max(mean - margin, 0), min(mean + margin, 1)]}


def score_candidate_sets(
    candidate_sets: Sequence[CandidateSet],
    calibration: Calibration,
    modes: Sequence[str] = tuple(PREDICTORS),
) -> dict[str, dict[str, Any]]:
    """Score `candidate_sets`, with the documents of each given in each of the `modes`."""
    draws = defaultdict(list)
    for candidate_set in candidate_sets:
        model, documents = candidate_set.fit_model(calibration)
        for mode in modes:
            probabilities = PREDICTORS[mode](model, documents)
            draws[mode].append((probabilities, candidate_set.encode_labels(model)))
    return {mode: _score_draws(draws[mode]) for mode in draws}


def _score_draws(draws: Sequence[tuple[np.ndarray, np.ndarray]]) -> dict[str, Any]:
    """Score the posteriors of each draw against its labels.

    Returns:
        Closed-set and open-set accuracy; the fractions of outsiders that are rejected, that get
        the most frequent name, and that get a name in the headline; and the expected calibration
        error of the top candidate.
    """
    fractions = defaultdict(list)
    confidence, is_correct = [], []
    for probabilities, labels in draws:
        top, is_known = probabilities.argmax(axis=1), labels < probabilities.shape[1] - 1
        top_known = probabilities[:, :-1].argmax(axis=1)
        fractions["first_of_names"].append(np.mean((top_known == labels)[is_known]))
        fractions["first_of_all"].append(np.mean((top == labels)[is_known]))
        if not is_known.all():
            votes = np.bincount(top[~is_known], minlength=probabilities.shape[1]) / sum(~is_known)
            is_named = probabilities[~is_known, :-1].max(axis=1) >= MIN_HEADLINE_PROBABILITY
            fractions["outsider_is_someone_else"].append(votes[-1])
            fractions["outsider_gets_commonest_name"].append(votes[:-1].max())
            fractions["outsider_is_named_in_headline"].append(is_named.mean())
        confidence += probabilities.max(axis=1).tolist()
        is_correct += (top == labels).tolist()
    return {
        "writers": draws[0][0].shape[1] - 1,
        "documents": len(is_correct),
        **{name: _summarize_draws(by_draw) for name, by_draw in fractions.items()},
        "calibration_error": compute_calibration_curve(is_correct, confidence)["error"],
        "calibration_noise": _simulate_calibration_error(confidence),
    }


def _simulate_calibration_error(confidence: Sequence[float], draw_count: int = 100) -> float:
    """Return the mean calibration error that sampling alone gives if `confidence` is exact."""
    outcomes = np.random.default_rng(0).random((draw_count, len(confidence))) < confidence
    return float(np.mean([compute_calibration_curve(row, confidence)["error"] for row in outcomes]))


def score_speeches(trial: Path, calibration: Calibration) -> dict[str, dict[str, Any]]:
    """Score candidate sets of several sizes, with and without outsiders."""
    speeches = read_speeches(trial)
    speaker_count = len(speeches)
    settings = {
        "all": sample_speech_candidates(
            speeches, speaker_count, insiders=3 * speaker_count, outsiders=0
        ),
        "most": sample_speech_candidates(speeches, speaker_count - 5, insiders=60, outsiders=30),
        "three": sample_speech_candidates(
            speeches, 3, insiders=18, outsiders=9, draw_count=3 * DRAW_COUNT
        ),
        "one": sample_speech_candidates(
            speeches, 1, insiders=8, outsiders=8, draw_count=6 * DRAW_COUNT
        ),
    }
    modes = {"three": ["one by one"], "one": ["one by one"]}  # A batch changes nothing there.
    return {
        name: score_candidate_sets(candidate_sets, calibration, modes.get(name, list(PREDICTORS)))
        for name, candidate_sets in settings.items()
    }


def score_whole_novels(trial: Path, calibration: Calibration) -> dict[str, Any]:
    """Score whole novels, one by one, with two known novels by each of five authors."""
    corpus = defaultdict(list)
    for record in read_records(trial, "novels"):
        corpus[record["author"]].append(record["paragraphs"])
    prolific = {name: texts for name, texts in corpus.items() if len(texts) == 3}
    outsiders = [texts[0] for name, texts in corpus.items() if name not in prolific]
    folds = [
        CandidateSet(
            {name: [*texts[:fold], *texts[fold + 1 :]] for name, texts in prolific.items()},
            [*(texts[fold] for texts in prolific.values()), *outsiders[fold::3]],
            [*prolific, *[None] * len(outsiders[fold::3])],
        )
        for fold in range(3)
    ]
    return score_candidate_sets(folds, calibration, ["one by one"])["one by one"]


def score_federalist(trial: Path, calibration: Calibration) -> dict[str, Any]:
    """Return the scores over all draws, and the first draw's prediction for each paper."""
    papers = read_records(trial, "federalist")
    prose = [parse_source(paper["paragraphs"]).prose for paper in papers]
    texts = list(map(TokenizedText.from_paragraphs, prose))
    fractions, draws = defaultdict(list), []
    for seed in range(DRAW_COUNT):
        known, others = sample_federalist_candidates(papers, seed)
        known_texts = {name: [texts[index] for index in known[name]] for name in known}
        model = AttributionModel(known_texts, calibration)
        probabilities = predict_one_by_one(model, [texts[i] for i in others])
        truth = np.array([model.names.index(papers[index]["author"]) for index in others])
        is_disputed = np.array([papers[index]["disputed"] for index in others])
        is_correct = probabilities[:, :-1].argmax(axis=1) == truth
        fractions["undisputed"].append(is_correct[~is_disputed].mean())
        fractions["disputed"].append(is_correct[is_disputed].mean())
        fractions["first_of_all"].append(np.mean(probabilities.argmax(axis=1) == truth))
        attributed = _count_attributed_words([prose[index] for index in others], model)
        correct_words = attributed[range(len(others)), truth]
        fractions["joined"].append(correct_words.sum() / attributed.sum())
        fractions["joined_undisputed"].append(
            correct_words[~is_disputed].sum() / attributed[~is_disputed].sum()
        )
        draws.append((others, model, probabilities, attributed))
    others, model, probabilities, attributed = draws[0]
    disputed = TokenizedText.from_paragraphs(
        text for i in others if papers[i]["disputed"] for text in prose[i]
    )
    markers, _ = find_markers(disputed, model, model.names.index("Madison"), np.zeros(1))
    example = [
        {
            "number": index + 1,
            "author": papers[index]["author"],
            "disputed": papers[index]["disputed"],
            "probabilities": row.round(3).tolist(),
            "words_named": words.tolist(),
        }
        for index, row, words in zip(others, probabilities, attributed)
    ]
    scores = {name: _summarize_draws(by_draw) for name, by_draw in fractions.items()}
    markers_by_column = [marker._asdict() for marker in markers]
    return {**scores, "names": model.names, "papers": example, "markers": markers_by_column}


def _count_attributed_words(papers: Sequence[Sequence[str]], model: AttributionModel) -> np.ndarray:
    """Segment the concatenated `papers`; return words by paper and candidate."""
    paragraphs = [(index, text) for index, paper in enumerate(papers) for text in paper]
    joined = TokenizedText.from_paragraphs(text for _, text in paragraphs)
    attributed = np.zeros((len(papers), len(model.candidates)), int)
    for start, stop, name, _ in segment_by_author(joined, model, background=np.zeros(1)):
        for index, text in paragraphs[start:stop]:
            attributed[index, model.candidates.index(name)] += count_words([text])
    return attributed
