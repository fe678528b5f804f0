"""A suite's folder: its tables and figures, their evidence, and the runs saved for resuming."""

from __future__ import annotations

import hashlib
import inspect
import json
import os
import pickle
import re
import secrets
import shlex
import shutil
import stat
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import partial
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from .._support.files import PathName, at_home
from .._support.guard import RECORD, Folder, guard
from .._support.json_files import header, read_format, read_json, write_json
from .._support.tables import write_csv
from ..analysis.batch import digest
from ..errors import InputError
from ..formats import summary
from ..formats.evidence import EVIDENCE, INDEX, VERSION, checksum, read_index
from ..formats.instance import instance_to_json
from ..formats.suite import COLUMNS, to_json_number
from .contender import Contender, pickled
from .references import Named

if TYPE_CHECKING:
    import pandas as pd

Json = dict[str, Any]
Stamps = dict[str, tuple[int, int]]

FIGURES = ("excess", "profile", "convergence", "primal_integral", "lambda")
KEY_VERSION = "0.2.0"  # in a solver's identity; it stays, so that a suite resumes in later releases
ROWS, VERSIONS = ".suite-rows", ".suite-solvers.json"
MOST_WATCHED = 5000  # files in and below one folder, the nearest first
_IS_CODE = re.compile(r"\.(py|pyd|so|dll|dylib|exe|jar|class|sh|bat|r|jl|js|rb|pl|lua|m)$", re.I)
_IS_NO_INPUT = re.compile(r"^\.|^__pycache__$|\.(log|out|err|md|tex|pdf|png|svg|ipynb)$", re.I)


@contextmanager
def guarded(
    out: PathName | None,
    contenders: Iterable[Contender],
    command: str = "validate --suite",
    reads: Iterable[PathName] = (),
    force: bool = False,
) -> Iterator[Path | None]:
    """The folder `out`, in which `command` may write a suite's files."""
    figures = (*FIGURES, *["worst"] * (command == "worst"))
    names = [*summary.TABLES, *(f"{name}.{kind}" for name in figures for kind in ("png", "pdf"))]
    kinds = ("instances", "references", "relaxations", "solutions/*")
    names += [INDEX, *(f"{EVIDENCE}/{kind}/*.json" for kind in kinds)]
    commands = [shlex.join(one.command) for one in contenders if one.command]
    with guard(Folder(out, command, names), reads=reads, commands=commands, force=force):
        yield None if out is None else at_home(out)


def to_table(rows: Iterable[summary.Cells]) -> pd.DataFrame:
    import pandas as pd

    def storable(cell: object) -> object:
        """A file's name may hold a lone surrogate, which pandas refuses where it has pyarrow."""
        return cell.encode(errors="backslashreplace").decode() if isinstance(cell, str) else cell

    cells = [[*map(storable, row.values())] for row in rows]
    table = pd.DataFrame(cells, columns=[*COLUMNS, "trace"])
    return table.astype(dict.fromkeys(("excess_low", "excess_high", "primal_integral"), float))


def publish(folder: Path, rows: Sequence[summary.Cells]) -> None:
    """The tables and the figures."""
    from ..plots import performance, style

    for name, table in summary.tables(rows).items():
        if isinstance(table, summary.Sheet):
            write_csv(folder / name, table.rows, table.columns)
        else:
            table.write(folder / name)
    frame = to_table(rows)
    for name in FIGURES[:-1]:
        style.publish(folder / name, partial(getattr(performance, name), frame))
    across_lambda = partial(performance.across_lambda, frame)
    style.publish(folder / FIGURES[-1], across_lambda, 3, style.WIDE_SIZE)


