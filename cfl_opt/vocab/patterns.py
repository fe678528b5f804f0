"""The regular expressions by which published tokenisers split text into words."""

import warnings

import regex

from ..core.tokenizer import GPT2_PATTERN
from ..errors import InputError
from .counting import Words

# Each means the same to `regex`, `tokenizers` and `tiktoken`, which `{1,3}+` would not.
_ENDING = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_NUMBER, _SIGNS = r"\p{N}{1,3}", r" ?[^\s\p{L}\p{N}]+"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_WORDS = rf"{_ENDING}|{_LEAD}\p{{L}}+|{_NUMBER}|{_SIGNS}[\r\n]*"
_CASED_WORDS = f"{_LEAD}{_UPPER}*{_LOWER}+{_ENDING}?|{_LEAD}{_UPPER}+{_LOWER}*{_ENDING}?"

NAMED: dict[str, str | None] = {
    **dict.fromkeys(["gpt2", "r50k", "p50k"], GPT2_PATTERN),
    **dict.fromkeys(["gpt4", "cl100k"], rf"{_WORDS}|\s++$|{_SPACES}"),
    **dict.fromkeys(["gpt4o", "o200k"], rf"{_CASED_WORDS}|{_NUMBER}|{_SIGNS}[\r\n/]*|{_SPACES}"),
    "llama3": f"{_WORDS}|{_SPACES}",
    "none": None,
}
NAMES = "gpt2, gpt4 (cl100k), gpt4o (o200k), llama3 and none"


def plain_name(name: str) -> str:
    """`gpt4` for `GPT-4`, and `cl100k` for `cl100k_base`."""
    return regex.sub(r"[-_ ](base)?", "", name.lower())


def to_pattern(given: str | None) -> str | None:
    """The pattern of this name, or else the regular expression itself."""
    if given is not None and not (isinstance(given, str) and given):
        raise InputError(f"the pattern must be a name or a regular expression, not {given!r:.60}")
    return given and NAMED.get(plain_name(given), given)


def warn_if_unmatched(pattern: str | None, words: Words) -> None:
    """A mistyped name is a regular expression too, but one that splits nothing."""
    if pattern and not any(map(regex.compile(pattern).search, [*words.sample, *words.counts])):
        warnings.warn(
            f"the pattern {pattern:.60} matches nothing, so each document is one word. The "
            f"patterns with names are {NAMES}",
            stacklevel=3,
        )
