from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def pictures(notebook):
    return sum("image/png" in output.get("data", {}) for output in outputs(notebook))


@pytest.mark.parametrize(
    "file",
    [pytest.param(f, id=f.stem, marks=[pytest.mark.pulp] * ("ilp" in f.stem)) for f in NOTEBOOKS],
)
def test_a_notebook_runs_and_draws_what_was_saved(file, tmp_path):
    saved, fresh = nbformat.read(file, as_version=4), nbformat.read(file, as_version=4)
    assert outputs(saved)
    assert not any(output.output_type == "error" for output in outputs(saved))
    NotebookClient(fresh, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert pictures(fresh) == pictures(saved)
