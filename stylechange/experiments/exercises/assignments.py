"""`make assignments`: the chapters and the project, as a course that nbgrader can mark."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from stylechange.experiments.exercises.notebooks import (
    CELL_TIMEOUT_SECONDS,
    Exercise,
    find_exercises,
)
from stylechange.experiments.publishing import REPOSITORY_ROOT
from stylechange.utils.errors import require_extra
from stylechange.utils.files import write_bytes

COURSE_DIRECTORY = Path("assignments")
POINTS_PER_EXERCISE = 1
NBGRADER_CONFIG = f"""\
c = get_config()
c.CourseDirectory.course_id = "stylechange"
c.ClearSolutions.code_stub = {{"python": ""}}  # Each exercise has its own stub.
c.Execute.timeout = {CELL_TIMEOUT_SECONDS}  # Seconds per cell.
"""
KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}
RELATIVE_LINK = re.compile(r"!?\[([^\]]*)\]\((?!https?:|#)[\w./-]+\.\w+(?:#[^)]*)?\)")


def list_assignment_notebooks() -> list[Path]:
    """List the chapters, in order, and then the project."""
    directory = REPOSITORY_ROOT / "nbs"
    return [*sorted(directory.glob("[0-9]*/*.ipynb")), directory / "project.ipynb"]


def _build_nbgrader_cell(source: str, grade_id: str, *, is_test: bool) -> NotebookNode:
    """Build a locked test cell that carries points, or an editable answer cell."""
    flags = {"grade": is_test, "locked": is_test, "solution": not is_test, "task": False}
    points = {"points": POINTS_PER_EXERCISE} if is_test else {}
    metadata = {"schema_version": 3, "grade_id": grade_id, **flags, **points}
    return nbformat.v4.new_code_cell(source, metadata={"nbgrader": metadata})


def _build_exercise_cells(exercise: Exercise) -> list[NotebookNode]:
    """Build the answer cell and the test cell of `exercise`.

    nbgrader removes the solution and the hidden test from the students' copy, which leaves the
    stub and its feedback. In the source, the solution overrides the stub's names.
    """
    solution = f"### BEGIN SOLUTION\n{exercise.solution}\n### END SOLUTION"
    test = (
        f"# The grader repeats the check of exercise {exercise.id} here.\n"
        f"### BEGIN HIDDEN TESTS\n{exercise.check_call}.raise_for_status()\n### END HIDDEN TESTS"
    )
    name = exercise.id.replace(".", "-")
    answer = f"{exercise.stub}\n{solution}\n{exercise.check_call}"
    return [
        _build_nbgrader_cell(answer, f"answer-{name}", is_test=False),
        _build_nbgrader_cell(test, f"test-{name}", is_test=True),
    ]


def build_source_notebook(chapter: NotebookNode) -> NotebookNode:
    """Convert `chapter` to nbgrader's source format, without outputs and folded solutions.

    Relative links become plain text, since an assignment is opened outside the repository.
    """
    cells = [
        nbformat.v4.new_code_cell(cell.source)
        if cell.cell_type == "code"
        else nbformat.v4.new_markdown_cell(RELATIVE_LINK.sub(r"\1", cell.source))
        for cell in chapter.cells
    ]
    for exercise in find_exercises(chapter):
        cells[exercise.cell_index : exercise.cell_index + 2] = _build_exercise_cells(exercise)
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNELSPEC})


def write_course_sources(course_directory: Path) -> list[str]:
    """Write each missing source notebook, and the configuration if it is missing.

    An existing file is kept, since a lecturer may have edited it.

    Returns:
        The names of the assignments that were written.
    """
    if not (config_path := course_directory / "nbgrader_config.py").exists():
        write_bytes(config_path, NBGRADER_CONFIG.encode())
    written_names = []
    for path in list_assignment_notebooks():
        chapter = nbformat.read(path, 4)
        source_path = course_directory / "source" / path.stem / path.name
        if find_exercises(chapter) and not source_path.exists():
            write_bytes(source_path, nbformat.writes(build_source_notebook(chapter)).encode())
            written_names.append(path.stem)
    return written_names


def write_assignments() -> None:
    """Write the course's sources, and have nbgrader generate the students' notebooks from them."""
    require_extra("assignments", "nbgrader")
    written_names = write_course_sources(COURSE_DIRECTORY)
    command = [sys.executable, "-m", "nbgrader", "generate_assignment", "*", "--force", "--quiet"]
    subprocess.run(command, cwd=COURSE_DIRECTORY, check=True)
    print(
        f"Wrote {len(written_names)} notebooks with solutions to {COURSE_DIRECTORY}/source/, "
        "and kept any that were there.\n"
        f"The students' copies are in {COURSE_DIRECTORY}/release/.\n"
        "docs/syllabus.md says how to mark them."
    )
