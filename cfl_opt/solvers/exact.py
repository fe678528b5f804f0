"""Prices and local search, then branch and bound for whatever gap is left."""

from .anytime import Root
from .proving import proof_of
from .run import Run
from .tree import Tree
from .tuning import P


def search(run: Run) -> None:
    root = Root(run)
    scale = root.relaxation.setting.scale
    for stage in range(12):
        root.work_one_stage()
        left = abs(root.relaxation.estimate - root.bound.value / scale)
        if stage >= P.get('stages',1) and left < P.get('conv',0.2) * max(root.incumbent.cost - 1 - root.relaxation.estimate, 0.1):
            break
    tree = Tree(root.incumbent, root.relaxation, root.bound)
    P['info'] = lambda: f"root {root_time:.2f}s ub {root_cost} nodes {tree.nodes} steps {tree.steps}"
    root_time, root_cost = run.seconds, float(run.cost)
    if run.options.prove:
        run.proof = lambda: proof_of(root.folded, scale, tree.root)
    tree.grow(float("inf"))
