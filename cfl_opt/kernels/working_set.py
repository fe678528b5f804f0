"""Pick the few pointers, strings and cuts that are in use, or nearly so, at the present prices."""

from typing import NamedTuple

import numpy as np

from .._support.arrays import Floats, Ints
from .jit import helper, kernel, signed, unsigned
from .lanes import LANES
from .model import ALWAYS_IN, IN, UNDECIDED, WHOLE, Cuts, Model, Point, Scaling, length_of
from .prices import add_up

ABSENT = -1  # the group of a string that stays at z = 0; ALWAYS_IN is that of one held at z = 1
JOINING = 1  # the w of a pointer that joins the working set, whose members are those with w > 0
WIDTH = 0.3  # typical prices: a reduced cost below this earns a place
STRING_WIDTH = 0.15  # the same for a string, as a share of the budget's price
SAFE_SURPLUS = 1.5  # a string whose surplus is this many times its cost is held at z = 1
SHORT = 8  # tokens: of longer pointers with no z, which are many and alike, only the best joins
NEARLY_TIGHT = 0.1  # the slack up to which a cut with no price takes part
CUT_WEIGHT = 0.3  # rows of cuts are long, and at full weight would shorten every step they touch
BUDGET_WEIGHT = 0.5  # and so is the budget's
OWN_WEIGHT = 0.3  # of its price, at least: a budget can make a rare token very dear
SUM_ERROR = 2.0**-53  # of a sum of floats: the most that one more addition loses
AHEAD = 48  # spans: how early the far load of a variable begins
SIZE_CLASSES = 16
CHUNK = 4096  # pointers whose arrays stay in the cache through a primal step
POINTERS, GROUPS, CHUNKS, ROWS, PLACES = range(5)  # the entries of `WorkingSet.sizes`


