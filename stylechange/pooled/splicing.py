"""Synthesizing labelled documents from texts with known authors.

Excerpts by secondary authors are spliced into an excerpt by a primary author. They often come from
the texts nearest in topic, so that the topic alone does not predict the labels.
"""

import random
from bisect import bisect
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from sklearn.feature_extraction.text import TfidfVectorizer

from stylechange.core.documents import Corpus, Document, build_labels, renumber_authors
from stylechange.pan.synthetic import Texts
from stylechange.utils.errors import InputError

Plan = list[int]  # The author of each paragraph: 0 is primary, and 1, 2... are secondary.
MIN_LENGTH, MAX_LENGTH = 3, 300  # In paragraphs.
NEIGHBOR_COUNT = 8
PARAPHRASE_COSINE = 0.55  # Texts with a higher TF-IDF cosine are paraphrases.


def plan_insertion(length: int, size: int, rng: random.Random) -> Plan:
    """Plan `size` consecutive secondary paragraphs at a random offset among `length`."""
    start = rng.randint(0, length - size)
    return [0] * start + [1] * size + [0] * (length - size - start)


def plan_takeover(length: int, size: int) -> Plan:
    """Plan `length` paragraphs, of which a secondary author has the last `size`."""
    return [0] * (length - size) + [1] * size


