"""What Jupyter shows for a problem, a result and a path."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from .._support.tables import printable, show_string
from ..plots import captions
from ..plots.palette import string_colour
from ..problem import Problem
from ..result import Result
from .pages import render

if TYPE_CHECKING:
    from ..path import LambdaPath

PREVIEW_TOKENS = 60
MAX_SEGMENTS = 60


class Piece(NamedTuple):
    """A pointer as text. Earlier pointers have already covered the tokens of `overlap`."""

    string: int
    overlap: str
    rest: str
    heading: str | None  # where a document begins


def problem_html(problem: Problem) -> str:
    corpus = problem.corpus
    preview, left = [], PREVIEW_TOKENS
    for offset, length in zip(corpus.offsets, corpus.lengths.tolist(), strict=False):
        if taken := min(length, left):
            preview.append(show_string(corpus.string_at(offset, taken), corpus.unit))
            left -= taken
    note = captions.cut_note(PREVIEW_TOKENS, corpus.token_count, "tokens")
    return render("problem", problem=problem, preview=preview, note=note)


def result_html(result: Result, max_pointers: int = 200, max_strings: int = 30) -> str:
    order, uses = result.cover.most_used_first(), result.cover.uses.tolist()
    unit = result.problem.corpus.unit
    return render(
        "result",
        summary=f"{captions.cost_sum(result)} ({captions.standing(result)})",
        pieces=list(pieces(result, max_pointers)),
        text_note=captions.cut_note(max_pointers, result.pointer_count, "pointers"),
        colours={s: string_colour(rank, uses[s]) for rank, s in enumerate(order)},
        entries=[
            (s, show_string(result.dictionary[s], unit), uses[s]) for s in order[:max_strings]
        ],
        dictionary_note=captions.cut_note(max_strings, len(order), "strings"),
    )


def path_html(path: LambdaPath) -> str:
    rows = captions.segment_rows(path)
    notes = [captions.cut_note(MAX_SEGMENTS, len(rows), "segments")]
    if path.lp is not None:
        notes += [f"Segments of the LP: {len(path.lp.segments)}.", captions.greatest_gap(path)]
    return render("path", headers=captions.SEGMENT_HEADERS, rows=rows[:MAX_SEGMENTS], notes=notes)


def pieces(result: Result, most: int) -> Iterator[Piece]:
    cover, corpus = result.cover, result.problem.corpus
    positions = cover.positions[:most]
    documents, reached = corpus.document_of(positions).tolist(), 0
    for position, index, document in zip(
        positions.tolist(), cover.strings[:most].tolist(), documents, strict=True
    ):
        string, shared = cover.dictionary[index], reached - position
        overlap, rest = (show_string(s, corpus.unit) for s in (string[:shared], string[shared:]))
        if overlap and corpus.unit in ("word", "token"):
            overlap += " "
        begins = len(corpus) > 1 and reached == corpus.offsets[document]
        yield Piece(index, overlap, rest, printable(str(corpus.ids[document])) if begins else None)
        reached = max(reached, position + len(string))
