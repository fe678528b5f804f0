"""Branch and bound on strings, best bound first. Every bound is that of integer token prices."""

from __future__ import annotations

import heapq
from dataclasses import dataclass
from itertools import count

import numpy as np

from ..kernels.prices import FREE, IN, OUT
from .incumbent import Incumbent
from .pricing import Bound, Relaxation
from .tuning import P


@dataclass
class Node:
    value: int  # a bound on every cover below this node, in steps of price
    bound: Bound | None  # the prices that show it, where they are kept
    string: int = -1
    children: tuple[Node, Node] | None = None  # with the string in, and out


class Tree:
    def __init__(self, incumbent: Incumbent, relaxation: Relaxation, bound: Bound) -> None:
        self.incumbent, self.run = incumbent, incumbent.run
        self.scale = relaxation.setting.scale
        self.root = Node(bound.value, bound)
        self._order = count()
        self._open = [(bound.value, next(self._order), self.root, relaxation)]
        self._least_closed = np.iinfo(np.int64).max
        m = len(relaxation.point.z)
        self.gain = np.zeros((2, m))
        self.seen = np.zeros((2, m))
        self.nodes = 0
        self.steps = 0

    @property
    def cutoff(self) -> int:
        """A bound above this shows that a node holds nothing cheaper than the incumbent."""
        return (self.incumbent.cost - 1) * self.scale

    def grow(self, nodes: float) -> bool:
        while self._open and self._open[0][0] <= self.cutoff and nodes > 0:
            nodes -= 1
            self.nodes += 1
            _, _, node, relaxation = heapq.heappop(self._open)
            self._branch(node, relaxation)
            least = min(self._least_closed, self._open[0][0] if self._open else self._least_closed)
            self.run.raise_bound(least * self.incumbent.folded.unit / self.scale)
            self.run.checkpoint()
        return bool(self._open) and self._open[0][0] <= self.cutoff

    def _child(self, relaxation, string, side, steps):
        child = relaxation.copy()
        child.force(string, (IN, OUT)[side])
        child.advance(steps)
        self.steps += steps
        return child

    def _branch(self, node: Node, relaxation: Relaxation) -> None:
        model = relaxation.setting.model
        z = relaxation.point.z
        self.incumbent.round(relaxation)
        if self.nodes % P.get('every', 20) == 0:
            self.incumbent.merge(self.incumbent.anneal(self.incumbent.dive(relaxation, 8, 15), self.incumbent.candidates(relaxation), 10, 0.2*relaxation.setting.typical_price))
        frac = np.minimum(z, 1 - z) * (relaxation.terms.forced == FREE)
        cands = np.flatnonzero(frac > 0.02)
        if not len(cands):
            cands = np.flatnonzero(relaxation.terms.forced == FREE)
            cands = cands[np.argsort(-frac[cands])[:1]]
        move = np.stack((1 - z[cands], z[cands])) + 1e-3
        uses = np.array([relaxation.point.w[model.starts[model.first[s]:model.first[s+1]], model.length[s]-1].sum() for s in cands])/np.maximum(z[cands],1e-3)
        prior = frac[cands] * (uses ** P.get('pu',1)) * model.length[cands] ** P.get('pl',1)
        known = self.seen[:, cands].min(axis=0) >= P.get('rel',1)
        tried = {}
        unknown = np.flatnonzero(~known)
        room = max(self.incumbent.cost - 1 - relaxation.estimate, 0.05)
        for i in unknown[np.argsort(-prior[unknown])[:P.get('probes',4)]]:
            s = cands[i]
            tried[s] = [self._child(relaxation, s, side, P.get('ps',40)) for side in (0, 1)]
            for side in (0, 1):
                self.gain[side, s] += max(tried[s][side].estimate - relaxation.estimate, 0) / move[side, i]
                self.seen[side, s] += 1
        g = np.minimum(self.gain[:, cands] / np.maximum(self.seen[:, cands], 1) * move, room*P.get('cap',1.5)) + 0.02 * room
        score = g[0] * g[1] * (1 + 1e-3 * prior) if P.get('probes',4) else prior
        i = np.argmax(score); string = int(cands[i])
        kids = tried.get(string) or [self._child(relaxation, string, side, P.get('ps',40)) for side in (0, 1)]
        children = []
        for side, kid in enumerate(kids):
            bound = self._settle(kid)
            self.gain[side, string] += max(kid.estimate - relaxation.estimate, 0) / move[side, i]
            self.seen[side, string] += 1
            child = Node(bound.value, bound) if bound.value > node.value else Node(node.value, node.bound)
            children.append(child)
            if child.value > self.cutoff:
                self._least_closed = min(self._least_closed, child.value)
            else:
                heapq.heappush(self._open, (child.value, next(self._order), child, kid))
        node.string, node.children = string, (children[0], children[1])
        node.bound = None

    def _settle(self, relaxation: Relaxation) -> Bound:
        best = relaxation.bound()
        steps = P.get('s0',40)
        for r in range(P.get('maxr',7)):
            if best.value > self.cutoff:
                break
            e = relaxation.estimate
            if r >= P.get('minr',1) and e + P.get('th',0.3) * abs(e - best.value / self.scale) < self.cutoff / self.scale:
                break
            relaxation.advance(int(steps)); self.steps += int(steps)
            steps *= P.get('sg',1.4)
            best = max(best, relaxation.bound(), key=lambda bound: bound.value)
        return best
