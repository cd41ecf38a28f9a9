"""Find a chapter's exercises, and execute the chapter with their solutions.

An exercise is a code cell whose last statement calls `check_answer`. The next cell is its folded
solution: Markdown with one `python` block, and a `text` block that holds what the code prints.

`python -m stylechange.experiments.exercises.notebooks NOTEBOOK...` stores fresh outputs.
"""

import ast
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

CHECK_CALL = re.compile(r'^check_answer\(\s*"([\w.]+)"', re.MULTILINE)
SOLUTION_BLOCKS = re.compile(
    r"```python\n(?P<code>.*?)```(?:\s*(?:It prints:\s*)?```text\n(?P<output>.*?)```)?", re.DOTALL
)
CELL_TIMEOUT_SECONDS = 600


@dataclass(frozen=True)
class Exercise:
    """An exercise of a notebook.

    Attributes:
        id: The chapter and the exercise's number, such as "9.1".
        cell_index: The index of the stub's cell. The solution's cell follows it.
        stub: The code that the student completes.
        check_call: The call of `check_answer` that ends the stub's cell.
        solution: The code that replaces `stub`.
        solution_output: The stored text that `solution` prints.
    """

    id: str
    cell_index: int
    stub: str
    check_call: str
    solution: str
    solution_output: str


def find_exercises(notebook: NotebookNode) -> list[Exercise]:
    """Parse the exercises of `notebook`. Raises `ValueError` if one is malformed."""
    exercises = []
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type != "code" or not (call := CHECK_CALL.search(cell.source)):
            continue
        stub, check_call = cell.source[: call.start()].strip(), cell.source[call.start() :]
        if len(ast.parse(check_call).body) != 1:
            raise ValueError(f"exercise {call[1]}: check_answer must be the last statement")
        matches = list(SOLUTION_BLOCKS.finditer(notebook.cells[index + 1].source))
        if len(matches) != 1:
            raise ValueError(f"exercise {call[1]}: {len(matches)} solution blocks; expected 1")
        solution, output = matches[0]["code"].strip(), matches[0]["output"] or ""
        exercises.append(Exercise(call[1], index, stub, check_call, solution, output))
    return exercises


def execute_notebook(
    notebook: NotebookNode, directory: Path, extra_sources: Sequence[str] = ()
) -> list[str]:
    """Execute `notebook` in place, then `extra_sources` in its kernel; return what each prints."""
    extra_cells = [nbformat.v4.new_code_cell(source) for source in extra_sources]
    cell_count = len(notebook.cells)
    notebook.cells += extra_cells
    NotebookClient(
        notebook,
        timeout=CELL_TIMEOUT_SECONDS,
        record_timing=False,
        resources={"metadata": {"path": directory}},
    ).execute()
    extra_cells, notebook.cells = notebook.cells[cell_count:], notebook.cells[:cell_count]
    return ["".join(output.get("text", "") for output in cell.outputs) for cell in extra_cells]


def store_outputs(path: Path) -> None:
    """Execute the notebook at `path`, and store the outputs of its cells and its solutions."""
    notebook = nbformat.read(path, 4)
    exercises = find_exercises(notebook)
    outputs = execute_notebook(notebook, path.parent, [exercise.solution for exercise in exercises])
    for exercise, output in zip(exercises, outputs, strict=True):
        cell = notebook.cells[exercise.cell_index + 1]
        (match,) = SOLUTION_BLOCKS.finditer(cell.source)
        blocks = (
            f"```python\n{exercise.solution}\n```\n\nIt prints:\n\n```text\n{output.rstrip()}\n```"
        )
        cell.source = cell.source[: match.start()] + blocks + cell.source[match.end() :]
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(f"Executing {argument}", flush=True)
        store_outputs(Path(argument))
