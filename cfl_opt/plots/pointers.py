"""Solutions as in the papers' first figure: the text, a bar for each pointer, the dictionary."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count, islice
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from ..core.result import Result
from ..relaxation.outcome import Relaxation
from . import captions
from .direction import isolated
from .entries import dictionary_entries
from .palette import BLUE, ESCAPE_COLOUR, ORANGE, string_colour
from .sheet import LINE_HEIGHT, SMALL_SIZE, Sheet, shortened, text_width
from .strip import BOX_HEIGHT, Cell, Strip
from .style import styled
from .subjects import require_subject

BAR_HEIGHT = 10
ESCAPE_TAG = "esc"
PLAIN, OVERLAPPED = "#F2F2F2", "#F7F1A0"


class Bar(NamedTuple):
    """A pointer or an escape over the positions from `start` up to `end`."""

    start: int
    end: int
    label: str
    colour: str


class Item(NamedTuple):
    """A string in the list below the text, after a coloured tag."""

    tag: str
    text: str
    colour: str


@styled
def solution(result: Result, ax: Axes | None = None, *, max_lines: int = 12) -> Axes:
    """Draw the text with a bar under each pointer, the dictionary, and the cost as a sum.

    A bar bears the number of its string. The picture states the problem's rules and weights, and
    each document runs in its own direction.

    Parameters
    ----------
    result : Result
        The solution to draw.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.
    max_lines : int
        The text is cut after this many lines, and the picture says so.

    Returns
    -------
    matplotlib.axes.Axes

    Raises
    ------
    InputError
        If `result` is not a `Result`, or `max_lines` is less than 1.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> problem = cfl.Problem(cfl.Corpus.from_texts(["manamana"], unit="char"))
    >>> ax = cfl.plots.solution(cfl.solve(problem))
    >>> ax.texts[-1].get_text()
    'Cost 6 = dictionary 4 + 1 × pointers 2'
    """
    require_subject(result, Result)
    problem, cover = result.problem, result.cover
    order, uses = result.cover.most_used_first(), cover.uses.tolist()
    tags = {s: (str(rank + 1), string_colour(rank, uses[s])) for rank, s in enumerate(order)}
    widest = [str(len(order))] + [ESCAPE_TAG] * bool(result.escape_count)
    strip = Strip(problem.corpus, max_lines, max(text_width(t, SMALL_SIZE) for t in widest) + 11)
    shown = cover.positions < strip.shown
    columns = (column[shown].tolist() for column in (cover.positions, cover.lengths, cover.strings))
    bars = [Bar(at, at + length, *tags[s]) for at, length, s in zip(*columns, strict=True)]
    escapes = cover.escapes[cover.escapes < strip.shown].tolist()
    bars += [Bar(at, at + 1, ESCAPE_TAG, ESCAPE_COLOUR) for at in escapes]

    sheet = strip.sheet
    sheet.paragraph(f"{captions.setting(problem)}: {captions.standing(result)}")
    sheet.note(captions.rules(problem))
    _draw_bars(strip, bars, mark_overlaps=True)
    if escapes:
        sheet.note(f"“{ESCAPE_TAG}” marks an escape: a token that is written out, with no string.")
    sheet.note(f"{captions.dictionary_size(problem, cover)} Each with its number and × its uses:")
    items = [
        Item(
            tags[s][0],
            f"{isolated(shortened(entry.label, 260 - text_width(entry.uses)))} {entry.uses}",
            entry.colour,
        )
        for s, entry in dictionary_entries(problem, cover, 20 * max_lines).items()
    ]
    _draw_entries(sheet, items, len(order), max_lines)
    sheet.paragraph(captions.cost_sum(result))
    return sheet.draw(ax)


@styled
def fractional(relaxation: Relaxation, ax: Axes | None = None, *, max_lines: int = 8) -> Axes:
    """Draw a solution of the LP: a bar for each pointer with its w, and each string's z.

    Parameters
    ----------
    relaxation : Relaxation
        What `relax` returns.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.
    max_lines : int
        The text is cut after this many lines, and the picture says so.

    Returns
    -------
    matplotlib.axes.Axes

    Raises
    ------
    InputError
        If `relaxation` is anything else, or `max_lines` is less than 1.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> problem = cfl.Problem(cfl.Corpus.from_texts(["aabbaabab"], unit="char"), k=3)
    >>> ax = cfl.plots.fractional(cfl.relax(problem))
    """
    require_subject(relaxation, Relaxation)
    problem = relaxation.problem
    strip = Strip(problem.corpus, max_lines, least_width=24)
    bars = [
        Bar(start, start + length, *_weight(w))
        if length
        else Bar(start, start + 1, _weight(w)[0], ESCAPE_COLOUR)
        for start, length, w in relaxation.pointers
        if start < strip.shown
    ]
    sheet = strip.sheet
    name = "LP optimum" if relaxation.status == "optimal" else "Not proved optimal: cost"
    sheet.paragraph(f"{name} {relaxation.objective:.8g} at {captions.setting(problem)}")
    sheet.note(captions.rules(problem))
    _draw_bars(strip, bars, mark_overlaps=False)
    total = "at least 1" if problem.rules.overlap else "exactly 1"
    sheet.note(f"Bars are pointers with their w, which add up to {total} under each token.")
    if any(bar.colour == ESCAPE_COLOUR for bar in bars):
        sheet.note("Pale grey bars are escapes.")
    sheet.note("Strings with their z, the fractional ones first:")
    strings = sorted(relaxation.strings.items(), key=lambda item: (item[1] >= 1, -item[1]))
    entries = [
        Item(_weight(z)[0], shortened(captions.label(string, problem.corpus.unit)), _weight(z)[1])
        for string, z in strings[: 20 * max_lines]
    ]
    _draw_entries(sheet, entries, len(strings), max_lines)
    return sheet.draw(ax)


def _weight(value: float) -> tuple[str, str]:
    simple = Fraction(value).limit_denominator(12)
    label = str(simple) if abs(simple - value) < 1e-6 else f"{value:.2f}"
    return label, BLUE if label == "1" else ORANGE


def _draw_bars(strip: Strip, bars: Sequence[Bar], mark_overlaps: bool) -> None:
    sheet = strip.sheet
    depth = Counter(position for bar in bars for position in range(bar.start, bar.end))
    for line in strip.lines():
        for cell in line.cells:
            strip.token(cell, OVERLAPPED if mark_overlaps and depth[cell.position] > 1 else PLAIN)
        sheet.y += BOX_HEIGHT + 1
        first, last = line.cells[0].position, line.cells[-1].position
        taken_until: dict[int, int] = {}
        for bar in sorted(bar for bar in bars if bar.start <= last and bar.end > first):
            lane = next(lane for lane in count() if taken_until.get(lane, 0) <= bar.start)
            taken_until[lane] = bar.end
            runs_on = bar.start < first, bar.end - 1 > last
            runs_left, runs_right = runs_on[::-1] if line.right_to_left else runs_on
            label = "‹" * runs_left + bar.label + "›" * runs_right
            y = sheet.y + lane * (BAR_HEIGHT + 1)
            for left, right in _stretches(line.cells[max(bar.start - first, 0) : bar.end - first]):
                _tag(sheet, left + 1.5, y, right - left - 3, label, bar.colour)
        sheet.y += len(taken_until) * (BAR_HEIGHT + 1)
    if mark_overlaps and max(depth.values(), default=0) > 1:
        sheet.note("Pointers overlap on the yellow tokens.")


def _stretches(cells: Sequence[Cell]) -> Iterator[tuple[float, float]]:
    """The ends of each run of neighbours. Where directions mix, a pointer's tokens lie apart."""
    (left, right), *others = sorted((cell.x, cell.x + cell.width) for cell in cells)
    for start, end in others:
        if start > right + 1:
            yield left, right
            left = start
        right = end
    yield left, right


def _draw_entries(sheet: Sheet, entries: Sequence[Item], total: int, max_lines: int) -> None:
    tag_widths = [text_width(entry.tag, SMALL_SIZE) + 7 for entry in entries]
    widths = [tag + text_width(e.text) + 14 for tag, e in zip(tag_widths, entries, strict=True)]
    shown = 0
    for line in islice(sheet.wrap(widths), (max_lines + 1) // 2):
        middle = sheet.y + LINE_HEIGHT / 2
        for item, x in line:
            tag, text, colour = entries[item]
            _tag(sheet, x, middle - BAR_HEIGHT / 2, tag_widths[item], tag, colour)
            sheet.write(x + tag_widths[item] + 3, middle, text)
        sheet.y += LINE_HEIGHT
        shown += len(line)
    sheet.note(captions.cut_note(shown, total, "strings"))
    sheet.y += 4


def _tag(sheet: Sheet, x: float, y: float, width: float, label: str, colour: str) -> None:
    sheet.box(x, y, width, BAR_HEIGHT, to_rgba(colour, 0.5))
    sheet.write(x + width / 2, y + BAR_HEIGHT / 2, label, SMALL_SIZE, ha="center")
