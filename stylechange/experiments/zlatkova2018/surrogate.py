"""A surrogate for the paper's two corpora that aren't public, whose reuse of text we control.

It is drawn from PAN 2021, which is spliced from StackExchange as PAN 2018 is. The paper's protocol
asks for 3,000 training and 1,500 validation documents, half of them by one author.
"""

import random
from dataclasses import replace
from itertools import batched

from stylechange.core.documents import Corpus
from stylechange.pan.overlap import extract_long_sentences
from stylechange.utils.errors import InputError

SURROGATE_SIZE = 4500


def _drop_reused_documents(documents: Corpus) -> Corpus:
    """Drop each document that has a long sentence in common with an earlier kept one."""
    used_sentences: set[str] = set()
    kept = []
    for document in documents:
        sentences = extract_long_sentences(document)
        if used_sentences.isdisjoint(sentences):
            used_sentences.update(sentences)
            kept.append(document)
    return kept


def build_surrogate(
    documents: Corpus, size: int = SURROGATE_SIZE, seed: int = 0
) -> tuple[Corpus, Corpus]:
    """Sample balanced train and validation splits without reuse, of at most `size` documents."""
    rng = random.Random(seed)
    shuffled = rng.sample(documents, len(documents))
    # Single-author documents are the scarce ones, so they are considered first.
    kept = _drop_reused_documents(
        sorted(shuffled, key=lambda document: document.truth.multi_author)
    )
    single = [document for document in kept if not document.truth.multi_author]
    multi = [document for document in kept if document.truth.multi_author]
    count_per_label = min(size // 2, len(single), len(multi))
    if count_per_label < 3:
        raise InputError(
            f"size={size} and the corpus give {count_per_label} documents per label without "
            "reused text; expected at least 3"
        )
    pairs = zip(rng.sample(single, count_per_label), rng.sample(multi, count_per_label))
    alternating = [document for pair in pairs for document in pair]
    training_size = 2 * round(2 * count_per_label / 3)
    return alternating[:training_size], alternating[training_size:]


def add_reuse(documents: Corpus, fraction: float, copies: bool = True, seed: int = 0) -> Corpus:
    """Copy `documents`, with text reused among the multi-author ones, as in PAN 2018.

    A `fraction` of their paragraphs is split into triples, and each triple becomes copies of its
    first. That also makes the documents more heterogeneous, which might help by itself. So the
    control, `copies=False`, changes the same paragraphs by swapping the second and the third.
    """
    texts = [list(document.paragraphs) for document in documents]
    positions = [
        (paragraphs, index)
        for document, paragraphs in zip(documents, texts)
        if document.truth.multi_author
        for index in range(len(paragraphs))
    ]
    selected = random.Random(seed).sample(positions, round(fraction * len(positions) / 3) * 3)
    for (first, i), (second, j), (third, k) in batched(selected, 3, strict=True):
        if copies:
            second[j] = third[k] = first[i]
        else:
            second[j], third[k] = third[k], second[j]
    return [replace(document, paragraphs=text) for document, text in zip(documents, texts)]
