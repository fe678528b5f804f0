"""A corpus as lines of token boxes on a sheet."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from .._support.rationals import to_integer
from .._support.tables import printable
from ..corpus import Corpus
from .captions import cut_note, token_labels
from .palette import BLACK
from .sheet import Sheet, shortened, text_width

BOX_HEIGHT = 16
TOKENS_A_LINE = 50  # more than can fit


class Cell(NamedTuple):
    position: int
    x: float
    width: float


class Strip:
    """The first `max_lines` lines. Each document begins a new one."""

    def __init__(self, corpus: Corpus, max_lines: int, least_width: float = 15) -> None:
        max_lines = to_integer(max_lines, "max_lines", least=1)
        self._corpus = corpus
        self._labels = list(map(shortened, token_labels(corpus, max_lines * TOKENS_A_LINE)))
        self._widths = [max(text_width(label) + 7, least_width) for label in self._labels]
        self.sheet = Sheet(sum(self._widths))
        self._lines = list(islice(self._wrapped(), max_lines))
        self.shown = sum(map(len, self._lines))

    def lines(self) -> Iterator[list[Cell]]:
        """The lines to draw, with documents' names written before and any cut noted after."""
        corpus = self._corpus
        for line in self._lines:
            document = int(corpus.document_of(np.array(line[0].position)))
            if len(corpus) > 1 and corpus.offsets[document] == line[0].position:
                self.sheet.note(f"document {shortened(printable(str(corpus.ids[document])))}")
            yield line
            self.sheet.y += 6
        self.sheet.note(cut_note(self.shown, corpus.token_count, "tokens"))

    def token(self, cell: Cell, colour: object, ink: str = BLACK) -> None:
        sheet, label = self.sheet, self._labels[cell.position]
        sheet.box(cell.x + 0.5, sheet.y, cell.width - 1, BOX_HEIGHT, colour)
        sheet.write(
            cell.x + cell.width / 2, sheet.y + BOX_HEIGHT / 2, label, ha="center", color=ink
        )

    def _wrapped(self) -> Iterator[list[Cell]]:
        offsets = self._corpus.offsets.tolist()
        for low, high in pairwise(offsets):
            widths = self._widths[low:high]
            for line in self.sheet.wrap(widths):
                yield [Cell(low + item, x, widths[item]) for item, x in line]
