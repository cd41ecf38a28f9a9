"""`compare` in languages other than English."""

import codecs
from string import ascii_letters

import pytest

from stylechange import compare, compare_all
from stylechange.attribution.languages import Language, is_english
from stylechange.attribution.ngrams import TokenizedText, tokenize_paragraph
from stylechange.pan.synthetic import sample_texts
from stylechange.utils.errors import InputError

NAMES = ["formal", "chatty", "academic", "storyteller", "rambler"]
ENGLISH = sample_texts()
# Substitution ciphers keep each style, and share no word with English or with each other.
CYRILLIC = str.maketrans(ascii_letters, "абцдефгхийклмнопщрстувшжызАБЦДЕФГХИЙКЛМНОПЩРСТУВШЖЫЗ")
TEXTS = {name: [text.translate(CYRILLIC) for text in ENGLISH[name]] for name in NAMES}
KNOWN = {name: [texts[:7], texts[7:14]] for name, texts in TEXTS.items()}
ROT13 = [codecs.encode(paragraph, "rot13") for paragraph in ENGLISH["coach"]]


def test_compare_all_ranks_true_author_first_in_other_language():
    matches = compare_all([TEXTS[name][14:] for name in NAMES], KNOWN)
    assert [match.nearest[0] for match in matches] == NAMES


def test_compare_verifies_single_author_in_other_language():
    own, other = (
        dict(compare(TEXTS[name][14:], {"rambler": KNOWN["rambler"]}).ranking)["rambler"]
        for name in ("rambler", "academic")
    )
    assert 0 < other < own < 1
    with pytest.raises(InputError, match="other than English requires 450"):
        compare(TEXTS["chatty"][14:], {"chatty": [TEXTS["chatty"][:4]]})


@pytest.mark.parametrize(
    ("document", "known", "status"),
    [
        (ENGLISH["formal"], KNOWN, "other_language"),
        (ROT13, KNOWN, "other_language"),
        (ROT13, {"formal": [ENGLISH["formal"]]}, "not_english"),
    ],
)
def test_compare_refuses_document_in_other_language(document, known, status):
    with pytest.warns(UserWarning, match=status):
        match = compare(document, known)
    assert match.status == status and not match.ranking
    assert "in another language than the known texts" in str(match)


def test_compare_leaves_out_known_text_in_minority_language():
    match = compare(TEXTS["chatty"][14:], KNOWN | {"formal": [*KNOWN["formal"], ENGLISH["coach"]]})
    assert match.ranking == compare(TEXTS["chatty"][14:], KNOWN).ranking
    assert match.notes[-1].endswith("another language: formal: text 3.")


def test_language_takes_function_words_from_texts():
    masker = Language([TokenizedText.from_paragraphs(texts) for texts in TEXTS.values()]).masker
    assert [masker.mask_token(word) for word in ("тхе", "умбрелла")] == ["тхе", "<word>"]


def test_tokenize_paragraph_keeps_combining_marks_in_words():
    assert tokenize_paragraph("हिन्दी भाषा।") == ["हिन्दी", "भाषा", "।"]


def test_is_english_accepts_every_sample_style():
    assert all(is_english(TokenizedText.from_paragraphs(texts[14:])) for texts in ENGLISH.values())
