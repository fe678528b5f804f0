"""A cover as text: each document with a piece for each of its pointers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._support.tables import show_string
from ..core.cover import Cover
from ..plots import captions
from ..plots.direction import reads_right_to_left


class Piece(NamedTuple):
    """A pointer to `dictionary[string]`. Earlier pointers cover the tokens of `overlap` too."""

    string: int
    overlap: str
    rest: str


class Document(NamedTuple):
    """`name` and `remark` make its heading, and `direction` is HTML's `ltr` or `rtl`."""

    name: str
    remark: str
    direction: str
    pieces: list[Piece]


class Text(NamedTuple):
    """The start of a cover, with a note if that is not all of it."""

    documents: list[Document]
    cut_note: str

    @property
    def has_overlaps(self) -> bool:
        """Whether some token that is shown lies under two pointers."""
        return any(piece.overlap for document in self.documents for piece in document.pieces)


def text_of(cover: Cover, most: int) -> Text:
    """The first `most` pointers, in at most as many documents. Empty documents are kept."""
    corpus = cover.corpus
    firsts = np.searchsorted(cover.positions, corpus.offsets[: most + 1]).tolist()
    documents = [
        Document(
            *captions.document_heading(corpus, number),
            "rtl" if reads_right_to_left(corpus, number) else "ltr",
            list(_pieces(cover, slice(first, min(firsts[number + 1], most)))),
        )
        for number, first in enumerate(firsts[:-1])
        if first < most
    ]
    shown = sum(len(document.pieces) for document in documents)
    note = captions.cut_note(shown, len(cover.positions), "pointers")
    return Text(documents, note or captions.cut_note(len(documents), len(corpus), "documents"))


def _pieces(cover: Cover, pointers: slice) -> Iterator[Piece]:
    unit, reached = cover.corpus.unit, 0
    positions, strings = cover.positions[pointers].tolist(), cover.strings[pointers].tolist()
    for position, index in zip(positions, strings, strict=True):
        string, shared = cover.dictionary[index], max(0, reached - position)
        overlap, rest = show_string(string[:shared], unit), show_string(string[shared:], unit)
        if overlap and rest and unit in ("word", "token"):
            rest = " " + rest
        yield Piece(index, overlap, rest)
        reached = max(reached, position + len(string))
