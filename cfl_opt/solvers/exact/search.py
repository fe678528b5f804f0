"""Prices and local search, then branch and cut for whatever gap is left."""

from contextlib import suppress

from ...errors import InputError
from .. import brute
from ..run import Run, Stop
from .anytime import Root
from .proving import proof_of
from .tree import Tree

MAX_TREE_POINTERS = 2_500_000  # with more, no search ends, and a node takes tens of megabytes
WIDE_GAP = 100  # tokens' prices: a gap that wide shrinks faster by `anytime` than by branching
FEW_STRINGS = 15  # repeated strings, whose subsets can be tried in about a second


def search(run: Run) -> None:
    root = Root(run)
    if root.folded.model.string.size > MAX_TREE_POINTERS:
        root.work_until_idle()
        raise Stop("size")
    root.work_one_stage()
    root.work_one_stage()
    root.work_until_idle(or_gap=WIDE_GAP)
    tree = Tree(root)
    if run.options.prove:
        run.proof = lambda: proof_of(root.folded, root.scale, tree.top, tree.bounder.separator)
    tree.grow()
    run.checkpoint()
    if not run.options.prove:
        # Exact fractions separate what floating point could not, but leave no proof.
        with suppress(InputError):
            brute.search(run, most_strings=FEW_STRINGS)
    raise Stop("precision")
