"""The reference implementation of the window features, which `make bench` compares ours with.

As in the released code, each window becomes a text, which is split, tokenised and tagged afresh.
The two differ only where that second tagging differs: a window's first word is tagged as
the start of a sentence, and spaced-out quotation marks can move a sentence's end.
"""

from collections.abc import Sequence

import numpy as np
from textblob.en import parser

from stylechange.features.readability import apply_legacy_sentence_rule
from stylechange.features.tokenization import PUNKT, TREEBANK
from stylechange.pan.readability_reference import compute_textstat_measures
from stylechange.zlatkova2018.cleaning import normalize_token
from stylechange.zlatkova2018.lexical import (
    Token,
    compute_richness,
    extract_lexical_features,
    extract_window_features,
    slice_windows,
    tag_text,
)
from stylechange.zlatkova2018.windows import compute_ranges


def _tokenize_sentences(text: str) -> list[list[str]]:
    return [TREEBANK.tokenize(sentence) for sentence in PUNKT.tokenize(text)]


def _extract_lexical(window: str) -> list[float]:
    tagged = enumerate(map(parser.find_tags, _tokenize_sentences(window)))
    return extract_lexical_features(
        [Token(token, tag, n) for n, sentence in tagged for token, tag in sentence]
    )


def _extract_richness_and_readability(tokens: Sequence[str]) -> list[float]:
    text = apply_legacy_sentence_rule(" ".join(tokens))
    return compute_richness(tokens) + compute_textstat_measures(text)


def compute_reference_windows(texts: Sequence[str]) -> np.ndarray:
    """Compute the 45 window features of each text directly with NLTK, TextBlob and textstat."""
    features = []
    for text in texts:
        tokens = [token for sentence in _tokenize_sentences(text) for token in sentence]
        normalized = [part for token in tokens for part in normalize_token(token)]
        lexicals = [_extract_lexical(" ".join(window)) for window in slice_windows(normalized)]
        others = list(map(_extract_richness_and_readability, slice_windows(tokens)))
        features.append([*compute_ranges(lexicals), *compute_ranges(others)])
    return np.array(features)


def compute_sliced_windows(texts: Sequence[str]) -> np.ndarray:
    """Compute the same features as the package does, by slicing one tagging of each text."""
    return np.array(
        [np.hstack([*extract_window_features(tag_text(text)).values()]) for text in texts]
    )
