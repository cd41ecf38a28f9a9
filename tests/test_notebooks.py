"""Every notebook runs alone in a new kernel, as a student would run it, with no corpus."""

import json
import re
from pathlib import Path

import nbformat
import pytest

from stylechange.experiments.exercises.checking import load_check
from stylechange.experiments.exercises.notebooks import execute_notebook, find_exercises

NBS = Path(__file__).parents[1] / "nbs"
CHAPTERS = sorted(NBS.glob("[0-9]*/*.ipynb"), key=lambda path: path.name)
EXPERIMENTS = sorted(NBS.glob("experiments/*.ipynb"))
NUMBER = re.compile(r"[-+−]?\d[\d,]*(?:\.\d*)?(?:e[-+]?\d+)?")


def get_stem(path):
    return path.stem


def build_feedback_source(exercise, answer=""):
    """Build code that prints the feedback on `answer`, and leaves the kernel's names unchanged."""
    source = f"{answer}\nprint({exercise.check_call})"
    return f"exec({source!r}, dict(globals()))"


def extract_output_text(cell):
    """Extract a cell's output text. An image or a widget counts only by its presence."""
    chunks = []
    for output in cell.outputs:
        data = output.get("data", {})
        if "image/png" in data:
            chunks.append("[picture]")
        elif "application/vnd.jupyter.widget-view+json" in data:
            chunks.append("[widget]")
        else:
            chunks.append(output.get("text") or data.get("text/markdown") or data.get("text/plain"))
    return "".join(filter(None, chunks))


def split_words_and_numbers(text):
    numbers = [float(n.replace(",", "").replace("−", "-")) for n in NUMBER.findall(text)]
    return re.findall(r"[^\W\d_]+", NUMBER.sub(" ", text)), numbers


def assert_same_output(actual, stored, message):
    words, numbers = split_words_and_numbers(actual)
    stored_words, stored_numbers = split_words_and_numbers(stored)
    assert words == stored_words, message
    # Another processor rounds differently, and a network's fit then drifts a little.
    assert numbers == pytest.approx(stored_numbers, rel=0.05, abs=0.025), message


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Return a function that executes a notebook in an empty directory."""
    for variable in ("DATA", "MPLBACKEND"):
        monkeypatch.delenv(variable, raising=False)
    for variable in ("TQDM_DISABLE", "HF_HUB_DISABLE_PROGRESS_BARS"):
        monkeypatch.setenv(variable, "1")
    return lambda notebook, extra_sources=(): execute_notebook(notebook, tmp_path, extra_sources)


@pytest.mark.parametrize("path", EXPERIMENTS, ids=get_stem)
def test_experiment_defaults_to_sample_and_writes_nothing(path, run, tmp_path):
    executed = nbformat.read(path, 4)
    run(executed)
    assert "SAMPLE" in json.dumps([cell.get("outputs") for cell in executed.cells])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "path", [NBS / "index.ipynb", *CHAPTERS, NBS / "project.ipynb"], ids=get_stem
)
def test_chapter_matches_stored_outputs_and_checks_answers(path, run):
    stored, fresh = nbformat.read(path, 4), nbformat.read(path, 4)
    exercises = find_exercises(fresh)
    wrong_answers = [
        (exercise, answer, phrase)
        for exercise in exercises
        for answer, phrase in load_check(exercise.id).wrong_answers.items()
    ]
    assert {exercise for exercise, _, _ in wrong_answers} == set(exercises)
    sources = [
        *(code for e in exercises for code in (e.solution, build_feedback_source(e))),
        *(build_feedback_source(exercise, answer) for exercise, answer, _ in wrong_answers),
    ]
    outputs = iter(run(fresh, sources))

    advice = f"run make outputs NBS={path.relative_to(NBS.parent)}, for\n"
    for before, after in zip(stored.cells, fresh.cells, strict=True):
        if before.cell_type == "code":
            assert not [out for out in after.outputs if out.get("name") == "stderr"], before.source
            actual, expected = extract_output_text(after), extract_output_text(before)
            assert_same_output(actual, expected, advice + before.source)
    for exercise in exercises:
        stub_output = extract_output_text(fresh.cells[exercise.cell_index])
        assert stub_output == f"Exercise {exercise.id} is waiting for your answer."
        assert exercise.solution_output.strip(), f"solution {exercise.id} prints nothing"
        assert_same_output(next(outputs), exercise.solution_output, advice + exercise.solution)
        assert next(outputs) == f"✓ Exercise {exercise.id} is correct.\n"
    for exercise, answer, phrase in wrong_answers:
        feedback = next(outputs)
        assert feedback.startswith(f"✗ Exercise {exercise.id} "), answer
        assert phrase in feedback, answer


@pytest.mark.parametrize("path", CHAPTERS, ids=get_stem)
def test_chapter_checks_every_exercise(path):
    notebook = nbformat.read(path, 4)
    solution_count = sum("<summary>Solution" in cell.source for cell in notebook.cells)
    assert solution_count > 0
    expected_ids = [f"{int(path.name[:2])}.{index + 1}" for index in range(solution_count)]
    assert [exercise.id for exercise in find_exercises(notebook)] == expected_ids


def test_index_links_all_chapters_in_sequence():
    index = (NBS / "index.ipynb").read_text("utf-8")
    for chapter in CHAPTERS:
        assert f"({chapter.relative_to(NBS).as_posix()})" in index
    for chapter, following in zip(CHAPTERS, CHAPTERS[1:]):
        assert f"{following.name})" in nbformat.read(chapter, 4).cells[-1].source, chapter.name
