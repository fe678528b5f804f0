"""Special tokens, and which of them ends a text or pads it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..errors import InputError

_USUAL_END = re.compile(r"</s>|[<\[]\|?(eos|end|end_?of_?text)\|?[>\]]", re.I)
_USUAL_PAD = re.compile(r"[<\[]\|?pad(ding)?\|?[>\]]", re.I)


class SpecialTokens(NamedTuple):
    """All special `tokens` in the order of their ids, and the two that have a role."""

    tokens: tuple[str, ...]
    eos: str | None
    pad: str | None


def to_special_tokens(given: Iterable[str], eos: str | None, pad: str | None) -> SpecialTokens:
    """A role that is not given goes to a token with a usual name. The end token can pad too."""
    tokens = () if isinstance(given, str) else (*given, *(t for t in (eos, pad) if t is not None))
    if isinstance(given, str) or not all(isinstance(token, str) for token in tokens):
        raise InputError('special tokens must be a list of str, such as ["<|endoftext|>"]')
    for token in tokens:
        if len(spelt := token.encode(errors="ignore")) < 2 or spelt.decode() != token:
            raise InputError(f"a special token must be text of two or more bytes, not {token!r}")
    eos = eos or next(filter(_USUAL_END.fullmatch, tokens), None)
    pad = pad or next(filter(_USUAL_PAD.fullmatch, tokens), eos)
    return SpecialTokens(tuple(dict.fromkeys(tokens)), eos, pad)
