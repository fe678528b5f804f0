"""Exact fractions from what people type, and the arithmetic of costs on a grid."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from numbers import Integral, Rational, Real

from ..errors import InputError

Number = int | float | str | Fraction | Decimal

MAX_DIGITS = 100
MAX_VALUES = 10_000
MAX_DENOMINATOR_BITS = 12_250  # 3,688 digits. Python will not write an integer of over 4,300


def to_fraction(value: object, name: str) -> Fraction:
    """A finite, non-negative number, exactly as written: 0.1 is 1/10, and "1/3" is accepted."""
    try:
        if isinstance(value, Rational):
            number = Fraction(int(value.numerator), int(value.denominator))
        elif "/" in (text := str(value)):
            number = Fraction(text.replace(" ", ""))
        else:
            # Decimal keeps the exponent apart, so 1e999999999 is never expanded.
            decimal = Decimal(text)
            far_out = abs(decimal.adjusted()) > MAX_DIGITS and not decimal.is_zero()
            number = Fraction(10**MAX_DIGITS if far_out else decimal)
    except (ValueError, ArithmeticError):
        raise InputError(
            f"{name} must be a finite number such as 0.5, 1/2 or 5e-1, not {value!r:.60}"
        ) from None
    if max(abs(number.numerator), number.denominator) >= 10**MAX_DIGITS:
        raise InputError(f"{name} is out of range: the limit is a fraction of {MAX_DIGITS} digits")
    if number < 0:
        raise InputError(f"{name} must not be negative, but is {value}")
    return number


def to_share(text: str, name: str) -> Fraction:
    """`1%` and `0.01` alike."""
    number = to_fraction(text.strip().removesuffix("%"), name)
    return number / 100 if text.strip().endswith("%") else number


def to_gap(value: Number) -> Fraction:
    """The share of the cost by which a bound may fall short: `0.01`, `"1%"` or a fraction."""
    return to_share(str(value), "the gap")


def to_seconds(time_limit: float | None) -> float:
    if time_limit is None:
        return math.inf
    if not isinstance(time_limit, Real) or not time_limit >= 0:
        raise InputError(f"the time limit must be a number of seconds, or inf, not {time_limit!r}")
    return float(time_limit)


def to_integer(value: object, name: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r:.60}")
    return int(value)


def step_of(costs: Iterable[Fraction]) -> Fraction:
    """The greatest fraction of which every cost is a multiple; 0 if all are 0."""
    numerator, denominator = 0, 1
    for cost in costs:
        numerator = math.gcd(numerator, cost.numerator)
        denominator = math.lcm(denominator, cost.denominator)
        if denominator.bit_length() > MAX_DENOMINATOR_BITS:
            raise InputError(
                "the costs' common denominator has over 3,500 digits: round them to some decimals"
            )
    return Fraction(numerator, denominator)


def common_divisor(costs: Iterable[Fraction]) -> Fraction:
    """As `step_of`, but never 0, so that one can divide by it."""
    return step_of(costs) or Fraction(1)


def round_up(value: Fraction, grid: Fraction) -> Fraction:
    """In integers, since a search does this after every round."""
    steps = -(-value.numerator * grid.denominator // (value.denominator * grid.numerator))
    return Fraction(steps * grid.numerator, grid.denominator)


def relative_gap(upper: Fraction, lower: Fraction) -> float:
    return float((upper - lower) / upper) if upper else 0.0


def plain_number(value: Fraction) -> int | float:
    """The nearest JSON number."""
    return value.numerator if value.denominator == 1 else float(value)


def to_fractions(values: str | Iterable[Number], name: str) -> list[Fraction]:
    """Distinct numbers in rising order. Text lists numbers and ranges, with commas between.

    A range is `FROM:TO:STEP`, `lin:FROM:TO:COUNT` or `log:FROM:TO:COUNT`.

    >>> [str(value) for value in to_fractions("0:1:1/2, log:1:10:3", "λ")]
    ['0', '1/2', '1', '79/25', '10']
    """
    if isinstance(values, str):
        items = [item.strip() for item in values.split(",") if item.strip()]
        if re.search(r"\d,0\d", values):
            raise InputError(f"commas separate values of {name}: for decimals, write 0.05")
        numbers = {number for item in items for number in _expand(item, name)}
    else:
        listed = values if isinstance(values, Iterable) else [values]
        numbers = {to_fraction(value, name) for value in listed}
    if not 1 <= len(numbers) <= MAX_VALUES:
        raise InputError(f"give from 1 to {MAX_VALUES:,} values of {name}")
    return sorted(numbers)


def _expand(item: str, name: str) -> list[Fraction]:
    match item.lower().split(":"):
        case [number]:
            return [to_fraction(number, name)]
        case [("lin" | "log") as scale, first, last, count] if count.strip().isdecimal():
            low, high = to_fraction(first, name), to_fraction(last, name)
            if not (low < high and 2 <= Decimal(count) <= MAX_VALUES):
                raise InputError(f"{item:.60} must rise, through 2 to {MAX_VALUES:,} values")
            if scale == "log" and low == 0:
                raise InputError(
                    f"a logarithmic range cannot start at 0: write 0,log:0.01:{last}:…"
                )
            return _spaced(low, high, int(count), logarithmic=scale == "log")
        case [first, last, stride] if first not in ("lin", "log"):
            low, high, step = (to_fraction(part, name) for part in (first, last, stride))
            if not (step > 0 and 0 <= (high - low) / step < MAX_VALUES):
                raise InputError(f"{item:.60} must rise, through at most {MAX_VALUES:,} values")
            return [low + step * index for index in range((high - low) // step + 1)]
    raise InputError(
        f"a range is FROM:TO:STEP, lin:FROM:TO:COUNT or log:FROM:TO:COUNT, not {item!r:.60}"
    )


def _spaced(low: Fraction, high: Fraction, count: int, logarithmic: bool) -> list[Fraction]:
    """Evenly spaced values, as the shortest decimals of three digits or more that stay apart."""
    shares = [Fraction(index, count - 1) for index in range(1, count - 1)]
    inner = [low * (high / low) ** t if logarithmic else low + (high - low) * t for t in shares]
    for digits in range(3, 18):
        values = [low, *(Fraction(f"{float(value):.{digits}g}") for value in inner), high]
        if all(before < after for before, after in pairwise(values)):
            break
    return values
