"""The problems of a suite: bundled, from a benchmark, from files or as given."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from os import PathLike, fspath
from pathlib import Path
from typing import TypeVar

from .._support.files import at_home
from .._support.rationals import Number, to_fractions
from ..core.corpus import Corpus
from ..core.problem import Problem
from ..core.tokenizer import Tokenizer
from ..errors import InputError
from ..formats.evidence import EVIDENCE, INDEX, TABLES
from ..reading import Layout, read_input
from ..reading.finding import find_files
from .references import BUNDLED, bundled

Instances = Mapping[str, Corpus | Problem] | str | PathLike[str]
Named = list[tuple[str, Problem]]
Read = TypeVar("Read")

DEFAULT_LAMS = (Fraction(1, 4), Fraction(1), Fraction(4))
# `datasets` would say so too, but loading it loads pandas.
SUITE_NAMES = (*BUNDLED, "reference", "hard", "vocabularies", "fsst")


def suite_cases(instances: Instances | None, lams: Iterable[Number] | str | None) -> Named:
    chosen = None if lams is None else to_fractions(lams, "λ")
    if instances is None or is_suite_name(instances):
        return at_lams(named_suite(str(instances or "plain")), chosen)
    if isinstance(instances, str | PathLike):
        instances = read_each([fspath(instances)], _read_plainly)
    if not isinstance(instances, Mapping) or not instances:
        raise InputError("instances must be a folder, or map names to corpora or problems")
    cases: Named = []
    for name, instance in instances.items():
        if isinstance(instance, Problem):
            cases += at_lams([(str(name), instance)], chosen)
        else:
            cases += at_lams([(str(name), Problem(instance))], chosen or DEFAULT_LAMS)
    return cases


def is_suite_name(name: object) -> bool:
    """A file or a folder of that name comes first."""
    return isinstance(name, str) and name in SUITE_NAMES and not Path(name).exists()


def named_suite(name: str) -> Named:
    if name in BUNDLED:
        return [(instance, result.problem) for instance, result in bundled(name)]
    from ..datasets import benchmark

    table = benchmark(name)
    return list(zip(table["name"], table["problem"], strict=True))


def at_lams(cases: Named, lams: Sequence[Fraction] | None) -> Named:
    """Each distinct instance at each of `lams`; without any, the cases as they are."""
    if lams is None:
        return cases
    distinct = dict.fromkeys((name, problem.with_lam(lams[0])) for name, problem in cases)
    return [(name, problem.with_lam(lam)) for name, problem in distinct for lam in lams]


def read_each(paths: Sequence[str], read: Callable[[str], Read]) -> dict[str, Read]:
    """Every file at or below `paths` is one instance, but a table in a folder may be a report."""
    instances = {}
    for file in find_files(paths):
        if _is_from_a_suite(Path(file.path), paths):
            continue
        try:
            instances[file.name] = read(file.path)
        except InputError as error:
            if file.path in paths or file.suffix not in (".csv", ".tsv"):
                raise InputError(
                    str(error) if file.path in str(error) else f"{file}: {error}"
                ) from None
            warnings.warn(f"left out a table: {error}", stacklevel=1)
    if not instances:
        raise InputError(f"there is no instance in {', '.join(paths)}")
    return instances


def _is_from_a_suite(path: Path, inputs: Sequence[str]) -> bool:
    """An earlier run's output inside an input folder must not become instances of this one."""
    return any(
        os.path.isfile(folder / INDEX)  # noqa: PTH113
        and path.relative_to(folder).parts[0] in (EVIDENCE, *TABLES)
        and any(folder.is_relative_to(at_home(given)) for given in inputs)
        for folder in path.parents
    )


def _read_plainly(path: str) -> Corpus | Problem:
    corpus, stated = read_input([path], Tokenizer(), Layout())
    return stated or corpus
