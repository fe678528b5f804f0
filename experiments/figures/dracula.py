"""Dracula, whose dictionary is itself compressed: deep against flat, and ILP against LP, across λ.

The program is that of Paskov, Mitchell and Hastie (ICLR 2016), with their τ = 0 and α = 1. It is
CFL's, with one more variable v for each way to spell a part of a string of the dictionary:

minimise    Σ_p w_p + λ Σ_q v_q
subject to  CFL's rows on w and z, where a string is one token or occurs twice
            Σ_{q covers i} v_q ≥ z_s    for every position i of every string s
            v_q ≤ z_t                   where the part q is a shorter string t, and not one token

A flat dictionary spells its strings token by token, which is CFL with c(s) = λ·|s|.
"""

from fractions import Fraction
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import cfl_opt as cfl
from cfl_opt.core.path import crossing
from cfl_opt.core.tokenizer import String
from experiments import books, common, texts
from experiments.common import palette

PAGE = "docs/models.md"
MINUTES = 6

SECONDS = 120  # for each solve
LAMS = list(map(Fraction, ("1/4", "1/2", "1", "2", "4")))
PAPERS_TEXT = "xaxabxabxacxac"

Part = tuple[String, int, int]  # a string, and where a part of it starts and ends


def documents_problem(corpus: cfl.Corpus, k: int) -> cfl.Problem:
    return cfl.Problem(corpus, k, costs="pointers", min_count=2)


def deepen(ilp: Any) -> dict[Part, Any]:
    """Turn the model of a `documents_problem` into Dracula's. Returns v."""
    from pulp import lpSum

    model, z, v = ilp.model, ilp.z, dict[Part, Any]()
    for s in filter(ilp.problem.rules.permits, z):
        parts = [(a, b) for a, b in combinations(range(len(s) + 1), 2) if b - a < max(len(s), 2)]
        for a, b in parts:
            v[s, a, b] = model.add_variable(f"v{len(v)}", 0, 1, cat="Binary")
            if b - a > 1:
                model += v[s, a, b] <= z[s[a:b]]
        for i in range(len(s)):
            model += lpSum(v[s, a, b] for a, b in parts if a <= i < b) >= z[s]
    model.setObjective(lpSum(ilp.w.values()) + float(ilp.problem.lam) * lpSum(v.values()))
    return v


def compare(corpus: cfl.Corpus, k: int, lams: list[Fraction], rows: Path | None) -> pd.DataFrame:
    """The sweep of the deep program, with the flat one's values beside it."""
    problem, options = documents_problem(corpus, k), dict[str, Any](time_limit=SECONDS, resume=rows)
    table = cfl.sweep(problem, lams, change=deepen, **options)
    # Dividing the flat costs by λ gives CFL's own.
    flat = cfl.sweep(problem, [1 / lam for lam in lams], costs="length", **options)[::-1]
    for name in ("objective", "lower_bound", "lp_objective"):
        table[f"flat_{name}"] = flat[name].to_numpy(float) * table["lam"].to_numpy(float)
    return table


class Solution(NamedTuple):
    pointers: list[tuple[int, int]]  # where each starts and ends in the text
    parts: list[Part]

    @property
    def line(self) -> tuple[Fraction, Fraction]:
        return Fraction(len(self.pointers)), Fraction(len(self.parts))


def solutions_across(problem: cfl.Problem) -> list[tuple[Fraction, Solution]]:
    """Each optimal solution, from the λ on which it is. As `path` does, solve where lines cross."""

    def solve(lam: Fraction) -> Solution:
        v = deepen(ilp := cfl.pulp_model(problem.with_lam(lam)))
        ilp.solve(time_limit=None)
        pointers = [(at, at + length) for (_, at, length), w in ilp.w.items() if w.value()]
        return Solution(
            sorted(pointers), [part for part, variable in v.items() if variable.value()]
        )

    def after(left: Solution, right: Solution) -> list[tuple[Fraction, Solution]]:
        middle = solve(lam := crossing(left.line, right.line))
        if middle.line[0] + lam * middle.line[1] == left.line[0] + lam * left.line[1]:
            return [(lam, right)]
        return after(left, middle) + after(middle, right)

    # No breakpoint lies outside these two: a solution has fewer than n² parts, and n pointers.
    n = problem.corpus.token_count
    first, last = solve(Fraction(1, n * n)), solve(Fraction(n))
    return [(Fraction(0), first), *(after(first, last) if first.line != last.line else [])]


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__).parse_args(argv)
    cases, lams, text = {"Thue–Morse": (texts.document("Thue–Morse", 8), 4)}, LAMS[1:3], "xaxa"
    if not options.quick:
        lams, text = LAMS, PAPERS_TEXT
        cases = {
            f"{n:,} words": (books.words(n, "alice29", data=options.data), 5)
            for n in (300, 1000, 3000)
        } | {"300 characters": (books.characters(300, "alice29", options.data), 7)}
    table = pd.concat(
        compare(*cases[name], lams, options.out / "rows").assign(text=name, k=cases[name][1])
        for name in common.progress(cases, "sweeps")
    )
    common.publish(options.out, "dracula", table, draw(table))

    corpus = cfl.Corpus.from_texts([text], "char")
    repeats = documents_problem(corpus, len(text))
    allowed = [text, *filter(repeats.rules.permits, cfl.pulp_model(repeats).z)]
    path = solutions_across(repeats.replace(min_count=1, allow=allowed))
    segments = pd.DataFrame(
        {"from_lam": lam, "pointers": len(pointers), "parts": len(parts)}
        | {"dictionary": " ".join(sorted({"".join(map(str, s)) for s, _, _ in parts}))}
        for lam, (pointers, parts) in path
    )
    common.publish(options.out, "dracula_path", segments, draw_path(text, path))


