"""All the work on one node of the tree, in one call, so that threads seldom wait for the GIL."""

from typing import NamedTuple

from .._support.arrays import Floats
from .iteration import BEGIN, DUAL, PRIMAL, iterate
from .jit import kernel, signed
from .model import Cuts, Model, Point, Scaling
from .prices import ReducedCosts, evaluate, take_prices
from .working_set import GROUPS, POINTERS, ROWS, WorkingSet, select, store

ERROR = 0.3  # of the distance between bound and estimate: how far the latter may be too low


class Goal(NamedTuple):
    cutoff: int  # a bound above this, in steps of price, closes the node
    hopeful: float  # an LP's value below this will not
    width: float  # of the working set
    steps: int  # in the first round; each has 40% more than the last
    rounds: int


@kernel
def converge(
    model: Model,
    scaling: Scaling,
    cuts: Cuts,
    point: Point,
    reduced: ReducedCosts,
    work: WorkingSet,
    goal: Goal,
    out: Floats,
) -> int:
    """Iterate until the node closes or clearly will not, and return the bound of `reduced`.

    `out` gets the estimate of the LP's value, and has the work done added to its second entry.
    """
    steps, done, zero = goal.steps, 0, signed(0)
    while True:
        take_prices(model, scaling, cuts, point.dual, reduced)
        value = evaluate(model, scaling, point.status, reduced)
        is_hopeless = out[0] + ERROR * abs(out[0] - value / scaling.scale) < goal.hopeful
        if value > goal.cutoff or done == goal.rounds or (done > 0 and is_hopeless):
            return value
        select(model, scaling, cuts, point, reduced, goal.width, work)
        whole = zero, zero, work.sizes[POINTERS], zero + 1, work.sizes[GROUPS]
        iterate(work, model.overlap, zero + BEGIN + PRIMAL + DUAL, whole, zero, steps, steps)
        out[0] = store(model, work, point)
        out[1] += steps * (whole[2] + whole[4] + work.rows.first[work.sizes[ROWS]])
        steps, done = steps * 7 // 5, done + 1
