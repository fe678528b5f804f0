"""A proof as a tree that grows to the right."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from .._support.rationals import to_integer
from ..checker.tree import subtree_bounds
from ..checker.verdict import InvalidProof
from ..core.certificate import Above, Between, Branch, Cuts, Fix, Node, Prices, StringCut
from ..core.problem import Problem
from ..core.result import Result
from ..errors import InputError
from ..relaxation.relax import relax
from . import captions
from .labels import isolated, label
from .palette import GREEN, GREY, LIGHT_GREY, ORANGE, SKY
from .sheet import SMALL_SIZE, Sheet, shortened, text_width
from .style import require_subject, styled

ROW, EDGE = 31, 38
MAX_LEVELS = 6
MAX_LP_POINTERS = 1000  # beyond, an LP for each question would keep the reader waiting
MEANINGS = {
    Branch: "A question splits the covers by whether their dictionary holds a string.",
    Cuts: "Cuts are inequalities that every cover obeys.",
    Fix: "Fixing decides each string whose other choice is already too dear.",
    Between: "The optimum is concave in λ, so bounds on both sides of λ interpolate.",
    Above: "No cover gets cheaper as λ rises.",
}


@styled
def proof(result: Result, ax: Axes | None = None, *, max_leaves: int = 24) -> Axes:
    """Draw a proof as a tree, with the bound that the checker finds for every node.

    An inner node shows what its subtree proves: for a branch, the lesser of its two cases. Where
    tokens × k is at most 1,000, a branch also shows the LP's value under the decisions above it.

    Past `max_leaves`, a subtree is one grey box. A missing or damaged proof is an `InputError`.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> problem = cfl.Problem(cfl.Corpus.from_texts(["manamana"], unit="char"))
    >>> ax = cfl.plots.proof(cfl.solve(problem, prove=True))
    >>> ax.texts[0].get_text()
    'No cover costs less than 6. The one found costs 6.'
    """
    require_subject(result, Result)
    if result.proof is None:
        raise InputError("this result has no proof: solve with exact")
    try:
        bounds = subtree_bounds(result.problem, result.proof)
    except InvalidProof as error:
        raise InputError(f"the proof of this result is damaged: {error}") from None
    tree = _Tree(result, result.proof.nodes, bounds, to_integer(max_leaves, "max_leaves", least=1))
    sheet = tree.sheet
    sheet.paragraph(
        f"No cover costs less than {bounds[0]}. The one found costs {result.objective}."
    )
    sheet.note(f"{captions.setting(result.problem)}. {captions.rules(result.problem)}")
    sheet.y += 8
    tree.place(0, level=0)
    sheet.y += 4
    sheet.note("After ≥ is what a node's subtree proves. A leaf holds prices.")
    kinds = {type(tree.nodes[node]) for node in tree.opened}
    sheet.note(" ".join(meaning for kind, meaning in MEANINGS.items() if kind in kinds))
    if tree.lp_values:
        sheet.note(
            "LP is the relaxation's value, without cuts or fixing, given the answers so far."
        )
    if bounds[0] < result.objective:
        sheet.note("Orange leaves fall short of the cover's cost.")
    if tree.is_cut:
        sheet.note(f"Cut: grey boxes stand for subtrees. There are {tree.leaves[0]:,} leaves.")
    return sheet.draw(ax)


class _Tree:
    """The layout: nodes are opened level by level while there is room for their leaves."""

    def __init__(
        self, result: Result, nodes: Sequence[Node], bounds: Sequence[Fraction], max_leaves: int
    ) -> None:
        self.result, self.nodes, self.bounds = result, nodes, bounds
        self.children: list[list[int]] = [[] for _ in nodes]
        self.leaves = [1] * len(nodes)
        self.repeats = [1] * len(nodes)  # a run of fixings is drawn as one box
        finished: list[int] = []  # read backwards, a node finds its subtrees on top of this stack
        for node in reversed(range(len(nodes))):
            self.children[node] = [finished.pop() for _ in _edges(nodes[node])]
            self.leaves[node] = sum(self.leaves[child] for child in self.children[node]) or 1
            if isinstance(nodes[node], Fix) and isinstance(nodes[node + 1], Fix):
                self.children[node] = self.children[node + 1]
                self.repeats[node] += self.repeats[node + 1]
            finished.append(node)

        self.opened: set[int] = set()
        levels, tips = [[0]], 1
        while levels[-1] and len(levels) <= MAX_LEVELS:
            below: list[int] = []
            for node in filter(self.children.__getitem__, levels[-1]):
                if tips + len(self.children[node]) - 1 <= max_leaves:
                    tips += len(self.children[node]) - 1
                    self.opened.add(node)
                    below += self.children[node]
            levels.append(below)
        self.is_cut = any(self.children[n] and n not in self.opened for n in chain(*levels))
        self.lp_values: dict[int, float] = {}
        if result.problem.corpus.token_count * result.problem.longest <= MAX_LP_POINTERS:
            self.relax_branches(0, result.problem)
        self.columns = [0.0]
        for level in filter(None, levels):
            widest = max(self.width(node) for node in level)
            self.columns.append(self.columns[-1] + widest + EDGE)
        self.sheet = Sheet(self.columns[-1])
        self.sheet.width = max(self.sheet.width, self.columns[-1] - EDGE)

    def relax_branches(self, node: int, case: Problem) -> None:
        """Solve the LP at each question that is drawn, from `node` down."""
        if node not in self.opened:
            return
        kind = self.nodes[node]
        if isinstance(kind, Branch):
            self.lp_values[node] = relax(case).objective
            changes: list[dict[str, Any]] = [
                {rule: [*getattr(case, rule), kind.string]} for rule in ("require", "forbid")
            ]
        elif isinstance(kind, Between | Above):
            changes = [
                {"lam": lam} for lam in (kind.lams if isinstance(kind, Between) else [kind.lam])
            ]
        else:
            changes = [{}]
        for child, change in zip(self.children[node], changes, strict=True):
            with suppress(InputError):  # a case with no cover has no LP
                self.relax_branches(child, case.replace(**change))

    def width(self, node: int) -> float:
        return max(map(text_width, self.box(node)[0])) + 10

    def box(self, node: int) -> tuple[list[str], object]:
        """A node's lines of text, and its colour."""
        kind, bound = self.nodes[node], f"≥ {self.bounds[node]}"
        if isinstance(kind, Prices):
            falls_short = max(self.bounds[0], self.bounds[node]) < self.result.objective
            return [bound], to_rgba(ORANGE if falls_short else GREEN, 0.4)
        if node not in self.opened:
            return [f"{bound} (leaves: {self.leaves[node]:,})"], LIGHT_GREY
        title = _title(kind, self.result.problem.corpus.unit)
        title += f" ×{self.repeats[node]}" if self.repeats[node] > 1 else ""
        lp = [f"LP {self.lp_values[node]:.2f}"] if node in self.lp_values else []
        return [title, *lp, bound], to_rgba(SKY, 0.4)

    def place(self, node: int, level: int) -> float:
        """Draw a subtree below what is drawn already, and return the height of its root."""
        sheet, (lines, colour) = self.sheet, self.box(node)
        x, width = self.columns[level], self.width(node)
        if node in self.opened:
            heights = [self.place(child, level + 1) for child in self.children[node]]
            y, fork = (heights[0] + heights[-1]) / 2, self.columns[level + 1] - EDGE + 6
            sheet.box(x + width, y - 0.4, fork - x - width, 0.8, GREY)
            sheet.box(fork - 0.4, heights[0], 0.8, heights[-1] - heights[0], GREY)
            for height, edge in zip(heights, _edges(self.nodes[node]), strict=True):
                sheet.box(fork, height - 0.4, EDGE - 6, 0.8, GREY)
                sheet.write(fork + 2, height - 6, edge, SMALL_SIZE)
        else:
            y = sheet.y + ROW / 2
            sheet.y += ROW
        height = 12 * len(lines) + 4
        sheet.box(x, y - height / 2, width, height, colour)
        for number, line in enumerate(lines):
            sheet.write(x + 4, y - height / 2 + 8 + 12 * number, line)
        return y


def _title(node: Branch | Cuts | Fix | Between | Above, unit: str) -> str:
    match node:
        case Branch():
            return isolated(shortened(label(node.string, unit), 90)) + " ?"
        case Cuts():
            kinds = Counter("string" if isinstance(c, StringCut) else "parity" for c in node.cuts)
            return "cuts: " + (", ".join(f"{n:,} {kind}" for kind, n in kinds.items()) or "none")
        case Fix():
            return "fix"
        case Between():
            return "interpolate"
        case Above():
            return f"at the smaller λ {float(node.lam):.3g}"


def _edges(node: Node) -> list[str]:
    """A label for each subtree that follows the node."""
    if isinstance(node, Branch):
        return ["in", "out"]
    if isinstance(node, Between):
        return [f"λ {float(lam):.2g}" for lam in node.lams]
    return [] if isinstance(node, Prices) else [""]
