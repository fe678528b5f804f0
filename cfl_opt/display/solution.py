"""A cover as text and dictionary: the page of a solution, and a segment of the explorer."""

from collections.abc import Iterator, Sequence
from os import PathLike
from typing import NamedTuple

import numpy as np

from .._support.arrays import Ints
from ..core.corpus import Corpus
from ..core.cover import Cover
from ..core.problem import Problem
from ..core.result import Result
from ..formats.fsst import HEADER_BYTES, file_size
from ..plots import captions
from ..plots.labels import as_typed, has_right_to_left, label, reads_right_to_left
from .pages import render, write_page

LIST_DOCUMENTS, LIST_PIECES = 20, 8  # at least so many, with at most so many pieces on average
LONGEST_WORD = 200  # in bytes
CONTINUATION_BYTES = range(0x80, 0xC0)  # of UTF-8
MAX_POINTERS, MAX_STRINGS = 20_000, 5_000
BYTES = 256
NAMED_TOKENS = 3


class Piece(NamedTuple):
    """A pointer to `dictionary[string]`, or an escape if that is None.

    Its `label` is drawn in two parts, since earlier pointers cover the tokens of `overlap` too.
    """

    string: int | None
    label: str
    overlap: str
    rest: str


class Document(NamedTuple):
    """`name` and `remark` make its heading, and `direction` is HTML's `ltr` or `rtl`.

    `word` is the whole of a short document of bytes, if a pointer cuts one of its characters.
    """

    name: str
    remark: str
    direction: str
    weight: int
    word: str
    pieces: list[Piece]

    @property
    def is_bidirectional(self) -> bool:
        """Whether the browser must be free to reorder the text across its boxes."""
        return any(has_right_to_left(piece.label) for piece in self.pieces)


class Text(NamedTuple):
    """The start of a cover, with a note if that is not all of it."""

    documents: list[Document]
    cut_note: str
    separator: str  # between pieces: a space would split a number in two

    @property
    def has_overlaps(self) -> bool:
        """Whether some token that is shown lies under two pointers."""
        return any(piece.overlap for document in self.documents for piece in document.pieces)

    @property
    def has_escapes(self) -> bool:
        """Whether some token that is shown is written out."""
        return any(p.string is None for document in self.documents for p in document.pieces)

    @property
    def is_list(self) -> bool:
        """Whether the documents are so many and so short that several should share a row."""
        pieces = sum(len(document.pieces) for document in self.documents)
        return len(self.documents) >= LIST_DOCUMENTS and pieces <= LIST_PIECES * len(self.documents)


def text_of(cover: Cover, most: int) -> Text:
    """The first `most` pointers and escapes, in at most as many documents, empty ones too."""
    corpus, (positions, lengths) = cover.corpus, cover.spans
    strings = np.full(len(positions), -1)
    strings[lengths > 0] = cover.strings
    spans = np.column_stack((positions[:most], strings[:most]))
    firsts = np.searchsorted(positions, corpus.offsets[: most + 1]).tolist()
    documents = [
        Document(
            *captions.document_heading(corpus, number),
            "rtl" if reads_right_to_left(corpus, number) else "ltr",
            int(corpus.weights[number]),
            _word_if_cut(corpus, number, positions[first : firsts[number + 1]]),
            list(_pieces(cover, spans[first : firsts[number + 1]].tolist())),
        )
        for number, first in enumerate(firsts[:-1])
        if first < most
    ]
    shown = sum(len(document.pieces) for document in documents)
    what = "pointers and escapes" if len(cover.escapes) else "pointers"
    note = captions.cut_note(shown, len(positions), what)
    note = note or captions.cut_note(len(documents), len(corpus), "documents")
    return Text(documents, note, " " if corpus.unit in ("word", "token") else "")


def _word_if_cut(corpus: Corpus, number: int, starts: Ints) -> str:
    start, end = corpus.offsets[number : number + 2].tolist()
    if corpus.unit != "byte" or end - start > LONGEST_WORD:
        return ""
    word = corpus.string_at(start, end - start)
    is_cut = any(int(word[at - start]) in CONTINUATION_BYTES for at in starts.tolist())
    return label(word, "byte") if is_cut else ""


def _pieces(cover: Cover, spans: list[list[int]]) -> Iterator[Piece]:
    """From (position, index) pairs, where an escape has the index −1."""
    unit, reached = cover.corpus.unit, 0
    for position, index in spans:
        string = cover.corpus.string_at(position, 1) if index < 0 else cover.dictionary[index]
        shared = max(0, reached - position)
        overlap, rest = label(string[:shared], unit), label(string[shared:], unit)
        if overlap and rest and unit in ("word", "token"):
            rest = " " + rest
        yield Piece(None if index < 0 else index, label(string, unit), overlap, rest)
        reached = max(reached, position + len(string))


class Panes(NamedTuple):
    """The text and the dictionary side by side, and what they leave out."""

    html: str
    cut_note: str


def write_solution(
    result: Result,
    file: str | PathLike[str],
    special_tokens: Sequence[str] = (),
    absent_entries: int = 0,
) -> None:
    """Write a page that states the problem and shows the result's pointers and dictionary.

    A vocabulary's size also counts its `special_tokens` and its `absent_entries`, which the text
    lacks. Neither is a part of its problem.
    """
    problem = result.problem
    title, statement = f"A solution at λ = {problem.lam}", captions.statement(problem)
    if captions.is_vocabulary(problem):
        entries = sum(len(string) > 1 for string in result.dictionary) + absent_entries
        special = f" + {len(special_tokens):,} special" if special_tokens else ""
        words = problem.corpus.weights
        title = f"A vocabulary of size {BYTES + entries + len(special_tokens):,}"
        statement = (
            f"It has {BYTES} bytes + {entries:,} entries{special}. It cuts a text of "
            f"{words.sum():,} words, {len(words):,} of them distinct, into single bytes and "
            f"entries of up to k = {problem.k} bytes. {captions.rules(problem)}"
        )
    elif (size := file_size(result)) is not None:
        statement += (
            f" As a block of an FSST file it takes {size:,} bytes, with a header of "
            f"{HEADER_BYTES}. For up to 4 MB of text, that is the whole file."
        )
    shown = panes(problem, result.cover, MAX_POINTERS, MAX_STRINGS, special_tokens)
    write_page(file, title, render("solution", result=result, statement=statement, panes=shown))


def panes(
    problem: Problem,
    cover: Cover,
    max_pointers: int,
    max_strings: int,
    special_tokens: Sequence[str] = (),
) -> Panes:
    """A cover as HTML, cut after so many pointers and strings."""
    text = text_of(cover, max_pointers)
    entries = captions.dictionary_entries(problem, cover, max_strings)
    notes = text.cut_note, captions.cut_note(len(entries), len(cover.dictionary), "strings")
    are_few = 0 < len(special_tokens) <= NAMED_TOKENS
    special = as_typed(" or ".join(special_tokens)) if are_few else "special tokens"
    html = render(
        "panes", problem=problem, cover=cover, text=text, entries=entries, special=special
    )
    return Panes(html, " ".join(notes).strip())
