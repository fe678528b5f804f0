"""The options that commands share. Each decorator says which arguments it passes on."""

import functools
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from .._support.files import at_home
from .._support.rationals import to_fraction, to_fractions, to_gap
from ..core.costs import MODELS
from ..core.tokenizer import UNITS
from ..errors import InputError
from ..reading.files import FORMATS, QUOTES
from ..solvers.methods import METHODS
from .source import Source

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def _stacked(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda f, add: add(f), reversed(decorators), command)


def _bundled(name: str, build: Callable[..., Any], *fields: str) -> Decorator:
    """Pass the options called `fields` on as one argument."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def bundling(*context: Any, **options: Any) -> Any:
            bundle = build(**{field: options.pop(field) for field in fields if field in options})
            return command(*context, **options, **{name: bundle})

        return bundling

    return decorate


_INPUT = {
    "inputs": click.argument("inputs", metavar="[INPUT]...", nargs=-1),
    "texts": click.option("--text", "texts", multiple=True, help="A document, in place of INPUT."),
    "sample": click.option("--sample", is_flag=True, help="The bundled text, in place of INPUT."),
    "unit": click.option("--unit", type=click.Choice(UNITS), help="Tokens.  [default: word]"),
    "keep_case": click.option(
        "--keep-case", is_flag=True, help="Do not fold the case of words or sequences."
    ),
    "format": click.option(
        "--format", type=click.Choice(FORMATS), help="What INPUT holds.  [default: by its name]"
    ),
    "lines": click.option("--lines", is_flag=True, help="Each line of a text file is a document."),
    "keep_blank": click.option(
        "--keep-blank", is_flag=True, help="A blank line or row is an empty document."
    ),
    **{
        name: click.option(f"--{name.replace('_', '-')}", metavar="NAME", help=meaning)
        for name, meaning in (
            ("column", "The column or field with the text."),
            ("label_column", "The one with the labels."),
            ("id_column", "The one with the ids."),
            ("weight_column", "The one with how often each document counts."),
        )
    },
    "header": click.option(
        "--no-header",
        "header",
        is_flag=True,
        callback=lambda _, __, is_given: not is_given,
        help="A table's columns go by number, from 1.",
    ),
    "quotes": click.option(
        "--quotes",
        type=click.Choice(QUOTES),
        help="Whether a table's quotes enclose cells, or are part of the text.",
    ),
    "encoding": click.option("--encoding", metavar="NAME", default="utf-8", show_default=True),
}
_input = _stacked(*_INPUT.values())


def min_count_option(default: int | None = None) -> Decorator:
    """→ min_count: int | None"""
    return click.option(
        "--min-count",
        type=click.IntRange(min=1),
        metavar="N",
        default=default,
        show_default=default is not None,
        help="A string of two or more tokens must occur N times, unless it is required."
        + ("" if default else "  [default: 1, and 2 for features]"),
    )


_program = _stacked(
    click.option("-k", type=int, help="The longest string, in tokens.  [default: 5]"),
    click.option(
        "--costs",
        metavar="MODEL",
        help=f"{', '.join(MODELS)}, or numbers: string=0,token=1,pointer=1.  [default: length]",
    ),
    click.option(
        "--escape",
        metavar="COST",
        help="Any token may be written out at this cost, with no string.  [default: no escapes]",
    ),
    click.option(
        "--overlap/--no-overlap",
        default=None,
        help="Whether a token may lie under several pointers.  [default: overlap]",
    ),
    click.option(
        "--free-tokens/--no-free-tokens",
        default=None,
        help="Strings of one token cost nothing and are outside the budget.  [default: not free]",
    ),
    min_count_option(),
    *(
        click.option(f"--{rule}", metavar="FILE", multiple=True, help=meaning)
        for rule, meaning in (
            ("require", "Strings that the dictionary must hold: one a line, or JSON."),
            ("forbid", "Strings that it must not hold."),
            ("allow", "The only strings that it may hold, beside the required and the free."),
        )
    ),
)
_budget = click.option(
    "--max-strings",
    type=click.IntRange(min=0),
    metavar="N",
    help="The budget: the most strings in the dictionary.",
)


def _source(but: str = "") -> Decorator:
    return _bundled(
        "source", Source, *(name for name in Source.__dataclass_fields__ if name != but)
    )


# → source: Source, for source.read()
input_options = _stacked(_input, _source())


def input_options_without(*names: str) -> Decorator:
    """→ source: Source, for source.files. `names` are those of its fields that make no sense."""
    kept = [name for name in _INPUT if name not in names]
    return _stacked(*map(_INPUT.__getitem__, kept), _bundled("source", Source, *kept))


# → source: Source, for source.problem(lam)
problem_options = _stacked(_input, _program, _budget, _source())

# The same, for a command that has a --max-strings of its own and applies it itself
problem_options_without_budget = _stacked(_input, _program, _source(but="max_strings"))

# → lam: Fraction | None
lam_option = click.option(
    "--lam",
    metavar="NUMBER",
    callback=lambda _, __, value: None if value is None else to_fraction(value, "λ"),
    help="The weight of pointer costs: 0.5, 1/2 or 5e-1.  [default: 1]",
)


def lams_option(default: str | None) -> Decorator:
    """→ lams: list[Fraction] | None"""
    return click.option(
        "--lam",
        "lams",
        metavar="LIST",
        multiple=True,
        default=() if default is None else (default,),
        show_default=True,
        callback=lambda _, __, lists: to_fractions(", ".join(lists), "λ") if lists else None,
        help="Values and ranges of λ: 1/4,1,4 or 0:2:0.5 (a step) or lin:0:2:5 or log:0.1:10:9.",
    )


def method_option(default: str = "exact") -> Decorator:
    """→ method: str"""
    summaries = "; ".join(f"{name}: {method.summary}" for name, method in METHODS.items())
    return click.option(
        "--method",
        type=click.Choice(list(METHODS)),
        metavar="NAME",
        default=default,
        show_default=True,
        help=f"{summaries}.",
    )


# → time_limit: float
time_limit_option = click.option(
    "--time-limit",
    type=float,
    metavar="SECONDS",
    default=60,
    show_default=True,
    help="For each solve; inf for none.",
)

# → threads: int | None
threads_option = click.option(
    "--threads",
    type=click.IntRange(min=1),
    metavar="INTEGER",
    help="For each solve.  [default: every core]",
)


# → seed: int
seed_option = click.option(
    "--seed", type=int, default=0, help="The same seed gives the same dictionary."
)


def gap_option(default: float) -> Decorator:
    """→ gap: Fraction"""

    def parse(context: click.Context, option: click.Parameter, text: str) -> Fraction:
        if (gap := to_gap(text)) > 1:
            raise InputError(f"--gap is a share of the cost, such as 5% or 0.05, not {text}")
        return gap

    meaning = "Stop at this gap: 1% or 0.01."
    return click.option(
        "--gap", metavar="SHARE", default=str(default), callback=parse, help=meaning
    )


# → limits: dict[str, Any], for solve(problem, **limits)
solver_options = _stacked(
    time_limit_option,
    gap_option(0),
    seed_option,
    threads_option,
    _bundled("limits", dict, "time_limit", "gap", "seed", "threads"),
)

# → jobs: int, scheduler: str | None
parallel_options = _stacked(
    click.option("--jobs", type=int, default=1, help="Rows to work on at once; -1 for every core."),
    click.option("--scheduler", metavar="ADDRESS", help="Run the rows on this Dask cluster."),
)

# → as_json: bool
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value only.")


class OutputPath(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        if value == "-":
            raise InputError("an output must be a file, not -: to print JSON, use --json")
        return at_home(value)


OUTPUT_PATH = OutputPath()


def json_output_option(what: str) -> Decorator:
    """→ output: Path | None"""
    return click.option("-o", "--output", type=OUTPUT_PATH, help=f"Save the {what}, as JSON.")
