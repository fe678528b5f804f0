"""From text to tokens, and back."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

import regex

from ..errors import InputError

Token = str | int
String = tuple[Token, ...]

UNITS = ("word", "char", "byte", "token")
GPT2_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
# Soft hyphens, joiners, marks of direction and the like. Only in a script that has no spaces does
# a zero-width space stand between words.
_UNSPACED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\p{Han}\p{Hiragana}\p{Katakana}ー]"
_INVISIBLE = regex.compile(
    rf"[\p{{Cf}}&&\p{{Default_Ignorable_Code_Point}}]"
    rf"(?<!{_UNSPACED}\u200b)(?!(?<=\u200b){_UNSPACED})",
    regex.V1,
)


def token_order(token: Token) -> tuple[bool, Token]:
    """A sort key under which integers and text can be mixed."""
    return isinstance(token, str), token


def spaces_tell_apart(vocabulary: Sequence[Token]) -> bool:
    """Whether these tokens, written between spaces, can be read back."""
    spelt = set(map(str, vocabulary))
    return len(spelt) == len(vocabulary) and all(text.split() == [text] for text in spelt)


@dataclass(frozen=True)
class Tokenizer:
    """Every setting needed to split new text alike. `token` marks input that came tokenised."""

    unit: str = "word"
    lowercase: bool = True  # words only: characters and bytes keep everything
    # The text was sequences, put in upper case as they were read. So are lists of its strings.
    folds_sequences: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        if self.unit not in UNITS:
            raise InputError(f"unit must be word, char or byte, not {self.unit!r:.60}")

    @classmethod
    def for_text(cls, unit: str, lowercase: bool) -> "Tokenizer":
        """`lowercase` is dropped where it has no effect, so that equal tokenizers compare equal."""
        return cls(unit, lowercase or unit != "word")

    def split(self, text: str | bytes) -> Sequence[Token]:
        """The tokens of a text. Words leave out invisible format characters, and are in NFC."""
        if self.unit == "byte" and isinstance(text, bytes):
            return text
        if not isinstance(text, str):
            raise InputError(f"a text must be a str, not {type(text).__name__}")
        if self.unit == "byte":
            return text.encode("utf-8", "surrogatepass")
        if self.unit == "char":
            return text
        if self.unit == "token":
            raise InputError("this corpus came tokenised, so new text must be given as tokens too")
        if not text.isascii():
            text = _INVISIBLE.sub("", text)
        return _WORD.findall(unicodedata.normalize("NFC", text.lower() if self.lowercase else text))

    def join(self, tokens: Sequence[Token]) -> str | bytes:
        """The text itself for characters and bytes; otherwise the tokens between single spaces."""
        if self.unit == "byte":
            return bytes(map(int, tokens))
        return ("" if self.unit == "char" else " ").join(map(str, tokens))

    def can_produce(self, token: object) -> bool:
        """Whether this is a value that a token of this unit can have."""
        if self.unit == "byte":
            return type(token) is int and 0 <= token < 256
        if self.unit == "token":
            return type(token) in (str, int)
        return isinstance(token, str) and (self.unit == "word" or len(token) == 1)

    def to_json(self) -> dict[str, str | bool]:
        """The `tokenizer` field of our files."""
        if self.unit == "word":
            return {"unit": self.unit, "lowercase": self.lowercase}
        return {"unit": self.unit}
