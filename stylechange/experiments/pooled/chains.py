"""Scoring a model on book-length chains of excerpts, in which the subject does not help.

Every excerpt takes the same names and key terms. Chains by one author are the control.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from stylechange.core.documents import Document, build_labels
from stylechange.experiments.pooled.texts import AuthoredText
from stylechange.experiments.pooled.topics import find_common_words, match_topic
from stylechange.experiments.pooled.trial import find_boundaries
from stylechange.pooled.system import JointPooled

EXCERPT_COUNT, EXCERPT_WORDS, TOLERANCE_WORDS = 12, 5000, 300
MODERATE_EVIDENCE = 10  # From this style evidence up, a report says "another author".


def _compute_word_offsets(paragraphs: Sequence[str]) -> np.ndarray:
    return np.array([0, *accumulate(len(paragraph.split()) for paragraph in paragraphs)])


def _split_excerpts(paragraphs: list[str]) -> list[list[str]]:
    """Split `paragraphs` into consecutive excerpts of about `EXCERPT_WORDS`; drop the remainder."""
    offsets = _compute_word_offsets(paragraphs)
    cuts = offsets.searchsorted(np.arange(0, offsets[-1], EXCERPT_WORDS))
    return [paragraphs[start:stop] for start, stop in pairwise(cuts)]


def build_chains(
    texts: Sequence[AuthoredText], count: int, is_one_author: bool, seed: int = 0
) -> Iterator[Document]:
    """Yield `count` same-subject chains, or none if `texts` are too few or too short.

    The labels number the excerpts, also if `is_one_author`.
    """
    rng, by_author = random.Random(seed), defaultdict(list)
    for text in texts:
        for excerpt in _split_excerpts(text.paragraphs):
            by_author[text.author].append(excerpt)
    pools = [pool for pool in by_author.values() if not is_one_author or len(pool) >= EXCERPT_COUNT]
    if len(pools) < (1 if is_one_author else EXCERPT_COUNT):
        return
    common = find_common_words(paragraph for text in texts for paragraph in text.paragraphs)
    for index in range(count):
        if is_one_author:
            excerpts = rng.sample(pools[index % len(pools)], EXCERPT_COUNT)
        else:
            excerpts = [rng.choice(pool) for pool in rng.sample(pools, EXCERPT_COUNT)]
        labels = build_labels([k for k, excerpt in enumerate(excerpts, start=1) for _ in excerpt])
        paragraphs = [paragraph for excerpt in excerpts for paragraph in excerpt]
        yield match_topic(Document("", paragraphs, labels), common, rng)


def score_chain(system: JointPooled, chain: Document) -> dict[str, Any]:
    """Count a chain's predicted and located changes, without and with `segments`."""
    (scored,), offsets = system.score_documents([chain]), _compute_word_offsets(chain.paragraphs)
    expected, row = offsets[find_boundaries(chain.truth.authors)], {}
    for name, segments in {"unprompted": None, "told": EXCERPT_COUNT}.items():
        segmentation = system.examine_scored(chain, scored, segments=segments)
        predicted = offsets[find_boundaries(segmentation.authors)]
        is_located = (abs(expected[:, None] - predicted) <= TOLERANCE_WORDS).any(axis=1)
        evidence = [each.style_evidence or 1 for each in segmentation.passages if each.flagged]
        row[name] = {
            "claimed": len(predicted),
            "placed": int(is_located.sum()),
            "flagged": bool(evidence),
            "another_author": max(evidence, default=0) >= MODERATE_EVIDENCE,
        }
    return row


def score_chains(
    system: JointPooled, texts: Sequence[AuthoredText], count: int, is_one_author: bool = False
) -> list[dict[str, Any]]:
    """Run `score_chain` on `count` chains that are built from `texts`."""
    return [score_chain(system, chain) for chain in build_chains(texts, count, is_one_author)]