@common.styled
def draw(table: pd.DataFrame) -> Figure:
    """A bar spans what is known where HiGHS ran out of time."""
    names = table.text.unique()
    size = (2.9 * len(names) + 0.8, 5)
    figure, axes = common.subplots(2, len(names), size, sharex=True, squeeze=False)
    for name, (above, below) in zip(names, axes.T, strict=True):
        rows = table[table.text == name]
        lam, deep, bound, lp, flat, flat_bound, flat_lp = (
            rows[column].to_numpy(float)
            for column in (
                *("lam", "objective", "lower_bound", "lp_objective"),
                *("flat_objective", "flat_lower_bound", "flat_lp_objective"),
            )
        )
        deep = np.fmin(deep, flat)  # a flat dictionary is a deep one too
        for ax, low, high, label, colour, style in (
            (above, 1 - deep / flat_bound, 1 - bound / flat, "ILP", palette.ILP_COLOUR, "o-"),
            (above, 1 - lp / flat_lp, 1 - lp / flat_lp, "LP", palette.LP_COLOUR, "s--"),
            (below, 1 - lp / bound, 1 - lp / deep, "deep", palette.GAP_COLOUR, "o-"),
            (below, 1 - flat_lp / flat_bound, 1 - flat_lp / flat, "flat", palette.GREY, "s--"),
        ):
            ax.plot(lam, 100 * low, style, color=colour, label=label)
            ax.vlines(lam, 100 * low, 100 * high, colour, linewidth=5, alpha=0.35)
        above.set_title(name)
        below.set_xlabel("λ (log scale)")
        common.log_scale(below, base=2)
    for ax, name in zip(
        axes[:, 0], ("cost saved by depth (%)", "integrality gap (%)"), strict=True
    ):
        ax.set_ylabel(name)
        ax.legend()
    return figure


@common.styled
def draw_path(text: str, path: list[tuple[Fraction, Solution]]) -> Figure:
    """A row for each solution: the text over its pointers, and each string over its parts."""
    size = (12, 1.15 * len(path) + 0.2)
    figure, axes = common.subplots(len(path), 1, size, sharex=True, squeeze=False)
    ends, colours = [*(str(lam) for lam, _ in path[1:]), "∞"], dict[str, str]()

    def bar(
        ax: Axes, left: float, right: float, y: float, string: str | None, width: float
    ) -> None:
        """In the colour of a string of the dictionary, or grey for a token that is spelt out."""
        fresh = palette.COLOURS[len(colours) % len(palette.COLOURS)]
        colour = palette.GREY if string is None else colours.setdefault(string, fresh)
        ax.plot([left + 0.12, right - 0.12], [y, y], color=colour, lw=width, solid_capstyle="butt")

    def spell(ax: Axes, x: int, letters: str, spans: list[tuple[int, int]], least: int) -> None:
        for place, letter in enumerate(letters, x):
            ax.text(place + 0.5, 0, letter, ha="center", va="bottom", family="monospace", size=12)
        for number, (a, b) in enumerate(spans):
            string = letters[a:b] if b - a >= least else None
            bar(ax, x + a, x + b, -0.25 - 0.25 * (number % 2), string, 4 if string else 1)

    for (lam, (pointers, parts)), end, ax in zip(path, ends, axes[:, 0], strict=True):
        spell(ax, 0, text, pointers, least=1)
        ax.text(len(text) + 1, 0, "dictionary:", va="bottom", color=palette.GREY)
        x = len(text) + 5
        for string in sorted({s for s, _, _ in parts}, key=lambda s: (len(s), s)):
            letters = "".join(map(str, string))
            spell(ax, x, letters, [(a, b) for s, a, b in parts if s == string], least=2)
            bar(ax, x, x + len(string), 0.7, letters, 1.5)
            x += len(string) + 1
        ax.set_title(f"λ from {lam} to {end}: cost {len(pointers)} + {len(parts)} λ", size=10)
        ax.set_ylim(-0.8, 1)
        ax.set_axis_off()
    return figure


if __name__ == "__main__":
    main()
