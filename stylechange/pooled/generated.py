"""Finding a language model's sentences inside a paragraph, with numpy alone.

A linear model on hashed n-grams scores each sentence. A small multilayer perceptron compares each
window of consecutive sentences with the rest of the same document, so a document that is uniformly
formal, or wholly generated, has no window that stands out. The arrays' keys start with "generated".
"""

import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice, takewhile
from typing import NamedTuple

import numpy as np

from stylechange.core.predictions import Passage, Segmentation
from stylechange.features.word_lists import load_word_list
from stylechange.utils.serialization import Arrays

PRIOR_ODDS = 0.1  # Of a generated passage in a document.
WINDOW_SIZES = np.arange(2, 9)  # In sentences.
MIN_REST_SIZE = 2  # The sentences of the document that a window must leave for comparison.
MAX_PASSAGES = 20
MIN_LISTED_EVIDENCE = 2  # For the best window, if it is not flagged.

HASH_BITS = 19
NGRAM_ORDERS = {"words": (1, 2, 3), "syntax": (2, 3), "stems": (1,), "rarity": (1,)}
# Relative frequencies of a word in the training texts.
UNKNOWN_FREQUENCY, MIN_WORD_FREQUENCY = 2e-7, 1e-6
MIN_SYNTAX_FREQUENCY, MAX_KEYWORD_FREQUENCY = 4e-4, 1e-3
KEYWORD_RATIO = 8  # A repeated word this much more frequent in a document belongs to its topic.

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing.
_ABBREVIATIONS = frozenset(load_word_list("abbreviations"))
_SENTENCE_END = re.compile(r"""([.!?…](?<![.!?…].)[.!?…]*+["'’”)\]*_]*+)\s+""")
_TOKEN = re.compile(r"[^\W_]+(?:['’][^\W_]+)?|--+|\.\.\.|[^\w\s*`]")
_SUFFIX = re.compile(
    r"(?<=..)(?:ing|ed|ly|tions?|ments?|ity|ities|al|ive|ous|ful|able|ness|[ae]nce|[ae]nt|er|est"
    r"|ic|ize|ate|s)$"
)
_PLAIN_TYPOGRAPHY = str.maketrans(dict.fromkeys('‘’“”„«»"', "'") | dict.fromkeys("‐−–—―", "-"))
_START_TOKEN, _STEM_LENGTH, _MAX_TOKEN_LENGTH = "\2", 5, 13


def find_sentences(paragraph: str) -> list[tuple[int, int]]:
    """Return the start and stop offset of each sentence. The next may start in lowercase."""
    bounds, start = [], 0
    for end in _SENTENCE_END.finditer(paragraph):
        word = paragraph[max(end.start() - 8, 0) : end.start()].rpartition(" ")[2].lstrip("(")
        if end[1] != "." or not (len(word) == 1 or word.lower() in _ABBREVIATIONS):
            bounds.append((start, end.end(1)))
            start = end.end()
    return bounds if start == len(paragraph) else [*bounds, (start, len(paragraph))]


@lru_cache(maxsize=2**17)
def _hash_token(token: str) -> tuple[int, ...]:
    """Return the CRC-32 of the lowercase word, cased word, shape and stem, and the length."""
    cased = token if token.isalpha() else token.translate(_PLAIN_TYPOGRAPHY).replace("--", "-")
    shape = cased = unicodedata.normalize("NFKC", cased)
    word = cased.lower()
    if word[0].isalnum():
        suffix = _SUFFIX.search(word)
        case = "a" if cased[0].islower() else "AA" if cased.isupper() else "Aa"
        shape = f"<{'0' if word[0].isdigit() else case}{suffix[0] if suffix else ''}>"
    hashes = [zlib.crc32(form.encode()) for form in (word, cased, shape, word[:_STEM_LENGTH])]
    return *hashes, min(len(word), _MAX_TOKEN_LENGTH)


