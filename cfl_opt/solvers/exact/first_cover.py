"""A good cover in a few passes over the text, long before the LP can suggest one.

Each use of a string pays an even share of the string's cost, which makes the problem a shortest
path. The next pass shares each cost among the uses that the last one made. So popular strings
get cheaper, and rare ones die out. This is slope scaling (Kim and Pardalos, 1999).
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..._support.arrays import Bools, Floats, Ints
from ...kernels.model import FORMS, PAID
from ...kernels.paths import Encoding, cheapest_path
from ..local_search import narrowed
from ..presolve import Presolved
from .incumbent import Incumbent, chargeable, encode_at
from .opening import Guess

PASSES, LEAST_GAIN = 10, 0.01  # they end with one that gains less than this share of the cost
FINENESS = 256  # shares count so many parts of a unit of cost
MEMORY = 0.3  # the weight of earlier passes in a string's uses

# Under a budget, each string also pays the price of a place.
HOPE = 0.05  # the share of its occurrences that also count as uses, so that a string can come back
SHARING_PER_PLACE = 100  # strings that take part in the passes
LP_SHARE = 0.85  # of the first cover's cost: about the LP's value
# Each of these goes from its first value to its second as `Presolved.tightness` goes from 0 to 1.
# In a tight budget most strings are needed at any price, so the cover's size answers less to it.
FIRST_PRICE = 0.03, 0.45  # of the single tokens' cover, for each place; few strings come back
RESPONSE = 0.7, 1.5  # for 1% too many strings, the price rises by so many per cent
NEARLY_FITS = 1.3, 1.03  # times the budget


def scale_slopes(incumbent: Incumbent) -> None:
    """Without a budget."""
    presolved, least = incumbent.presolved, math.inf
    uses = np.maximum(presolved.census(by_weight=False)[0], 1)
    for _ in range(PASSES):
        path = _path_at_shares(presolved, uses, price=0.0)
        uses = _learned(presolved, uses, path)
        cover = presolved.encode_with(path.used)
        assert cover is not None  # the path is one
        if cover.cost < least:
            incumbent.consider(cover)
        if cover.cost > (1 - LEAST_GAIN) * least:
            return
        least = cover.cost


def fill_budget(incumbent: Incumbent) -> Guess | None:
    """Returns a guess at the LP's optimum, if it has one.

    It has none if the single tokens do not fit. The cover's size then hardly answers to the
    price, which climbs far too high and would set the LP's steps wrong for good.
    """
    presolved, singles = incumbent.presolved, incumbent.presolved.single_tokens()
    plain = encode_at(presolved, np.where(singles, 0, presolved.units.cap))
    if not incumbent.consider(plain) and presolved.problem.escape is not None:
        incumbent.offer(np.zeros_like(singles))
    per_place = min(plain.cost, presolved.units.cap) / max(presolved.model.budget, 1)
    price = _at_tightness(FIRST_PRICE, presolved) * per_place
    occurrences = presolved.census(by_weight=False)[0]
    few, kept = presolved, plain.used | singles | most_promising(presolved, SHARING_PER_PLACE)
    if 2 * np.count_nonzero(kept) < len(kept):  # with a large k, most strings are hopeless
        # The promising ones may all lie where the text repeats itself. A path has some everywhere.
        kept |= _path_at_shares(presolved, occurrences.clip(1), price).used
        few = replace(presolved, model=narrowed(presolved, kept, np.flatnonzero(kept)))
    else:
        kept[:] = True

    guess = None
    for cover, its_price in _ever_cheaper_covers(few, occurrences[kept], price):
        used = np.zeros_like(kept)
        used[kept] = cover.used
        incumbent.consider(cover._replace(used=used), pointers_of=few)
        guess = Guess(LP_SHARE * incumbent.cost, its_price)
    return guess if presolved.tightness <= 1 else None


def most_promising(presolved: Presolved, per_place: int) -> Bools:
    """A long string saves much at each use, but has many rivals that save nearly as much."""
    counts, lengths = presolved.census()
    return _greatest(counts * np.sqrt(lengths), per_place * presolved.model.budget)


def _ever_cheaper_covers(
    presolved: Presolved, occurrences: Floats, price: float
) -> Iterator[tuple[Encoding, float]]:
    """Each is within the budget, and comes with the `price` of a place that led to it."""
    budget, singles = presolved.model.budget, presolved.single_tokens()
    response, nearly_fits = (_at_tightness(each, presolved) for each in (RESPONSE, NEARLY_FITS))
    uses, least, was_over = occurrences, math.inf, None
    for _ in range(PASSES):
        path = _path_at_shares(presolved, uses.clip(1), price)
        before, crowding, is_over = least, path.size / max(budget, 1), path.size > budget
        cover = presolved.encode_with(_trimmed(presolved, path, singles) if is_over else path.used)
        if cover is not None and cover.size <= budget and cover.cost < least:
            least = cover.cost
            yield cover, price
        if crowding < nearly_fits and least > (1 - LEAST_GAIN) * before:
            return

        # At a price so low that one-off strings flood the budget, the good ones would die out.
        if np.count_nonzero(path.used & (occurrences == 1)) <= budget:
            uses = _learned(presolved, uses, path) + HOPE * occurrences
        if was_over is not None and was_over != is_over:  # the last step went too far
            response /= 2
        price, was_over = price * min(max(crowding, 0.5), 2) ** response, is_over


def _path_at_shares(presolved: Presolved, uses: Floats, price: float) -> Encoding:
    model, fineness = presolved.model, min(FINENESS, presolved.units.scale)
    presolved.team.checkpoint()
    share = (model.string_cost.astype(np.float32) + price) * fineness / uses
    fine = model._replace(cost=model.cost * fineness)
    path = cheapest_path(fine, chargeable(model, share), presolved.team)
    assert not isinstance(path, int)  # every string was usable
    return path


def _learned(presolved: Presolved, uses: Floats, path: Encoding) -> Floats:
    made = np.bincount(presolved.model.string[path.pointers], minlength=len(uses))
    return MEMORY * uses + (1 - MEMORY) * made.astype(np.float32)


def _trimmed(presolved: Presolved, cover: Encoding, singles: Bools) -> Bools:
    """A full budget: the fewest strings that leave no hole, and those that cover most text."""
    model = presolved.model
    text = presolved.text.position_weights()[cover.starts] * model.lengths(cover.pointers)
    covered = np.bincount(model.string[cover.pointers], text, minlength=len(cover.used))
    needed = min(singles, _irreplaceable(presolved, cover), key=np.count_nonzero)
    covered[needed], covered[PAID] = np.inf, -1
    return _greatest(covered, model.budget)


def _irreplaceable(presolved: Presolved, cover: Encoding) -> Bools:
    """The cover's single tokens, and its longer strings that those cannot spell."""
    model = presolved.model
    shortest = model.first[:-1].clip(max=len(model.form) - 1)  # the pointer at each position
    has_single = (np.diff(model.first) > 0) & (model.form[shortest] < 2 * FORMS)
    holes_before = np.append(0, np.cumsum(~(has_single & cover.used[model.string[shortest]])))
    lengths = model.lengths(cover.pointers)
    has_hole = holes_before[cover.starts + lengths] > holes_before[cover.starts]
    return model.strings_in(cover.pointers[has_hole | (lengths == 1)])


def _at_tightness(values: tuple[float, float], presolved: Presolved) -> float:
    return float(np.interp(presolved.tightness, (0, 1), values))


def _greatest(values: Floats | Ints, count: int) -> Bools:
    """A mask of so many of the positive values, at most."""
    positive = np.flatnonzero(values > 0)
    if (others := len(positive) - count) > 0:
        positive = positive[np.argpartition(values[positive], others - 1)[others:]]
    is_among = np.zeros(len(values), dtype=np.bool_)
    is_among[positive] = True
    return is_among
