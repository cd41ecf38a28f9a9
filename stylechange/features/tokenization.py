"""Sentence splitting, tokenization and part-of-speech tagging, the slow part of stylometry.

The papers use NLTK's trained sentence splitter and tagger, which need a download that often fails.
This module uses NLTK's Punkt splitter with bundled abbreviations, and TextBlob's lexicon tagger.

NLTK's tokenizer runs about thirty regular expressions over each sentence. Most space-delimited
*chunks* are plain words or repeats, so chunks are tokenized separately and memoized. The tokens
equal NLTK's.
"""

import re
from functools import lru_cache

from nltk.tokenize import NLTKWordTokenizer
from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer
from textblob.en import parser

from stylechange.features.word_lists import load_word_list

_punkt_parameters = PunktParameters()
_punkt_parameters.abbrev_types = set(load_word_list("abbreviations"))
PUNKT = PunktSentenceTokenizer(_punkt_parameters)
TREEBANK = NLTKWordTokenizer()

# A word, perhaps in brackets, and perhaps with one mark after it.
_PLAIN_CHUNK = re.compile(r"(\(?)(\w++(?:[-/.]\w++)*+)(\)?)(?P<mark>[,:;?!.]?)", re.ASCII)
# NLTK splits each of these in two.
_FUSED_WORDS = re.compile("cannot|gimme|gonna|gotta|lemme|wanna", re.IGNORECASE)
_CLOSING_CHARACTERS = " ])}>\"'»”’"  # What may follow a sentence's full stop.


@lru_cache(maxsize=2**17)
def _tokenize_chunk(chunk: str, ends_sentence: bool) -> tuple[str, ...]:
    match = _PLAIN_CHUNK.fullmatch(chunk)
    if match and (ends_sentence or match["mark"] != ".") and not _FUSED_WORDS.search(chunk):
        return tuple(filter(None, match.groups()))
    if ends_sentence:
        return tuple(TREEBANK.tokenize(f" {chunk}"))
    return tuple(TREEBANK.tokenize(f" {chunk} x")[:-1])  # The x is a placeholder next word.


def tokenize_sentence(sentence: str) -> list[str]:
    """Split `sentence` into Penn Treebank tokens.

    Two of NLTK's rules look beyond a chunk: a quotation mark that opens the sentence is special,
    and a full stop is split off only at the sentence's end.
    """
    if sentence.startswith(("'", '"')):
        return TREEBANK.tokenize(sentence)
    last_chunk_start = sentence.rstrip().rstrip(_CLOSING_CHARACTERS).rfind(" ") + 1
    tokens: list[str] = []
    for chunk in sentence[:last_chunk_start].split(" "):
        tokens += _tokenize_chunk(chunk, False)
    tokens += _tokenize_chunk(sentence[last_chunk_start:], True)
    return tokens


@lru_cache(maxsize=2**17)
def tag_token(token: str, is_first: bool) -> str:
    """Return the Penn Treebank tag of `token`.

    The tagger's only context is `is_first`: it ignores the capital of a sentence's first word.
    """
    _, tag = parser.find_tags([token] if is_first else ["", token])[-1]
    return tag


def tag_sentences(paragraph: str) -> list[list[tuple[str, str]]]:
    """Split `paragraph` into sentences, each a list of (token, tag) pairs."""
    return [
        [(token, tag_token(token, index == 0)) for index, token in enumerate(tokens)]
        for tokens in map(tokenize_sentence, PUNKT.tokenize(paragraph))
    ]


# Both papers gather the tags into these classes.
PARTS_OF_SPEECH = {
    "personal pronoun": ("PRP",),
    "adjective": ("JJ", "JJR", "JJS"),
    "noun": ("NN", "NNS", "NNP", "NNPS"),
    "verb": ("VB", "VBD", "VBG", "VBN", "VBP", "VBZ"),
    "pronoun": ("PRP", "PRP$", "WP", "WP$"),
    "preposition": ("IN",),
    "conjunction": ("CC",),
    "adverb": ("RB", "RBR", "RBS"),
    "determiner": ("DT", "PDT", "WDT"),
    "interjection": ("UH",),
    "modal": ("MD",),
}