class Sentences:
    """The tokenized sentences of several documents, each given as paragraphs of sentences.

    Attributes:
        document: The document index of each sentence, shape (sentence_count,).
        paragraph: Its paragraph index, counted through all the documents.
        sizes: Its token count, including a start token.
        types: The hashed forms of each distinct token, shape (type_count, 5).
        tokens: The index in `types` of each token, shape (token_count,).
    """

    def __init__(self, documents: Sequence[Sequence[Sequence[str]]]) -> None:
        paragraphs = list(chain.from_iterable(documents))
        self.paragraph = np.repeat(np.arange(len(paragraphs)), list(map(len, paragraphs)))
        owners = np.repeat(np.arange(len(documents)), list(map(len, documents)))
        self.document = owners[self.paragraph]
        tokens, sizes = [], []
        for sentence in chain.from_iterable(paragraphs):
            tokens += (sentence_tokens := [_START_TOKEN, *_TOKEN.findall(sentence)])
            sizes.append(len(sentence_tokens))
        indices = {token: index for index, token in enumerate(dict.fromkeys(tokens))}
        self.sizes = np.array(sizes, int)
        self.types = np.array(list(map(_hash_token, indices)), np.uint64).reshape(-1, 5)
        self.tokens = np.fromiter(map(indices.__getitem__, tokens), np.int32, len(tokens))


def _encode_symbols(sentences: Sentences, weights: Arrays) -> dict[str, np.ndarray]:
    """Encode the tokens as each sequence of `NGRAM_ORDERS`, with the topic's keywords masked."""
    words, cased, shapes, stems, lengths = sentences.types.T
    vocabulary, tokens = weights["generated vocabulary"], sentences.tokens
    rows = vocabulary.searchsorted(words.astype(np.uint32)).clip(0, len(vocabulary) - 1)
    is_known = vocabulary[rows] == words
    frequencies = np.where(is_known, weights["generated frequencies"][rows], UNKNOWN_FREQUENCY)
    document = np.repeat(sentences.document, sentences.sizes)
    keys = document.astype(np.uint64) << 32 | stems[tokens]
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    max_rates = np.where(frequencies < MAX_KEYWORD_FREQUENCY, KEYWORD_RATIO * frequencies, 1)
    is_keyword = counts[inverse] > (max_rates[tokens] * np.bincount(document)[document]).clip(1)
    known_words = np.where(frequencies < MIN_WORD_FREQUENCY, shapes, words)
    octaves = np.log2(frequencies / UNKNOWN_FREQUENCY).clip(0).astype(np.uint64)
    return {
        "words": np.where(is_keyword, shapes[tokens], known_words[tokens]),
        "syntax": np.where(frequencies < MIN_SYNTAX_FREQUENCY, shapes, cased)[tokens],
        "stems": np.where(is_keyword, shapes[tokens], stems[tokens]),
        "rarity": np.where(is_keyword, 0, (octaves << 4 | lengths)[tokens]),
    }


def hash_ngrams(sentences: Sentences, weights: Arrays) -> np.ndarray:
    """Return the column of each n-gram that starts at each token, shape (token_count, 7)."""
    starts = np.cumsum(sentences.sizes) - sentences.sizes
    token_count = len(sentences.tokens)
    remaining = np.repeat(starts + sentences.sizes, sentences.sizes) - np.arange(token_count)
    columns = []
    for seed, (name, symbols) in enumerate(_encode_symbols(sentences, weights).items(), 1):
        hashes = np.full(token_count, seed, np.uint64) * _MULTIPLIER
        for n in range(1, max(NGRAM_ORDERS[name]) + 1):
            last_symbols = np.where(remaining >= n, np.roll(symbols, 1 - n), 0)
            hashes = (hashes ^ (last_symbols + 1)) * _MULTIPLIER
            if n in NGRAM_ORDERS[name]:
                columns.append((hashes >> (64 - HASH_BITS)).astype(np.int32))
    columns[0][starts] = 3 * np.log2(sentences.sizes)  # The start token encodes the length's bin.
    return np.stack(columns, axis=1)


