"""An earlier version of cfl-opt, taken from this clone's history, to run beside the present one."""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cfl_opt as cfl
from experiments.common import NeedsData

WORKER = """
import json, sys, cfl_opt as cfl
cfl.solve(cfl.Problem(cfl.generators.random_text(130, "acgt")), threads=1, time_limit=2)
for line in sys.stdin:
    documents, k, lam, options = json.loads(line)
    result = cfl.solve(cfl.Problem(cfl.Corpus.from_tokens(documents), k, lam), **options)
    numbers = result.seconds, float(result.objective), float(result.lower_bound)
    print(json.dumps([*numbers, result.status == "optimal"]), flush=True)
"""


@contextmanager
def unpacked(commit: str | None) -> Iterator[dict[str, str]]:
    """The environment in which `python -P` imports that commit's package; None is this one."""
    root = Path(__file__).parents[3]
    if commit is None:
        yield os.environ | {"PYTHONPATH": str(Path(cfl.__file__).parents[1])}
        return
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "package.zip")
        if subprocess.run(
            ["git", "archive", "-o", archive, commit, "cfl_opt"], cwd=root
        ).returncode:
            raise NeedsData(f"this needs a clone whose history has the commit {commit}")
        with zipfile.ZipFile(archive) as package:
            package.extractall(folder)
        yield os.environ | {"PYTHONPATH": folder}


@contextmanager
def solver(commit: str | None) -> Iterator[Callable[..., dict[str, Any]]]:
    """`solve` for a problem with no rules, in a process that has its kernels loaded."""
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        unpacked(commit) as environment,
        subprocess.Popen([sys.executable, "-P", "-c", WORKER], env=environment, **pipes) as worker,
    ):

        def solve(problem: cfl.Problem, **options: Any) -> dict[str, Any]:
            assert worker.stdin is not None and worker.stdout is not None
            request = problem.corpus.documents, problem.k, str(problem.lam), options
            print(json.dumps(request), file=worker.stdin, flush=True)
            answer = json.loads(worker.stdout.readline())
            return dict(zip(("seconds", "objective", "bound", "proved"), answer, strict=True))

        solve(cfl.Problem(cfl.generators.fibonacci(5)))  # waits until it has compiled
        yield solve
