"""Write a suite's folder: the tables, the figures, and the evidence for them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from .._support.files import replacing
from .._support.json_files import header, write_json
from .._support.tables import write_csv
from ..analysis.batch import Row
from ..errors import InputError
from ..formats import summary
from ..formats.evidence import (
    EVIDENCE,
    INDEX,
    LATEX,
    LATEX_BY_INSTANCE,
    SUMMARY,
    TABLE,
    AttemptShape,
    CaseShape,
    IndexShape,
    checksum,
    read_index,
)
from ..formats.instance import instance_to_json
from ..formats.suite import COLUMNS, SuiteRow

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


def to_table(rows: Iterable[SuiteRow]) -> pd.DataFrame:
    import pandas as pd

    def storable(cell: object) -> object:
        """A file's name may hold a lone surrogate, which pandas refuses where it has pyarrow."""
        return cell.encode(errors="backslashreplace").decode() if isinstance(cell, str) else cell

    cells = [[*map(storable, row.cells().values())] for row in rows]
    table = pd.DataFrame(cells, columns=list(COLUMNS))
    return table.astype({"excess_low": float, "excess_high": float})


def publish(folder: Path, rows: Sequence[SuiteRow]) -> None:
    from ..plots.performance import excess, profile

    cells = [row.cells() for row in rows]
    lines = summary.summarize(cells)
    write_csv(folder / TABLE, cells, COLUMNS)
    write_csv(folder / SUMMARY, lines, summary.COLUMNS)
    latex = {LATEX: summary.latex_lines(lines), LATEX_BY_INSTANCE: summary.instance_lines(cells)}
    for name, table in latex.items():
        with replacing(folder / name) as scratch:
            scratch.write_text("\n".join([*table, ""]), encoding="utf-8")
    for plot in (excess, profile):
        draw(folder, plot, to_table(rows))


def draw(folder: Path, plot: Callable[[pd.DataFrame, Axes], Axes], table: pd.DataFrame) -> None:
    """The files are named after the plot."""
    from matplotlib.figure import Figure

    from ..plots.style import save, styled

    # Without pyplot, a notebook is shown no figure that it did not ask for.
    drawn = plot(table, styled(lambda: Figure(figsize=(6.4, 4)).add_subplot())())
    for suffix in ("png", "pdf"):
        save(drawn, folder / f"{plot.__name__}.{suffix}")


def write_evidence(
    folder: Path,
    rows: Sequence[SuiteRow],
    references: Sequence[str],
    answers: Mapping[str, Sequence[Row]],
) -> None:
    """`references`, and each answer's `solution` and `encoded`, are results as JSON text."""
    index = IndexShape([], {solver: [] for solver in answers}, {})

    def keep(name: str, value: object) -> str:
        write_json(folder / (name := f"{EVIDENCE}/{name}.json"), value)
        index.sha256[name] = checksum(value)
        return name

    _remove_evidence(folder)
    for place, reference in enumerate(references):
        case = rows[place].case
        stem = _file_name(place, len(references), case.name)
        instance = keep(f"instances/{stem}", instance_to_json(case.problem))
        optimum = keep(f"references/{stem}", json.loads(reference))
        index.cases.append(CaseShape(case.name, instance, optimum))
        for number, (solver, own) in enumerate(answers.items()):
            attempt, answer = rows[number * len(references) + place].attempt, own[place]
            saved = AttemptShape(attempt.seconds, attempt.error)
            name = f"solutions/{_file_name(number, len(answers), solver)}/{stem}"
            if answer.get("solution"):
                saved.solution = keep(name, json.loads(answer["solution"]))
            elif attempt.error is None:  # resumed from a version that saved no solutions
                saved.costs = str(attempt.objective), str(attempt.encoded)
            if answer.get("encoded"):
                saved.encoded = keep(f"{name}-encoded", json.loads(answer["encoded"]))
            index.solvers[solver].append(saved)
    write_json(folder / INDEX, header("evidence") | msgspec.to_builtins(index))


def _file_name(place: int, count: int, name: str) -> str:
    """Safe on every system, distinct whatever the name, and sorting in the table's order."""
    return "-".join([f"{place + 1:0{len(str(count))}}", *re.findall("[A-Za-z0-9]+", name[:40])])


def _remove_evidence(folder: Path) -> None:
    """Only the files that an earlier run listed, and the folders that they leave empty."""
    with suppress(InputError):  # there was none
        for name in read_index(folder).sha256:
            with suppress(OSError):
                (folder / name).unlink()
                (folder / name).parent.rmdir()
