"""A proof as a tree that grows to the right."""

from collections.abc import Sequence
from fractions import Fraction

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from .._support.rationals import to_integer
from .._support.tables import show_string
from ..certificate import Above, Between, Branch, Node, Prices
from ..checker.tree import subtree_bounds
from ..checker.verdict import InvalidProof
from ..errors import InputError
from ..result import Result
from .palette import GREEN, GREY, LIGHT_GREY, ORANGE, SKY
from .sheet import SMALL_SIZE, Sheet, shortened, text_width
from .style import styled
from .subjects import require_subject

ROW, EDGE = 22, 38
MAX_LEVELS = 6


@styled
def proof(result: Result, ax: Axes | None = None, *, max_leaves: int = 24) -> Axes:
    """The tree of `solve(prove=True)`, with the bound that the checker finds for each leaf."""
    require_subject(result, Result)
    if result.proof is None:
        raise InputError("this result has no proof: solve with exact and --prove (prove=True)")
    try:
        bounds = subtree_bounds(result.problem, result.proof)
    except InvalidProof as error:
        raise InputError(f"the proof of this result is damaged: {error}") from None
    tree = _Tree(result, result.proof.nodes, bounds, to_integer(max_leaves, "max_leaves", least=1))
    sheet = tree.sheet
    sheet.paragraph(
        f"No cover costs less than {bounds[0]}. The one found costs {result.objective}."
    )
    sheet.y += 4
    tree.place(0, level=0)
    sheet.note("A question splits the covers by whether they use a string. Each leaf holds prices.")
    if bounds[0] < result.objective:
        sheet.note("Orange leaves fall short of the cover's cost.")
    if tree.is_cut:
        sheet.note(f"Cut: grey boxes stand for subtrees. There are {tree.leaves[0]:,} leaves.")
    return sheet.draw(ax)


class _Tree:
    def __init__(
        self, result: Result, nodes: Sequence[Node], bounds: Sequence[Fraction], max_leaves: int
    ) -> None:
        self.result, self.nodes, self.bounds = result, nodes, bounds
        self.children: list[list[int]] = [[] for _ in nodes]
        self.leaves = [1] * len(nodes)
        finished: list[int] = []  # read backwards, a node finds its subtrees on top of this stack
        for node in reversed(range(len(nodes))):
            self.children[node] = [finished.pop() for _ in _edges(nodes[node])]
            self.leaves[node] = sum(self.leaves[child] for child in self.children[node]) or 1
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
        self.is_cut = tips < self.leaves[0]
        self.columns = [0.0]
        for level in filter(None, levels):
            widest = max(text_width(self.box(node)[0]) for node in level)
            self.columns.append(self.columns[-1] + widest + 8 + EDGE)
        self.sheet = Sheet(self.columns[-1])
        self.sheet.width = max(self.sheet.width, self.columns[-1] - EDGE)

    def box(self, node: int) -> tuple[str, object]:
        kind, bound = self.nodes[node], self.bounds[node]
        if isinstance(kind, Prices):
            return f"≥ {bound}", to_rgba(GREEN if bound >= self.result.objective else ORANGE, 0.4)
        if node not in self.opened:
            return f"≥ {bound} (leaves: {self.leaves[node]:,})", LIGHT_GREY
        if isinstance(kind, Branch):
            label = shortened(show_string(kind.string, self.result.problem.corpus.unit), 90) + " ?"
        elif isinstance(kind, Above):
            label = f"at the smaller λ {float(kind.lam):.3g}"
        else:
            label = "interpolate" if isinstance(kind, Between) else "add cuts"
        return label, to_rgba(SKY, 0.4)

    def place(self, node: int, level: int) -> float:
        """Draw a subtree below what is drawn already, and return the height of its root."""
        sheet, (label, colour) = self.sheet, self.box(node)
        x, width = self.columns[level], text_width(label) + 8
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
        sheet.box(x, y - 8, width, 16, colour)
        sheet.write(x + 4, y, label)
        return y


def _edges(node: Node) -> list[str]:
    """A label for each subtree that follows the node."""
    if isinstance(node, Branch):
        return ["in", "out"]
    if isinstance(node, Between):
        return [f"λ {float(lam):.2g}" for lam in node.lams]
    return [] if isinstance(node, Prices) else [""]
