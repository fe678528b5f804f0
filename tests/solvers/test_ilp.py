import os
import random
import signal
import subprocess
import sys
import time
from fractions import Fraction

import psutil
import pulp
import pytest
from helpers import COST_MODELS, char_problem, random_problem

import cfl_opt as cfl

pytestmark = pytest.mark.pulp

HARD = "".join(random.Random(0).choices("acgt", k=300))  # HiGHS needs minutes

# No `__main__` guard, as in a notebook. It prints a line whenever the cover improves.
SCRIPT = f"""
import cfl_opt as cfl
problem = cfl.Problem(cfl.Corpus.from_texts(["{HARD}"], unit="char"))
show = lambda point: point.lower_bound and print(point.objective, flush=True)
result = cfl.solve(problem, "ilp", threads=1, progress=show)
print(result.stop_reason, result.objective, result.lower_bound)
"""


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def solving(tmp_path):
    """A script in mid-solve, the best cost that it has shown, and its solver's process."""
    (tmp_path / "script.py").write_text(SCRIPT)
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py"],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as script:
        try:
            cost = float(script.stdout.readline())
            (solver,) = psutil.Process(script.pid).children()
            yield script, cost, solver
        finally:
            script.kill()


@pytest.mark.parametrize("text", ["manamana", "thatthat"])
@pytest.mark.parametrize(("lam", "cost"), [(0, 3), (1, 6), (8, 16)])
def test_known_values(text, lam, cost):
    result = cfl.solve(char_problem(text, lam=lam), "ilp")
    assert (result.objective, result.status) == (cost, "optimal")


@pytest.mark.parametrize("costs", COST_MODELS)
def test_agrees_with_brute_force(costs):
    for seed in range(12):
        problem = random_problem(seed, costs)
        result = cfl.solve(problem, "ilp", threads=1 + seed % 2)
        assert result.objective == result.lower_bound == cfl.solve(problem, "brute").objective


@pytest.mark.parametrize("scale", [Fraction(1, 10**7), 10**12])
def test_the_scale_of_costs_does_not_matter(scale):
    problem = char_problem("manamana", lam=scale, string_cost=lambda s: scale * len(s))
    assert cfl.solve(problem, "ilp").lower_bound == 6 * scale


def test_costs_too_fine_for_the_solver_give_no_false_bound():
    for seed in range(10):
        rng = random.Random(seed)
        problem = char_problem("abaabab", string_cost=lambda s, r=rng: len(s) + r.random() * 1e-9)
        result = cfl.solve(problem, "ilp")
        optimum = cfl.solve(problem, "brute").objective
        assert optimum * (1 - 1e-4) < result.lower_bound <= optimum
        assert result.stop_reason == "precision"


def test_the_callers_highs_is_used_and_left_unchanged():
    solver = pulp.HiGHS(msg=False, gapRel=0.9)
    before = dict(vars(solver))
    result = cfl.solve(char_problem(HARD[:120], k=5), "ilp", solver=solver)
    assert (result.status, result.stop_reason) == ("feasible", "converged")
    assert vars(solver) == before


@pytest.mark.skipif("PULP_CBC_CMD" not in pulp.listSolvers(True), reason="only PuLP 3 has CBC")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("options", "status"),
    [({}, "optimal"), ({"gapRel": 0.5}, "feasible"), ({"options": ["ratio 0.5"]}, "feasible")],
)
def test_another_solver_is_believed_only_as_far_as_its_gap(options, status):
    solver = pulp.PULP_CBC_CMD(msg=False, **options)
    result = cfl.solve(char_problem("manamana"), "ilp", solver=solver)
    assert (result.objective, result.status) == (6, status)


def test_a_solver_that_never_returns_is_ended_at_the_limit():
    class Stuck(pulp.HiGHS):
        def actualSolve(self, *_, **__):
            time.sleep(600)

    before = psutil.Process().children()
    result = cfl.solve(char_problem("manamana"), "ilp", solver=Stuck(), time_limit=1)
    assert (result.status, result.stop_reason) == ("feasible", "time_limit")
    assert set(psutil.Process().children()) <= set(before)


def test_ctrl_c_keeps_the_best_and_leaves_no_process(solving):
    script, cost, solver = solving
    script.send_signal(signal.SIGINT)
    reason, objective, bound = script.communicate(timeout=20)[0].splitlines()[-1].split()
    assert reason == "interrupted"
    assert 0 < int(bound) < int(objective) <= cost
    assert not is_running(solver)


def test_a_solver_that_dies_leaves_its_best(solving):
    script, cost, solver = solving
    os.kill(solver.pid, signal.SIGKILL)
    reason, objective, _ = script.communicate(timeout=20)[0].splitlines()[-1].split()
    assert reason == "solver_failed"
    assert int(objective) <= cost


def test_the_solver_ends_with_a_killed_caller(solving):
    script, _, solver = solving
    script.kill()
    deadline = time.monotonic() + 20
    while is_running(solver) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(solver)


def test_refusals():
    with pytest.raises(cfl.InputError, match="limited to 500,000 pointers"):
        cfl.solve(char_problem("ab" * 10**5), "ilp")
    with pytest.raises(cfl.InputError, match="must be a PuLP solver"):
        cfl.solve(char_problem("ab"), "ilp", solver="cbc")
    with pytest.raises(cfl.InputError, match="not installed"):
        cfl.solve(char_problem("ab"), "ilp", solver=pulp.GLPK_CMD(path="no-such-program"))
