"""A readable name for each column. No two columns share a name."""

import json
import re
from collections.abc import Sequence

from .._support.tables import show_string
from ..core.tokenizer import String, Token

_ESCAPE = re.compile(r"\\(?:[\\nrt]|x[0-9a-f]{2}|u[0-9a-f]{4}|U00(?:0[0-9a-f]|10)[0-9a-f]{4})")
_SPELT_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s"]+')
_PYTHON_ESCAPE = re.compile(r"\\\\|\\(x[0-9a-f]{2}|U00(?:0[0-9a-f]|10)[0-9a-f]{4})")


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


def named_string(name: str, unit: str) -> String | None:
    r"""The string that has this name, or None if there is none. Bare digits are an integer.

    >>> named_string(r"a␣\n", "char"), named_string('a "b c" 7', "token")
    (('a', ' ', '\n'), ('a', 'b c', 7))
    """
    try:
        if unit == "token":
            string = tuple(map(_named_token, _SPELT_TOKEN.findall(name)))
        else:
            text = _ESCAPE.sub(_unescaped, name.replace("␣", " "))
            string = tuple(text) if unit == "char" else tuple(text.encode("latin-1"))
    except ValueError:
        return None
    # Where no token is an integer, text such as 007 has no quotes.
    spellings = {show_string(string, u) for u in ((unit, "word") if unit == "token" else (unit,))}
    return string if name in spellings else None


def _named_token(spelt: str) -> Token:
    if spelt.startswith('"'):  # JSON, in which what cannot be printed is then escaped as in Python
        return str(json.loads(_PYTHON_ESCAPE.sub(lambda m: _unescaped(m) if m[1] else m[0], spelt)))
    return int(spelt) if re.fullmatch("-?[1-9][0-9]*|0", spelt) else spelt


def _unescaped(escape: re.Match[str]) -> str:
    return escape[0].encode().decode("unicode_escape")
