import nbformat
import papermill
import pytest

from stylechange.experiments.running import execute_notebook
from stylechange.utils.errors import InputError


@pytest.mark.parametrize(
    "source, expected_type",
    [("open('missing.txt')", InputError), ("{}['missing']", papermill.PapermillExecutionError)],
)
def test_execute_notebook_converts_only_user_errors(tmp_path, source, expected_type):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    notebook.metadata.kernelspec = {"name": "python3", "language": "python", "display_name": ""}
    nbformat.write(notebook, tmp_path / "failing.ipynb")
    with pytest.raises(expected_type, match="missing"):
        execute_notebook(tmp_path / "failing.ipynb", {})
