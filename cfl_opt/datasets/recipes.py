"""From a recipe to a corpus. The table in docs/data.md says the same in words."""

import re
from collections.abc import Sequence
from functools import cache

from .. import generators
from ..core.corpus import Corpus
from .collections import documents
from .sources import Folder
from .texts import text

_PURINES = str.maketrans("AGCT", "RRYY")
_GENERATORS = {"fibonacci": generators.fibonacci, "thue-morse": generators.thue_morse}


class Recipes:
    """Builds corpora, and reads each source once."""

    def __init__(self, folder: Folder) -> None:
        self._text = cache(lambda source: text(source, folder))
        self._words = cache(lambda source: _words(self._text(source)))
        self._documents = cache(lambda source: documents(source, folder))

    def excerpt(self, kind: str, source: str, offset: int, tokens: int) -> Corpus:
        """One document of `tokens` tokens, from `offset` on."""
        if kind == "generated":
            return _GENERATORS[source](tokens, seed=offset)
        window = slice(offset, offset + tokens)
        if kind == "words":
            return Corpus.from_tokens([self._words(source)[window]])
        if kind == "run":
            letters = source * window.stop
        elif kind == "chars":
            letters = " ".join(self._words(source))
        else:
            letters = self._text(source).translate(_PURINES if kind == "purines" else {})
        return Corpus.from_texts([letters[window]], "char")

    def openings(self, source: str, offset: int, tokens: int, count: int) -> Corpus:
        """`count` documents from number `offset` on, each cut to an equal share of the words."""
        texts = self._documents(source)["text"][offset : offset + count]
        return Corpus.from_tokens(
            _words(whole.replace("<br />", " "))[: tokens // count] for whole in texts
        )


def _words(content: str) -> Sequence[str]:
    return re.findall(r"\w+", content.lower())