def write_evidence(
    folder: Path, named: Named, references: Sequence[Json], answers: Mapping[str, Sequence[Json]]
) -> None:
    """The `…_file` fields of the references and the answers, which are JSON text, become files."""
    repeats = len(next(iter(answers.values()))) // len(named)
    stems = [_file_name(place, len(named), name) for place, (name, _) in enumerate(named)]
    index: Json = {"repeats": repeats, "cases": [], "solvers": {}, "sha256": {}}

    def keep(name: str, value: object) -> str:
        write_json(folder / (name := f"{EVIDENCE}/{name}.json"), value)
        index["sha256"][name] = checksum(value)
        return name

    def files_of(row: Json, **names: str) -> Json:
        texts = {kind: row.get(f"{kind}_file") for kind in names}
        return {kind: keep(names[kind], json.loads(text)) for kind, text in texts.items() if text}

    _remove_evidence(folder)
    for (name, problem), stem, row in zip(named, stems, references, strict=True):
        case = {"name": name, "instance": keep(f"instances/{stem}", instance_to_json(problem))}
        files = files_of(row, reference=f"references/{stem}", relaxation=f"relaxations/{stem}")
        index["cases"].append(case | files)
    for number, (solver, own) in enumerate(answers.items()):
        index["solvers"][solver] = []
        for place, row in enumerate(own):
            name = f"solutions/{_file_name(number, len(answers), solver)}/{stems[place // repeats]}"
            name += f"-seed{place % repeats}" * (repeats > 1)
            attempt = {field: x for field, x in row.items() if not field.endswith("_file")}
            files = files_of(row, solution=name, encoded=f"{name}-encoded")
            index["solvers"][solver].append(attempt | files)
    write_json(folder / INDEX, header("evidence", VERSION) | index)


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


class _Version(msgspec.Struct):
    """The solver whose rows are saved under `key`: the size and time of each of its files."""

    key: str
    files: Stamps


class _Versions(msgspec.Struct):
    solvers: dict[str, _Version]


class SavedRuns:
    """The rows that a killed suite left of one solver. They serve only while it is unchanged.

    Nothing says which files a program reads. So we watch those that it names, and all that lie
    in and below their folders, the current one, and those on PYTHONPATH.
    """

    def __init__(self, folder: Path, name: str, contender: Contender) -> None:
        self.folder, self.rows, self.name, self.contender = folder, folder / ROWS, name, contender
        self.named, self.files = _files_of(contender, folder)
        solver, self.versions = contender.solver, dict[str, _Version]()
        what = hashlib.sha256(pickled(solver)).hexdigest() if callable(solver) else solver
        identity = checksum([name, what, contender.command, contender.timeout, KEY_VERSION])
        with suppress(InputError):  # there are none
            self.versions = read_format(read_json(folder / VERSIONS), "solvers", _Versions).solvers
        self.is_new = identity not in self.versions
        if not self.is_new and (changed := _changed(self.versions[identity].files)):
            self.is_new = True
            warnings.warn(f"{name} starts again, since {changed[0]} has changed", stacklevel=1)
        if self.is_new:
            self.versions[identity] = _Version(secrets.token_hex(8), dict(self.files))
            self._save()
        else:
            advice = f"if it has changed in some other way, delete {self.rows} and run again"
            warnings.warn(f"resuming {name}, whose files are as they were: {advice}", stacklevel=1)
        self.key = self.versions[identity].key

    def overlook_outputs(self) -> None:
        """A file that changes during a solver's first run is its log, unless it is code."""
        if self.is_new:
            self.is_new = False
            for path in filterfalse(_IS_CODE.search, set(_changed(self.files)) - self.named):
                for version in self.versions.values():
                    version.files.pop(path, None)
            self._save()

    def note_edits(self) -> None:
        """An edit in the middle of a run may mix two versions too."""
        for path in filter(_IS_CODE.search, _changed(self.files)):
            warnings.warn(f"{path} changed while {self.name} ran", stacklevel=1)

    def from_release(self, run: Json, limits: Json) -> Json | None:
        """The row that release 0.1.0 saved for this run, unless one of the files is newer."""
        if run["seed"] or callable(self.contender.solver) or not self.rows.is_dir():
            return None
        case = {"name": run["name"], "problem": run["problem"], "limits": limits}
        case["fingerprint"] = _old_fingerprint(self.name, self.contender)
        path = self.rows / f"{digest(('cfl_opt.analysis.suite', '_row'), case)}.json"
        with suppress(OSError, InputError, KeyError):  # there is none, or it is damaged
            if path.stat().st_mtime_ns >= max([0, *(at for _, at in self.files.values())]):
                row = _upgraded(read_json(path)["row"])
                warnings.warn(f"resuming {self.name} from rows of release 0.1.0", stacklevel=1)
                return row | {"timeout": to_json_number(self.contender.timeout)}
        return None

    @staticmethod
    def remove(folder: Path) -> None:
        """A solver can change in ways that we do not see, so only a killed run is resumed."""
        shutil.rmtree(folder / ROWS, ignore_errors=True)
        (folder / VERSIONS).unlink(missing_ok=True)

    def _save(self) -> None:
        shape = msgspec.to_builtins(_Versions(self.versions))
        write_json(self.folder / VERSIONS, header("solvers") | shape)


