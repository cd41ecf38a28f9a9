import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from stylechange.experiments.zlatkova2018.vocabulary import find_ngram
from stylechange.zlatkova2018.tfidf import Ngrams, build_vectorizer, hash_ngrams

OPTIONS = {
    "char": {"analyzer": "char", "ngram_range": (2, 6)},
    "word": {"token_pattern": r"\w+", "ngram_range": (1, 2)},
}


@settings(max_examples=40)
@given(st.lists(st.text("abÉé \n.'中", max_size=30).map("{} ab".format), min_size=1, max_size=5))
def test_vectorizer_matches_scikit_learn(texts):
    for unit, options in OPTIONS.items():
        reference = TfidfVectorizer(strip_accents="unicode", sublinear_tf=True, **options)
        actual = build_vectorizer(10**6, [unit]).fit_transform(texts)
        rows = (np.sort(X.toarray(), axis=1) for X in (actual, reference.fit_transform(texts)))
        np.testing.assert_allclose(*rows, atol=1e-5)


def test_find_ngram_recovers_key_from_another_text():
    keys = hash_ngrams("To be, or not to be", "word")
    assert len(keys) == 6 + 5 and len(set(keys)) == 4 + 4
    assert find_ngram(keys[-1], "word", ["Nothing here", "Meant TO BE!"]) == "to be"


def test_ngrams_keeps_most_frequent():
    texts = ["red green red", "blue red"]
    counter = Ngrams("word", cap=1).fit(texts)
    assert counter.transform([*texts, "green", ""]).toarray().tolist() == [[2], [1], [0], [0]]
