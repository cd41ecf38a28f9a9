"""Small corpora in each edition's layout, written from the sample."""

import json
import re
from pathlib import PurePath

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

from stylechange.api.models import load_model
from stylechange.cli.main import main
from stylechange.cli.pan import train
from stylechange.core.documents import Document, build_labels
from stylechange.pan.corpora import read_corpus
from stylechange.pan.datasets import find_datasets, infer_unlabelled_edition
from stylechange.pan.editions import infer_dataset_name, infer_split
from stylechange.pan.files import read_labels
from stylechange.pan.submissions import compute_diarization_scores

LAYOUTS = {
    2018: ["{}"],
    2020: ["{}/dataset-narrow", "{}/dataset-wide"],
    2022: ["dataset1/{}", "dataset2/{}", "dataset3/{}"],
    2023: ["pan23-multi-author-analysis-dataset2/pan23-multi-author-analysis-dataset2-{}"],
    2024: ["pan24/easy/{}", "pan24/medium/{}", "pan24/hard/{}"],
    2026: ["pan26/hard/{}"],
}
SHORT_PARAGRAPH = "“Who is it?” Nobody answered."
LONG_SENTENCE = f"“Who is it?” she asked, {'and the door creaked in the wind, ' * 5}until dawn."


def run_cli(*arguments):
    return main([str(argument) for argument in arguments])


def write_dataset(directory, documents, year, is_labeled=True):
    directory.mkdir(parents=True)
    for document in documents:
        labels, paragraphs = document.truth, document.paragraphs
        name, truth = f"truth-problem-{document.id}.json", {"changes": labels.changes}
        text, truth["authors"] = "\n".join(paragraphs), max(labels.authors)
        if year == 2018:
            starts = [text.index(p) + 3 for p, c in zip(paragraphs[1:], labels.changes) if c]
            name = f"problem-{document.id}.truth"
            truth = {"changes": labels.multi_author, "positions": starts}
        elif year == 2020:
            text = "\n\n".join(p.replace(" ", "\n", 1) for p in paragraphs)
            truth["multi-author"] = int(labels.multi_author)
        elif year == 2022:
            truth["paragraph-authors"] = labels.authors
        (directory / f"problem-{document.id}.txt").write_text(text, "utf-8")
        if is_labeled:
            (directory / name).write_text(json.dumps(truth))


@pytest.mark.parametrize("year", LAYOUTS)
def test_cli_trains_predicts_and_evaluates_each_edition(year, sample, tmp_path):
    layouts, validation = LAYOUTS[year], sample["validation"]
    data, texts, model, output = (tmp_path / name for name in ("data", "texts", "model", "out"))
    for k, layout in enumerate(layouts):
        part = np.array_split(sample["train"], len(layouts))[k]
        write_dataset(data / layout.format("train"), part, year)
        write_dataset(data / layout.format("validation"), validation, year)
        write_dataset(texts / layout.format("test"), validation, year, is_labeled=False)
    corpus = read_corpus(data, "validation")
    assert len({document.id for document in corpus}) == len(layouts) * len(validation)
    for document, original in zip(corpus, validation):
        assert document.truth.changes == original.truth.changes
        assert document.truth.authors in ([], original.truth.authors)

    if year in (2018, 2022, 2026):  # One for each kind of label, since fitting is the slow part.
        train(data, "joint", model, None, folds=2)
        assert json.loads((model / "stylechange.json").read_text())["edition"] == year
    else:
        model = "pan21"
    assert run_cli("predict", "-i", texts, "-o", output, "--model", model) == 0
    assert (
        run_cli("evaluate", "-p", output, "-t", data, "--split", "validation", "-o", tmp_path) == 0
    )
    text = (tmp_path / f"evaluation.{'txt' if year == 2020 else 'prototext'}").read_text()
    scores = {key: float(value) for key, value in re.findall(r'"(\w+)"\s+value: "(.*)"', text)}

    def read_solutions(dataset, key):
        name = "problem-{}.truth" if year == 2018 else "solution-problem-{}.json"
        return [
            json.loads((output / dataset / name.format(d.id)).read_text())[key] for d in validation
        ]

    def compute_change_f1(dataset, average="macro"):
        true = sum((document.truth.changes for document in validation), [])
        return f1_score(true, sum(read_solutions(dataset, "changes"), []), average=average)

    multi_author = [document.truth.multi_author for document in validation]
    if year == 2018:
        assert {type(answer) for answer in read_solutions("", "changes")} == {bool}
        accuracy = accuracy_score(multi_author, read_solutions("", "changes"))
        expected = {"accuracy": accuracy, "accuracy_solved": accuracy}
    elif year == 2020:
        expected = {
            "task1_score": accuracy_score(
                multi_author, read_solutions("dataset-wide", "multi-author")
            )
        }
        expected["task2_score"] = compute_change_f1("dataset-wide", "micro")
    elif year == 2022:
        assert {sum(changes) for changes in read_solutions("dataset1", "changes")} == {1}
        true, predicted = (
            [d.truth.authors for d in validation],
            read_solutions("dataset2", "paragraph-authors"),
        )
        der, jer = np.mean(list(map(compute_diarization_scores, true, predicted)), axis=0)
        author_f1 = f1_score(
            sum(true, []), sum(predicted, []), labels=range(1, 6), average="macro", zero_division=0
        )
        expected = {
            "task1_f1_score": compute_change_f1("dataset1"),
            "task3_f1_score": compute_change_f1("dataset3"),
        }
        expected |= {"task2_f1_score": author_f1, "task2_der": der, "task2_jer": jer}
    elif year == 2023:
        expected = {"f1_score": compute_change_f1("dataset2")}
    elif year == 2026:
        expected = {"task3_f1_score": compute_change_f1("hard")}
    else:
        expected = {f"task{n}_f1_score": compute_change_f1("easy") for n in (1, 2, 3)}
    assert scores == pytest.approx(expected)
    assert model == "pan21" or max(scores.values()) > 0.7


