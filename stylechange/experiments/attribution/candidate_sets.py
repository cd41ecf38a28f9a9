"""Candidate sets: known texts and questioned documents, sampled from a corpus with author labels.

A document never comes from a known text, so a shared topic or a character's name can't substitute
for style. Outsiders, the authors who are not candidates, write in the candidates' genre.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from stylechange.attribution.calibration import Calibration
from stylechange.attribution.duplicates import remove_duplicates
from stylechange.attribution.languages import Language
from stylechange.attribution.model import AttributionModel
from stylechange.attribution.ngrams import TokenizedText

type Paragraphs = list[str]
type TextsByAuthor = Mapping[str, Sequence[Paragraphs]]
MIN_TEXT_WORDS = 500


@dataclass(frozen=True)
class CandidateSet:
    """Known texts by author, and documents with their true authors (None for an outsider)."""

    known: dict[str, list[Paragraphs]]
    documents: list[Paragraphs]
    truth: list[str | None]

    def fit_model(self, calibration: Calibration) -> tuple[AttributionModel, list[TokenizedText]]:
        """Tokenize, deduplicate and fit as `compare` does. Return the model and the documents."""
        tokenize = TokenizedText.from_paragraphs
        known = {name: list(map(tokenize, texts)) for name, texts in self.known.items()}
        masker = Language([*texts for texts in known.values()]).masker
        known = {name: [replace(text, masker=masker) for text in known[name]] for name in known}
        documents = [tokenize(paragraphs, masker=masker) for paragraphs in self.documents]
        return AttributionModel(remove_duplicates(known, documents)[0], calibration), documents

    def encode_labels(self, model: AttributionModel) -> np.ndarray:
        """Return the index of each document's author in `model.candidates`."""
        names = [name if name in model.names else None for name in self.truth]
        return np.array([model.candidates.index(name) for name in names])


def count_words(paragraphs: Iterable[str]) -> int:
    """Count the space-separated words of `paragraphs`."""
    return sum(paragraph.count(" ") + 1 for paragraph in paragraphs)


def group_by_author(records: Iterable[Any], min_texts: int) -> dict[str, list[Paragraphs]]:
    """Group human-written `records` of `MIN_TEXT_WORDS`, keeping authors with `min_texts`."""
    corpus = defaultdict(list)
    for record in records:
        if record.source == "human" and count_words(record.paragraphs) >= MIN_TEXT_WORDS:
            corpus[record.author].append(record.paragraphs)
    return {author: texts for author, texts in corpus.items() if len(texts) >= min_texts}


def sample_excerpt(paragraphs: Paragraphs, word_count: int, rng: random.Random) -> Paragraphs:
    """Return `word_count` words from a random paragraph on, or the whole text if it is shorter."""
    words_to_end = np.cumsum([count_words([paragraph]) for paragraph in reversed(paragraphs)])
    start = rng.randrange(max((words_to_end >= word_count).sum(), 1))
    excerpt = []
    for paragraph in paragraphs[start:]:
        words = paragraph.split()[:word_count]
        excerpt.append(" ".join(words))
        word_count -= len(words)
        if not word_count:
            break
    return excerpt


def sample_candidate_set(
    corpus: TextsByAuthor,
    known_text_counts: Sequence[int],
    max_known_words: int,
    word_counts: Sequence[int],
    outsider_count: int,
    rng: random.Random,
) -> CandidateSet:
    """Sample a candidate set.

    Args:
        corpus: The authors to sample from, each with at least two texts.
        known_text_counts: The maximum number of known texts of each candidate.
        max_known_words: The maximum length of each known text.
        word_counts: The length of each document.
        outsider_count: How many of the documents, the last ones, are by outsiders.
        rng: The random number generator.
    """
    authors = rng.sample(sorted(corpus), len(corpus))
    known, held_out = {}, dict(corpus)
    for author, count in zip(authors, known_text_counts):
        texts = rng.sample(corpus[author], len(corpus[author]))
        count = min(count, len(texts) - 1)
        known[author] = [sample_excerpt(text, max_known_words, rng) for text in texts[:count]]
        held_out[author] = texts[count:]
    names = [authors[index % len(known)] for index in range(len(word_counts) - outsider_count)]
    names += rng.choices(authors[len(known) :], k=outsider_count)
    documents = [
        sample_excerpt(rng.choice(held_out[name]), word_count, rng)
        for name, word_count in zip(names, word_counts)
    ]
    return CandidateSet(known, documents, [name if name in known else None for name in names])


def sample_classes(
    corpus: TextsByAuthor, class_count: int, rng: random.Random, word_count: int = 700
) -> list[CandidateSet]:
    """Sample mock classes, in which each author has two known essays and one questioned essay.

    An assignment is a random text. An author's essay is an excerpt of that author's nearest text
    by TF-IDF cosine, so each author needs many texts.
    """
    authors = np.array([author for author, texts in corpus.items() for _ in texts])
    texts = [text for author_texts in corpus.values() for text in author_texts]
    topics = TfidfVectorizer(sublinear_tf=True, min_df=3, max_df=0.3).fit_transform(
        " ".join(text[:15]) for text in texts
    )
    classes = []
    for _ in range(class_count):
        similarities = (topics[rng.sample(range(len(texts)), 3)] @ topics.T).toarray()
        essays = defaultdict(list)
        for assignment in similarities:
            for author in corpus:
                nearest = np.where(authors == author, assignment, -np.inf).argmax()
                similarities[:, nearest] = -1  # Sample without replacement.
                essays[author].append(sample_excerpt(texts[nearest], word_count, rng))
        known = {author: excerpts[1:] for author, excerpts in essays.items()}
        classes.append(CandidateSet(known, [first for first, *_ in essays.values()], list(essays)))
    return classes


@dataclass(frozen=True)
class Student:
    """Known texts, the student's own essay, and an essay that the student writes for another."""

    name: str
    known: list[Paragraphs]
    essay: Paragraphs
    ghostwritten: Paragraphs


def sample_students(
    corpus: TextsByAuthor,
    count: int,
    known_count: int,
    word_count: int,
    rng: random.Random,
    known_length_ratio: int = 1,
) -> list[Student]:
    """Sample students, who write `word_count` words give or take a third.

    No essay comes from a text that gives a known excerpt. Authors with equally many texts get one
    permutation of them, so a corpus that is aligned by assignment gives essays that share one.
    """
    students, seed = [], rng.random()
    for name in rng.sample(sorted(corpus), count):
        texts = random.Random(seed).sample(corpus[name], len(corpus[name]))
        split = min(known_count, len(texts) - 1)
        length = round(word_count * rng.uniform(2 / 3, 4 / 3))
        known = [sample_excerpt(text, known_length_ratio * length, rng) for text in texts[:split]]
        essay, ghostwritten = (sample_excerpt(texts[i], length, rng) for i in (split, -1))
        students.append(Student(name, known, essay, ghostwritten))
    return students
