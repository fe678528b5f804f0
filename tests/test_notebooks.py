"""Every lesson and every worked solution runs. They share a kernel, to import the package once."""

import os
import re
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

COURSE = Path(__file__).parents[1] / "notebooks"
LESSONS = sorted(COURSE.glob("*.ipynb"))
SOLUTIONS = sorted(COURSE.glob("solutions/*.ipynb"))


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    inline = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    manager = AsyncKernelManager()
    run_sync(manager.start_kernel)(cwd=tmp_path_factory.mktemp("course"), env=inline)
    yield manager
    run_sync(manager.shutdown_kernel)(now=True)


def read(file):
    return nbformat.read(file, as_version=4)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def pictures(notebook):
    return sum("image/png" in output.get("data", {}) for output in outputs(notebook))


def case(file):
    marks = [pytest.mark.pulp] * ("ilp" in file.stem or "modelling" in file.stem)
    return pytest.param(file, id=f"{file.parent.name}/{file.stem}", marks=marks)


@pytest.mark.parametrize("file", [case(file) for file in LESSONS + SOLUTIONS])
def test_a_notebook_runs_and_draws_what_was_saved(file, kernel):
    saved, fresh = read(file), read(file)
    fresh.cells.insert(0, nbformat.v4.new_code_cell("%reset -f"))
    client = NotebookClient(fresh, kernel, timeout=600)
    try:
        client.execute()
    finally:
        client.kc.stop_channels()
    assert all(cell.execution_count for cell in saved.cells if cell.cell_type == "code")
    assert pictures(fresh) == pictures(saved)
    # A warning would show a path on the machine that saved it.
    assert not any(
        out.output_type == "error" or out.get("name") == "stderr" for out in outputs(saved)
    )


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda file: file.stem)
def test_every_exercise_has_a_solution_that_checks_itself(lesson):
    def text_of(file):
        return "\n".join(cell.source for cell in read(file).cells)

    exercises = re.split(r"(?m)^\d+\. ", text_of(lesson).split("## Exercises")[1])[1:]
    answers = re.split(r"(?m)^## Exercise \d+$", text_of(COURSE / "solutions" / lesson.name))[1:]
    assert exercises
    for exercise, answer in zip(exercises, answers, strict=True):
        assert " ".join(re.findall(r"(?m)^> (.*)", answer)).split() == exercise.split()
        assert "\nassert " in answer or " assert " in answer
