"""What `validate` and `counterexample` share: naming a solver, and describing how it did."""

from collections.abc import Iterator
from fractions import Fraction

import click

from .._support.tables import printable, show_number, show_percent, show_string
from ..solvers.methods import METHODS
from ..validation.outcome import Validation
from .options import Command
from .output import interval


def contender_options(command: Command) -> Command:
    """→ program: str | None, method: str | None, timeout: float"""
    for add in (
        click.option(
            "--timeout",
            type=float,
            metavar="SECONDS",
            default=60,
            show_default=True,
            help="For each run of the solver; inf for none.",
        ),
        click.option("--method", type=click.Choice(list(METHODS)), help="One of our own methods."),
        click.option(
            "--command",
            "program",
            metavar="CMD",
            help="A solver, run without a shell. It reads an instance from the file that replaces "
            '{}, or else from standard input, and prints {"dictionary": […]}.',
        ),
    ):
        command = add(command)
    return command


def show_range(low: Fraction, high: Fraction) -> str:
    return interval(show_number(low), show_number(high))


def show_excess(low: float | None, high: float | None) -> str:
    return interval(show_percent(low), show_percent(high))


def describe(validation: Validation) -> Iterator[str]:
    optimum = show_range(validation.lower_bound, validation.best_known)
    optimum += " (proved)" if validation.status == "optimal" else " (not closed)"
    if validation.dictionary_excess is None:
        yield f"feasible   no: {printable(str(validation.error))}"
        yield f"optimum    {optimum}"
        return
    yield "feasible   yes"
    yield f"cost       {show_number(validation.objective)}"
    yield f"optimum    {optimum}"
    yield (
        f"excess     {show_excess(validation.excess_low, validation.excess_high)}: "
        f"{show_range(*validation.dictionary_excess)} from the dictionary, "
        f"{show_number(validation.parse_excess)} from the parse"
    )
    unit = validation.problem.corpus.unit
    if unused := validation.unused:
        example = show_string(unused[0], unit)
        yield f"unused     {len(unused)} of the strings, which cost nothing, such as: {example}"
    for action, string, saving in validation.moves:
        yield f"{action:<10} {show_string(string, unit)}  (saves {show_number(saving)})"
    if validation.dictionary_excess[0] and not validation.moves:
        yield "moves      found no single add or drop that helps"
