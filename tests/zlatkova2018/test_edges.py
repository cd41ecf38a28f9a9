import pytest

from stylechange.core.documents import Document
from stylechange.pan.corpora import read_corpus
from stylechange.zlatkova2018 import edges


def test_extract_statements_splits_inside_paragraph(tmp_path):
    (tmp_path / "problem-1.txt").write_text("One two.\n\nThree four. Five six.")
    (tmp_path / "problem-1.truth").write_text('{"changes": true, "positions": [22]}')
    statements = edges.extract_statements(read_corpus(tmp_path))
    assert statements == [["one", "two", "three", "four"], ["five", "six"]]


def test_edge_scores_match_known_values():
    statements = [["note", "end"], ["note", "end"], ["edit", "end"], ["the", "end"]]
    assert edges.count_edge_words(statements, edges.FIRST) == {"note": 1, "edit": 0}
    assert edges.compute_half_sigmoid(4).tolist() == [0.25, 0, 0.25, 1]


@pytest.mark.parametrize("scoring", ["counts", "position"])
def test_edges_transform_ignores_labels(scoring, train, validation):
    model = edges.Edges(scoring).fit(train)
    unlabeled = [Document("new", document.paragraphs) for document in validation]
    assert model.transform(validation).any()
    assert (model.transform(unlabeled) == model.transform(validation)).all()
