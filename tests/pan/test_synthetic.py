from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylechange.core.documents import flatten_paragraphs, renumber_authors
from stylechange.pan.synthetic import build_corpus, sample_corpus, sample_texts, split_texts
from stylechange.utils.errors import InputError


@settings(max_examples=5)
@given(st.integers(0, 10**6))
def test_sample_corpus_has_correct_labels_and_disjoint_splits(seed):
    author_of = {p: author for author, texts in sample_texts().items() for p in texts}
    train, validation = sample_corpus(seed).values()
    assert not set(flatten_paragraphs(train)) & set(flatten_paragraphs(validation))
    for document in train + validation:
        assert document.truth.authors == renumber_authors(author_of[p] for p in document.paragraphs)
        assert len(set(document.paragraphs)) == len(document.paragraphs)
    assert sample_corpus(seed)["train"] == train != sample_corpus(seed + 1)["train"]


def test_split_texts_deduplicates_across_authors():
    kept, held_out = split_texts({"a": list("=abcdd"), "b": list("=efg")}, share=0.5)
    paragraphs = [p for part in (kept, held_out) for texts in part.values() for p in texts]
    assert sorted(paragraphs) == list("=abcdefg")


@pytest.mark.parametrize("authors, paragraphs", [(2, 21), (3, 12), (2, 5)])
def test_build_corpus_accepts_few_short_texts(authors, paragraphs):
    texts = {author: text[:paragraphs] for author, text in list(sample_texts().items())[:authors]}
    for part in split_texts(texts):
        counts = [max(document.truth.authors) for document in build_corpus(part, 6)]
        assert counts == [*range(1, authors + 1)] * (6 // authors)


@pytest.mark.parametrize(
    "call, paragraphs, reason",
    [
        (split_texts, list("abcd"), "brief has 4 distinct paragraphs, which split into 3 and 1"),
        (partial(build_corpus, size=4), ["Hello.", "Hello."], "brief has 1 distinct"),
        (partial(build_corpus, size=4, lengths=(4, 7)), list("abcde"), "brief has 5 distinct"),
        (partial(build_corpus, size=4), "One long string.", "brief: expected a list of paragraphs"),
        (partial(build_corpus, size=4, max_authors=5), list("abcde"), "max_authors=5; .* 1 to 4"),
    ],
)
def test_synthetic_builders_name_invalid_author_or_argument(call, paragraphs, reason):
    with pytest.raises(InputError, match=reason):
        call({**sample_texts(), "brief": paragraphs})


@pytest.mark.parametrize("texts", [{}, {"alone": list("abcdefg")}])
def test_build_corpus_rejects_fewer_than_two_authors(texts):
    with pytest.raises(InputError, match="at least 2 authors"):
        build_corpus(texts, 4)
