"""A document's weight, as spreadsheets and statistics programs write whole numbers."""

import re
from decimal import Decimal

from ..errors import InputError

_PLAIN = re.compile(r"\d+([.,]\d*)?(e[+-]?\d{1,2})?", re.IGNORECASE)
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
# Thousands, or lakhs, set apart by one mark; then perhaps decimals, after another.
_GROUPED = re.compile(r"([1-9]\d{0,2}([.,'’\s])(?:\d{2,3}\2)*\d{3})((?!\2)[.,]\d+)?")


def to_weight(value: object) -> int:
    """Read a cell of a table, or a field of JSON, as a whole number of at least 1.

    Parameters
    ----------
    value : object
        Text or a number.

    Returns
    -------
    int

    Raises
    ------
    InputError
        If it is no such number, or if its one mark could be decimal or could set thousands apart.

    Examples
    --------
    >>> [to_weight(cell) for cell in (" 3", "3,00", "1e+05", "1,234,567", "1 234")]
    [3, 3, 100000, 1234567, 1234]
    """
    text = "" if value is None else str(value).strip().removeprefix("+")
    if isinstance(value, str) and _AMBIGUOUS.fullmatch(text):
        raise InputError(
            f"the weight {text!r} is ambiguous, since {text[-4]!r} may mark thousands or "
            "decimals: save the column as plain whole numbers"
        )
    if isinstance(value, str) and (grouped := _GROUPED.fullmatch(text)):
        text = grouped[1].replace(grouped[2], "") + (grouped[3] or "")
    number = Decimal(text.replace(",", ".")) if len(text) < 100 and _PLAIN.fullmatch(text) else 0
    if number < 1 or number != int(number):
        found = f"not {value!r:.40}" if text else "but it is missing"
        raise InputError(f"a weight must be a whole number of at least 1, {found}")
    return int(number)