def score_sentences(sentences: Sentences, weights: Arrays) -> np.ndarray:
    """Return the log odds that each sentence is generated, shape (sentence_count,)."""
    token_scores = weights["generated n-grams"][hash_ngrams(sentences, weights)].sum(1, np.float64)
    sums = np.add.reduceat(token_scores, np.cumsum(sentences.sizes) - sentences.sizes)
    return sums / np.sqrt(sentences.sizes) + weights["generated intercept"]


class Windows(NamedTuple):
    """Runs of sentences within a paragraph: `start`, `stop` and `document` of each."""

    start: np.ndarray
    stop: np.ndarray
    document: np.ndarray


def build_windows(sentences: Sentences) -> Windows:
    """Return every window of `WINDOW_SIZES`, in order of `start`."""
    paragraph, document = sentences.paragraph, sentences.document
    remaining = paragraph.searchsorted(paragraph, "right") - np.arange(len(paragraph))
    max_sizes = np.minimum(remaining, np.bincount(document)[document] - MIN_REST_SIZE)
    start, size_index = np.nonzero(max_sizes[:, None] >= WINDOW_SIZES)
    return Windows(start, start + WINDOW_SIZES[size_index], document[start])


def extract_window_features(
    sentences: Sentences, windows: Windows, scores: np.ndarray
) -> np.ndarray:
    """Describe the sentence `scores` in each window and in the rest, shape (window_count, 13)."""
    start, stop, document = windows

    def sum_inside_and_outside(values: np.ndarray) -> np.ndarray:
        cumulative = np.r_[0, np.cumsum(values)]
        inside = cumulative[stop] - cumulative[start]
        return np.array([inside, np.bincount(sentences.document, values)[document] - inside])

    sizes = sum_inside_and_outside(np.ones(len(scores)))
    token_counts = sum_inside_and_outside(sentences.sizes)
    mean, rest_mean = sum_inside_and_outside(scores) / sizes
    rest_variance = sum_inside_and_outside(scores**2)[1] / sizes[1] - rest_mean**2
    rate, rest_rate = sum_inside_and_outside(scores * np.sqrt(sentences.sizes)) / token_counts
    saturated_mean, saturated_rest_mean = sum_inside_and_outside(np.tanh(scores / 2)) / sizes
    neighbors = np.array([start, stop + 1])  # Indices into the padded arrays.
    has_neighbor = np.r_[-1, sentences.document, -1][neighbors] == document
    neighbor_scores = np.where(has_neighbor, np.r_[0, scores, 0][neighbors], rest_mean)
    inside_indices = np.minimum(start[:, None] + np.arange(WINDOW_SIZES[-1]), stop[:, None] - 1)
    features = {
        "contrast": (rate - rest_rate) / np.sqrt((1 / token_counts).sum(axis=0)),
        "mean": mean,
        "minimum": scores[inside_indices].min(axis=1),
        "saturated mean": saturated_mean,
        "rest mean": rest_mean,
        "rest std": np.sqrt(rest_variance.clip(0)),
        "saturated rest mean": saturated_rest_mean,
        "higher neighbor": neighbor_scores.max(axis=0),
        "lower neighbor": neighbor_scores.min(axis=0),
        "size": np.log(sizes[0]),
        "rest size": sizes[1] ** -0.5,
        "sentence length": np.log(token_counts[0] / sizes[0]),
        "rest sentence length": np.log(token_counts[1] / sizes[1]),
    }
    return np.stack(list(features.values()), axis=1, dtype=np.float32)


def compute_window_ratios(features: np.ndarray, weights: Arrays) -> np.ndarray:
    """Return each window's likelihood ratio: generated, against the document's own author."""
    hidden, output = weights["generated hidden layer"], weights["generated output layer"]
    activations = np.maximum(features @ hidden[:-1] + hidden[-1], 0)  # The biases are last.
    return np.exp((activations @ output[:-1] + output[-1]).clip(-30, 30), dtype=np.float64)


