"""Write a suite's folder: the tables, the figures, and the evidence for them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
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


def to_table(rows: Iterable[SuiteRow]) -> pd.DataFrame:
    import pandas as pd

    table = pd.DataFrame([row.cells() for row in rows], columns=list(COLUMNS))
    return table.astype({"excess_low": float, "excess_high": float})


def publish(folder: Path, rows: Sequence[SuiteRow]) -> None:
    cells = [row.cells() for row in rows]
    lines = summary.summarize(cells)
    write_csv(folder / TABLE, cells, COLUMNS)
    write_csv(folder / SUMMARY, lines, summary.COLUMNS)
    with replacing(folder / LATEX) as scratch:
        scratch.write_text("\n".join([*summary.latex_lines(lines), ""]), encoding="utf-8")
    _draw(folder, to_table(rows))


def _draw(folder: Path, table: pd.DataFrame) -> None:
    from matplotlib.figure import Figure

    from ..plots.performance import excess, profile
    from ..plots.style import save, styled

    # Without pyplot, a notebook is shown no figure that it did not ask for.
    new_axes = styled(lambda: Figure(figsize=(6.4, 4)).add_subplot())
    for draw in (excess, profile):
        drawn = draw(table, new_axes())
        for suffix in ("png", "pdf"):
            save(drawn, folder / f"{draw.__name__}.{suffix}")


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
