"""Pictures of the text as a strip of tokens, under which stand their pointers or their prices."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count, islice
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from .._support.arrays import Floats
from ..core.certificate import Fix, Prices
from ..core.result import Result
from ..errors import InputError
from ..relaxation.outcome import Relaxation
from . import captions
from .labels import isolated, label
from .palette import BLACK, BLUE, ESCAPE_COLOUR, ORANGE, string_colour
from .sheet import (
    BOX_HEIGHT,
    LINE_HEIGHT,
    NOTE_SIZE,
    SMALL_SIZE,
    Cell,
    Strip,
    shortened,
    text_width,
)
from .style import require_subject, styled

BAR_HEIGHT = 10
ESCAPE_TAG = "esc"
PLAIN, OVERLAPPED = "#F2F2F2", "#F7F1A0"
KEY_STEPS, KEY_WIDTH = 6, 34


class Bar(NamedTuple):
    """A pointer or an escape over the positions from `start` up to `end`."""

    start: int
    end: int
    tag: str
    colour: str


@styled
def solution(result: Result, ax: Axes | None = None, *, max_lines: int = 12) -> Axes:
    """Draw the text with a bar under each pointer, the dictionary, and the cost as a sum.

    A bar bears the number of its string. The picture states the problem's rules and weights, and
    each document runs in its own direction. The text is cut after `max_lines` lines.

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
    order, uses = cover.most_used_first(), cover.uses.tolist()
    tags = {s: (str(rank + 1), string_colour(rank, uses[s])) for rank, s in enumerate(order)}
    widest = [str(len(order))] + [ESCAPE_TAG] * bool(result.escape_count)
    strip = Strip(problem.corpus, max_lines, max(text_width(t, SMALL_SIZE) for t in widest) + 11)
    shown = cover.positions < strip.shown
    columns = (column[shown].tolist() for column in (cover.positions, cover.lengths, cover.strings))
    bars = [Bar(at, at + length, *tags[s]) for at, length, s in zip(*columns, strict=True)]
    escapes = cover.escapes[cover.escapes < strip.shown].tolist()
    bars += [Bar(at, at + 1, ESCAPE_TAG, ESCAPE_COLOUR) for at in escapes]

    strip.paragraph(f"{captions.setting(problem)}: {captions.standing(result)}")
    strip.note(captions.rules(problem))
    _draw_bars(strip, bars, mark_overlaps=True)
    if escapes:
        strip.note(f"“{ESCAPE_TAG}” marks an escape: a token that is written out, with no string.")
    strip.note(f"{captions.dictionary_size(problem, cover)} Each with its number and × its uses:")
    items = []
    for s, entry in captions.dictionary_entries(problem, cover, 20 * max_lines).items():
        text = isolated(shortened(entry.label, 260 - text_width(entry.uses)))
        items.append((*tags[s], f"{text} {entry.uses}"))
    _draw_entries(strip, items, len(order), max_lines)
    strip.paragraph(captions.cost_sum(result))
    return strip.draw(ax)


@styled
def fractional(relaxation: Relaxation, ax: Axes | None = None, *, max_lines: int = 8) -> Axes:
    """Draw a solution of the LP: a bar for each pointer with its w, and each string's z.

    The text is cut after `max_lines` lines, and the picture says so.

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
    name = "LP optimum" if relaxation.status == "optimal" else "Not proved optimal: cost"
    strip.paragraph(f"{name} {relaxation.objective:.8g} at {captions.setting(problem)}")
    strip.note(captions.rules(problem))
    _draw_bars(strip, bars, mark_overlaps=False)
    total = "at least 1" if problem.rules.overlap else "exactly 1"
    strip.note(f"Bars are pointers with their w, which add up to {total} under each token.")
    if any(bar.colour == ESCAPE_COLOUR for bar in bars):
        strip.note("Pale grey bars are escapes.")
    strip.note("Strings with their z, the fractional ones first:")
    strings = sorted(relaxation.strings.items(), key=lambda item: (item[1] >= 1, -item[1]))
    unit = problem.corpus.unit
    entries = [(*_weight(z), shortened(label(s, unit))) for s, z in strings[: 20 * max_lines]]
    _draw_entries(strip, entries, len(strings), max_lines)
    return strip.draw(ax)


def _weight(value: float) -> tuple[str, str]:
    simple = Fraction(value).limit_denominator(12)
    tag = str(simple) if abs(simple - value) < 1e-6 else f"{value:.2f}"
    return tag, BLUE if tag == "1" else ORANGE


def _draw_bars(strip: Strip, bars: Sequence[Bar], mark_overlaps: bool) -> None:
    depth = Counter(position for bar in bars for position in range(bar.start, bar.end))
    for line in strip.lines():
        for cell in line.cells:
            strip.token(cell, OVERLAPPED if mark_overlaps and depth[cell.position] > 1 else PLAIN)
        strip.y += BOX_HEIGHT + 1
        first, last = line.cells[0].position, line.cells[-1].position
        taken_until: dict[int, int] = {}
        for bar in sorted(bar for bar in bars if bar.start <= last and bar.end > first):
            lane = next(lane for lane in count() if taken_until.get(lane, 0) <= bar.start)
            taken_until[lane] = bar.end
            runs_on = bar.start < first, bar.end - 1 > last
            runs_left, runs_right = runs_on[::-1] if line.right_to_left else runs_on
            tag = "‹" * runs_left + bar.tag + "›" * runs_right
            y = strip.y + lane * (BAR_HEIGHT + 1)
            for left, right in _stretches(line.cells[max(bar.start - first, 0) : bar.end - first]):
                _tag(strip, left + 1.5, y, right - left - 3, tag, bar.colour)
        strip.y += len(taken_until) * (BAR_HEIGHT + 1)
    if mark_overlaps and max(depth.values(), default=0) > 1:
        strip.note("Pointers overlap on the yellow tokens.")


def _stretches(cells: Sequence[Cell]) -> Iterator[tuple[float, float]]:
    """The ends of each run of neighbours. Where directions mix, a pointer's tokens lie apart."""
    (left, right), *others = sorted((cell.x, cell.x + cell.width) for cell in cells)
    for start, end in others:
        if start > right + 1:
            yield left, right
            left = start
        right = end
    yield left, right


