"""Exact fractions from what people type, and the arithmetic of costs on a grid."""

import math
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational

from .errors import InputError

Number = int | float | str | Fraction | Decimal

MAX_DIGITS = 100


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


def to_integer(value: object, name: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r:.60}")
    return int(value)


def common_divisor(values: Iterable[Fraction]) -> Fraction:
    """The greatest fraction of which every value is a multiple; 1 if all are zero."""
    distinct = set(values)
    numerator = math.gcd(*(value.numerator for value in distinct))
    return Fraction(numerator or 1, math.lcm(*(value.denominator for value in distinct)))


def round_up(value: Fraction, grid: Fraction) -> Fraction:
    return math.ceil(value / grid) * grid


def relative_gap(upper: Fraction, lower: Fraction) -> float:
    return float((upper - lower) / upper) if upper else 0.0


def plain_number(value: Fraction) -> int | float:
    """The nearest JSON number."""
    return value.numerator if value.denominator == 1 else float(value)
