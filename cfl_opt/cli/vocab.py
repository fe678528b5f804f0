"""`cfl-opt vocab train`, `cfl-opt vocab export` and `cfl-opt vocab audit`"""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
from rich.console import RenderableType

from .._support.files import at_home
from .._support.guard import Folder, Named, guard
from .._support.json_files import header
from .._support.tables import printable, show_percent, text_table
from ..core.corpus import Corpus
from ..core.result import Result
from ..core.tokenizer import String
from ..errors import InputError
from ..reading import Files, Reader, files_read
from ..version import __version__
from ..vocab import Audit, NoBoundError, Vocabulary, audit, train
from ..vocab.counting import held_out_fields
from ..vocab.exporting import export_target
from ..vocab.loading import FILE_NAMES
from ..vocab.problems import BYTES, whole_bound
from ..vocab.splitting import NAMES
from ..vocab.tokenizer_file import SIDE_FILES
from ..vocab.training import ROLES
from . import options
from .output import console, deliver, force_option, interval, live_status, note, report_written
from .source import Source

SECONDS_PER_LINE = 10
COMMON_ENTRIES = 10

_text_options = options._stacked(
    options.input_options_without("unit", "label_column", "id_column"),
    click.option(
        "--held-out",
        metavar="INPUT",
        multiple=True,
        help="Other text, only to measure on: a file or folder. Each is reported apart.",
    ),
)
_special_options = options._stacked(
    click.option(
        "--special",
        "special_tokens",
        metavar="TOKEN",
        multiple=True,
        help="A special token, such as '<|endoftext|>'. Repeat it for more.",
    ),
    click.option("--bos-token", metavar="TOKEN", help="The special token that starts a text."),
    click.option("--eos-token", metavar="TOKEN", help="The one that ends it."),
    click.option(
        "--pad-token", metavar="TOKEN", help="The one that pads.  [default: the end token]"
    ),
)
_work_options = options._stacked(
    click.option(
        "-k",
        type=click.IntRange(min=1),
        metavar="BYTES",
        help="The longest entry.  [default: the longest word]",
    ),
    options.solver_options,
    click.option("--jobs", type=int, default=1, help="Files to count at once; -1 for every core."),
    click.option("--scheduler", metavar="ADDRESS", help="Count the files on this Dask cluster."),
)


@click.group("vocab")
def command() -> None:
    """Train a language model's vocabulary with a bound, or audit a tokeniser."""


