"""Every lesson and every worked solution runs. They share a kernel, to import the package once."""

import os
import re
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest
from helpers import random_problem
from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

import cfl_opt as cfl
from cfl_opt.core.certificate import Proof

COURSE = Path(__file__).parents[1] / "notebooks"
LESSONS = sorted(COURSE.glob("*.ipynb"))
SOLUTIONS = sorted(COURSE.glob("solutions/*.ipynb"))
EXERCISE = re.compile(
    r"(?s)### Exercise \d ★{1,3}\n(.+)<details><summary>Hint</summary>.+</details>"
)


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


@pytest.mark.slow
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
def test_every_exercise_has_a_mark_a_hint_a_starter_and_a_solution_that_checks_itself(lesson):
    cells = read(lesson).cells
    first = next(n for n, cell in enumerate(cells) if cell.source.startswith("## Exercises")) + 1
    solutions = "\n".join(cell.source for cell in read(COURSE / "solutions" / lesson.name).cells)
    answers = re.split(r"(?m)^## Exercise \d+$", solutions)[1:]
    assert answers
    for exercise, starter, answer in zip(
        cells[first::2], cells[first + 1 :: 2], answers, strict=True
    ):
        question = EXERCISE.fullmatch(exercise.source)[1]
        assert starter.cell_type == "code"
        assert " ".join(re.findall(r"(?m)^> (.*)", answer)).split() == question.split()
        assert "\nassert " in answer or " assert " in answer


@pytest.mark.parametrize("seed", range(6))
def test_the_search_of_lesson_4_proves_the_optimum_from_any_incumbent(seed):
    cells = [cell.source for cell in read(LESSONS[3]).cells if cell.cell_type == "code"]
    lesson = {}
    exec(cells[0].partition("\nproblem = ")[0] + cells[1].partition("\nnodes, ")[0], lesson)
    problem = random_problem(seed, lam=1, k=2 + seed % 3)
    best = cfl.solve(problem, "brute")
    nodes, least = lesson["search"](problem, best.objective + 1 + seed, quiet=True)
    assert least == best.objective
    assert cfl.check(replace(best, proof=Proof(1000, tuple(nodes), complete=True))).proved_optimal
