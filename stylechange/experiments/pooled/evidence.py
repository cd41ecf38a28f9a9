"""Scoring a model's two kinds of evidence, of another author and of a language model."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import mean
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from stylechange.core.documents import Corpus, Document
from stylechange.core.metrics import compute_calibration_curve
from stylechange.core.predictions import Segmentation
from stylechange.experiments.pooled.texts import AuthoredText
from stylechange.experiments.pooled.trial import DEFAULT_LENGTHS, examine_documents, is_flagged
from stylechange.pooled.generated import find_sentences
from stylechange.pooled.splicing import Contrast, sample_excerpt
from stylechange.pooled.system import JointPooled

type Genres = Mapping[str, Sequence[AuthoredText]]
# The lengths, in paragraphs, at which a genre is tried. Others get `DEFAULT_LENGTHS` in the first.
AUTHORSHIP_LENGTHS = {"speeches": (10, 30), "novels": (30, 100), "federalist": (10,)}
SENTENCE_LENGTHS = {"paired_essays": 4, "learner_essays": 4, "speeches": 10}
INSERTED_SENTENCE_COUNT = 3


def build_authorship_documents(
    texts: Sequence[AuthoredText], length: int, count: int, seed: int = 0
) -> Corpus:
    """Build `count` triples: an excerpt, alone, spliced with its author's text, and with another's.

    Insertions alternate with takeovers. There are none unless an author has two long enough texts.
    """
    rng, documents = random.Random(seed), []
    texts = [text for text in texts if text.source == "human" and len(text.paragraphs) >= length]
    text_counts = Counter(text.author for text in texts)
    primary_texts = [text for text in texts if text_counts[text.author] > 1]
    for index in range(count if primary_texts and len(text_counts) > 1 else 0):
        primary = rng.choice(primary_texts)
        size = length // 2 if index % 2 else rng.randint(2, min(4, length // 2))
        start = length - size if index % 2 else rng.randint(0, length - size)
        own = [text for text in texts if text.author == primary.author and text is not primary]
        others = [text for text in texts if text.author != primary.author]
        excerpt = sample_excerpt(primary.paragraphs, length, rng)
        same, other = (sample_excerpt(rng.choice(p).paragraphs, size, rng) for p in (own, others))
        contrast = Contrast(excerpt[:start] + excerpt[start + size :], same, other, start)
        documents += [Document("", excerpt), *contrast.build_documents()]
    return documents


def compute_cllr(negatives: Sequence[float], positives: Sequence[float]) -> float:
    """Compute the log-likelihood-ratio cost in bits: 0 is perfect, and 1 is no evidence."""
    costs = np.log2(1 + np.array(negatives)), np.log2(1 + 1 / np.array(positives))
    return float(costs[0].mean() + costs[1].mean()) / 2


def _get_top_evidence(segmentation: Segmentation) -> float:
    return next((each.style_evidence for each in segmentation.passages if each.style_evidence), 1)


def score_authorship(system: JointPooled, genres: Genres, count: int) -> dict[str, Any]:
    """Compare same-author and other-author splices, and compute the calibration curves."""
    rows, samples = [], defaultdict[int, list[tuple[bool, float]]](list)
    for genre, texts in genres.items():
        for length in AUTHORSHIP_LENGTHS.get(genre, DEFAULT_LENGTHS):
            if not (documents := build_authorship_documents(texts, length, count)):
                continue
            segmentations = examine_documents(system, documents)
            same, other = segmentations[1::3], segmentations[2::3]
            probabilities = [each.multi_author_probability for each in segmentations]
            negatives, positives = probabilities[1::3], probabilities[2::3]
            rates = {
                "same_flagged": mean(map(is_flagged, same)),
                "other_flagged": mean(map(is_flagged, other)),
                "same_over_90": mean(probability > 0.9 for probability in negatives),
                "other_over_90": mean(probability > 0.9 for probability in positives),
                "auc": roc_auc_score([0] * count + [1] * count, negatives + positives),
                "cllr": compute_cllr(*(list(map(_get_top_evidence, s)) for s in (same, other))),
            }
            rows.append({"genre": genre, "length": length, "documents": count} | rates)
            samples[length] += zip([False, False, True] * count, probabilities)
    curves = {str(n): compute_calibration_curve(*zip(*samples[n])) for n in sorted(samples)}
    return {"authorship": rows, "calibration": curves}


def _split_sentences(paragraph: str) -> list[str]:
    return [paragraph[start:stop] for start, stop in find_sentences(paragraph)]


def insert_sentences(paragraphs: Sequence[str], inserted: str) -> tuple[Document, int, int]:
    """Insert text into the middle of the longest paragraph; return its index and offset too."""
    index = max(range(len(paragraphs)), key=lambda index: len(paragraphs[index]))
    sentences = _split_sentences(paragraphs[index])
    middle = (len(sentences) + 1) // 2
    before = " ".join(sentences[:middle])
    edited = " ".join([before, inserted, *sentences[middle:]])
    return (
        Document("", [*paragraphs[:index], edited, *paragraphs[index + 1 :]]),
        index,
        len(before) + 1,
    )


def _is_localized(segmentation: Segmentation, index: int, offset: int, size: int) -> bool:
    """Test whether the top passage holds half of an insertion, and at most triple its `size`."""
    top = segmentation.passages[0]
    if top.start != index or top.start_offset is None or top.stop_offset is None:
        return False
    overlap = min(top.stop_offset, offset + size) - max(top.start_offset, offset)
    return overlap >= size / 2 and top.stop_offset - top.start_offset <= 3 * size


def score_sentences(system: JointPooled, genres: Genres, count: int) -> list[dict[str, Any]]:
    """Insert a language model's sentences, on the same prompt if possible, and count the hits."""
    rng, rows = random.Random(0), []
    generated = [text for texts in genres.values() for text in texts if text.source != "human"]
    generated = [text for text in generated if len(text.paragraphs) > INSERTED_SENTENCE_COUNT]
    by_pair = {text.pair: text for text in generated if text.pair}
    for genre, length in SENTENCE_LENGTHS.items():
        texts = [t for t in genres.get(genre, []) if t.source == "human"]
        texts = [text for text in texts if len(text.paragraphs) >= length]
        outcomes = []
        for primary in rng.choices(texts, k=count) if texts and generated else []:
            source = by_pair.get(primary.pair) or rng.choice(generated)
            pool = [each for text in source.paragraphs[1:] for each in _split_sentences(text)]
            inserted = " ".join(sample_excerpt(pool, INSERTED_SENTENCE_COUNT, rng))
            excerpt = sample_excerpt(primary.paragraphs, length, rng)
            document, index, offset = insert_sentences(excerpt, inserted)
            negative, positive = examine_documents(system, [Document("", excerpt), document])
            is_first = _is_localized(positive, index, offset, len(inserted))
            outcomes.append((is_flagged(negative), is_first and is_flagged(positive), is_first))
        if outcomes:
            rates = dict(zip(["false_alarms", "found", "first"], map(mean, zip(*outcomes))))
            rows.append({"genre": genre, "length": length, "documents": count} | rates)
    return rows
