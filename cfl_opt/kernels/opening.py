"""Prices for the iteration to set out from."""

import numpy as np

from .._support.arrays import Floats, Ints
from .jit import kernel, signed
from .model import Model, length_of


@kernel
def price_at_even_shares(
    model: Model, weights: Floats, share: Floats, blocks: Ints, y: Floats
) -> None:
    """Each occurrence of a string pays its `share` of the string's cost, times its weight.

    A token's price is the least cost per token among the pointers that cover it.
    """
    first, form, string = model.first, model.form, model.string
    for j in range(blocks[0], blocks[-1]):
        y[j] = np.inf
    for start in range(blocks[0], blocks[-1]):
        least, low, tariff = np.float32(np.inf), signed(first[start]), model.tariff[start]
        for p in range(signed(first[start + 1]) - 1, low - 1, -1):
            length, own = length_of(form[p]), np.float32(model.cost[tariff + form[p]])
            least = min(least, (own + share[string[p]] * weights[start]) / np.float32(length))
            shorter = length_of(form[p - 1]) if p > low else 0
            if shorter + 1 == length:  # as nearly always; the loop below is several times slower
                y[start + shorter] = min(y[start + shorter], least)
                continue
            for j in range(start + shorter, start + length):
                y[j] = min(y[j], least)
