"""Which way a document is read, and in what order its tokens then stand on a line."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from ..core.corpus import Corpus
from ..core.tokenizer import Token

SAMPLE_TOKENS = 1000
RIGHT_TO_LEFT = frozenset({"R", "AL"})  # Unicode's classes of Hebrew and of Arabic letters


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
    if not has_right_to_left(label):
        return label
    return f"\N{LEFT-TO-RIGHT MARK}{label}\N{LEFT-TO-RIGHT MARK}"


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