@command.command("train", short_help="Find the vocabulary with the fewest tokens.")
@_text_options
@click.option("--size", type=int, required=True, help="Ids, with 256 bytes and special tokens.")
@_special_options
@click.option(
    "--pattern",
    metavar="REGEX",
    default="gpt2",
    show_default=True,
    help=f"Words are its matches, and any text between them. The names are {NAMES}, "
    "which makes each document a word.",
)
@options.min_count_option(2)
@click.option(
    "--require",
    metavar="FILE",
    multiple=True,
    help="Strings that must be entries: one a line, with any leading space, or JSON.",
)
@click.option("--forbid", metavar="FILE", multiple=True, help="Strings that must not be.")
@_work_options
@click.option(
    "--export",
    metavar="FILE|FOLDER/",
    help="Write a tokenizer.json, or a folder for AutoTokenizer. This implies --for-export.",
)
@click.option("--for-export", is_flag=True, help="Entries must be whole characters.")
@options.json_output_option("vocabulary, with the text's distinct words")
@force_option
@options.json_option
def train_command(
    source: Source,
    held_out: tuple[str, ...],
    require: tuple[str, ...],
    forbid: tuple[str, ...],
    limits: dict[str, Any],
    export: str | None,
    for_export: bool,
    output: Path | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Find the vocabulary of a given size that cuts INPUT into the fewest tokens, with a bound.

    INPUT may be of any size. For counted words, give --pattern none and --weight-column. At the
    time limit or after Ctrl-C, you get the best vocabulary so far and a true bound.
    """
    if [*source.inputs, *held_out, *require, *forbid].count("-") > 1:
        raise InputError("standard input can hold one text or list of strings, but not both")
    exported = Named(None) if export is None else _target(export)
    reads = files_read([*source.inputs, *held_out, *require, *forbid])
    guard(Named(output), exported, reads=reads, force=force)
    with _status("train") as status:
        vocabulary = train(
            source.files,
            require=_strings(require, source.encoding),
            forbid=_strings(forbid, source.encoding),
            for_export=for_export or export is not None,
            held_out=_held_out(source.files, held_out),
            status=status,
            **settings,
            **limits,
        )
    with ExitStack() as last_first:  # each is tried, so that a full disk loses only its own file
        report = _of_training(vocabulary, has_lists=bool(require or forbid))
        last_first.callback(deliver, vocabulary.to_json, report, None, as_json)
        if export is not None:
            last_first.callback(vocabulary.export, export, force=force)
        if output is not None:
            vocabulary.save(output)
    if vocabulary.stop_reason == "interrupted":
        raise KeyboardInterrupt


@command.command("export", short_help="Write a saved vocabulary as a tokenizer.json.")
@click.argument("file")
@click.option(
    "-o",
    "--output",
    metavar="FILE|FOLDER/",
    required=True,
    help="A tokenizer.json, or a folder for AutoTokenizer.",
)
@click.option("--pattern", metavar="REGEX", help=f"How it splits text. The names are {NAMES}.")
@_special_options
@force_option
@options.json_option
def export_command(file: str, output: str, force: bool, as_json: bool, **unsaved: Any) -> None:
    """Export FILE, a vocabulary saved by `vocab train -o`, with no new search.

    --pattern and the special tokens are only for a file that lacks them: an audit's result, or a
    vocabulary of release 0.1.0.
    """
    guard(_target(output), reads=[file], force=force)
    vocabulary = Vocabulary.load(file, **{name: x for name, x in unsaved.items() if x})
    report_written(vocabulary.export(output, force=force), as_json)


@command.command("audit", short_help="Say how far a tokeniser is from the fewest tokens.")
@click.argument("tokenizer")
@_text_options
@click.option(
    "--pattern", metavar="REGEX", help=f"How a .tiktoken file splits text. The names are {NAMES}."
)
@_work_options
@click.option("--top", type=int, default=10, show_default=True, help="Entries to list.")
@click.option(
    "--result",
    type=options.OUTPUT_PATH,
    metavar="FILE",
    help="Save the best known vocabulary, the text's words and the proof, for `cfl-opt check`.",
)
@options.json_output_option("audit")
@force_option
@options.json_option
def audit_command(
    tokenizer: str,
    source: Source,
    held_out: tuple[str, ...],
    limits: dict[str, Any],
    result: Path | None,
    output: Path | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Compare TOKENIZER on INPUT with the best vocabulary of its size.

    TOKENIZER is a tokenizer.json, a SentencePiece .model or a .tiktoken file; or a model's folder,
    or its name on the Hugging Face Hub, such as openai-community/gpt2. Where no bound would be
    comparable, you get the number of tokens and the reason.
    """
    own = [f"{tokenizer}/{name}" for name in (*FILE_NAMES, *SIDE_FILES)]
    own += [tokenizer] * os.path.isfile(at_home(tokenizer))  # noqa: PTH113
    reads = files_read([*own, *source.inputs, *held_out])
    guard(Named(output), Named(result), reads=reads, force=force)
    try:
        with _status("audit") as status:
            settings |= {"held_out": _held_out(source.files, held_out), "status": status}
            report = audit(tokenizer, source.files, **settings, **limits)
    except NoBoundError as refusal:
        counted = partial(_count_to_json, tokenizer, refusal)
        deliver(counted, _of_count(tokenizer, refusal), output, as_json)
        if result is not None:
            raise InputError(f"cannot write {result}: there is no bound to prove") from None
        return
    try:
        if result is not None:
            report.result.save(result)
    finally:
        deliver(report.to_json, _of_audit(report), output, as_json)
    if report.result.stop_reason == "interrupted":
        raise KeyboardInterrupt


def _target(export: str) -> Folder | Named:
    options.OUTPUT_PATH(export)  # refuses -, but would drop a folder's slash
    return export_target(export)


def _held_out(text: Files, paths: tuple[str, ...]) -> dict[str, Files] | None:
    """Each is read as the text is. But a table of counted words may be judged on plain text."""

    def has_columns(files: Files) -> bool:
        return any(file.has_columns for file in Reader(files).found)

    others = {path: replace(text, paths=[path], texts=()) for path in paths}
    for path, other in others.items():
        if has_columns(text) and not has_columns(other):
            others[path] = replace(other, column=None, weight_column=None, header=True)
    return others or None


def _strings(paths: tuple[str, ...], encoding: str) -> list[String]:
    from ..validation.solution import read_solution

    no_text = Corpus.from_texts([], "byte")
    return [s for path in paths for s in read_solution(no_text, path, encoding).dictionary]


@contextmanager
def _status(title: str) -> Iterator[Callable[[str], None]]:
    """A live line on a terminal. A cluster's log gets a line now and then."""
    is_terminal, last = console(stderr=True).is_terminal, time.monotonic()

    def log(text: str) -> None:
        nonlocal last
        if time.monotonic() > last + SECONDS_PER_LINE:
            last = time.monotonic()
            note(f"{title}: {text}")

    with live_status(title) as update:
        yield update if is_terminal else log


def _count_to_json(tokenizer: str, refusal: NoBoundError) -> dict[str, Any]:
    """What is known of a tokeniser that has no bound."""
    assert refusal.count is not None
    inputs = refusal.held_out_by_input
    total = held_out_fields(inputs)["held_out"]
    return {
        **header("token-count"),
        "producer": f"cfl-opt {__version__}",
        "tokenizer": tokenizer,
        **refusal.count._asdict(),
        "lower_bound": None,
        "reason": refusal.reason,
        "held_out": total and total._asdict(),
        "held_out_by_input": {name: count._asdict() for name, count in inputs.items()} or None,
    }


def _of_count(tokenizer: str, refusal: NoBoundError) -> Iterator[RenderableType]:
    """The number of tokens, and why no bound stands beside it."""
    assert refusal.count is not None
    size, tokens = refusal.count
    yield f"{printable(tokenizer)}: {tokens:,} tokens in {size:,} bytes"
    yield f"No bound would be comparable: {printable(refusal.reason)}."
    if refusal.held_out_by_input:
        yield from ("", _by_input(refusal.held_out_by_input))


def _of_training(vocabulary: Vocabulary, has_lists: bool) -> Iterator[RenderableType]:
    """The text, the most used entries, and the counts."""
    entries, training, held_out = vocabulary.entries, vocabulary.training, vocabulary.held_out
    special = len(vocabulary.special_tokens)
    yield _text(vocabulary, training.bytes)
    if entries:
        yield from ("", _table("entry", "uses", list(entries.items())[:COMMON_ENTRIES]))
    reason = "" if vocabulary.status == "optimal" else f" (stopped: {vocabulary.stop_reason})"
    rule = " of whole characters" * vocabulary.for_export
    if vocabulary.least_count > 1:
        rule += f" that occur at least {vocabulary.least_count:,} times,"
    total = BYTES + len(entries) + special
    asked = f", of the {vocabulary.size:,} asked for" * (total < vocabulary.size)
    lines = {
        "status": f"{vocabulary.status}{reason}",
        "size": f"{total:,} = {BYTES} bytes + {len(entries):,} entries + {special} special{asked}",
        "tokens": f"{training.tokens:,}",
        "bytes per token": f"{training.bytes_per_token:.4f}",
        "lower bound": f"{whole_bound(vocabulary):,}, for any entries{rule} "
        f"up to k = {vocabulary.problem.k} bytes{', under your lists' * has_lists}",
        "gap": show_percent(vocabulary.gap),
    }
    for role, name in zip(ROLES, ("start token", "end token", "padding token"), strict=True):
        if (token := getattr(vocabulary, role)) is not None:
            lines[name] = printable(token)
    if training.exported_tokens is not None:
        lines["exported file"] = f"{training.exported_tokens:,} tokens"
    if held_out is not None:
        lines["held-out text"] = (
            f"{held_out.tokens:,} tokens in {held_out.bytes:,} bytes, "
            f"{held_out.bytes_per_token:.4f} bytes per token"
        )
        if held_out.exported_tokens is not None:
            lines["held-out text"] += f"; {held_out.exported_tokens:,} by the exported file"
    lines["method"] = f"{vocabulary.method}, {vocabulary.seconds:.2f} s"
    yield ""
    yield from (f"{name:<17}{value}" for name, value in lines.items())
    if inputs := vocabulary.held_out_by_input:
        more = {"exported file": "exported_tokens"} if training.exported_tokens is not None else {}
        yield from ("", _by_input(inputs, more))


def _of_audit(report: Audit) -> Iterator[RenderableType]:
    """The four counts, the two parts of the excess, and the two lists."""
    size = f"size {report.size:,}, with {report.budget:,} longer entries"
    yield f"{printable(report.tokenizer)}: {size}"
    yield _text(report.result, report.bytes)
    is_k_short = report.k < int(report.result.problem.corpus.lengths.max())
    names = {
        "tokens": "as it encodes",
        "best_parse": "best parse, with its vocabulary",
        "best_known": "best known vocabulary",
        "lower_bound": f"lower bound, for any vocabulary{' within k' * is_k_short}",
    }
    headers, rows = ["", "tokens", "bytes per token", "over the bound"], []
    for field, name in names.items():
        tokens, other = getattr(report, field), getattr(report.held_out, field, None)
        over = show_percent(tokens / report.lower_bound - 1 if report.lower_bound else None)
        rows.append([name, f"{tokens:,}", f"{report.bytes / tokens:.4f}" if tokens else "–", over])
        rows[-1] += ["–" if other is None else f"{other:,}"] * bool(report.held_out)
    headers += ["held-out tokens"] * bool(report.held_out)
    yield from ("", text_table(headers, rows, left=[""]), "")
    if inputs := report.held_out_by_input:
        yield from (_by_input(inputs, {"best parse": "best_parse", "best known": "best_known"}), "")
    low, high = report.vocabulary_excess
    between = interval(f"{low:,}", f"{high:,}")
    yield f"The parse's part of the excess:  {report.parse_excess:,} tokens"
    yield f"The vocabulary's part:           {between} tokens"
    yield f"\n{report.unused:,} entries are unused on this text, and earn nothing."
    if least := report.least_earning:
        yield from ("", _table("entry in use that earns least", "tokens", least))
    if most := report.most_saving:
        yield from ("", _table("repeated string that would save most", "tokens", most))


def _by_input(counts: Mapping[str, Any], more: Mapping[str, str] | None = None) -> RenderableType:
    """A row for each held-out input. `more` maps further headers to their fields."""
    more, rows = more or {}, []
    for name, count in counts.items():
        ratio = f"{count.bytes / count.tokens:.4f}" if count.tokens else "–"
        rows.append([name, f"{count.bytes:,}", f"{count.tokens:,}", ratio])
        rows[-1] += [f"{getattr(count, field):,}" for field in more.values()]
    headers = ["held-out input", "bytes", "tokens", "bytes per token", *more]
    return text_table(headers, rows, left=headers[:1])


def _text(result: Result, size: int) -> str:
    corpus = result.problem.corpus
    words = f"{sum(corpus.weights.tolist()):,} words, {len(corpus):,} of them distinct"
    return f"{size:,} bytes in {words}; k = {result.problem.k}"


def _table(what: str, number: str, rows: Iterable[tuple[bytes, int]]) -> RenderableType:
    cells = [(_shown(string), f"{count:,}") for string, count in rows]
    return text_table([what, number], cells, left=[what])


def _shown(string: bytes) -> str:
    """Whole characters as themselves, and other bytes by number."""
    text = string.replace(b"\\", b"\\\\").decode(errors="backslashreplace")
    return text.replace("␣", r"\u2423").replace(" ", "␣")
