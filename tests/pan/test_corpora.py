import json
import shutil
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylechange.core.documents import Document, build_labels, renumber_authors
from stylechange.pan.corpora import read_corpus, write_corpus
from stylechange.utils import files
from stylechange.utils.errors import InputError

# Includes the characters that general line splitters break at.
lines = st.text("ab é\r\x0b\x0c\x85\u2028\t", max_size=8).map(lambda middle: f"<{middle}>")
documents = st.lists(st.tuples(lines, st.integers(1, 4)), min_size=2, max_size=6)


@settings(max_examples=15)
@given(st.lists(documents, min_size=1, max_size=11))
def test_write_corpus_round_trips(tmp_path_factory, examples):
    corpus = [
        Document(
            str(n), [text for text, _ in rows], build_labels(renumber_authors(a for _, a in rows))
        )
        for n, rows in enumerate(examples, start=1)
    ]
    directory = tmp_path_factory.mktemp("corpus")
    write_corpus(corpus, directory)
    assert read_corpus(directory) == corpus


def test_read_corpus_finds_nested_splits_and_skips_hidden_files(corpus_directory, sample, tmp_path):
    zip_path = tmp_path / "download/pan.zip"
    zip_path.parent.mkdir()
    with zipfile.ZipFile(zip_path, "w") as archive:
        for file in corpus_directory.glob("*/*"):
            name = f"pan21-test-copy/a/b/{file.parent.name}-set/{file.name}"
            archive.write(file, name)
            archive.writestr(f"__MACOSX/{name}", b"\0\5")
        archive.writestr("pan21-test-copy/.DS_Store", b"\0")
        archive.writestr("pan21-test-copy/a/b/train-set/._problem-1.txt", b"\0")
    shutil.unpack_archive(zip_path, tmp_path / "unpacked")
    for path in (zip_path, zip_path.parent, tmp_path / "unpacked"):
        assert read_corpus(path, "train") == sample["train"][:40]
        assert read_corpus(path, "validation") == sample["validation"][:6]


def test_read_corpus_never_returns_validation_as_train(corpus_directory):
    with pytest.raises(InputError, match="expected one train directory"):
        read_corpus(corpus_directory / "validation", "train")


TRUTH = {"multi-author": 1, "changes": [1], "paragraph-authors": [1, 2]}


@pytest.mark.parametrize(
    "name, content, reason",
    [
        ("problem-1.txt", b"", "empty"),
        ("problem-1.txt", "é\né".encode("latin-1"), "not UTF-8"),
        ("problem-1.txt", "a\nb".encode("utf-16-le"), "NUL"),
        ("problem-1.txt", b"a\rb", "carriage returns"),
        ("problem-1.txt", b"a\nb\nc", "don't fit 3 paragraphs"),
        ("problem-1.txt", None, "problem-1.txt is missing"),
        ("truth-problem-1.json", None, "truth-problem-1.json is missing"),
        ("truth-problem-1.json", b'{"changes": [', "not valid JSON"),
        ("truth-problem-1.json", b"[" * 100_000, "not valid JSON"),
        ("truth-problem-1.json", b"[]", "not a JSON object"),
        ("truth-problem-1.json", {"changes": [1]}, '"multi-author" is missing'),
        ("truth-problem-1.json", TRUTH | {"changes": None}, "is null; expected a list"),
        ("truth-problem-1.json", TRUTH | {"changes": [0.5]}, "holds 0.5"),
        ("truth-problem-1.json", TRUTH | {"paragraph-authors": [0, 1]}, "holds 0"),
        ("truth-problem-1.json", TRUTH | {"changes": [0]}, "contradicts"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_read_corpus_names_invalid_file_and_reason(tmp_path, name, content, reason):
    write_corpus([Document(id, ["a", "b"], build_labels([1, 2])) for id in "12"], tmp_path)
    (tmp_path / name).unlink()
    if content is not None:
        raw = content if isinstance(content, bytes) else json.dumps(content).encode()
        (tmp_path / name).write_bytes(raw)
    with pytest.raises(InputError, match=f"problem-1.*{reason}"):
        read_corpus(tmp_path)


def test_read_corpus_names_corrupt_zip_member(tmp_path):
    with zipfile.ZipFile(tmp_path / "pan.zip", "w") as archive:
        archive.writestr("problem-1.txt", "some words")
        archive.writestr("truth-problem-1.json", json.dumps(TRUTH))
    damaged = (tmp_path / "pan.zip").read_bytes().replace(b"some words", b"same wards")
    (tmp_path / "pan.zip").write_bytes(damaged)
    with pytest.raises(InputError, match="pan.zip/problem-1.txt: can't be read"):
        read_corpus(tmp_path / "pan.zip")


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_ZIP_BYTES"])
def test_read_corpus_enforces_size_limits(corpus_directory, tmp_path, monkeypatch, limit):
    archive = shutil.make_archive(tmp_path / "pan", "zip", corpus_directory)
    monkeypatch.setattr(files, limit, 100)
    with pytest.raises(InputError, match="pan.zip.* the limit"):
        read_corpus(archive, "train")


def test_write_corpus_rejects_multiline_paragraph(sample, tmp_path):
    with pytest.raises(InputError, match="one line"):
        write_corpus([replace(sample["train"][0], paragraphs=["a\nb"])], tmp_path)
