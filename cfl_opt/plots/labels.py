"""Users' text as pages and pictures show it: as it was typed, and in its own direction."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from .._support.tables import printable, show_string
from ..core.corpus import Corpus
from ..core.tokenizer import String, Token

# Unicode's isolates, which no label holds otherwise, enclose what is spelt out.
OPEN, CLOSE = "\N{LEFT-TO-RIGHT ISOLATE}", "\N{POP DIRECTIONAL ISOLATE}"
JOINERS = {"\u200c": "ZWNJ", "\u200d": "ZWJ"}  # Persian words and emoji are spelt with these
MARKS = {"L": "\N{LEFT-TO-RIGHT MARK}", "R": "\N{RIGHT-TO-LEFT MARK}"}
SAMPLE_TOKENS = 1000
RIGHT_TO_LEFT = frozenset({"R", "AL"})  # Unicode's classes of Hebrew and of Arabic letters


@lru_cache(maxsize=4096)  # a page shows the same strings again and again
def label(string: String, unit: str) -> str:
    r"""A string as typed. Only what cannot be seen is spelt out, such as a byte of no character.

    >>> print(plain(label(tuple("é\\ é".encode()[:-1]), "byte")))
    é\␣\xc3
    """
    if unit == "byte":
        text = bytes(map(int, string)).decode(errors="surrogateescape")
    elif unit == "char":
        text = "".join(map(str, string))
    else:
        return " ".join(_token(token, unit) for token in string)
    return as_typed(text, "␣", are_bytes=unit == "byte").replace(" ", "␣")


def as_typed(text: str, reserved: str = "", are_bytes: bool = False) -> str:
    """The `reserved` character has a meaning in labels, so it is spelt out too."""
    if text.isprintable() and not (reserved and reserved in text):
        return text
    has_letters = any(c.isprintable() and c != " " for c in text)  # for a joiner to join

    def shown(character: str) -> str:
        if character != reserved and character.isprintable():
            return character
        if character in JOINERS and has_letters:
            return character
        return OPEN + _spelt_out(character, are_bytes) + CLOSE

    return "".join(map(shown, text))


def plain(label: str) -> str:
    """A label for where nothing can be slanted."""
    return label.replace(OPEN, "").replace(CLOSE, "")


def _spelt_out(character: str, are_bytes: bool) -> str:
    if are_bytes and "\udc80" <= character <= "\udcff":  # how decoding keeps a stray byte
        return f"\\x{ord(character) & 0xFF:02x}"
    if are_bytes and "\x80" <= character <= "\xff":  # which is two bytes
        return f"\\u{ord(character):04x}"
    return (JOINERS | {"␣": r"\u2423", '"': r"\""}).get(character) or printable(character)


def _token(token: Token, unit: str) -> str:
    """In quotes where a terminal would use them, but for the sake of a joiner."""
    if isinstance(token, int) or show_string((token,), unit) == token:
        return str(token)
    visible = "".join(character for character in token if character not in JOINERS)
    quote = "" if show_string((visible,), unit) == visible else '"'
    return quote + as_typed(token, '"') + quote


def reads_right_to_left(corpus: Corpus, document: int) -> bool:
    """Whether most of a document's letters are of a script such as Arabic or Hebrew.

    The first letter alone, which browsers go by, would misjudge Arabic that opens with "BBC".
    """
    start, end = corpus.offsets[document : document + 2].tolist()
    text = corpus.tokenizer.join(corpus.string_at(start, min(end - start, SAMPLE_TOKENS)))
    text = text.decode(errors="ignore") if isinstance(text, bytes) else text
    classes = Counter(map(unicodedata.bidirectional, text))
    return sum(classes[name] for name in RIGHT_TO_LEFT) > classes["L"]


def has_right_to_left(text: str) -> bool:
    """Whether any letter is of such a script."""
    return not RIGHT_TO_LEFT.isdisjoint(map(unicodedata.bidirectional, text))


def isolated(label: str) -> str:
    """A label for use in an English line, whose numbers and punctuation it must not reverse."""
    return MARKS["L"] + label + MARKS["L"] if has_right_to_left(label) else label


@lru_cache(maxsize=4096)
def edge_marks(label: str, direction: str) -> tuple[str, str]:
    """Marks that tie a space or a sign at either end of a box to the letter beside it.

    Without them, it would take the `direction` of its line, and come away from its box.
    """
    kinds = "".join(map(_kind, re.sub(f"{OPEN}.*?{CLOSE}", " ", label)))
    other = "L" if direction == "rtl" else "R"
    first, last = re.match(f"[ ,]+{other}", kinds), re.search(f"{other}~*[ ,][ ,~]*$", kinds)
    return MARKS[other] if first else "", MARKS[other] if last else ""


def levels(tokens: Sequence[Token], are_characters: bool, right_to_left: bool) -> list[int]:
    """Each token's level, as in Unicode's bidirectional algorithm: odd ones run right to left.

    A number or an English phrase inside Arabic is one level deeper than the Arabic.
    """
    base = "R" if right_to_left else "L"
    kinds = base + "".join(_kind(str(token)) for token in tokens) + base
    kinds = re.sub("(.)(~+)", lambda run: run[1] * len(run[0]), kinds)  # a mark follows its letter
    kinds = re.sub("(?<=1),(?=1)", "1", kinds).replace(",", " ")  # as in 3.14
    kinds = re.sub("L[^R]*", lambda run: run[0].replace("1", "L"), kinds)
    kinds = re.sub("(?<=L) +(?=L)", lambda run: "L" * len(run[0]), kinds)
    kinds = re.sub("(?<=[R1]) +(?=[R1])", lambda run: "R" * len(run[0]), kinds)
    level = {"R": 1, "L": 2 * right_to_left, "1": 1 + are_characters, " ": int(right_to_left)}
    return [level[kind] for kind in kinds[1:-1]]


def left_to_right(line_levels: Sequence[int]) -> list[int]:
    """The places of one line's tokens, in the order in which they are drawn."""
    order = list(range(len(line_levels)))
    for least in (2, 1):
        runs = groupby(order, [level >= least for level in line_levels].__getitem__)
        order = [place for is_deep, run in runs for place in list(run)[:: -1 if is_deep else 1]]
    return order


def _kind(token: str) -> str:
    """By its first letter, or else one of: digit, separator of digits, combining mark, other."""
    classes = list(map(unicodedata.bidirectional, token))
    if letter := next((name for name in classes if name == "L" or name in RIGHT_TO_LEFT), None):
        return "L" if letter == "L" else "R"
    if "EN" in classes or "AN" in classes:
        return "1"
    return {"CS": ",", "NSM": "~", "BN": "~"}.get("".join(classes), " ")
