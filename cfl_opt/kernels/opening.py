"""A point for the iteration to set out from."""

import numpy as np

from .._support.arrays import Floats, Ints
from .jit import kernel, signed
from .model import Model, Point, length_of


@kernel
def price_at_even_shares(
    model: Model, weights: Floats, share: Floats, blocks: Ints, y: Floats, owner: Ints
) -> None:
    """Each occurrence of a string pays its `share` of the string's cost, times its weight.

    A token's price is the least cost per token among the pointers that cover it. That pointer is
    its `owner`.
    """
    first, form, string = model.first, model.form, model.string
    for j in range(blocks[0], blocks[-1]):
        y[j] = np.inf
    for start in range(blocks[0], blocks[-1]):
        least, cheapest, low, tariff = np.inf, 0, signed(first[start]), model.tariff[start]
        for p in range(signed(first[start + 1]) - 1, low - 1, -1):
            length = length_of(form[p])
            rate = (model.cost[tariff + form[p]] + share[string[p]] * weights[start]) / length
            if rate < least:
                least, cheapest = rate, p
            for j in range(start + (length_of(form[p - 1]) if p > low else 0), start + length):
                if least < y[j]:
                    y[j], owner[j] = least, cheapest


@kernel
def take_owners(model: Model, owner: Ints, point: Point) -> None:
    """Each token gives its owner its share of w, which must start as zeros."""
    for p in owner:
        point.w[p] += 1 / length_of(model.form[p])
        point.z[model.string[p]] = max(point.z[model.string[p]], point.w[p])