@pytest.mark.parametrize(
    "directory, dataset, split",
    [
        ("pan24.zip/hard/train", "hard", "train"),
        ("pan23-multi-author-analysis-dataset2-validation", "dataset2", "validation"),
        ("hard/drive/pan-training-data/files", "", "train"),
        ("contest", "", None),
    ],
)
def test_infer_dataset_name_and_split_parse_path(directory, dataset, split):
    assert (infer_dataset_name(PurePath(directory)), infer_split(PurePath(directory))) == (
        dataset,
        split,
    )


@pytest.mark.parametrize(
    "directory, trained_on, year",
    [
        ("texts", None, 2021),
        ("texts", 2018, 2018),
        ("pan18-style-change-detection-test-dataset-2018-01-31", 2021, 2018),
        ("pan18-project/pan21/test", None, 2021),
        ("japan18/test", None, 2021),
        ("test/dataset-wide", None, 2020),
        ("PAN-2022/dataset1/test", 2023, 2022),
        ("pan21/dataset1/test", 2022, 2022),
        ("pan23-multi-author-analysis-dataset1-test", 2022, 2023),
        ("pan26/easy/test", 2024, 2026),
    ],
)
def test_infer_unlabelled_edition_uses_path_and_training_edition(
    sample, tmp_path, directory, trained_on, year
):
    write_dataset(tmp_path / directory, sample["validation"][:1], year, is_labeled=False)
    (dataset,) = find_datasets(tmp_path, "problems").values()
    assert infer_unlabelled_edition(dataset, trained_on).year == year


def test_predict_infers_2022_from_truth_files(sample, tmp_path):
    write_dataset(tmp_path / "dataset1/validation", sample["validation"][:8], 2022)
    assert run_cli("predict", "-i", tmp_path / "dataset1", "-o", tmp_path / "out") == 0
    solutions = [json.loads(file.read_text()) for file in (tmp_path / "out").iterdir()]
    assert [sum(solution["changes"]) for solution in solutions] == [1] * 8


def test_predict_requires_edition_when_ambiguous(sample, tmp_path, capsys):
    write_dataset(tmp_path / "dataset1/test", sample["validation"][:2], 2022, is_labeled=False)
    command = ["predict", "-i", tmp_path / "dataset1", "-o", tmp_path / "out"]
    assert run_cli(*command) == 1 and not (tmp_path / "out").exists()
    assert "--edition 2022 or --edition 2023" in capsys.readouterr().err
    assert run_cli(*command, "--edition", 2022) == 0


@pytest.mark.parametrize(
    "directory, line, expected_message",
    [
        ("easy", SHORT_PARAGRAPH, "PAN 2024 easy with the model general"),
        ("easy", LONG_SENTENCE, "PAN 2025 easy with the model pan25"),
        ("pan26/hard", SHORT_PARAGRAPH, "PAN 2026 hard with the model pan25"),
        ("pan22/dataset3", LONG_SENTENCE, "PAN 2022 dataset3 with the model pan21"),
        ("texts", LONG_SENTENCE, "PAN 2025 with the model pan25"),
        ("texts", SHORT_PARAGRAPH, "PAN 2021 with the model pan21"),
    ],
    ids=lambda value: value[:14],
)
def test_predict_selects_default_model_by_edition(
    tmp_path, capsys, directory, line, expected_message
):
    documents = [Document("4", [line] * 19 + [SHORT_PARAGRAPH] * 2, build_labels([1] * 21))]
    write_dataset(tmp_path / directory, documents, 2024, is_labeled=False)
    assert run_cli("predict", "-i", tmp_path / directory, "-o", tmp_path / "out") == 0
    assert expected_message in capsys.readouterr().out
    (expected,) = load_model(expected_message.split()[-1]).predict(documents)
    assert read_labels(tmp_path / "out/solution-problem-4.json") == expected


def test_predict_never_overwrites_2018_truth(sample, tmp_path, capsys):
    write_dataset(directory := tmp_path / "validation", sample["validation"][:2], 2018)
    before = {file: file.read_bytes() for file in directory.iterdir()}
    assert run_cli("predict", "-i", directory, "-o", directory) == 1
    assert "which solutions would replace" in capsys.readouterr().err
    assert before == {file: file.read_bytes() for file in directory.iterdir()}


def test_evaluate_rejects_solutions_of_other_level(sample, tmp_path, capsys):
    for level in ("easy", "hard"):
        write_dataset(tmp_path / "data" / level / "validation", sample["validation"][:2], 2024)
    assert run_cli("predict", "-i", tmp_path / "data/easy", "-o", tmp_path / "easy") == 0
    assert (tmp_path / "easy/solution-problem-1.json").exists()
    assert run_cli("evaluate", "-p", tmp_path / "easy", "-t", tmp_path / "data/easy") == 0
    assert run_cli("evaluate", "-p", tmp_path / "easy", "-t", tmp_path / "data/hard") == 1
    assert "no directory of solutions for hard" in capsys.readouterr().err


def test_train_strom2021_requires_author_labels(sample, tmp_path, capsys):
    write_dataset(tmp_path / "train", sample["train"], 2024)
    assert run_cli("train", tmp_path, "--system", "strom2021", "-o", tmp_path / "model") == 1
    assert "joint learns from changes alone" in capsys.readouterr().err
