"""The reference is made from the docstrings, so every public name must have one."""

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


def faults_of(value, needs_example):
    """The signature stands above the docstring, so an obvious argument needs no entry."""
    found = sections(value)
    faults = [] if found[""].strip() else ["no summary"]
    if needs_example and ">>>" not in found.get("Examples", ""):
        faults.append("no example")
    if "Parameters" not in found:
        return faults
    parameters = inspect.signature(value).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return faults
    described = re.findall(r"\w+", " ".join(re.findall(r"^\S[^:\n]*", found["Parameters"], re.M)))
    return faults + [f"no argument {name}" for name in described if name not in parameters]


@pytest.mark.parametrize("name", PUBLIC | METHODS)
def test_a_public_docstring_has_a_summary_an_example_and_only_real_arguments(name):
    assert faults_of((PUBLIC | METHODS)[name], needs_example=name in PUBLIC) == []


def test_the_reference_finds_modules_methods_and_returned_classes():
    assert {"cfl_opt.solve", "cfl_opt.CFLVectorizer", "cfl_opt.plots.gap"} <= PUBLIC.keys()
    assert "cfl_opt.Corpus.from_texts" in METHODS
    assert {"Relaxation", "Verdict"} <= {kind.__name__ for kind in returned().values()}


def test_a_docstrings_faults_are_named():
    def solve(problem, *, seed=0) -> int:
        """Solve it with a seed.

        Parameters
        ----------
        problem, method : str
            Not the time_limit.
        """

    assert faults_of(solve, needs_example=True) == ["no example", "no argument method"]
