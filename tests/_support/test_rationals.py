from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from cfl_opt import InputError
from cfl_opt._support.rationals import common_divisor, round_up, to_fraction, to_fractions


@pytest.mark.parametrize(
    "typed", ["0.1", "1/10", "1e-1", " .1 ", "1 / 10", 0.1, np.float32(0.1), Decimal("0.1")]
)
def test_a_number_means_what_was_typed(typed):
    assert to_fraction(typed, "λ") == Fraction(1, 10)


@pytest.mark.parametrize("typed", ["", "x", "0,5", "1/0", "nan", float("inf"), -1, "1e999999999"])
def test_bad_numbers(typed):
    with pytest.raises(InputError, match="λ"):
        to_fraction(typed, "λ")


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("4, 1/2,5e-1,", "1/2 4"),
        ("0,1,8", "0 1 8"),
        ("0,1", "0 1"),
        ("0:0.3:0.1", "0 0.1 0.2 0.3"),
        ("1:2:0.4", "1 1.4 1.8"),
        ("lin:0:1:4", "0 0.333 0.667 1"),
        ("lin:1000:1001:3", "1000 1000.5 1001"),
        ("0,log:1/4:4:5", "0 0.25 0.5 1 2 4"),
        ("log:0.1:10:5", "0.1 0.316 1 3.16 10"),
        (np.array([2, 0.1]), "0.1 2"),
        (3, "3"),
    ],
)
def test_lists_and_ranges(typed, values):
    assert to_fractions(typed, "λ") == [Fraction(value) for value in values.split()]


@pytest.mark.parametrize(
    "typed",
    ["", [], "0,05", "1:2", "2:1:1", "0:1:0", "0:1:1e-9", "log:0:1:5", "lin:0:1:1", "log:1:2"],
)
def test_bad_lists(typed):
    with pytest.raises(InputError):
        to_fractions(typed, "λ")


def test_grid_arithmetic():
    assert common_divisor([Fraction(3, 2), Fraction(9, 4), Fraction(0)]) == Fraction(3, 4)
    assert common_divisor([Fraction(0)]) == 1
    assert [round_up(Fraction(n, 4), Fraction(1, 2)) * 2 for n in (2, 3, 4)] == [1, 2, 2]
