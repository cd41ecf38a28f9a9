"""The optimized tokenizer and tagger, compared with the reference libraries."""

from hypothesis import given
from hypothesis import strategies as st
from textblob.en import parser

from stylechange.features.tokenization import PUNKT, TREEBANK, tag_sentences, tokenize_sentence

FRAGMENTS = [*"   .,;:?!()'\"-", " the ", "We", "can't", "cannot", "e.g.", "3.5", "interminable"]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join)


@given(texts)
def test_tokenize_sentence_matches_nltk(sentence):
    assert tokenize_sentence(sentence) == TREEBANK.tokenize(sentence)


def test_tag_sentences_matches_textblob(sample):
    for paragraph in sample["train"][3].paragraphs:
        for sentence in tag_sentences(paragraph):
            assert sentence == list(map(tuple, parser.find_tags([token for token, _ in sentence])))


def test_punkt_does_not_split_at_abbreviations():
    sentences = ["I can't ask Dr. No, e.g. by post.", "Would you (kindly) try?"]
    assert PUNKT.tokenize(" ".join(sentences)) == sentences
