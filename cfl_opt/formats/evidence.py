"""The `cfl-opt/evidence` format: the index of the files behind a suite's tables."""

import hashlib
import json
from pathlib import Path
from typing import Annotated

import msgspec

from .._support.json_files import FractionText, read_format, read_json

EVIDENCE = "evidence"
INDEX = f"{EVIDENCE}/index.json"
TABLES = ("suite.csv", "summary.csv", "summary.tex", "instances.tex")
TABLE, SUMMARY, LATEX, LATEX_BY_INSTANCE = TABLES

# Relative to the suite's folder, and never outside its evidence.
FileName = Annotated[str, msgspec.Meta(pattern=rf"^{EVIDENCE}(/[\w-]+)+\.json\Z")]


class CaseShape(msgspec.Struct):
    name: str
    instance: FileName
    reference: FileName


class AttemptShape(msgspec.Struct, omit_defaults=True):
    """It has an `error`, a `solution` or, from a row saved without its solution, `costs`."""

    seconds: Annotated[float, msgspec.Meta(ge=0, le=1e12)]
    error: str | None = None
    solution: FileName | None = None
    encoded: FileName | None = None  # only where cheaper pointers lower the solution's cost
    costs: tuple[FractionText, FractionText] | None = None  # as handed in, and encoded


class IndexShape(msgspec.Struct):
    cases: Annotated[list[CaseShape], msgspec.Meta(min_length=1)]
    solvers: Annotated[dict[str, list[AttemptShape]], msgspec.Meta(min_length=1)]
    sha256: dict[FileName, str]


def read_index(folder: Path) -> IndexShape:
    return read_format(read_json(folder / INDEX), "evidence", IndexShape)


def checksum(value: object) -> str:
    """Of a JSON value rather than of its file, whose line ends version control may change."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
