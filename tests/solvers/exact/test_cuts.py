import numpy as np

import cfl_opt as cfl
from cfl_opt.solvers.exact.anytime import Root
from cfl_opt.solvers.exact.cuts import Separator
from cfl_opt.solvers.exact.matrices import cut_matrix
from cfl_opt.solvers.run import Options, Run


def least_left_side(folded, row):
    """The least that any cover gives a row, by brute force with its coefficients as costs."""
    problem, model = folded.problem, folded.model
    on_w = row[: model.string.size].reshape(model.string.shape)
    on_z = {folded.tokens_of(s): c for s, c in enumerate(row[model.string.size :])}

    def pointer_cost(string, document, start):
        return on_w[folded.target[problem.corpus.offsets[document] + start], len(string) - 1]

    costs = {"string_cost": lambda string: on_z.get(string, 0), "pointer_cost": pointer_cost}
    return cfl.solve(cfl.Problem(problem.corpus, problem.k, **costs), "brute").objective


def test_every_cut_is_broken_by_the_lp_and_obeyed_by_every_cover(gap_problems):
    tested = 0
    for problem, optimum in gap_problems:
        root = Root(Run(problem, Options()))
        relaxation, model = root.relaxation, root.folded.model
        separator = Separator(relaxation.setting, np.random.default_rng(0))
        for _ in range(4):
            relaxation.advance(200)
        if not separator.tighten(relaxation):
            continue
        cuts, point = relaxation.terms.cuts, relaxation.point
        for row, demand in zip(cut_matrix(model, cuts).toarray(), cuts.demand, strict=True):
            assert row @ np.append(point.w, point.z) < demand <= least_left_side(root.folded, row)
            tested += 1
        relaxation.advance(400)
        assert relaxation.bound().value * root.folded.unit / root.scale <= optimum
    assert tested >= 10
