"""Run the primal-dual iteration on a working set, on one thread or several."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..._support.arrays import Floats, Ints
from ...kernels import iteration
from ...kernels.index import Model
from ...kernels.prices import Cuts
from ...kernels.working_set import WorkingSet

LARGE_ROUND = 30_000_000  # variables × steps past which a round is split, for threads and Ctrl-C
VARIABLES_PER_THREAD = 100_000  # with fewer, handing out the work takes longer than doing it


@dataclass(frozen=True)
class Setting:
    """What all relaxations of one solve share."""

    model: Model
    copies: Ints | None  # None where no documents are merged
    blocks: Ints
    scale: int
    price_ceiling: int
    typical_price: float
    threads: int
    checkpoint: Callable[[], None]


@dataclass(frozen=True)
class Restriction:
    """An LP over few variables, and a point of it. `dual` holds y and then the cuts' prices."""

    setting: Setting
    working: WorkingSet
    cuts: Cuts
    dual: Floats

    @property
    def strings(self) -> Ints:
        """Those whose z may move. `z` and `string_cost` are writable views in the same order."""
        return self.working.string[1:]

    @property
    def z(self) -> Floats:
        return self.working.value[len(self.working.start) + 1 :]

    @property
    def string_cost(self) -> Floats:
        return self.working.cost[len(self.working.start) + 1 :]

    def iterate(self, steps: int) -> float:
        """One round. Returns an estimate of the LP's value, which is no bound."""
        setting, working, cuts = self.setting, self.working, self.cuts
        setting.checkpoint()
        state = iteration.begin(working, cuts, self.dual, setting.blocks, setting.typical_price)
        if (len(working.value) + len(cuts.variable)) * steps <= LARGE_ROUND:
            iteration.iterate(working, cuts, state, steps)
        else:
            self._iterate_on_threads(state, steps)
        return iteration.lagrangian(working, cuts, state)

    def _iterate_on_threads(self, state: iteration.Round, steps: int) -> None:
        """`iteration.iterate`, with the blocks and the groups dealt out."""
        working = self.working
        threads = min(self.setting.threads, 1 + len(working.value) // VARIABLES_PER_THREAD)
        blocks = _deal(state.block_pointer, 0, threads)
        # Setting a group up costs about as much as four of its members.
        groups = _deal(working.first + 4 * np.arange(len(working.first)), 1, threads)
        with ThreadPoolExecutor(threads) as pool:
            spread = pool.map if threads > 1 else map

            def share(
                task: Callable[..., None], parts: list[tuple[int, int]], *more: object
            ) -> None:
                list(spread(lambda part: task(working, state, *part, *more), parts))

            for step in range(steps):
                self.setting.checkpoint()
                blend = iteration.blend_at(step, steps)
                share(iteration.pull, blocks)
                iteration.pull_by_cuts(self.cuts, state)
                share(iteration.project_groups, groups, blend)
                share(iteration.move, blocks, blend)
                iteration.move_cut_prices(self.cuts, state, blend)


def _deal(cumulative_work: Ints, first: int, hands: int) -> list[tuple[int, int]]:
    """Ranges of items from `first` on, with about equal work."""
    last = len(cumulative_work) - 1
    inner = np.searchsorted(
        cumulative_work, np.arange(1, hands) * int(cumulative_work[-1]) // hands
    )
    return list(pairwise(sorted({first, last, *np.clip(inner, first, last).tolist()})))
