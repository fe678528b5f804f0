"""A readable name for each column. No two columns share a name."""

from collections.abc import Sequence

from .._support.tables import show_string
from ..tokenizer import String


def feature_names(strings: Sequence[String], unit: str) -> list[str]:
    """The strings as tables show them, and then the column of uncovered tokens.

    >>> feature_names([("a", "b"), ("a b",)], "token")
    ['a b', '"a b"', '<uncovered>']
    """
    if unit == "token" and all(isinstance(token, str) for string in strings for token in string):
        unit = "word"  # with no integer to mistake it for, "7" needs no quotes
    names = [show_string(string, unit) for string in strings]
    uncovered = "<uncovered>"
    while uncovered in names:
        uncovered = f"<{uncovered}>"
    return [*names, uncovered]
