"""The error for a tokeniser that can be counted, but not compared with a bound."""

from typing import NamedTuple

from ..errors import InputError


class TokenCount(NamedTuple):
    """A text's size in bytes, and in a tokeniser's tokens."""

    bytes: int
    tokens: int


class NoBoundError(InputError):
    """`audit` cannot compare this tokeniser's count with a bound.

    Attributes
    ----------
    reason : str
    count : (bytes, tokens) or None
        The size of the text, and the library's own count. It is None if the reason came to light
        in a text that can be read only once.
    held_out_by_input : dict
        The same for each held-out input, by its name.

    Examples
    --------
    >>> try:  # doctest: +SKIP
    ...     audit("google-bert/bert-base-uncased", ["to be"])
    ... except NoBoundError as error:
    ...     print(error.count.tokens)
    2
    """

    def __init__(
        self,
        reason: str,
        count: TokenCount | None = None,
        held_out_by_input: dict[str, TokenCount] | None = None,
    ) -> None:
        super().__init__(reason)
        self.reason, self.count, self.held_out_by_input = reason, count, held_out_by_input or {}

    def __str__(self) -> str:
        counted = f". It makes {self.count.tokens:,} tokens of the text" if self.count else ""
        return f"this tokeniser cannot be judged fairly: {self.reason}{counted}"
