"""What `vocab train` and `vocab audit` print."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rich.console import RenderableType

from .._support.json_files import header
from .._support.tables import printable, show_percent, text_table
from ..core.result import Result
from ..version import __version__
from ..vocab import Audit, NoBoundError, Vocabulary
from ..vocab.counting import added_up
from ..vocab.problems import BYTES, whole_bound
from ..vocab.training import ROLES

COMMON_ENTRIES = 10


def count_to_json(tokenizer: str, refusal: NoBoundError) -> dict[str, Any]:
    """What is known of a tokeniser that has no bound."""
    assert refusal.count is not None
    inputs, total = refusal.held_out_by_input, added_up(refusal.held_out_by_input)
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


def of_count(tokenizer: str, refusal: NoBoundError) -> Iterator[RenderableType]:
    """The number of tokens, and why no bound stands beside it."""
    assert refusal.count is not None
    size, tokens = refusal.count
    yield f"{printable(tokenizer)}: {tokens:,} tokens in {size:,} bytes"
    yield f"No bound would be comparable: {printable(refusal.reason)}."
    if refusal.held_out_by_input:
        yield from ("", _by_input(refusal.held_out_by_input))


def of_training(vocabulary: Vocabulary, has_lists: bool) -> Iterator[RenderableType]:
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


def of_audit(audit: Audit) -> Iterator[RenderableType]:
    """The four counts, the two parts of the excess, and the two lists."""
    yield f"{printable(audit.tokenizer)}: size {audit.size:,}, with {audit.budget:,} longer entries"
    yield _text(audit.result, audit.bytes)
    is_k_short = audit.k < int(audit.result.problem.corpus.lengths.max())
    names = {
        "tokens": "as it encodes",
        "best_parse": "best parse, with its vocabulary",
        "best_known": "best known vocabulary",
        "lower_bound": f"lower bound, for any vocabulary{' within k' * is_k_short}",
    }
    headers, rows = ["", "tokens", "bytes per token", "over the bound"], []
    for field, name in names.items():
        tokens, other = getattr(audit, field), getattr(audit.held_out, field, None)
        over = show_percent(tokens / audit.lower_bound - 1 if audit.lower_bound else None)
        rows.append([name, f"{tokens:,}", f"{audit.bytes / tokens:.4f}" if tokens else "–", over])
        rows[-1] += ["–" if other is None else f"{other:,}"] * bool(audit.held_out)
    headers += ["held-out tokens"] * bool(audit.held_out)
    yield from ("", text_table(headers, rows, left=[""]), "")
    if inputs := audit.held_out_by_input:
        yield from (_by_input(inputs, {"best parse": "best_parse", "best known": "best_known"}), "")
    low, high = audit.vocabulary_excess
    between = f"{low:,}" if low == high else f"{low:,} to {high:,}"
    yield f"The parse's part of the excess:  {audit.parse_excess:,} tokens"
    yield f"The vocabulary's part:           {between} tokens"
    yield f"\n{audit.unused:,} entries are unused on this text, and earn nothing."
    if audit.least_earning:
        yield from ("", _table("entry in use that earns least", "tokens", audit.least_earning))
    if audit.most_saving:
        yield from ("", _table("repeated string that would save most", "tokens", audit.most_saving))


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