def plan_alternation(length: int, rng: random.Random) -> Plan:
    """Plan segments by several authors, who may recur."""
    change_count = rng.randint(2, min(2 + length // 8, 9))
    cuts = rng.sample(range(1, length), change_count)
    author_count, plan = rng.choice([2, 3, 4, 8]), [-1]
    for start, stop in pairwise([0, *sorted(cuts), length]):
        plan += [rng.choice([i for i in range(author_count) if i != plan[-1]])] * (stop - start)
    return [author - 1 for author in renumber_authors(plan[1:])]


def plan_anthology(length: int, rng: random.Random) -> Plan:
    """Plan one long segment for each of several authors."""
    weights = [rng.uniform(1, 2) for _ in range(rng.randint(3, min(length // 8, NEIGHBOR_COUNT)))]
    ends = [length * weight / sum(weights) for weight in accumulate(weights)]
    return [bisect(ends, index) for index in range(length)]


def sample_mixed_plan(length: int, rng: random.Random) -> Plan:
    """Sample a multi-author plan of any kind."""
    half = length // 2
    short = min(rng.choice([1, 2, 2, 2, 3, 3, 4, 4]), half)
    plans = {  # Each kind, with its sampling weight.
        "short insertion": (40, plan_insertion(length, short, rng)),
        "long insertion": (12, plan_insertion(length, round(half ** rng.uniform(0.4, 1)), rng)),
        "takeover": (25, plan_takeover(length, round(rng.triangular(1, length - 1)))),
        "alternation": (15, plan_alternation(length, rng)),
    }
    if length >= 12:
        parts = (plan_insertion(length, rng.randint(1, 3), rng) for _ in range(rng.randint(2, 3)))
        plans["several insertions"] = 8, list(map(max, *parts))
    if length >= 60:
        plans["anthology"] = 18 if length < 120 else 45, plan_anthology(length, rng)
    weights, choices = zip(*plans.values())
    return rng.choices(choices, weights)[0]


def sample_excerpt(text: Sequence[str], length: int, rng: random.Random) -> list[str]:
    """Sample `length` consecutive paragraphs of `text`."""
    start = rng.randint(0, len(text) - length)
    return list(text[start : start + length])


def splice_document(plan: Plan, sources: Sequence[Sequence[str]], rng: random.Random) -> Document:
    """Build the document that follows `plan`, given a text in `sources` for each author."""
    excerpts = [iter(sample_excerpt(text, plan.count(i), rng)) for i, text in enumerate(sources)]
    paragraphs = [next(excerpts[author]) for author in plan]
    return Document("", paragraphs, build_labels(renumber_authors(plan)))


def rank_by_topic(texts: Texts) -> dict[str, list[str]]:
    """Rank up to 100 texts by TF-IDF cosine to each text; paraphrases get a cosine of 0."""
    openings = (" ".join(paragraphs[:30]) for paragraphs in texts.values())
    tfidf = TfidfVectorizer(sublinear_tf=True).fit_transform(openings)
    names, cosines = list(texts), (tfidf @ tfidf.T).toarray()
    cosines[cosines > PARAPHRASE_COSINE] = 0
    ranks = (-cosines).argsort(axis=1, kind="stable")[:, :100]
    return {name: [names[other] for other in row] for name, row in zip(names, ranks)}


def build_mix(
    texts: Texts,
    paragraphs: int,
    seed: int = 0,
    strangers: Sequence[Sequence[str]] = (),
    authors: Mapping[str, Hashable] | None = None,
) -> Corpus:
    """Build documents of 3 to 300 paragraphs to train `JointPooled`; half have one author.

    Args:
        texts: The paragraphs of each text, in order, by the text's name. They are of one genre.
        paragraphs: About how many paragraphs the documents should have in all.
        seed: The random seed.
        strangers: Texts from elsewhere, such as a language model's, for some secondary authors.
        authors: The author of each text, by its name. By default each has an author of its own.

    Returns:
        The labelled documents.
    """
    authors = authors or {name: name for name in texts}
    primary_names = [name for name in texts if len(texts[name]) >= MIN_LENGTH]
    if (count := len({authors[name] for name in primary_names})) < 2:
        raise InputError(f"texts needs two authors with {MIN_LENGTH}+ paragraphs; got {count}")
    rng, nearest, names = random.Random(seed), rank_by_topic(texts), list(texts)

    def sample_secondary_texts(primary: str, plan: Plan) -> list[Sequence[str]]:
        """Sample a text for each secondary author of `plan`, as far as eligible texts allow."""
        min_length = max(map(plan.count, range(1, max(plan) + 1)), default=0)
        source = rng.choices(["nearest", "genre", "strangers"], [60, 30, 10 * bool(strangers)])[0]
        if source == "strangers" and max(plan) == 1:
            return [text for text in [rng.choice(strangers)] if len(text) >= min_length]
        ranked = nearest[primary] if source == "nearest" else rng.sample(names, min(len(names), 50))
        by_author = {authors[primary]: texts[primary]}
        for name in ranked:
            if len(texts[name]) >= min_length:
                by_author.setdefault(authors[name], texts[name])
        eligible = list(by_author.values())[1 : 1 + NEIGHBOR_COUNT]
        return rng.sample(eligible, min(max(plan), len(eligible)))

    corpus: Corpus = []
    while paragraphs > 0:
        primary = rng.choice(primary_names)
        # Most documents are short, since a long one costs more and is no more informative.
        length = round(3.5 * (MAX_LENGTH / 3.5) ** rng.random() ** 1.2)
        if length > len(texts[primary]):
            length = rng.randint(max(len(texts[primary]) // 2, MIN_LENGTH), len(texts[primary]))
        plan = sample_mixed_plan(length, rng) if len(corpus) % 2 else [0] * length
        secondary_texts = sample_secondary_texts(primary, plan)
        if len(secondary_texts) == max(plan):
            corpus.append(splice_document(plan, [texts[primary], *secondary_texts], rng))
            paragraphs -= length
    return corpus


class Contrast(NamedTuple):
    """An excerpt, and two alternative passages to splice into it at the index `start`.

    Attributes:
        primary: The excerpt's paragraphs.
        same_author: A passage from another text by its author.
        other_author: A passage of as many paragraphs by another author.
        start: The index of the passage in the spliced document.
    """

    primary: list[str]
    same_author: list[str]
    other_author: list[str]
    start: int

    def build_documents(self) -> list[Document]:
        """Return the splice with the same author's passage, and then that with the other's."""
        before, after = self.primary[: self.start], self.primary[self.start :]
        passages = self.same_author, self.other_author
        return [Document("", [*before, *passage, *after]) for passage in passages]


def build_contrasts(
    texts: Texts, authors: Mapping[str, Hashable], count: int, seed: int = 0
) -> list[Contrast]:
    """Build contrasts for `JointPooled.fit_style_evidence`; none if no author has two texts.

    An author's own texts often share a topic. So in every second contrast the other author's text
    is among the nearest in topic, and the topic does not predict the label.

    Args:
        texts: The paragraphs of each text, in order, by the text's name. They are of one genre.
        authors: The author of each text, by its name.
        count: The number of contrasts. Half are short insertions, and half are takeovers.
        seed: The random seed.
    """
    texts = {name: text for name, text in texts.items() if len(text) >= MIN_LENGTH}
    by_author = defaultdict(list)
    for name in texts:
        by_author[authors[name]].append(name)
    primary_names = [name for name in texts if len(by_author[authors[name]]) > 1]
    if not primary_names or len(by_author) < 2:
        return []
    rng, nearest, contrasts = random.Random(seed), rank_by_topic(texts), []
    weights = [len(by_author[authors[name]]) ** -0.5 for name in primary_names]
    for index, primary in enumerate(rng.choices(primary_names, weights, k=count)):
        own = rng.choice([name for name in by_author[authors[primary]] if name != primary])
        others = [name for name in texts if authors[name] != authors[primary]]
        neighbors = [name for name in nearest[primary] if authors[name] != authors[primary]]
        other = rng.choice(neighbors[:NEIGHBOR_COUNT] if index % 2 and neighbors else others)
        length = min(round(4 * (MAX_LENGTH / 4) ** rng.random() ** 1.3), len(texts[primary]))
        size = min(length // 2, len(texts[own]), len(texts[other]))
        start = length - size
        if rng.random() < 0.5:
            size = min(rng.choice([1, 2, 2, 3, 3, 4, 4]), size)
            start = rng.randint(0, length - size)
        excerpt = sample_excerpt(texts[primary], length - size, rng)
        passages = (sample_excerpt(texts[name], size, rng) for name in (own, other))
        contrasts.append(Contrast(excerpt, next(passages), next(passages), start))
    return contrasts
