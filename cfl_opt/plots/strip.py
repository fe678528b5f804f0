"""A corpus as lines of token boxes on a sheet."""

from collections.abc import Iterator
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from .._support.rationals import to_integer
from ..core.corpus import Corpus
from .captions import cut_note, document_heading, token_labels
from .direction import isolated, left_to_right, levels, reads_right_to_left
from .palette import BLACK, GREY
from .sheet import NOTE_SIZE, Sheet, shortened, text_width

BOX_HEIGHT = 16
TOKENS_A_LINE = 50  # more than can fit


class Cell(NamedTuple):
    """The box of the token at `position`, with its left edge at `x`."""

    position: int
    x: float
    width: float


class Line(NamedTuple):
    """Some tokens of one document, in reading order. An empty document has a line with none."""

    document: int
    cells: list[Cell]
    right_to_left: bool


class Strip:
    """The first `max_lines` lines. Each document begins a new one, in its own direction."""

    def __init__(self, corpus: Corpus, max_lines: int, least_width: float = 15) -> None:
        max_lines = to_integer(max_lines, "max_lines", least=1)
        self._corpus = corpus
        self._labels = list(map(shortened, token_labels(corpus, max_lines * TOKENS_A_LINE)))
        self._widths = [max(text_width(label) + 7, least_width) for label in self._labels]
        self.sheet = Sheet(sum(self._widths))
        self._lines = list(islice(self._wrapped(), max_lines))
        self.shown = sum(len(line.cells) for line in self._lines)

    def lines(self) -> Iterator[Line]:
        """The lines with tokens, with documents' headings written before and any cut after."""
        corpus, documents = self._corpus, 0
        for line in self._lines:
            if line.document == documents:
                self._write_heading(line)
                documents += 1
            if line.cells:
                yield line
            self.sheet.y += 6
        note = cut_note(self.shown, corpus.token_count, "tokens")
        self.sheet.note(note or cut_note(documents, len(corpus), "documents"))

    def token(self, cell: Cell, colour: object, ink: str = BLACK) -> None:
        """Draw a token in its box, on the sheet's current line."""
        sheet, label = self.sheet, self._labels[cell.position]
        sheet.box(cell.x + 0.5, sheet.y, cell.width - 1, BOX_HEIGHT, colour)
        sheet.write(
            cell.x + cell.width / 2, sheet.y + BOX_HEIGHT / 2, label, ha="center", color=ink
        )

    def _write_heading(self, line: Line) -> None:
        name, remark = document_heading(self._corpus, line.document)
        parts = [name and f"document {isolated(shortened(name, 150))}", remark]
        if heading := ", ".join(filter(None, parts)):
            x, side = (self.sheet.width, "right") if line.right_to_left else (0, "left")
            self.sheet.write(x, self.sheet.y + 6, heading, NOTE_SIZE, color=GREY, ha=side)
            self.sheet.y += 1.5 * NOTE_SIZE

    def _wrapped(self) -> Iterator[Line]:
        corpus = self._corpus
        for document, (low, high) in enumerate(pairwise(corpus.offsets.tolist())):
            widths = self._widths[low:high]
            mirrored = corpus.unit != "byte" and reads_right_to_left(corpus, document)
            depths = levels(corpus.string_at(low, len(widths)), corpus.unit == "char", mirrored)
            for line in list(self.sheet.wrap(widths)) or [[]]:
                items = [line[place][0] for place in left_to_right([depths[i] for i, _ in line])]
                edges = list(accumulate((widths[item] for item in items), initial=0.0))
                margin = self.sheet.width - edges[-1] if mirrored else 0
                cells = [Cell(low + i, margin + edges[n], widths[i]) for n, i in enumerate(items)]
                yield Line(document, sorted(cells), mirrored)