class WorkingSet(NamedTuple):
    """A smaller LP. A *group* is a string whose z may move, with its pointers.

    A step needs the pointers in two orders. As *variables* they are sorted by group, and followed
    by each group's z. As *spans* they follow the text, and `slot` leads to the variable.
    Every array has room for the whole model; only the pages that get written take memory.
    """

    sizes: Ints
    # Strings and groups
    group_of: Ints
    first: Ints  # group g has the variables first[g] up to first[g + 1]
    chunks: Ints  # the variable and the group with which each chunk begins
    # Variables
    cost: Floats
    value: Floats
    inverse_step: Floats  # the reciprocal of the step size
    anchor: Floats
    trial: Floats  # before a primal step, its gain at the prices; after it, the reflected value
    # Spans
    block_first: Ints  # block b has the spans block_first[b] up to block_first[b + 1]
    start: Ints
    length: Ints
    slot: Ints
    # Rows, which are indexed like `Point.dual`
    dual_step: Floats
    dual_anchor: Floats
    rows: Cuts  # the cuts that take part
    row_origin: Ints  # where each has its price
    variable_of: Ints  # for each pointer and then each string of the model; empty without cuts

    @classmethod
    def empty(cls, model: Model, cuts: Cuts) -> "WorkingSet":
        pointers, strings, rows = len(model.length_kind), len(model.string_cost), len(cuts.demand)
        variables, duals = pointers + strings + LANES, model.tokens + 1 + rows
        return cls(
            sizes=np.zeros(5, dtype=np.int64),
            group_of=np.empty(strings, dtype=np.int32),
            first=np.empty(strings + 2, dtype=np.uint32),
            chunks=np.empty((pointers // CHUNK + 4, 2), dtype=np.uint32),
            cost=np.empty(variables, dtype=np.float32),
            value=np.empty(variables, dtype=np.float32),
            inverse_step=np.empty(variables, dtype=np.float32),
            anchor=np.empty(variables, dtype=np.float32),
            trial=np.empty(variables, dtype=np.float32),
            block_first=np.empty(len(model.blocks), dtype=np.uint32),
            start=np.empty(pointers + 1, dtype=np.uint32),
            length=np.empty(pointers + 1, dtype=np.uint16),
            slot=np.empty(pointers + AHEAD, dtype=np.uint32),
            dual_step=np.empty(duals, dtype=np.float32),
            dual_anchor=np.empty(duals, dtype=np.float32),
            rows=Cuts.empty(rows, len(cuts.variable) + 1),
            row_origin=np.empty(rows, dtype=np.uint32),
            variable_of=np.empty(pointers + strings if rows else 0, dtype=np.int32),
        )


class Scratch(NamedTuple):
    """Room for what kernels need only while they run."""

    integers: Ints  # for each position of a block
    reals: Floats  # the same
    allowance: Floats  # for each string
    groups: Ints  # three rows of those
    z: Floats  # for each group
    unsettled: Ints  # a list of groups
    caps: Floats  # for each pointer of a chunk

    @classmethod
    def empty(cls, model: Model) -> "Scratch":
        positions, strings = model.longest_block + 1, len(model.string_cost)
        return cls(
            integers=np.empty(positions, dtype=np.int64),
            reals=np.empty(positions, dtype=np.float64),
            allowance=np.empty(strings, dtype=np.float32),
            groups=np.empty((3, strings + SIZE_CLASSES + 2), dtype=np.uint32),
            z=np.empty(strings + 1, dtype=np.float32),
            unsettled=np.empty(strings + 1, dtype=np.uint32),
            caps=np.empty(CHUNK + model.tokens + LANES, dtype=np.float32),
        )


@kernel
def choose_strings(
    model: Model, scaling: Scaling, point: Point, work: WorkingSet, allowance: Floats
) -> None:
    """A string's `allowance` is how far from worth using a pointer of it may be, and still join."""
    status, z, group_of = point.status, point.z, work.group_of
    mu, groups, places = point.dual[len(model.first) - 1], 1, model.budget + 1
    width = max(WIDTH * scaling.least, STRING_WIDTH * mu)
    for s in range(len(status)):
        own, loss = model.string_cost[s] + mu, point.margin[s] + mu
        is_safe = z[s] >= 1 and own - loss > SAFE_SURPLUS * own + width
        group_of[s], allowance[s] = ABSENT, -1
        if status[s] == IN or (status[s] == UNDECIDED and is_safe):
            group_of[s], allowance[s], z[s], places = ALWAYS_IN, WIDTH, 1, places - 1
        elif status[s] != UNDECIDED:
            z[s] = 0
        elif z[s] > 0 or loss < width:
            group_of[s], groups = groups, groups + 1
            allowance[s] = WIDTH * min(1, max(0, 1 - loss / width))
    work.sizes[GROUPS], work.sizes[PLACES] = groups, places


@kernel
def choose_pointers(
    model: Model,
    scaling: Scaling,
    point: Point,
    bonus: Ints,
    allowance: Floats,
    blocks: Ints,
    potential: Floats,
) -> None:
    """Leave w > 0 on the members of the working set in some blocks, and on no other pointer."""
    first, length_kind, string, cost = model.first, model.length_kind, model.string, model.cost
    w = point.w
    for block in range(len(blocks) - 1):
        low, size = blocks[block], blocks[block + 1] - blocks[block]
        add_up(point.dual, low, size, potential)
        for j in range(size):
            cost_offset, typical = model.cost_offset[low + j], scaling.typical[low + j]
            best, least_loss = -1, WIDTH * typical
            for p in range(first[low + j], first[low + j + 1]):
                length, allowed = length_of(length_kind[p]), allowance[string[p]]
                loss = cost[cost_offset + length_kind[p]] + potential[j] - potential[j + length]
                loss -= bonus[p] / scaling.scale if len(bonus) else 0
                is_near = max(0, loss) < allowed * typical
                if length > SHORT and string[p] == ALWAYS_IN:
                    is_near = False
                    if loss < least_loss and w[p] == 0:
                        best, least_loss = signed(p), loss
                w[p] = max(w[p] * (allowed >= 0), JOINING * is_near)
            if best >= 0:
                w[best] = JOINING


@kernel
def lay_out(
    model: Model, scaling: Scaling, cuts: Cuts, point: Point, work: WorkingSet, scratch: Scratch
) -> None:
    """Fill in the working set of the chosen strings and pointers.

    Step sizes are reciprocals of row and column sums (Pock and Chambolle, 2011).
    """
    tokens, groups = len(model.first) - 1, work.sizes[GROUPS]
    pointers = work.sizes[POINTERS] = _list_spans(model, point.w, work)
    _order_groups(work, scratch.groups)
    _cut_into_chunks(work)
    for block in range(len(model.blocks) - 1):
        _size_steps(model, scaling, point.dual, work, block, scratch)

    # Strings that are only held at z = 1 count as takers. At a low μ they can leave no place at
    # all, and an overfill measured against the rest would send μ far past its value.
    mu, taken, undecided = point.dual[tokens], 0.0, model.budget + 1
    for s in range(len(point.z)):
        taken += point.z[s] * (point.status[s] == UNDECIDED)
        undecided -= point.status[s] == IN
    overfill = max(1.0, taken / max(1, undecided))  # shows that μ is far too low
    can_bind = groups > work.sizes[PLACES] + 1 or mu > 0
    budget_step = BUDGET_WEIGHT * max(_size_of(scaling, mu), scaling.least) * overfill * can_bind
    most_excess = groups + max(0, -work.sizes[PLACES])  # so one step adds at most `budget_step`
    work.dual_step[tokens] = budget_step / most_excess
    for s in range(len(point.z)):
        if work.group_of[s] != ABSENT:
            own = pointers + work.group_of[s]
            work.cost[own], work.value[own] = model.string_cost[s], point.z[s]
            work.inverse_step[own] = budget_step
    work.sizes[ROWS] = _list_cuts(cuts, point, work) if len(cuts.demand) else 0


@helper
def _size_of(scaling: Scaling, price: float) -> float:
    """Capped, for where an LP has no solution, prices that set their own steps would overflow."""
    return min(abs(price), scaling.ceiling / scaling.scale)


@helper
def _list_spans(model: Model, w: Ints, work: WorkingSet) -> int:
    """Each span's `slot` holds its group for now, its `length` its kind too, and `trial` its w."""
    kept = 0
    for block in range(len(model.blocks) - 1):
        work.block_first[block] = kept
        for start in range(model.blocks[block], model.blocks[block + 1]):
            for p in range(model.first[start], model.first[start + 1]):
                # Written in any case and kept by counting, since a branch here is mispredicted.
                work.start[kept], work.length[kept] = start, model.length_kind[p]
                work.slot[kept], work.trial[kept] = model.string[p], w[p]
                kept += w[p] > 0
    work.block_first[len(model.blocks) - 1] = kept
    for span in range(kept):
        work.slot[span] = work.group_of[work.slot[span]]
    return kept


@helper
def _order_groups(work: WorkingSet, scratch: Ints) -> None:
    """Number the groups by size, so that the processor can predict the loops over each."""
    groups, first, slot = work.sizes[GROUPS], work.first, work.slot
    size, place, classes = scratch[0], scratch[1], scratch[2]
    for group in range(groups):
        size[group] = 0
    for span in range(work.sizes[POINTERS]):
        size[slot[span]] += 1
    for size_class in range(SIZE_CLASSES + 2):
        classes[size_class] = 0
    for group in range(1, groups):
        classes[min(size[group], SIZE_CLASSES) + 1] += 1
    for size_class in range(SIZE_CLASSES):
        classes[size_class + 1] += classes[size_class]
    first[0], first[1], place[ALWAYS_IN] = 0, size[ALWAYS_IN], ALWAYS_IN
    for group in range(1, groups):
        size_class = min(size[group], SIZE_CLASSES)
        place[group] = classes[size_class] = classes[size_class] + 1
        first[place[group] + 1] = size[group]
    for group in range(groups):
        first[group + 1] += first[group]
    cursor = size
    for group in range(groups):
        cursor[group] = first[place[group]]
    for span in range(work.sizes[POINTERS]):
        group = slot[span]
        slot[span], cursor[group] = cursor[group], cursor[group] + 1
    for s in range(len(work.group_of)):
        if work.group_of[s] != ABSENT:
            work.group_of[s] = place[work.group_of[s]]


@helper
def _cut_into_chunks(work: WorkingSet) -> None:
    """A chunk has whole groups, but for ALWAYS_IN, whose pointers do not depend on each other."""
    first, chunks, groups, count = work.first, work.chunks, work.sizes[GROUPS], 0
    for variable in range(0, max(1, first[1]), CHUNK):
        chunks[count, 0], chunks[count, 1], count = variable, 1, count + 1
    for group in range(1, groups):
        if first[group] >= chunks[count - 1, 0] + CHUNK:
            chunks[count, 0], chunks[count, 1], count = first[group], group, count + 1
    chunks[count, 0], chunks[count, 1], work.sizes[CHUNKS] = first[groups], groups, count


@helper
def _size_steps(
    model: Model, scaling: Scaling, dual: Floats, work: WorkingSet, block: int, scratch: Scratch
) -> None:
    """Fill in a block's variables and cover rows. Each row has a weight, which is a price."""
    low, weight = unsigned(model.blocks[block]), work.dual_step
    size, sums, rise = unsigned(model.blocks[block + 1]) - low, scratch.reals, scratch.integers
    for j in range(size):
        own_size = _size_of(scaling, dual[low + j])
        weight[low + j] = max(scaling.typical[low + j], OWN_WEIGHT * own_size)
        rise[j] = 0  # how many more pointers cover this token than the one before
    add_up(weight, signed(low), signed(size), sums)
    for span in range(unsigned(work.block_first[block]), unsigned(work.block_first[block + 1])):
        own, start, length_kind = work.slot[span], work.start[span] - low, work.length[span]
        length = work.length[span] = length_of(length_kind)
        end, work.value[own] = start + unsigned(length), work.trial[span] / np.float32(WHOLE)
        work.cost[own] = model.cost[model.cost_offset[work.start[span]] + length_kind]
        # After a far heavier document, the difference of two sums can come out too small.
        work.inverse_step[own] = sums[end] - sums[start] + length * SUM_ERROR * sums[end]
        rise[start] += 1
        rise[end] -= 1
    degree = 0
    for j in range(size):
        degree += rise[j]
        weight[low + j] /= np.float32(max(degree, 1))


@helper
def _list_cuts(cuts: Cuts, point: Point, work: WorkingSet) -> int:
    """Those that have a price or are nearly tight, with the paid strings moved to the right."""
    rows, before, count = work.rows, len(point.dual) - len(cuts.demand), 0
    paid, rows.first[0] = work.sizes[POINTERS] + ALWAYS_IN, 0
    _number_variables(point.w, work)
    for cut in range(len(cuts.demand)):
        low = listed = kept = unsigned(rows.first[count])
        for entry in range(unsigned(cuts.first[cut]), unsigned(cuts.first[cut + 1])):
            own = rows.variable[listed] = work.variable_of[cuts.variable[entry]]
            rows.coefficient[listed] = cuts.coefficient[entry]
            listed += unsigned(own != ABSENT)  # which most are
        demand, supply, degree = cuts.demand[cut], np.float32(0), np.float32(0)
        for entry in range(low, listed):
            variable, coefficient = rows.variable[entry], rows.coefficient[entry]
            if variable == paid:
                demand -= coefficient
                continue
            rows.variable[kept], rows.coefficient[kept] = variable, coefficient
            supply, degree = supply + coefficient * work.value[variable], degree + abs(coefficient)
            kept += unsigned(1)
        weight = CUT_WEIGHT * cuts.typical[cut]
        if point.dual[before + cut] == 0 and (demand <= 0 or supply > demand + NEARLY_TIGHT):
            continue
        for entry in range(low, kept):
            work.inverse_step[rows.variable[entry]] += weight * abs(rows.coefficient[entry])
        work.dual_step[before + cut], work.row_origin[count] = weight / max(degree, 1), before + cut
        rows.first[count + 1], rows.demand[count] = kept, demand
        count += 1
    return count


@helper
def _number_variables(w: Ints, work: WorkingSet) -> None:
    span = unsigned(0)
    for p in range(len(w)):
        work.variable_of[p] = (work.slot[span] + 1) * (w[p] > 0) + ABSENT
        span += unsigned(w[p] > 0)
    for s in range(len(work.group_of)):
        group = work.group_of[s]
        work.variable_of[len(w) + s] = ABSENT if group == ABSENT else work.sizes[POINTERS] + group


@kernel
def store(model: Model, work: WorkingSet, point: Point) -> float:
    """Copy the working set's values back, and return the Lagrangian, cost · x + dual · (b − Ax).

    That is no bound, but it nears the LP's value long before one does.
    """
    tokens, pointers, rows = len(model.first) - 1, work.sizes[POINTERS], work.rows
    mu = np.float64(point.dual[tokens])
    total = -mu * work.sizes[PLACES]
    span, work.slot[pointers] = unsigned(0), 0
    for p in range(len(point.w)):  # with no branch, which would be mispredicted
        is_member, parts = point.w[p] > 0, work.value[work.slot[span]] * np.float32(WHOLE)
        point.w[p], span = np.uint16(np.rint(parts)) * is_member, span + unsigned(is_member)
    for j in range(tokens):
        total += point.dual[j]
    for own in range(pointers):
        total += np.float64(work.cost[own] - work.trial[own]) * work.value[own]
    for s in range(len(point.z)):
        if work.group_of[s] == ALWAYS_IN:
            total += model.string_cost[s]
        elif work.group_of[s] != ABSENT:
            point.z[s] = work.value[pointers + work.group_of[s]]
            total += (model.string_cost[s] + mu) * point.z[s]
    for row in range(work.sizes[ROWS]):
        price = np.float64(point.dual[work.row_origin[row]])
        total += price * rows.demand[row]
        for entry in range(rows.first[row], rows.first[row + 1]):
            total -= price * rows.coefficient[entry] * work.value[rows.variable[entry]]
    return float(total)
