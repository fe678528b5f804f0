"""All the work on one node of the tree, in one call, so that threads seldom wait for the GIL."""

from typing import NamedTuple

from .iteration import SETTING_OUT, WHOLE_STEP, iterate
from .jit import kernel, signed
from .model import Cuts, Model, Point, Scaling
from .prices import BOUND, Prices, add_surpluses, evaluate, round_prices
from .working_set import (
    GROUPS,
    POINTERS,
    ROWS,
    Scratch,
    WorkingSet,
    choose_pointers,
    choose_strings,
    lay_out,
    store,
)

ERROR = 0.3  # of the distance between bound and estimate: how far the latter may be too low


class Goal(NamedTuple):
    cutoff: int  # a bound above this, in steps of price, closes the node
    hopeful: float  # an LP's value below this will not
    steps: int  # in the first round; each has 40% more than the last
    rounds: int


@kernel
def converge(
    model: Model,
    scaling: Scaling,
    cuts: Cuts,
    point: Point,
    prices: Prices,
    work: WorkingSet,
    scratch: Scratch,
    goal: Goal,
    estimate: float,
) -> tuple[float, int]:
    """Iterate until the node closes or clearly will not, and leave its last `prices`.

    Returns the estimate of the LP's value, and the work done in steps of one variable.
    """
    steps, rounds, done, blocks = goal.steps, 0, 0, model.blocks
    # numba would compile `iterate` once more for each literal integer that it is given.
    setting_out, whole = signed(SETTING_OUT), (signed(WHOLE_STEP), signed(0), signed(1))
    round_prices(scaling, cuts, point.dual, prices)  # for what the cuts offer
    while True:
        choose_strings(model, scaling, point, work, scratch.allowance)
        choose_pointers(
            model, scaling, point, prices.bonus, scratch.allowance, blocks, scratch.reals
        )
        lay_out(model, scaling, cuts, point, work, scratch)
        iterate(model, work, point.dual, (setting_out, steps, steps), whole, scratch)
        estimate = store(model, work, point)
        size = work.sizes[POINTERS] + work.sizes[GROUPS] + work.rows.first[work.sizes[ROWS]]
        steps, rounds, done = steps * 7 // 5, rounds + 1, done + steps * size

        round_prices(scaling, cuts, point.dual, prices)
        add_surpluses(model, scaling.scale, prices, blocks, scratch.integers)
        evaluate(model, scaling, point.status, prices, point.margin)
        bound = prices.totals[BOUND]
        is_hopeless = estimate + ERROR * abs(estimate - bound / scaling.scale) < goal.hopeful
        if bound > goal.cutoff or rounds == goal.rounds or is_hopeless:
            return estimate, done
