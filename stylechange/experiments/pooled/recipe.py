"""The documents that `general` is trained on, with the genre and the fold of each.

The span scorer must learn how far to trust style vectors on a genre that they never saw, since
that is what users bring. So several genres lie wholly in one fold. No paragraph is in two folds.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from stylechange.core.documents import Corpus, Document, flatten_paragraphs
from stylechange.experiments.pooled.students import simulate_student
from stylechange.experiments.pooled.texts import AuthoredText
from stylechange.experiments.pooled.topics import find_common_words, match_topic
from stylechange.pan.synthetic import sample_texts, split_texts
from stylechange.pooled.splicing import MIN_LENGTH, Contrast, build_contrasts, build_mix

FOLDS = 3
FOLD_BY_GENRE = (
    dict.fromkeys(["books, nonfiction", "blog", "government_blogs"], 0)
    | dict.fromkeys(["papers", "tutorials"], 1)
    | dict.fromkeys(["opinions", "proposals", "community_blogs", "technical_blogs"], 2)
)
# A flag here may be a true positive: an organization's posts are edited, and quote other people.
COAUTHORED_GENRES = (
    "papers",
    "proposals",
    "blog",
    "government_blogs",
    "community_blogs",
    "technical_blogs",
)
# The words that are read of a genre, and the paragraphs of the documents that are made from them.
DEFAULT_BUDGET = 2_000_000, 50_000
BUDGETS = {
    "books, fiction": (8_500_000, 190_000),
    "books, nonfiction": (2_000_000, 60_000),
    "papers": (2_000_000, 24_000),
    "opinions": (2_500_000, 36_000),
    "proposals": (700_000, 14_000),
    "blog": (200_000, 4_000),
    "tutorials": (2_000_000, 20_000),
    "government_blogs": (700_000, 14_000),
    "community_blogs": (1_100_000, 16_000),
    "technical_blogs": (300_000, 5_000),
    "generated_essays": (2_000_000, 21_000),
    "rewrites": (1_200_000, 8_000),
}
# The number of contrasts from each genre, which train the style evidence.
DEFAULT_CONTRAST_COUNT = 1000
CONTRAST_COUNTS = {
    "books, fiction": 2400,
    "books, nonfiction": 100,
    "opinions": 1200,
    "proposals": 600,
    "tutorials": 1500,
    "government_blogs": 1200,
    "community_blogs": 1200,
    "technical_blogs": 200,
    "blog": 150,
    "papers": 0,
}
FORUM_PARAGRAPHS = {"2021": 26_000, "2024 easy": 9_000, "2024 medium": 13_000, "2024 hard": 22_000}
SPLICED_POSTS = 26_000  # In paragraphs.
# Of the multi-author documents; a book by several authors nearly always has one subject.
TOPIC_MATCH_FRACTION, BOOK_TOPIC_MATCH_FRACTION, MIN_BOOK_LENGTH = 0.25, 0.5, 120
MIXED_QUOTES_FRACTION = 0.15  # The fraction of texts that mix straight and curly quotes.
STRAIGHT = str.maketrans("’“”", '\'""')
CURLY = str.maketrans("'\"", "’”")
# Added to each segment's log score in `predict`, since PAN's segments are shorter than the mix's.
SEGMENT_BONUS = 0.3
MAX_MEAN_USES = 6  # How often, on average, a paragraph of a small genre is used.


def _group_by_genre(files: Mapping[str, Sequence[AuthoredText]]) -> dict[str, list[AuthoredText]]:
    """Group texts by genre: a file is one genre, unless `BUDGETS` lists its topics."""
    genres = defaultdict(list)
    for name, texts in files.items():
        for text in texts:
            topical = f"{name}, {text.topic}"
            if len(text.paragraphs) > 1:
                genres[topical if topical in BUDGETS else name].append(text)
    return genres


def _sample_texts(
    texts: Sequence[AuthoredText], words: int, rng: random.Random
) -> Iterator[AuthoredText]:
    """Sample `texts` without replacement, up to about `words` words."""
    for text in rng.sample(texts, len(texts)):
        if words > 0:
            words -= sum(paragraph.count(" ") for paragraph in text.paragraphs)
            yield text


def _randomize_quotes(text: AuthoredText, rng: random.Random) -> AuthoredText:
    """Straighten the quotes of `text`, so that they do not identify its source.

    Some texts get spans of curly quotes, which simulates editing in two programs.
    """
    paragraphs, is_curly = [], False
    switch_probability = rng.uniform(0.05, 0.5) if rng.random() < MIXED_QUOTES_FRACTION else 0
    for paragraph in text.paragraphs:
        is_curly ^= rng.random() < switch_probability
        paragraphs.append(paragraph.translate(CURLY if is_curly else STRAIGHT))
    return replace(text, paragraphs=paragraphs)


def _assign_folds(genre: str, texts: Sequence[AuthoredText]) -> Iterator[tuple[int, AuthoredText]]:
    """Yield each text with its fold. If a genre has too few authors, its texts are split."""
    keys = list(dict.fromkeys(text.pair or text.author for text in texts))
    fold_by_key = {key: index % FOLDS for index, key in enumerate(keys)}
    for index, text in enumerate(texts):
        if genre in FOLD_BY_GENRE or len(keys) >= 10 * FOLDS:
            yield FOLD_BY_GENRE.get(genre, fold_by_key[text.pair or text.author]), text
        elif len(text.paragraphs) < FOLDS * MIN_LENGTH:
            yield index % FOLDS, text
        else:
            size = -(-len(text.paragraphs) // FOLDS)
            for fold in range(FOLDS):
                yield fold, replace(text, paragraphs=text.paragraphs[fold * size :][:size])


def extract_posts(corpus: Corpus) -> Iterator[AuthoredText]:
    """Yield the one-author segments of a PAN corpus, except moderators' repeated notices."""
    copies = Counter(flatten_paragraphs(corpus))
    for document in corpus:
        segment = [sum(document.truth.changes[:index]) for index in range(len(document.paragraphs))]
        for _, indices in groupby(range(len(segment)), segment.__getitem__):
            paragraphs = [document.paragraphs[index] for index in indices]
            if len(paragraphs) > 1 and all(copies[paragraph] < 3 for paragraph in paragraphs):
                yield AuthoredText(paragraphs[0], document.id, paragraphs)


