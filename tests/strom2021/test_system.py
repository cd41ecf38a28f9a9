import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from stylechange.core.documents import Document, Labels, build_labels
from stylechange.strom2021.samples import TASKS, VIEWS, View
from stylechange.strom2021.system import Strom2021
from stylechange.utils.errors import InputError


def build_bayes(task, view, seed):
    return {"Bayes": GaussianNB()}


def build_system(vectors):
    return Strom2021({"mine": View(vectors)}, build_bayes, folds=2)


@pytest.fixture(scope="module")
def system(sample):
    return Strom2021({"text": VIEWS["text"]}, build_bayes, folds=2).fit(sample["train"][:24])


def test_probabilities_cover_every_sample_of_each_task(system, sample):
    documents = [*sample["validation"][:3], Document("9", ["One paragraph."])]
    probabilities = system.probabilities(documents)
    lengths = [len(document.paragraphs) for document in documents]
    assert {task: list(map(len, values)) for task, values in probabilities.items()} == {
        "task1": [1] * len(lengths),
        "task2": [length - 1 for length in lengths],
        "task3_binary": [length * (length - 1) // 2 for length in lengths],
    }
    assert system.predict(documents[-1:]) == [Labels(False, [], [1])]
    assert system.predict([]) == [] and system.probabilities([]) == dict.fromkeys(TASKS, [])


def test_detect_matches_predicted_authors(system, sample):
    documents = sample["validation"][:12]
    expected = [build_labels(labels.authors) for labels in system.predict(documents)]
    assert system.detect(documents) == expected


def test_save_round_trips_without_per_sample_state(system, sample, tmp_path):
    system.save(tmp_path)
    loaded, documents = Strom2021.load(tmp_path), sample["validation"][:4]
    assert loaded.verdicts(documents) == system.verdicts(documents)
    assert "held_out" not in loaded.ensembles["task2"].columns_[0]["fits"][0]


def test_save_rejects_unfitted_system_and_custom_view(system, tmp_path):
    with pytest.raises(InputError, match="not fitted"):
        Strom2021().save(tmp_path)
    with pytest.raises(InputError, match="custom view 'text': loading it would run code"):
        replace(system, views={"text": View(len)}).save(tmp_path)
    assert not list(tmp_path.iterdir())


def test_fit_accepts_array_nested_list_or_scalar_features(sample):
    forms = [
        lambda paragraphs: np.array([[len(paragraph)] for paragraph in paragraphs]),
        lambda paragraphs: [[len(paragraph)] for paragraph in paragraphs],
        lambda paragraphs: [len(paragraph) for paragraph in paragraphs],
    ]
    train, documents = sample["train"][:24], sample["validation"][:3]
    first, *others = (build_system(form).fit(train).verdicts(documents) for form in forms)
    assert others == [first, first]


@pytest.mark.parametrize(
    "invalid_system, message",
    [
        (build_system(len), "given a list of paragraphs"),
        (build_system(lambda paragraph: len(paragraph.split())), "given a list of paragraphs"),
        (build_system(lambda text: len(re.findall("a", text))), "given a list of paragraphs"),
        (build_system(lambda texts: [[1] * len(text) for text in texts]), "of the same length"),
        (build_system(lambda texts: [{"length": 1} for _ in texts]), "a row of numbers"),
        (build_system(lambda texts: [np.nan] * len(texts)), "divide by max"),
        (Strom2021({"mine": len}), r"View\(my_function\)"),
        (Strom2021({}), "must map names to views"),
        (Strom2021(classifiers={"Bayes": GaussianNB()}), "must be a function"),
        (Strom2021(classifiers=lambda *_: GaussianNB()), "must return a dict, .* got GaussianNB"),
        (Strom2021(classifiers=lambda *_: {"Bayes": GaussianNB}), r"write GaussianNB\(\)"),
        (Strom2021(classifiers=lambda *_: {"SVC": SVC()}), "no predict_proba"),
    ],
)
def test_fit_explains_invalid_views_and_classifiers(invalid_system, message, sample):
    with pytest.raises(InputError, match=message):
        invalid_system.fit(sample["train"][:40])


def test_fit_rejects_unusable_corpus_before_vectorizing(sample):
    no_authors = [Document("7", ["a", "b"], Labels(True, [1], []))]
    for corpus, cause in [
        ([], "no doc"),
        (no_authors, "needs authors"),
        (sample["train"][:3], "insufficient training data"),
    ]:
        with pytest.raises(InputError, match=cause):
            build_system(None).fit(corpus)
