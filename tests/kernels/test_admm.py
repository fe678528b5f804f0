"""Both iterations beside their formulas, written with a dense X."""

from types import SimpleNamespace

import numpy as np
import pytest
from helpers import all_pointers, random_problem
from scipy.optimize import brentq, linprog, nnls

from cfl_opt.solvers.baselines import homotopy, reweighted
from cfl_opt.solvers.baselines.attempts import DenseAttempts
from cfl_opt.solvers.run import Options, Run


def dense(seed):
    """Unfolded, with the documents sorted as the model's are."""
    problem = random_problem(seed, tokens=24, k=2 + seed % 3, lam=1 + seed % 2)
    corpus = type(problem.corpus).from_tokens(sorted(problem.corpus.documents))
    problem = type(problem)(corpus, problem.k, problem.lam)
    pointers = list(all_pointers(problem))
    x = np.zeros((corpus.token_count, len(pointers)))
    groups = {}
    for p, (start, string) in enumerate(pointers):
        x[start : start + len(string), p] = 1
        groups.setdefault(string, []).append(p)
    places = tuple(np.array([(start, len(string) - 1) for start, string in pointers]).T)
    attempts = DenseAttempts(Run(problem, Options()))
    return SimpleNamespace(
        x=x, groups=groups, at=places, d=float(problem.lam), k=problem.longest, attempts=attempts
    )


def prox(program, q, step, slack):
    """argmin step · Σ c(s) max(w / slack) + ½‖w − q‖² over w ≥ 0, by a search for each cap."""
    w = np.zeros_like(q)
    for string, group in program.groups.items():

        def slope(cap, group=group, c=len(string)):  # noqa: B008
            return step * c - slack[group] @ np.maximum(q[group] - cap * slack[group], 0)

        cap = 0 if slope(0) >= 0 else brentq(slope, 0, 1e4, xtol=1e-14)
        w[group] = np.clip(q[group], 0, cap * slack[group])
    return w


@pytest.mark.parametrize("seed", range(6))
def test_homotopy_takes_the_steps_of_the_paper(seed):
    program = dense(seed)
    x, k, admm = program.x, program.k, homotopy.Admm(program.attempts)
    w, theta, b = np.zeros((3, x.shape[1]))
    a, u, rho = np.zeros(len(x)), np.ones(len(x)), 1 / k
    mu = rho * (k**3 / 3 + k**2 / 2 + k / 6)
    for zeta in [0] * 25 + [0.4] * 8 + [1] * 8:
        r, t = admm.step(zeta)
        q = (mu * w + rho * theta - program.d - b - x.T @ (a + rho * (x @ w - u))) / (mu + rho)
        w = prox(program, q, 1 / (mu + rho), np.ones_like(q))
        previous, u = u, np.maximum(x @ w + a / rho, 1)
        v = w + b / rho
        # Covers tie, so take the kernel's θ and confirm that it is a nearest one.
        theta = admm.theta[program.at]
        cheapest = linprog(np.maximum(0, zeta - v) ** 2, -x, -np.ones(len(x)), bounds=(0, 1)).fun
        lifted = theta > np.maximum(v, 0) + 1e-9
        assert theta == pytest.approx(np.where(lifted, zeta, np.maximum(v, 0)), abs=1e-8)
        assert np.all(x @ (theta >= zeta - 1e-9) >= 1)
        assert np.sum((zeta - v[lifted]) ** 2) == pytest.approx(cheapest, abs=1e-6)
        a, b = a + rho * (x @ w - u), b + rho * (w - theta)
        assert admm.w[program.at] == pytest.approx(w, abs=1e-8)
        assert admm.b[program.at] == pytest.approx(b, abs=1e-8)
        assert (r, t) == pytest.approx((abs(x @ w - u).max(), abs(u - previous).max()), abs=1e-8)


def test_rho_grows_by_half_at_most_once_in_fifteen_steps():
    admm = homotopy.Admm(dense(0).attempts)
    start, history = admm.rho, []
    for r, t in [(4, 1)] * 20 + [(1, 0)] * 16:
        admm.balance(r, t)
        history.append(admm.rho / start)
    assert history == [1] * 20 + [1.5] * 15 + [2.25]


@pytest.mark.parametrize("seed", range(6))
def test_reweighted_alternates_a_prox_and_a_projection(seed):
    program = dense(seed)
    x, admm = program.x, reweighted.Admm(program.attempts)
    slack = np.random.default_rng(seed).uniform(0.1, 1.1, admm.z.shape)
    z, multiplier = np.zeros((2, x.shape[1]))
    for _ in range(12):
        admm._residual = 1e-12  # project as exactly as the sweeps allow
        admm.step(slack)
        q = z - multiplier - program.d / (admm.rho * slack[program.at])
        w = prox(program, q, 1 / admm.rho, slack[program.at])
        v = w + multiplier
        # The dual of the projection: the least ‖Xᵀα + v − e‖ over α ≥ 0, for any e with Xe = 1.
        z = v + x.T @ nnls(x.T, np.linalg.pinv(x) @ np.ones(len(x)) - v)[0]
        multiplier = v - z
        assert admm.z[program.at] == pytest.approx(z, abs=1e-4)
        starts, lengths = admm.rounded()
        assert np.array_equal(np.argwhere(admm.z > admm.zero).T, [starts, lengths - 1])
