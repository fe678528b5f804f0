"""The reference is made from the docstrings, so every public name must have a whole one."""

import inspect
import re

import pytest

from docs._site.public import exported, methods, returned

PUBLIC = {name: x for module in exported().values() for name, x in module.items()} | returned()
METHODS = {
    f"{name}.{method}": function
    for name, kind in PUBLIC.items()
    if inspect.isclass(kind)
    for method, function in methods(kind).items()
}


def sections(value):
    """{"": the opening, "Parameters": its text, …}. An inherited docstring does not count."""
    parts = re.split(r"^([A-Z][\w ]+)\n-{3,}$", inspect.cleandoc(value.__doc__ or ""), flags=re.M)
    return dict(zip(["", *parts[1::2]], parts[::2], strict=True))


def missing_from(value, needs_example):
    found = sections(value)
    missing = [] if found[""].strip() else ["a summary"]
    if needs_example and ">>>" not in found.get("Examples", ""):
        missing.append("Examples")
    if inspect.isclass(value) and not inspect.isfunction(value.__init__):
        return missing
    signature = inspect.signature(value)
    entries = "".join(found.get(title, "") for title in ("Parameters", "Attributes"))
    described = re.findall(r"\w+", " ".join(re.findall(r"^\S[^:\n]*", entries, re.M)))
    missing += [
        name for name in signature.parameters if name not in ("self", *described) and name[0] != "_"
    ]
    gives = not inspect.isclass(value) and signature.return_annotation not in (None, "None")
    if gives and not found.keys() & {"Returns", "Yields"}:
        missing.append("Returns")
    return missing


@pytest.mark.parametrize("name", PUBLIC | METHODS)
def test_a_public_docstring_is_whole(name):
    assert missing_from((PUBLIC | METHODS)[name], needs_example=name in PUBLIC) == []


def test_the_reference_finds_modules_methods_and_returned_classes():
    assert {"cfl_opt.solve", "cfl_opt.CFLVectorizer", "cfl_opt.plots.gap"} <= PUBLIC.keys()
    assert "cfl_opt.Corpus.from_texts" in METHODS
    assert {"Relaxation", "Verdict"} <= {kind.__name__ for kind in returned().values()}


def test_what_a_docstring_lacks_is_named():
    def solve(problem, *, seed=0) -> int:
        """Solve it with a seed.

        Parameters
        ----------
        problem : Problem
            Not the seed.
        """

    assert missing_from(solve, needs_example=True) == ["Examples", "seed", "Returns"]
