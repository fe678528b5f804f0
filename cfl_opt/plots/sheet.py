"""A page of words, boxes and lines of tokens, laid out in points and scaled to fit any axes."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, islice, pairwise
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PatchCollection
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from .._support.rationals import to_integer
from ..core.corpus import Corpus
from .captions import cut_note, document_heading, token_labels
from .labels import isolated, left_to_right, levels, plain, reads_right_to_left
from .palette import BLACK, GREY
from .style import axes_or_new, drawable, families_for

NARROWEST, WIDEST = 290, 620
FONT_SIZE, NOTE_SIZE, SMALL_SIZE = 10, 8.5, 7.5
LINE_HEIGHT = 15
BOX_HEIGHT = 16
TOKENS_A_LINE = 50  # more than can fit


class Sheet:
    """x runs right and y down. `y` is where the next line goes."""

    def __init__(self, width: float) -> None:
        self.width = min(max(width, NARROWEST), WIDEST)
        self.y = 0.0
        self._texts: list[Text] = []
        self._boxes: list[Rectangle] = []

    def write(self, x: float, y: float, text: str, size: float = FONT_SIZE, **style: Any) -> None:
        """One line of text, centred on the height y."""
        style = {"color": BLACK, "fontfamily": [*families_for(text), "sans-serif"]} | style
        self._texts.append(_ScaledText(x, y + 0.35 * size, text, size, **style))

    def box(self, x: float, y: float, width: float, height: float, colour: Any) -> None:
        """A filled rectangle with its top left corner at (x, y)."""
        self._boxes.append(Rectangle((x, y), width, height, facecolor=colour, linewidth=0))

    def paragraph(self, text: str, colour: str = BLACK, size: float = FONT_SIZE) -> None:
        """Wrapped text below what is there already."""
        words = drawable(text).split()
        widths = [text_width(word, size) + 0.35 * size for word in words]
        for line in self.wrap(widths):
            joined = " ".join(words[word] for word, _ in line)
            self.write(0, self.y + 0.75 * size, joined, size, color=colour)
            self.y += 1.5 * size

    def note(self, text: str) -> None:
        """A paragraph in small grey type."""
        self.paragraph(text, GREY, NOTE_SIZE)

    def wrap(self, widths: Iterable[float]) -> Iterator[list[tuple[int, float]]]:
        """Lines of (item, x) for items of these widths."""
        line: list[tuple[int, float]] = []
        x = 0.0
        for item, width in enumerate(widths):
            if line and x + width > self.width:
                yield line
                line, x = [], 0.0
            line.append((item, x))
            x += width
        if line:
            yield line

    def draw(self, ax: Axes | None) -> Axes:
        """Put the sheet on `ax`, or on a new figure of its own size."""
        ax = axes_or_new(ax, ((self.width + 20) / 72, (self.y + 12) / 72))
        ax.set(xlim=(-2, self.width + 6), ylim=(self.y + 2, -2), aspect="equal", anchor="NW")
        ax.set_axis_off()
        ax.add_collection(PatchCollection(self._boxes, match_original=True), autolim=False)
        for text in self._texts:
            ax.add_artist(text)
        return ax


class _ScaledText(Text):
    """Text whose size is in data units, so that it keeps to its box."""

    def __init__(self, x: float, y: float, text: str, size: float, **style: Any) -> None:
        super().__init__(x, y, text, size=size, parse_math=False, in_layout=False, **style)
        self._size = size

    def draw(self, renderer: RendererBase) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (self._size, 0)])
        self.set_fontsize(max(1, (right - left) / renderer.points_to_pixels(1)))
        super().draw(renderer)


@lru_cache(maxsize=4096)
def text_width(text: str, size: float = FONT_SIZE) -> float:
    """The width of a line of text, in points."""
    font = FontProperties(family=families_for(text), size=size)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def shortened(label: str, width: float = 0.7 * NARROWEST) -> str:
    """`label` in characters that some font has, and cut with … to about `width` points."""
    label = drawable(plain(label)[:200])
    while text_width(label) > width and len(label) > 2:
        label = label[: min(len(label) - 2, int(len(label) * 0.9))] + "…"
    return label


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


class Strip(Sheet):
    """A text's first `max_lines` lines. Each document begins a new one, in its own direction."""

    def __init__(self, corpus: Corpus, max_lines: int, least_width: float = 15) -> None:
        max_lines = to_integer(max_lines, "max_lines", least=1)
        self._corpus = corpus
        self._labels = list(map(shortened, token_labels(corpus, max_lines * TOKENS_A_LINE)))
        self._widths = [max(text_width(label) + 7, least_width) for label in self._labels]
        super().__init__(sum(self._widths))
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
            self.y += 6
        note = cut_note(self.shown, corpus.token_count, "tokens")
        self.note(note or cut_note(documents, len(corpus), "documents"))

    def token(self, cell: Cell, colour: object, ink: str = BLACK) -> None:
        """Draw a token in its box, on the sheet's current line."""
        middle, label = cell.x + cell.width / 2, self._labels[cell.position]
        self.box(cell.x + 0.5, self.y, cell.width - 1, BOX_HEIGHT, colour)
        self.write(middle, self.y + BOX_HEIGHT / 2, label, ha="center", color=ink)

    def _write_heading(self, line: Line) -> None:
        name, remark = document_heading(self._corpus, line.document)
        parts = [name and f"document {isolated(shortened(name, 150))}", remark]
        if heading := ", ".join(filter(None, parts)):
            x, side = (self.width, "right") if line.right_to_left else (0, "left")
            self.write(x, self.y + 6, heading, NOTE_SIZE, color=GREY, ha=side)
            self.y += 1.5 * NOTE_SIZE

    def _wrapped(self) -> Iterator[Line]:
        corpus = self._corpus
        for document, (low, high) in enumerate(pairwise(corpus.offsets.tolist())):
            widths = self._widths[low:high]
            mirrored = corpus.unit != "byte" and reads_right_to_left(corpus, document)
            depths = levels(corpus.string_at(low, len(widths)), corpus.unit == "char", mirrored)
            for line in list(self.wrap(widths)) or [[]]:
                items = [line[place][0] for place in left_to_right([depths[i] for i, _ in line])]
                edges = list(accumulate((widths[item] for item in items), initial=0.0))
                margin = self.width - edges[-1] if mirrored else 0
                cells = [Cell(low + i, margin + edges[n], widths[i]) for n, i in enumerate(items)]
                yield Line(document, sorted(cells), mirrored)
