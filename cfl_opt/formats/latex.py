"""Tables for a paper, in LaTeX that needs no package."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .._support.files import replacing
from .._support.tables import printable

Columns = Mapping[str, Callable[[Any], object]]  # each heading, and how its cells are made

MISSING = "--"
_AS_TEXT = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}"}
    | {"-": "-{}", "`": "{}`", "λ": r"$\lambda$"}  # the braces keep -- and !` from merging
)
_TABULAR = r"(?s)\\begin\{tabular\}\s*\{(?:[^{}]|\{[^{}]*\})*\}(.*?)\\end\{tabular\}"
_RULE = r"\\(hline|(top|mid|bottom)rule|addlinespace)\b|\\(cline|cmidrule(\(\w*\))?)\{\d+-\d+\}"
_ROW_END = r"\\\\(?:\[[^]]*\])?"


class Table(NamedTuple):
    """Each cell is LaTeX. Rows with the same first cell are a group, which shows it once."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: int = 1  # the columns that align left

    @classmethod
    def of(cls, lines: Iterable[Any], columns: Columns, left: int = 1) -> "Table":
        rows = [[str(cell(line)) for cell in columns.values()] for line in lines]
        return cls(list(columns), rows, left)

    def source(self) -> str:
        alignment = "l" * self.left + "r" * (len(self.header) - self.left)
        lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", _line(self.header)]
        has_groups, group = len({row[0] for row in self.rows}) < len(self.rows), None
        for first, *rest in self.rows:
            if group is None or (has_groups and first != group):
                lines.append(r"\hline")
            lines.append(_line(["" if first == group else first, *rest]))
            group = first
        return "\n".join([*lines, r"\hline", r"\end{tabular}", ""])

    def write(self, path: Path) -> None:
        with replacing(path) as scratch:
            scratch.write_text(self.source(), encoding="utf-8")


def cells_in(source: str) -> list[list[str]]:
    """Rules, comments, spacing and what stands around the table are the author's to choose."""
    body = " ".join(re.findall(_TABULAR, re.sub(r"(?<!\\)%.*", "", source)))
    rows = (" ".join(row.split()) for row in re.split(_ROW_END, re.sub(_RULE, "", body)))
    return [[cell.strip() for cell in re.split(r"(?<!\\)&", row)] for row in rows if row]


def text(words: str) -> str:
    """A user's text, which stays text."""
    return f"{{{printable(words).translate(_AS_TEXT)}}}"


def number(value: float | None, digits: int = 2) -> str:
    return MISSING if value is None else f"{float(value):.{digits}f}"


def percent(share: float | None) -> str:
    """A share above 0 never rounds to 0.00, which would read as optimal."""
    if share is None:
        return MISSING
    if share == math.inf:
        return r"$\infty$"
    return "$<$0.01" if 0 < share < 1e-4 else f"{100 * share:.2f}"


def interval(low: str, high: str) -> str:
    return low if low == high else f"{low}--{high}"


def percent_range(low: float | None, high: float | None) -> str:
    return interval(percent(low), percent(high))


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
