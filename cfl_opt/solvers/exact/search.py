"""Prices and local search, then branch and cut for whatever gap is left."""

from contextlib import suppress

from ...core.result import PRECISION
from ...errors import InputError
from .. import brute
from ..run import Run, Stop
from .anytime import Root, in_fitting_units
from .cutting import Cutter
from .proving import proof_of
from .tree import Tree

MAX_TREE_POINTERS = 2_500_000  # with more, no search ends, and a node takes tens of megabytes
WIDE_GAP = 100  # tokens' prices: a gap that wide shrinks faster by `anytime` than by branching
FEW_STRINGS = 15  # repeated strings, whose subsets can be tried in about a second
STAGES = 2  # of `anytime`, before any cut


def search(run: Run) -> None:
    in_fitting_units(run, _search)


def _search(root: Root) -> None:
    run = root.run
    if len(root.presolved.model.cost) > MAX_TREE_POINTERS:
        root.work_until_idle()
        raise Stop("size")
    for _ in range(STAGES):
        root.work_one_stage()
    root.work_until_idle(or_gap=WIDE_GAP)
    cutter = Cutter(root)
    if run.options.prove:
        run.proof = lambda: proof_of(root.presolved, cutter.top.proof, cutter.cut)
    cutter.tighten()
    Tree(root, cutter.lp, cutter.top).grow()
    if not run.options.prove:
        # Exact fractions separate what floating point could not, but leave no proof.
        with suppress(InputError):
            brute.search(run, most_strings=FEW_STRINGS)
    run.checkpoint()
    assert run.cost is not None and run.bound is not None
    raise Stop("precision" if run.bound >= run.cost * (1 - PRECISION) else "solver_failed")