def rank_windows(windows: Windows, ratios: np.ndarray) -> Iterator[tuple[int, int, float]]:
    """Yield the start, stop and evidence of one document's best disjoint windows.

    This is non-maximum suppression. The evidence sums the `ratios` of the overlapping windows, and
    divides by the document's window count, which corrects for the search.
    """
    remaining = ratios / max(len(ratios), 1)
    while remaining.any():
        best = remaining.argmax()
        start, stop = int(windows.start[best]), int(windows.stop[best])
        overlaps = (windows.start < stop) & (windows.stop > start)
        yield start, stop, float(remaining[overlaps].sum())
        remaining[overlaps] = 0


def add_generated_passages(
    segmentation: Segmentation, paragraphs: Sequence[str], weights: Arrays, false_alarms: float
) -> Segmentation:
    """Add the passages inside `paragraphs` that read as generated to their `segmentation`.

    Args:
        segmentation: The paragraph model's output, with its `flagged` passages marked.
        paragraphs: The document's prose.
        weights: The fitted arrays.
        false_alarms: This scan's own false-positive rate, which is added to the reported rates.

    Returns:
        The same authors. Each passage has `generated_text_evidence`, and flagged ones come first.
    """
    bounds = [find_sentences(paragraph) for paragraph in paragraphs]
    texts = [[text[start:stop] for start, stop in each] for text, each in zip(paragraphs, bounds)]
    sentences, offsets = Sentences([texts]), list(chain.from_iterable(bounds))
    windows, ratios = build_windows(sentences), np.zeros(0)
    if len(windows.start):
        features = extract_window_features(sentences, windows, score_sentences(sentences, weights))
        ratios = compute_window_ratios(features, weights)
    rates, *columns = weights["generated thresholds"]
    log_threshold, *rate_range = (float(np.interp(false_alarms, rates, each)) for each in columns)
    threshold = float(np.exp(log_threshold))

    def build_passage(start: int, stop: int, evidence: float) -> Passage:
        index, odds = int(sentences.paragraph[start]), PRIOR_ODDS * evidence
        return Passage(
            index,
            index + 1,
            odds / (1 + odds),
            flagged=evidence > threshold,
            generated_text_evidence=evidence,
            start_offset=offsets[start][0],
            stop_offset=offsets[stop - 1][1],
        )

    ranked = (build_passage(*each) for each in islice(rank_windows(windows, ratios), MAX_PASSAGES))
    passages = list(islice(ranked, 1))
    if passages and passages[0].flagged:
        passages += takewhile(lambda passage: passage.flagged, ranked)
    elif passages and (passages[0].generated_text_evidence or 0) < MIN_LISTED_EVIDENCE:
        passages = []
    flagged = [passage for passage in passages if passage.flagged]
    superseded = {(passage.start, passage.stop) for passage in flagged}
    evidence = np.bincount(sentences.paragraph[windows.start], ratios, len(paragraphs))
    evidence = evidence / max(len(ratios), 1)
    passages += [
        replace(each, generated_text_evidence=float(evidence[each.start : each.stop].sum()))
        for each in segmentation.passages
        if (each.start, each.stop) not in superseded
    ]
    probabilities = [segmentation.multi_author_probability, *(each.probability for each in flagged)]
    rate, extremes = segmentation.false_alarm_rate, segmentation.false_alarm_range
    return replace(
        segmentation,
        multi_author_probability=max(probabilities),
        passages=sorted(passages, key=lambda passage: (not passage.flagged, -passage.probability)),
        false_alarm_rate=None if rate is None else min(round(rate + false_alarms, 9), 1),
        false_alarm_range=extremes
        and (min(extremes[0] + rate_range[0], 1), min(extremes[1] + rate_range[1], 1)),
    )
