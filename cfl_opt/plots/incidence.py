"""The matrix X."""

import textwrap
from itertools import islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from ..core.problem import Problem
from ..core.result import Result
from ..errors import InputError
from . import captions
from .labels import isolated, label
from .palette import BLUE, GREY, LIGHT_GREY, ORANGE
from .sheet import shortened
from .style import axes_or_new, drawable, require_subject, styled

MAX_COLUMNS = 64
COVERS, CHOSEN, FORBIDDEN = 1, 2, 3
KEY = {COVERS: ("p covers j", BLUE), CHOSEN: ("chosen", ORANGE), FORBIDDEN: ("forbidden", "#BBB")}


@styled
def matrix(subject: Problem | Result, ax: Axes | None = None) -> Axes:
    """Draw X, with a row for each token and a column for each of the first 64 pointers.

    A result's pointers are orange, and those that the rules forbid are grey. Where there are
    escapes, each token has a column for its own. An empty corpus is an `InputError`.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> ax = cfl.plots.matrix(cfl.Problem(cfl.Corpus.from_texts(["aba"], unit="char"), k=2))
    >>> [label.get_text() for label in ax.get_xticklabels()]
    ['a', 'ab', 'b', 'ba', 'a']
    """
    require_subject(subject, Problem, Result)
    problem = subject.problem if isinstance(subject, Result) else subject
    corpus = problem.corpus
    if not corpus.token_count:
        raise InputError("the corpus is empty, so X has no rows")
    columns, chosen = _first_pointers(problem), set()
    if isinstance(subject, Result):
        chosen = set(zip(*subject.cover.spans, strict=True))
    strings = [corpus.string_at(*pointer) for pointer in columns]
    cells = np.zeros((max(start + max(length, 1) for start, length in columns), len(columns)))
    for p, (start, length) in enumerate(columns):
        kind = COVERS if problem.rules.permits(strings[p]) else FORBIDDEN
        cells[start : start + max(length, 1), p] = CHOSEN if (start, length) in chosen else kind

    width = max(5.5, 1.8 + 0.16 * len(columns))
    notes = textwrap.wrap(drawable(captions.rules(problem)), int(10 * width))
    ax = axes_or_new(ax, (width, 2.6 + 0.16 * (len(cells) + len(notes))))
    colours = ListedColormap(["white", *(colour for _, colour in KEY.values())])
    ax.pcolormesh(cells, cmap=colours, vmin=0, vmax=3, edgecolors=LIGHT_GREY, linewidth=0.4)
    labels = [shortened(label(s, corpus.unit) or "(escape)", 90) for s in strings]
    ax.set_xticks(np.arange(len(columns)) + 0.5, labels, rotation=90, size=8, parse_math=False)
    ax.set_yticks(np.arange(len(cells)) + 0.5, _rows(problem, len(cells)), size=8, parse_math=False)
    for start in np.unique(corpus.offsets[(corpus.offsets > 0) & (corpus.offsets < len(cells))]):
        ax.axhline(start, color=GREY, linewidth=0.8)
    notes.append(captions.cut_note(len(columns), _pointer_count(problem), "pointers"))
    ax.set_xlabel("\n".join(["pointer p, in order of start", *notes]).strip(), parse_math=False)
    ax.set(ylabel="token j", title="The matrix X", ylim=(len(cells), 0))
    ax.grid(visible=False)
    key = [Patch(label=name, color=colour) for kind, (name, colour) in KEY.items() if kind in cells]
    compact = {"handlelength": 1, "handletextpad": 0.4, "columnspacing": 1}
    ax.legend(handles=key, loc="lower right", bbox_to_anchor=(1, 1), ncols=3, **compact)
    return ax


def _first_pointers(problem: Problem) -> list[tuple[int, int]]:
    """(position, length), in order. An escape has length 0."""
    corpus = problem.corpus
    ends = corpus.offsets[corpus.document_of(np.arange(min(corpus.token_count, MAX_COLUMNS))) + 1]
    pointers = (
        (start, length)
        for start, end in enumerate(ends.tolist())
        for length in range(int(problem.escape is None), min(problem.k, end - start) + 1)
    )
    return list(islice(pointers, MAX_COLUMNS))


def _pointer_count(problem: Problem) -> int:
    """Forbidden ones too, since they are drawn."""
    lengths = problem.corpus.lengths
    longest = np.minimum(lengths, problem.longest)
    escapes = 0 if problem.escape is None else problem.corpus.token_count
    return escapes + int((longest * lengths - longest * (longest - 1) // 2).sum())


def _rows(problem: Problem, count: int) -> list[str]:
    """Each row's token, with its document's weight if there are weights."""
    corpus = problem.corpus
    tokens = [shortened(token, 70) for token in captions.token_labels(corpus, count)]
    if not corpus.is_weighted:
        return tokens
    weights = corpus.weights[corpus.document_of(np.arange(count))]
    return [f"{isolated(token)} ×{weight}" for token, weight in zip(tokens, weights, strict=True)]
