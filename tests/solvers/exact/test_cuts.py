"""The solver's cuts beside the checker's, and against optimal covers."""

import numpy as np
import pytest

import cfl_opt as cfl
from cfl_opt.checker.cuts import CutRows
from cfl_opt.checker.strings import Strings
from cfl_opt.core.certificate import Cut, StringCut
from cfl_opt.solvers.exact.cut_pool import CutPool, cut_matrix
from cfl_opt.solvers.exact.opening import open_lp
from cfl_opt.solvers.presolve import presolve


@pytest.mark.parametrize("overlap", [True, False])
def test_cuts_are_broken_by_the_lp_and_kept_by_every_cover(overlap):
    kinds, rng = set(), np.random.default_rng(0)
    for seed in range(8):
        problem = cfl.Problem(cfl.generators.random_text(80, "abcd", seed=seed), overlap=overlap)
        presolved = presolve(problem)
        lp, point = open_lp(presolved)
        lp.price(point)
        for _ in range(6):
            lp.advance(point, 200)
        pool = CutPool(presolved, rng)
        if (tighter := pool.tighten(lp, point)) is None:
            continue
        rows, demand = cut_matrix(tighter[0]), tighter[0].cuts.demand
        assert np.all(rows @ np.append(point.shares(), point.z) < demand)
        for _ in range(30):
            cover = presolved.encode_with(rng.random(len(point.z)) < 0.3)
            w = np.bincount(cover.pointers, minlength=len(point.w))
            assert np.all(rows @ np.append(w, cover.used) >= demand)
        cuts = [pool.cut(number) for number in tighter[0].numbers]
        assert [row.demand for row in CutRows(Strings(problem), cuts).rows] == demand.tolist()
        kinds |= set(map(type, cuts))
    assert kinds == {Cut, StringCut}
