"""`cfl-opt features`: a document-by-string matrix, for any language that reads Matrix Market."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from .._support.guard import Folder, Named, guard
from .._support.json_files import header
from .._support.rationals import to_fraction
from .._support.tables import printable, show_percent
from ..core.result import Result
from ..errors import InputError
from ..features import fitting
from ..features.counting import COUNTS
from ..features.dictionary import Dictionary
from ..features.streaming import FILES, Totals, write_streamed, write_whole
from ..reading import Input, Reader
from . import options
from .options import OUTPUT_PATH
from .output import describe_progress, force_option, live_status, note, print_json, show
from .source import Source

FOR_LEARNING = (
    *("k", "costs", "lam", "min_uses", "max_features", "gap", "time_limit", "seed"),
    *("overlap", "max_strings", "free_tokens", "require", "forbid", "allow", "weight_column"),
    *("escape", "min_count", "every_token", "result_file"),
)
FOR_APPLYING = ("jobs", "scheduler")


@click.command("features", context_settings={"show_default": True})
@options.problem_options
@click.option("--out", type=OUTPUT_PATH, metavar="FOLDER", required=True, help="For the files.")
@click.option("--dictionary", "saved", metavar="FILE", help="Use this dictionary.json as it is.")
@click.option(
    "--counts",
    type=click.Choice(COUNTS),
    help=f"What to count.  [default: the dictionary's, or {COUNTS[0]}]",
)
@click.option("--lam", metavar="NUMBER", default=str(fitting.LAM), help="Pointers' weight, λ.")
@click.option(
    "--every-token/--no-every-token",
    default=True,
    help="Give each token a column, also if the solve needs it only inside phrases.",
)
@click.option(
    "--min-uses",
    type=click.IntRange(min=1),
    default=1,
    help="Above 1, keep only the strings with so many pointers.",
)
@click.option("--max-features", type=click.IntRange(min=1), help="Keep only the most used.")
@options.gap_option(fitting.GAP)
@click.option("--time-limit", type=float, metavar="SECONDS", help="For the solve.")
@options.seed_option
@options.threads_option
@click.option(
    "--result",
    "result_file",
    type=OUTPUT_PATH,
    metavar="FILE",
    help="Save the solve too, with its proof, for `cfl-opt check`. It holds the whole text.",
)
@click.option("--jobs", default=1, help="With --dictionary: files at once; -1 for every core.")
@click.option("--scheduler", metavar="ADDRESS", help="With --dictionary: use this Dask cluster.")
@force_option
@options.json_option
def command(
    source: Source,
    out: Path,
    saved: str | None,
    counts: str | None,
    result_file: Path | None,
    jobs: int,
    scheduler: str | None,
    force: bool,
    as_json: bool,
    **learning: Any,
) -> None:
    """Learn a dictionary, and count its strings in each document.

    \b
    matrix.mtx       a row for each document, a column for each feature
    features.csv     the columns' names
    documents.csv    the rows' ids, labels, uncovered tokens, files and lines
    dictionary.json  for --dictionary, to give new documents the same columns
    """
    if saved is None:
        _refuse(FOR_APPLYING, "is for --dictionary: a solve takes --threads")
        folder = Folder(out, "features", FILES, witness="features.csv")
    else:
        _refuse(FOR_LEARNING, "is for learning a dictionary, not for --dictionary")
        # New text must never replace a training matrix, which only a record tells from its own.
        folder = Folder(out, "features --dictionary", FILES, witness=None)
    with guard(folder, Named(result_file), reads=[*source.files_read(), saved], force=force):
        if saved is None:
            found, result, dictionary = _learn(source, result_file is not None, **learning)
            dictionary = replace(dictionary, counts=counts or dictionary.counts)
            totals, stop_reason = write_whole(out, dictionary, found), result.stop_reason
            if result_file is not None:
                result.save(result_file)
        else:
            dictionary = Dictionary.load(saved)
            dictionary = replace(dictionary, counts=counts or dictionary.counts)
            totals, stop_reason = _apply(out, dictionary, source, jobs, scheduler), None
    _report(out, dictionary, totals, stop_reason, as_json)
    if stop_reason == "interrupted":
        raise KeyboardInterrupt


def _learn(
    source: Source,
    prove: bool,
    lam: str,
    every_token: bool,
    min_uses: int,
    max_features: int | None,
    **limits: Any,
) -> tuple[Input, Result, Dictionary]:
    found = source.read_fully()
    if source.min_count is None:
        stated = 1 if found.stated is None else found.stated.min_count
        source = replace(source, min_count=max(stated, fitting.MIN_COUNT))
    problem = source.problem_from(found.corpus, found.stated, to_fraction(lam, "λ"))
    if found.stated is not None and found.stated.lam != problem.lam and not _is_given("lam"):
        note(f"Note: λ is {lam}, not the instance's {found.stated.lam}: to change it, pass --lam")
    with live_status("Learning") as update:
        result = fitting.solve_to_gap(
            problem, prove=prove, progress=lambda point: update(describe_progress(point)), **limits
        )
    learned = fitting.columns_of(result, every_token)
    return found, result, fitting.most_used(learned, min_uses, max_features, problem.rules.require)


def _apply(
    out: Path, dictionary: Dictionary, source: Source, jobs: int, scheduler: str | None
) -> Totals:
    """Split the input as the dictionary's own text was, and count as it is read."""
    letters = (token for string in dictionary.strings for token in string)
    if dictionary.tokenizer.unit == "char" and any(str(letter).islower() for letter in letters):
        source = replace(source, keep_case=True)  # folded sequences would have none of them
    reader = Reader(source.files.like(dictionary.tokenizer), any_size=True)
    with live_status("Counting") as say:
        return write_streamed(out, dictionary, reader, jobs=jobs, scheduler=scheduler, status=say)


def _report(
    out: Path, dictionary: Dictionary, totals: Totals, stop_reason: str | None, as_json: bool
) -> None:
    origin = dictionary.origin
    summary = {
        "documents": totals["documents"],
        "features": len(dictionary.names),
        "counts": dictionary.counts,
        "tokens": totals["tokens"],
        "uncovered_tokens": totals["uncovered_tokens"],
        "gap": origin and origin.gap,
        "min_count": origin and origin.min_count,
        "rules": origin and origin.rules,
        "stop_reason": stop_reason,
    }
    if as_json:
        return print_json(header("features") | summary)
    among = f", among those with {', '.join(origin.rules)}" if origin and origin.rules else ""
    return show(
        "{documents:,} × {features:,} (documents × features), of {counts}".format(**summary),
        "no string covers {uncovered_tokens:,} of the {tokens:,} tokens".format(**summary),
        printable(f"the dictionary's gap: {show_percent(origin.gap if origin else None)}{among}"),
        printable(f"wrote {', '.join(FILES)} in {out}"),
    )


def _is_given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is ParameterSource.COMMANDLINE


def _refuse(names: tuple[str, ...], reason: str) -> None:
    for option in click.get_current_context().command.params:
        if option.name in names and _is_given(option.name):
            raise InputError(f"{'/'.join(option.opts + option.secondary_opts)} {reason}")
