"""A good cover in a few passes over the text, long before the LP can suggest one.

Each use of a string pays an even share of the string's cost, which makes the problem a shortest
path. The next pass shares each cost among the uses that the last one made. So popular strings
get cheaper, and rare ones die out. This is slope scaling (Kim and Pardalos, 1999).
"""

import math
from dataclasses import replace

import numpy as np

from ..._support.arrays import Bools, Floats
from ...kernels.paths import Encoding
from ..local_search import narrowed
from ..presolve import Presolved
from .incumbent import Incumbent, greatest, trimmed
from .relaxation import Guess

PASSES, LEAST_GAIN = 10, 0.01  # they end with one that gains less than this share of the cost
FINENESS = 256  # shares count so many parts of a unit of cost
SMOOTHING = 0.3  # the weight of earlier passes in a string's uses

# Under a budget, each string also pays the price of a place.
REVIVAL = 0.05  # the share of its occurrences that count as uses, so that a string can come back
STRINGS_PER_PLACE = 100  # that take part in the passes
LP_SHARE = 0.85  # of the first cover's cost: about the LP's value
# Each of these goes from its first value to its second as `Presolved.tightness` goes from 0 to 1.
# In a tight budget most strings are needed at any price, so the cover's size answers less to it.
FIRST_PRICE = 0.03, 0.45  # of the single tokens' cover, for each place; few strings come back
RESPONSE = 0.7, 1.5  # for 1% too many strings, the price rises by so many per cent
NEARLY_FITS = 1.3, 1.03  # times the budget


def scale_slopes(incumbent: Incumbent, most_uses: Floats | None = None) -> Guess | None:
    """Offer each pass's cover. Under a budget, this also returns a guess at the LP's optimum.

    It has none if the single tokens do not fit. The cover's size then hardly answers to the
    price, which climbs far too high and would set the LP's steps wrong for good.
    """
    whole, guess = incumbent.presolved, None
    if not incumbent.run.options.settings.parts.slope_scaling:
        return None
    first_price, response, nearly_fits = (
        float(np.interp(whole.tightness, (0, 1), ends))
        for ends in (FIRST_PRICE, RESPONSE, NEARLY_FITS)
    )
    most_uses = whole.most_uses() if most_uses is None else most_uses
    presolved, kept, price = whole, np.ones(len(most_uses), dtype=np.bool_), 0.0
    if whole.model.has_budget:
        presolved, kept, price = _start_under_budget(incumbent, most_uses, first_price)
        most_uses = most_uses[kept]

    budget, uses, least, was_over = presolved.model.budget, most_uses, math.inf, None
    for _ in range(PASSES):
        path, before = _path_at_shares(presolved, uses, price), least
        crowding, is_over = path.size / max(budget, 1), path.size > budget
        cover = _cut_down(presolved, path) if is_over else presolved.encode_with(path.used)
        if cover is not None and cover.cost < least:
            least, used = cover.cost, np.zeros_like(kept)
            used[kept] = cover.used
            incumbent.consider(cover._replace(used=used), pointers_of=presolved)
            guess = Guess(LP_SHARE * incumbent.cost, price)
        if crowding < nearly_fits and least > (1 - LEAST_GAIN) * before:
            break
        # At a price so low that one-off strings flood the budget, the good ones would die out.
        if np.count_nonzero(path.used & (most_uses == 1)) <= budget:
            made = np.bincount(presolved.model.string[path.pointers], minlength=len(uses))
            uses = SMOOTHING * uses + (1 - SMOOTHING) * made.astype(np.float32)
            uses += REVIVAL * most_uses if price else 0
        if was_over is not None and was_over != is_over:  # the last step went too far
            response /= 2
        price, was_over = price * min(max(crowding, 0.5), 2) ** response, is_over
    return guess if whole.model.has_budget and whole.tightness <= 1 else None


def most_promising(presolved: Presolved, per_place: int) -> Bools:
    """A long string saves much at each use, but has many rivals that save nearly as much."""
    counts, lengths = presolved.occurrences()
    return greatest(counts * np.sqrt(lengths), per_place * presolved.model.budget)


def _start_under_budget(
    incumbent: Incumbent, uses: Floats, share: float
) -> tuple[Presolved, Bools, float]:
    """The model for the passes, which of the strings it has kept, and a first price."""
    presolved, singles = incumbent.presolved, incumbent.presolved.single_tokens
    plain = presolved.encode_at(np.where(singles, 0, presolved.units.cap))
    if not incumbent.consider(plain) and presolved.problem.escape is not None:
        incumbent.offer(np.zeros_like(singles))
    price = share * min(plain.cost, presolved.units.cap) / max(presolved.model.budget, 1)
    kept = plain.used | singles | most_promising(presolved, STRINGS_PER_PLACE)
    if 2 * np.count_nonzero(kept) >= len(kept):  # only with a large k are most strings hopeless
        return presolved, np.ones_like(kept), price
    # The promising ones may all lie where the text repeats itself. A path has some everywhere.
    kept |= _path_at_shares(presolved, uses, price).used
    return replace(presolved, model=narrowed(presolved, kept, np.flatnonzero(kept))), kept, price


def _path_at_shares(presolved: Presolved, uses: Floats, price: float) -> Encoding:
    model, fineness = presolved.model, min(FINENESS, presolved.units.scale)
    presolved.team.checkpoint()
    share = (model.string_cost.astype(np.float32) + price) * fineness / uses.clip(1)
    return replace(presolved, model=model._replace(cost=model.cost * fineness)).encode_at(share)


def _cut_down(presolved: Presolved, path: Encoding) -> Encoding | None:
    """To the budget, keeping the strings that cover most text."""
    model = presolved.model
    text = presolved.text.position_weights()[path.starts] * model.lengths(path.pointers)
    covered = np.bincount(model.string[path.pointers], text, minlength=len(path.used))
    return trimmed(presolved, path, covered.astype(float, copy=False))
