import unicodedata
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylechange.core.documents import compute_changes, renumber_authors
from stylechange.pan.files import infer_authors, read_paragraphs


@pytest.mark.parametrize(
    "transform",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text + "\n",
        lambda text: text.replace(" ", "\xa0"),
        lambda text: "\n" + text.replace("\n", "\n \n"),
        lambda text: unicodedata.normalize("NFD", text),
    ],
)
def test_read_paragraphs_normalizes_editor_variants(tmp_path, transform):
    (tmp_path / "problem-1.txt").write_bytes(transform("Café one.\nTwo.").encode())
    assert read_paragraphs(tmp_path / "problem-1.txt") == ["Café one.", "Two."]


authors = st.lists(st.integers(1, 4), min_size=2, max_size=6).map(renumber_authors)


@settings(max_examples=40)
@given(authors)
def test_infer_authors_returns_only_unique_solution(true):
    changes, count = compute_changes(true), max(true)
    labelings = {
        tuple(renumber_authors(names)) for names in product(range(count), repeat=len(true))
    }
    consistent = [a for a in labelings if compute_changes(a) == changes and max(a) == count]
    assert infer_authors(changes, count) == (true if len(consistent) == 1 else [])