def build_training_mix(
    files: Mapping[str, Sequence[AuthoredText]], forums: Mapping[str, Corpus], seed: int = 0
) -> tuple[Corpus, list[str], list[int]]:
    """Build the training documents, with the genre and the fold of each.

    Args:
        files: The texts with known authors, by the name of their file.
        forums: PAN's training splits, by the names in `FORUM_PARAGRAPHS`. There may be none.
        seed: The random seed.
    """
    rng = random.Random(seed)
    rows: list[tuple[Document, str, int]] = []
    parts: dict[tuple[str, int], list[AuthoredText]] = defaultdict(list)
    paragraph_budgets = {}
    for genre, texts in _group_by_genre(files).items():
        if genre == "generated_essays":
            texts += [
                simulate_student(each, f"{each.id} {k}", rng) for each in texts for k in range(2)
            ]
        words, paragraphs = BUDGETS.get(genre, DEFAULT_BUDGET)
        retyped = [_randomize_quotes(text, rng) for text in _sample_texts(texts, words, rng)]
        for fold, text in _assign_folds(genre, retyped):
            parts[genre, fold].append(text)
        paragraph_budgets[genre] = paragraphs // (1 if genre in FOLD_BY_GENRE else FOLDS)
    for name, corpus in forums.items():
        fraction = min(FORUM_PARAGRAPHS[name] / len(flatten_paragraphs(corpus)), 1)
        subset = rng.sample(corpus, round(fraction * len(corpus)))
        rows += [(document, f"PAN {name}", k % FOLDS) for k, document in enumerate(subset)]
        genre = f"PAN {name[:4]} posts"
        for fold in range(FOLDS):
            parts[genre, fold] += extract_posts(subset[fold::FOLDS])
        paragraph_budgets[genre] = SPLICED_POSTS // 2 // FOLDS
    for (genre, fold), texts in parts.items():
        strangers = [
            text.paragraphs
            for (other, other_fold), others in parts.items()
            for text in others
            if other_fold == fold and other != genre and text.source != "human"
        ]
        documents = build_mix(
            {text.id: text.paragraphs for text in texts},
            min(
                paragraph_budgets[genre],
                MAX_MEAN_USES * sum(len(text.paragraphs) for text in texts),
            ),
            rng.randrange(2**31),
            strangers if any(text.source == "human" for text in texts) else (),
            {text.id: text.author for text in texts},
        )
        common = find_common_words(paragraph for text in texts for paragraph in text.paragraphs)
        for document in documents:
            is_book = len(document.paragraphs) >= MIN_BOOK_LENGTH
            fraction = BOOK_TOPIC_MATCH_FRACTION if is_book else TOPIC_MATCH_FRACTION
            if document.truth.multi_author and rng.random() < fraction:
                document = match_topic(document, common, rng)
            rows.append((document, genre, fold))
    documents, genres, folds = map(list, zip(*rows))
    return documents, genres, folds


def build_contrast_groups(
    files: Mapping[str, Sequence[AuthoredText]], seed: int = 0
) -> list[list[Contrast]]:
    """Build a group of contrasts from each genre's human texts; no author is in two groups.

    Fiction is too unlike the other genres to be held out whole, so its authors are split.
    """
    groups = []
    for genre, texts in sorted(_group_by_genre(files).items()):
        authors = sorted({text.author for text in texts if text.source == "human"})
        part_count = FOLDS if genre == "books, fiction" else 1
        count = CONTRAST_COUNTS.get(genre, DEFAULT_CONTRAST_COUNT) // part_count
        for part in (set(authors[offset::part_count]) for offset in range(part_count)):
            members = [text for text in texts if text.author in part]
            paragraphs = {text.id: text.paragraphs for text in members}
            groups.append(
                build_contrasts(paragraphs, {t.id: t.author for t in members}, count, seed)
            )
    return [group for group in groups if group]


def select_single_author_genres(genres: Sequence[str]) -> set[str]:
    """Select the genres whose texts have one author, on which false positives can be counted."""
    return {
        genre for genre in genres if genre not in COAUTHORED_GENRES and not genre.startswith("PAN ")
    }


def load_sample_genres() -> tuple[dict[str, list[AuthoredText]], dict[str, list[AuthoredText]]]:
    """Load three of the sample's authors as one genre: training texts and trial texts."""
    training, trial = (
        {
            "sample": [
                AuthoredText(author, author, list(part[author])) for author in sorted(part)[:3]
            ]
        }
        for part in split_texts(sample_texts())
    )
    return training, trial
