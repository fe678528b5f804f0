"""A plain checker of VIPR 1.0 from its specification, and the real one where it is installed."""

import math
import shutil
import subprocess
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

SENSES = {"G": 1, "E": 0, "L": -1}


class Row(NamedTuple):
    sense: int
    right: Fraction
    left: dict
    assumptions: frozenset = frozenset()

    def holds_at(self, x):
        excess = sum(a * x.get(i, 0) for i, a in self.left.items()) - self.right
        return excess == 0 or excess * self.sense > 0

    def dominates(self, other):
        if not self.left and not self.holds_at({}):
            return True
        at_least = (self.right - other.right) * other.sense >= 0 and other.sense != 0
        return self.left == other.left and self.sense in (0, other.sense) and at_least


class Rejected(Exception):
    pass


def need(condition):
    if not condition:
        raise Rejected


def accepts(path):
    try:
        verify(path.read_text())
        accepted = True
    except Rejected:
        accepted = False
    if program := shutil.which("viprchk"):
        assert (subprocess.run([program, path], capture_output=True).returncode == 0) == accepted
    return accepted


def verify(text):
    """For a minimum over integer variables alone."""
    words = iter(text.partition("VER 1.0")[2].split())

    def count_after(keyword):
        need(next(words) == keyword)
        return int(next(words))

    def pairs():
        if (count := next(words)) == "OBJ":
            return objective
        listed = [(int(next(words)), Fraction(next(words))) for _ in range(int(count))]
        need(len(dict(listed)) == len(listed))
        return dict(listed)

    def row():
        _, sense, right = next(words), SENSES[next(words)], Fraction(next(words))
        return Row(sense, right, pairs())

    names = [next(words) for _ in range(count_after("VAR"))]
    need([int(next(words)) for _ in range(count_after("INT"))] == list(range(len(names))))
    need([next(words), next(words)] == ["OBJ", "min"])
    objective = pairs()
    count, _ = count_after("CON"), next(words)
    rows = [row() for _ in range(count)]
    _, _, least, most = (next(words) for _ in range(4))
    need(count_after("SOL") == 1 and next(words))
    x = pairs()
    need(all(one.holds_at(x) for one in [*rows, Row(-1, Fraction(most), objective)]))
    for _ in range(count_after("DER")):
        stated, _, reason = row(), next(words), next(words)
        if reason == "asm":
            assumptions = frozenset([len(rows)])
        elif reason == "uns":
            assumptions = unsplit(rows, stated, *(int(next(words)) for _ in range(4)))
        else:
            derived = combination(rows, pairs(), is_rounded=reason == "rnd")
            need(derived.dominates(stated))
            assumptions = derived.assumptions
        need([next(words), next(words)] == ["}", "-1"])
        rows.append(stated._replace(assumptions=assumptions))
    if least != "-inf":
        need(not rows[-1].assumptions and rows[-1].dominates(Row(1, Fraction(least), objective)))


def combination(rows, multipliers, is_rounded):
    senses = {math.copysign(1, m) * rows[i].sense for i, m in multipliers.items()} - {0}
    need(len(senses) <= 1)
    sense, left = int(sum(senses)), Counter()
    for i, m in multipliers.items():
        left.update({variable: m * a for variable, a in rows[i].left.items()})
    right = sum(m * rows[i].right for i, m in multipliers.items())
    if is_rounded:
        need(all(a.denominator == 1 for a in left.values()))
        right = {1: math.ceil(right), 0: right, -1: math.floor(right)}[sense]
    assumptions = frozenset().union(*(rows[i].assumptions for i in multipliers))
    return Row(sense, right, {variable: a for variable, a in left.items() if a}, assumptions)


def unsplit(rows, stated, one, one_assumed, other, other_assumed):
    low, high = sorted((rows[one_assumed], rows[other_assumed]), key=lambda row: row.sense)
    need((low.sense, high.sense, low.right + 1, low.left) == (-1, 1, high.right, high.left))
    need(all(a.denominator == 1 for a in (low.right, *low.left.values())))
    need(rows[one].dominates(stated) and rows[other].dominates(stated))
    return (rows[one].assumptions - {one_assumed}) | (rows[other].assumptions - {other_assumed})
