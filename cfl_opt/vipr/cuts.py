"""Our cuts as Chvátal–Gomory cuts: a sum of rows, divided by a number and rounded up."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from .._support.arrays import Ints
from ..core.certificate import AnyCut, Cut
from .rows import Derived, Model, written


class CutRow(NamedTuple):
    """Σ coefficient · variable ≥ demand."""

    row: int
    variables: Ints
    coefficients: Ints
    demand: int


def derive_cut(model: Model, derived: Derived, cut: AnyCut) -> CutRow:
    string = model.program.string
    if isinstance(cut, Cut):
        links, caps = model.pointers_at(cut.links), string[model.pointers_at(cut.caps)]
        return _rounded_sum(model, derived, cut.positions, links, caps, divisor=2)
    # Links turn the listed strings' w into z. The divisor leaves each z a coefficient of 1.
    over = model.over(cut.position)
    links = over[np.isin(string[over], string[model.pointers_at(cut.strings)])]
    most = max(Counter(string[links].tolist()).values(), default=1)
    return _rounded_sum(model, derived, [cut.position], links, [], divisor=most)


def _rounded_sum(
    model: Model,
    derived: Derived,
    positions: Iterable[int],
    links: Iterable[int],
    caps: Iterable[int],
    divisor: int,
) -> CutRow:
    rows, left, right = Counter[int](), Counter[int](), 0
    for j in positions:  # Σ_{p over j} w_p ≥ 1
        rows[model.cover[j]] += 1
        left.update(model.over(j).tolist())
        right += 1
    for p in links:  # z_s − w_p ≥ 0
        rows[model.link[p]] -= 1
        left.update({model.z[model.program.string[p]]: 1, p: -1})
    for s in caps:  # −z_s ≥ −1
        rows[model.upper[model.z[s]]] -= 1
        left[model.z[s]] -= 1
        right -= 1
    for variable, coefficient in left.items():  # x ≥ 0 raises it to a multiple of the divisor
        rows[model.lower[variable]] = -coefficient % divisor
    whole = {variable: -(-coefficient // divisor) for variable, coefficient in left.items()}
    demand = -(-right // divisor)
    multipliers = ((row, Fraction(count, divisor)) for row, count in rows.items())
    row = derived.round("cut", f"G {demand} {written(whole.items())}", multipliers)
    return CutRow(row, np.array([*whole], int), np.array([*whole.values()], object), demand)
