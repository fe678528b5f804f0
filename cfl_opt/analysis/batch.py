"""Independent rows of work: in turn, on several cores or on a cluster, resuming where it ended."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from .._support.files import PathName, at_home
from .._support.guard import require_writable
from .._support.json_files import header, read_format, read_json, write_json
from ..core.corpus import Corpus
from ..core.problem import Problem
from ..errors import InputError
from ..formats.instance import statement_to_json
from .workers import LostWorker, arrivals, worker_count

Row = dict[str, Any]
Case = Mapping[str, Any]
Task = Callable[..., Row]

# Saved rows are found by a digest, which must not change with our version.
KEY_VERSION = "0.1.0"


class RowShape(msgspec.Struct):
    key: str
    row: Row


def run_rows(
    task: Task,
    cases: Sequence[Case],
    *,
    folder: PathName | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    extras: Case | None = None,
    on_row: Callable[[int, Row], None] | None = None,
) -> list[Row]:
    """`[task(**case, **extras) for case in cases]`, where each row is a dict that JSON can hold.

    With a `folder`, each finished row is saved there under a digest of the task's name and the
    case, and is never computed again. So a case (JSON values, fractions, corpora and
    problems) must hold all that the row depends on, and `extras` only what it does not.

    `on_row(index, row)` is called as rows arrive, in any order. A row with a `…stop_reason` of
    `solver_failed` is not saved; nor is one that is `interrupted`, which ends the batch as Ctrl-C.
    The loss of a worker or of the scheduler is an `InputError`.
    """
    workers = worker_count(jobs)
    paths = [] if folder is None else [row_file(folder, task, case) for case in cases]
    if paths:
        require_writable(paths[0])
    rows = {index: row for index, path in enumerate(paths) if (row := _saved_row(path)) is not None}
    report = on_row or (lambda index, row: None)
    for index, row in rows.items():
        report(index, row)

    calls = {
        index: partial(task, **{**case, **(extras or {})})
        for index, case in enumerate(cases)
        if index not in rows
    }
    try:
        with closing(arrivals(calls, workers, scheduler)) as arriving:
            for index, row in arriving:
                rows[index] = row = json.loads(json.dumps(row))  # a fresh row equals a resumed one
                stops = {value for name, value in row.items() if name.endswith("stop_reason")}
                if paths and stops.isdisjoint(("interrupted", "solver_failed")):
                    write_json(paths[index], header("row") | {"key": paths[index].stem, "row": row})
                report(index, row)
                if "interrupted" in stops:
                    raise KeyboardInterrupt
    except LostWorker as error:
        kept = ". The finished rows are saved: run it again to go on" if paths else ""
        raise InputError(f"{error}{kept}") from None
    return [rows[index] for index in range(len(cases))]


def digest(task: Callable[..., object] | tuple[str, str], case: Case) -> str:
    """A task that no longer exists is given by its module and its name."""
    module, name = task if isinstance(task, tuple) else (task.__module__, task.__qualname__)
    named = [KEY_VERSION, module, name, case]
    return hashlib.sha256(json.dumps(named, sort_keys=True, default=_identity).encode()).hexdigest()


def row_file(folder: PathName, task: Task, case: Case) -> Path:
    return at_home(folder) / f"{digest(task, case)}.json"


def _identity(value: object) -> object:
    if isinstance(value, Problem):
        return [value.corpus, statement_to_json(value)]
    if isinstance(value, Corpus):
        return [value.fingerprint, value.ids, value.labels, value.tokenizer.to_json()]
    if isinstance(value, Fraction):
        return str(value)
    raise TypeError(f"a saved row cannot be keyed by {type(value).__name__}")


def _saved_row(path: Path) -> Row | None:
    try:
        saved = read_format(read_json(path), "row", RowShape)
    except InputError:  # missing or damaged: compute it again
        return None
    return saved.row if saved.key == path.stem else None
