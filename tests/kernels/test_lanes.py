"""Eight floats at once give what NumPy gives."""

import numba
import numpy as np
import pytest

from cfl_opt.kernels import lanes
from cfl_opt.kernels.lanes import LANES


@numba.njit
def doubled_above(values, low, high, level, out):
    loaded = lanes.load(values, low, high)
    kept = lanes.if_above(loaded, lanes.spread(level), lanes.add(loaded, loaded))
    lanes.store(out, low, kept)
    return lanes.total(lanes.multiply(kept, loaded))


@pytest.mark.parametrize("count", [0, 1, 5, LANES, LANES + 3])
def test_only_the_entries_in_range_count(count):
    values = np.random.default_rng(count).integers(-9, 9, 20).astype(np.float32)
    values[3 + count :] = np.nan  # which would spoil any sum that it got into
    out = np.full(20, -1, dtype=np.float32)
    total = doubled_above(values, np.uint64(3), np.uint64(3 + count), np.float32(-2), out)
    inside = np.nan_to_num(values[3 : 3 + LANES])
    kept = np.where(inside > -2, 2 * inside, 0)
    assert out.tolist() == [-1] * 3 + kept.tolist() + [-1] * (17 - LANES)
    assert total == kept @ inside
