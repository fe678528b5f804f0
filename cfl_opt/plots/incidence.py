"""The matrix X."""

from itertools import islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from .._support.tables import show_string
from ..errors import InputError
from ..formulations.program import Size
from ..problem import Problem
from ..result import Result
from .captions import cut_note, token_labels
from .palette import BLUE, LIGHT_GREY, ORANGE
from .sheet import shortened
from .style import axes_or_new, styled
from .subjects import require_subject

MAX_POINTERS = 64


@styled
def matrix(subject: Problem | Result, ax: Axes | None = None) -> Axes:
    """X, with a row for each token and a column for each pointer. A result's pointers stand out."""
    require_subject(subject, Problem, Result)
    problem = subject.problem if isinstance(subject, Result) else subject
    corpus = problem.corpus
    if not corpus.token_count:
        raise InputError("the corpus is empty, so X has no rows")
    ends = corpus.offsets[corpus.document_of(np.arange(corpus.token_count)[:MAX_POINTERS]) + 1]
    pointers = (
        (start, length)
        for start, end in enumerate(ends.tolist())
        for length in range(1, min(problem.k, end - start) + 1)
    )
    columns = list(islice(pointers, MAX_POINTERS))
    chosen = set()
    if isinstance(subject, Result):
        chosen = set(zip(subject.cover.positions, subject.cover.lengths, strict=True))
    cells = np.zeros((max(map(sum, columns)), len(columns)))
    for p, (start, length) in enumerate(columns):
        cells[start : start + length, p] = 2 if (start, length) in chosen else 1

    ax = axes_or_new(ax, (max(5, 1.8 + 0.16 * len(columns)), 2.6 + 0.16 * len(cells)))
    colours = ListedColormap(["white", BLUE, ORANGE])
    ax.pcolormesh(cells, cmap=colours, vmin=0, vmax=2, edgecolors=LIGHT_GREY, linewidth=0.4)
    strings = [shortened(show_string(corpus.string_at(*p), corpus.unit), 90) for p in columns]
    tokens = [shortened(label, 70) for label in token_labels(corpus, len(cells))]
    ax.set_xticks(np.arange(len(columns)) + 0.5, strings, rotation=90, size=8, parse_math=False)
    ax.set_yticks(np.arange(len(cells)) + 0.5, tokens, size=8, parse_math=False)
    note = cut_note(len(columns), Size.of(problem).pointers, "pointers")
    ax.set(
        xlabel=f"pointer p, in order of start\n{note}".strip(),
        ylabel="token j",
        title="The matrix X",
    )
    ax.set_ylim(len(cells), 0)
    ax.grid(visible=False)
    key = [Patch(color=BLUE, label="p covers j"), Patch(color=ORANGE, label="and is chosen")]
    ax.legend(handles=key[: 1 + bool(chosen)], loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
    return ax
