"""The main loop of `exact`, in the four steps of docs/methods.md. `anytime` is the first two."""

from contextlib import suppress

from ...core.result import Result
from ...errors import InputError
from ..arrangement import Arrangement
from ..no_cover import cover_within_budget
from ..run import Run, Stop
from .easier import EasierProblems
from .incumbent import Rescale
from .proving import prove_least_pointers
from .root import Root
from .tree import Tree


def search(run: Run, branches: bool = True) -> None:
    prove_least_pointers(run)
    if isinstance(start := run.options.warm_start, Result):
        with suppress(InputError):  # under other rules, only its strings may serve
            run.propose(start.cover.spans)
    while True:
        with suppress(Rescale):  # a much cheaper cover lets costs have finer units: start again
            return _branch_and_cut(run, branches)


def anytime(run: Run) -> None:
    search(run, branches=False)


def _branch_and_cut(run: Run, branches: bool) -> None:
    # 1. Reduce the problem, and find a first cover. Easier problems give a large one its start.
    with run.starting():
        text = Arrangement.of(run.problem, merge=True)
        easier = EasierProblems(run, text)
        root = Root(run, text, easier.hint, may_rescale=True)
        root.open()
        if root.incumbent.chosen is None:
            root.incumbent.offer_spans(cover_within_budget(run, exact=search))

    # 2. Improve the prices and the cover in turn.
    has_tree = branches and root.pointers <= run.options.settings.limits.tree_pointers
    while not (root.is_idle or (has_tree and root.is_ready_for_cuts)):
        root.work_one_stage(with_heuristics=not easier.suffice_for(root))
        easier.work_beside(root)
    if not branches:
        return
    if not has_tree:
        raise Stop("size")

    # 3. Fix strings and add cuts.
    tree = Tree(root)
    tree.tighten_root()

    # 4. Branch until no node can hold a cheaper cover.
    tree.grow()
    raise Stop("precision")  # only the rounding of costs or prices can have left a gap
