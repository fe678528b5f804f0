"""`cfl-opt features`: a document-by-string matrix, for any language that reads Matrix Market."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
from scipy.io import mmwrite

from .._support.files import replacing
from .._support.json_files import header
from .._support.rationals import to_fraction
from .._support.tables import printable, show_percent, write_csv
from ..core.tokenizer import Tokenizer
from ..errors import InputError
from ..features import defaults
from ..features.dictionary import Dictionary
from ..features.fitting import solve_to_gap
from ..reading import Input
from .options import OUTPUT_PATH, json_option, parse_gap, problem_options
from .output import describe_progress, live_status, note, print_json, show
from .source import Source

FILES = ("matrix.mtx", "features.csv", "documents.csv", "dictionary.json")
FOR_LEARNING = (
    *("k", "costs", "lam", "min_uses", "max_features", "gap", "time_limit", "seed"),
    *("overlap", "max_strings", "free_tokens", "require", "forbid", "allow", "weight_column"),
    "escape",
)


@click.command("features", context_settings={"show_default": True})
@problem_options
@click.option("--out", type=OUTPUT_PATH, metavar="FOLDER", required=True, help="For the files.")
@click.option("--dictionary", "saved", metavar="FILE", help="Use this dictionary.json as it is.")
@click.option(
    "--counts",
    type=click.Choice(defaults.COUNTS),
    help=f"What to count.  [default: the dictionary's, or {defaults.COUNTS[0]}]",
)
@click.option("--lam", metavar="NUMBER", default=str(defaults.LAM), help="Pointers' weight, λ.")
@click.option(
    "--min-uses",
    type=click.IntRange(min=1),
    default=defaults.MIN_USES,
    help="Keep the strings with at least so many pointers.",
)
@click.option("--max-features", type=click.IntRange(min=1), help="Keep only the most used.")
@click.option(
    "--gap",
    metavar="NUMBER",
    default=str(defaults.GAP),
    callback=parse_gap,
    help="Stop at this gap.",
)
@click.option("--time-limit", type=float, metavar="SECONDS", help="For the solve.")
@click.option("--seed", type=int, default=0, help="The same seed gives the same dictionary.")
@click.option("--threads", type=int, help="For the solve.  [default: every core]")
@json_option
def command(
    source: Source, out: Path, saved: str | None, counts: str | None, as_json: bool, **learning: Any
) -> None:
    """Learn a dictionary, and count its strings in each document.

    \b
    matrix.mtx       a row for each document, a column for each feature
    features.csv     the columns' names
    documents.csv    the rows' ids, labels, uncovered tokens, files and lines
    dictionary.json  for --dictionary, to give new documents the same columns
    """
    for name in FILES:
        source.prepare_output(out / name)
    stop_reason = None
    if saved is None:
        found, dictionary, stop_reason = _learn(source, **learning)
    else:
        _refuse_learning_options()
        dictionary = Dictionary.load(saved)
        found = _read_for(dictionary, source)
    dictionary = replace(dictionary, counts=counts or dictionary.counts)
    summary = _write(out, found, dictionary)
    if as_json:
        print_json(header("features") | summary | {"stop_reason": stop_reason})
    else:
        show(
            "{documents:,} × {features:,} (documents × features), of {counts}".format(**summary),
            "no string covers {uncovered_tokens:,} of the {tokens:,} tokens".format(**summary),
            f"the dictionary's gap: {show_percent(summary['gap'])}",
            printable(f"wrote {', '.join(FILES)} in {out}"),
        )
    if stop_reason == "interrupted":
        raise KeyboardInterrupt


def _learn(
    source: Source, lam: str, min_uses: int, max_features: int | None, **limits: Any
) -> tuple[Input, Dictionary, str]:
    found = source.read_fully(Tokenizer())
    problem = source.problem_from(found.corpus, found.stated, to_fraction(lam, "λ"))
    if found.stated is not None and found.stated.lam != problem.lam and not _is_given("lam"):
        note(f"Note: λ is {lam}, not the instance's {found.stated.lam}: to change it, pass --lam")
    with live_status("Learning") as update:
        result = solve_to_gap(
            problem, progress=lambda point: update(describe_progress(point)), **limits
        )
    dictionary = Dictionary.from_result(result, defaults.COUNTS[0], binary=False)
    kept = dictionary.most_used(min_uses, max_features, problem.rules.require)
    return found, kept, result.stop_reason


def _read_for(dictionary: Dictionary, source: Source) -> Input:
    """The input, tokenised as the dictionary's own text was."""
    letters = (token for string in dictionary.strings for token in string)
    if dictionary.tokenizer.unit == "char" and any(str(letter).islower() for letter in letters):
        source = replace(source, keep_case=True)  # folded sequences would have none of them
    found = source.read_fully(dictionary.tokenizer)
    if dictionary.needs_vectorizer and found.corpus.unit != "token":
        raise InputError(
            "this dictionary's text went through a preprocessor, token_pattern or strip_accents: "
            "use CFLVectorizer.load, or give tokens"
        )
    return found


def _is_given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is ParameterSource.COMMANDLINE


def _refuse_learning_options() -> None:
    for option in click.get_current_context().command.params:
        if option.name in FOR_LEARNING and _is_given(option.name):
            flag = "/".join(option.opts + option.secondary_opts)
            raise InputError(f"{flag} is for learning a dictionary, not for --dictionary")


def _write(out: Path, found: Input, dictionary: Dictionary) -> dict[str, Any]:
    """Rows and columns are numbered from 1, as in the matrix's file."""
    corpus = found.corpus
    matrix, uncovered = dictionary.matrix(corpus)
    with replacing(out / "matrix.mtx") as scratch, scratch.open("wb") as file:
        mmwrite(file, matrix, symmetry="general")
    features = enumerate(zip_longest(dictionary.names, dictionary.uses or ()), start=1)
    write_csv(out / "features.csv", ({"column": j, "name": s, "uses": n} for j, (s, n) in features))
    columns: dict[str, Sequence[object]] = {
        "row": range(1, len(corpus) + 1),
        "id": corpus.ids,
        "label": corpus.labels,
        "uncovered": uncovered.tolist(),
        "file": found.files,
        "line": found.lines,
    } | ({"weight": corpus.weights.tolist()} if corpus.is_weighted else {})
    rows = (dict(zip(columns, row, strict=True)) for row in zip_longest(*columns.values()))
    write_csv(out / "documents.csv", rows, list(columns))
    dictionary.save(out / "dictionary.json")
    return {
        "documents": matrix.shape[0],
        "features": matrix.shape[1],
        "counts": dictionary.counts,
        "tokens": corpus.token_count,
        "uncovered_tokens": int(uncovered.sum()),
        "gap": None if dictionary.origin is None else dictionary.origin.gap,
    }