def _draw_entries(
    strip: Strip, entries: Sequence[tuple[str, str, str]], total: int, max_lines: int
) -> None:
    """The list of strings below the text. Each is a tag, the tag's colour and a label."""
    tag_widths = [text_width(tag, SMALL_SIZE) + 7 for tag, _, _ in entries]
    widths = [tag_widths[item] + text_width(text) + 14 for item, (*_, text) in enumerate(entries)]
    shown = 0
    for line in islice(strip.wrap(widths), (max_lines + 1) // 2):
        middle = strip.y + LINE_HEIGHT / 2
        for item, x in line:
            tag, colour, text = entries[item]
            _tag(strip, x, middle - BAR_HEIGHT / 2, tag_widths[item], tag, colour)
            strip.write(x + tag_widths[item] + 3, middle, text)
        strip.y += LINE_HEIGHT
        shown += len(line)
    strip.note(captions.cut_note(shown, total, "strings"))
    strip.y += 4


def _tag(strip: Strip, x: float, y: float, width: float, label: str, colour: str) -> None:
    strip.box(x, y, width, BAR_HEIGHT, to_rgba(colour, 0.5))
    strip.write(x + width / 2, y + BAR_HEIGHT / 2, label, SMALL_SIZE, ha="center")


@styled
def prices(priced: Relaxation | Result, ax: Axes | None = None, *, max_lines: int = 12) -> Axes:
    """Draw the price y of each token, which is the dual variable of its cover row.

    Positive prices are blue and negative ones, which arise without overlaps, orange. The further
    from 0, the darker.

    Of a result, it draws the first prices in the proof, so a method other than ``exact`` and
    ``anytime`` leads to an `InputError`. The text is cut after `max_lines` lines, and the picture
    says so.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> problem = cfl.Problem(cfl.Corpus.from_texts(["aabbaabab"], unit="char"), k=3)
    >>> ax = cfl.plots.prices(cfl.relax(problem))
    """
    require_subject(priced, Relaxation, Result)
    values, origin = _prices_of(priced)
    strip = Strip(priced.problem.corpus, max_lines, least_width=26)
    shown = values[: strip.shown]
    low, high = float(shown.min(initial=0)), float(shown.max(initial=0))
    darkest = max(high, -low) or 1
    strip.paragraph(f"Token prices {origin}; they add up to {values.sum():.6g}")
    strip.note(f"{captions.setting(priced.problem)}. {captions.rules(priced.problem)}")
    for line in strip.lines():
        for cell in line.cells:
            price = values[cell.position]
            strip.token(cell, *_shade_and_ink(price / darkest))
            middle, below = cell.x + cell.width / 2, strip.y + BOX_HEIGHT + 6
            strip.write(middle, below, _short(price), SMALL_SIZE, ha="center")
        strip.y += BOX_HEIGHT + 10
    _draw_key(strip, np.linspace(low, high if high > low else darkest, KEY_STEPS), darkest)
    return strip.draw(ax)


def _prices_of(priced: Relaxation | Result) -> tuple[Floats, str]:
    if not isinstance(priced, Result):
        return priced.prices, "of the LP"
    proof = priced.proof
    nodes = (n.prices if isinstance(n, Fix) else n for n in (proof.nodes if proof else ()))
    leaf = next((node.values for node in nodes if isinstance(node, Prices)), None)
    if proof is None or leaf is None:
        raise InputError("this result has no token prices: solve with exact or anytime")
    if len(leaf) != priced.problem.corpus.token_count or proof.denominator < 1:
        raise InputError("the proof of this result is damaged: see cfl-opt check")
    origin = "of the proof" if len(proof.nodes) == 1 else "that come first in the proof"
    return (leaf.astype(object) / proof.denominator).astype(float), origin


def _draw_key(strip: Strip, steps: Floats, darkest: float) -> None:
    strip.write(0, strip.y + 6, "price", NOTE_SIZE)
    for number, price in enumerate(steps):
        x, (shade, ink) = 28 + number * KEY_WIDTH, _shade_and_ink(price / darkest)
        strip.box(x, strip.y, KEY_WIDTH, 12, shade)
        middle = x + KEY_WIDTH / 2
        strip.write(middle, strip.y + 6, _short(price), SMALL_SIZE, ha="center", color=ink)
    strip.y += 14


def _shade_and_ink(share: float) -> tuple[object, str]:
    shade = mpl.colormaps["Oranges" if share < 0 else "Blues"](abs(share))
    return shade, "white" if abs(share) > 0.6 else BLACK


def _short(price: float) -> str:
    rounded = abs(round(price, 2))
    digits = f"{rounded:.3g}" if rounded < 999.5 else f"{rounded:.0e}".replace("e+0", "e")
    return "−" * bool(price < 0 and rounded) + digits