def _files_of(contender: Contender, out: Path) -> tuple[set[str], Stamps]:
    """The files that a solver names, and the stamps of all that it may read."""
    if isinstance(contender.solver, str):
        return set(), {}
    source = getattr(inspect.getmodule(contender.solver), "__file__", None) or ""
    program, *words = contender.command or ("", source)
    words += re.findall(r"""[^\s=,;|&<>()'"]+""", " ".join(words))  # as in a script for `sh -c`
    own = {os.path.realpath(word) for word in (program, *words) if _stamp(word)}
    folders = {*map(os.path.dirname, own), "", *os.getenv("PYTHONPATH", "").split(os.pathsep)}
    named = own | {shutil.which(program) or program}
    tops = {Path(folder).resolve() for folder in folders}
    nearby = (islice(_files_below(top, out.resolve()), MOST_WATCHED) for top in tops)
    stamps = {path: stamp for path in chain(named, *nearby) if (stamp := _stamp(path))}
    # An empty file may be where the shell sends our own output.
    return named, {path: x for path, x in stamps.items() if x[0] or _IS_CODE.search(path)}


def _files_below(top: Path, out: Path) -> Iterator[str]:
    """The nearest first, without documents, logs, environments and folders of our own output."""
    folders = [top]
    for folder in folders:
        with suppress(OSError):
            for path in sorted(folder.iterdir()):
                if _IS_NO_INPUT.search(path.name) or path.name in (EVIDENCE, *summary.TABLES):
                    continue
                yield str(path)
                marks = (path / RECORD, path / "pyvenv.cfg")
                if path.is_dir() and path != out and not any(mark.exists() for mark in marks):
                    folders.append(path)


def _stamp(path: str) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        if stat.S_ISREG((status := Path(path).stat()).st_mode):
            return status.st_size, status.st_mtime_ns
    return None


def _changed(files: Stamps) -> list[str]:
    return [path for path, stamp in files.items() if _stamp(path) != stamp]


def _old_fingerprint(name: str, one: Contender) -> str:
    """Release 0.1.0 hashed the pickle of a class of its own, and the files that were named."""
    state = pickle.dumps({"solver": one.solver, "command": one.command, "timeout": one.timeout}, 5)
    body = b"\x8c\x18cfl_opt.analysis.outside\x94\x8c\tContender\x94\x93\x94)\x81\x94"
    body += state[11:-1] + b"b."
    key = hashlib.sha256(b"\x80\x05\x95" + len(body).to_bytes(8, "little") + body)
    program, *words = one.command or [""]
    for stamp in filter(None, map(_stamp, [shutil.which(program) or "", *words])):
        key.update(b"%d %d" % stamp)
    return key.hexdigest() + name * (name != one.name)


def _upgraded(old: Json) -> Json:
    row = {"seconds": old["seconds"], "error": old["error"]}
    if old["error"] is None:
        cost, waste = (Fraction(old["exact"][name]) for name in ("objective", "parse_excess"))
        row["costs"] = [str(cost), str(cost - waste)]
    if given := old.get("solution"):
        row |= {"solution_file": given, "encoded_file": old["encoded"]}
        row["sizes"] = [len(json.loads(x)["dictionary"]) for x in (given, old["encoded"] or given)]
    return row
