"""Which way a document is read."""

import unicodedata
from collections import Counter

from ..core.corpus import Corpus

SAMPLE_TOKENS = 1000
RIGHT_TO_LEFT = frozenset({"R", "AL"})  # Unicode's classes of Hebrew and of Arabic letters


def reads_right_to_left(corpus: Corpus, document: int) -> bool:
    """Whether most of a document's letters are of a script such as Arabic or Hebrew.

    The first letter alone, which browsers go by, would misjudge Arabic that opens with "BBC".
    """
    start, end = corpus.offsets[document : document + 2].tolist()
    text = "".join(map(str, corpus.string_at(start, min(end - start, SAMPLE_TOKENS))))
    classes = Counter(map(unicodedata.bidirectional, text))
    return sum(classes[name] for name in RIGHT_TO_LEFT) > classes["L"]


def isolated(label: str) -> str:
    """A label for use in an English line, whose numbers and punctuation it must not reverse."""
    if RIGHT_TO_LEFT.isdisjoint(map(unicodedata.bidirectional, label)):
        return label
    return f"\N{LEFT-TO-RIGHT MARK}{label}\N{LEFT-TO-RIGHT MARK}"
