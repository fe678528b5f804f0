"""The `cfl-opt/result` format. A file stands alone: its corpus is what its pointers decode to."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, compress, count, pairwise
from typing import Any, Literal

import msgspec
import numpy as np

from .._support.arrays import ranges
from .._support.json_files import FractionText, read_format
from .._support.rationals import plain_number
from ..core.corpus import Name, Numbered
from ..core.cover import Cover, Spans, feasible_cover
from ..core.result import Progress, Result
from ..core.tokenizer import String, Token
from ..errors import InputError
from ..version import __version__
from .instance import StatementShape, problem_header, stated_problem, statement_to_json
from .proof import ProofShape, proof_from_shape, proof_to_json, proof_version


class DocumentShape(msgspec.Struct):
    length: int
    id: Name | bool = None
    label: Name | bool = None


class ExactShape(msgspec.Struct):
    objective: FractionText
    lower_bound: FractionText | None = None


class ResultShape(StatementShape, kw_only=True):
    """A result file as it stands, before any of its claims is believed."""

    method: str
    status: Literal["optimal", "feasible"]
    stop_reason: str
    objective: int | float
    lower_bound: int | float | None = None
    gap: float | None = None
    exact: ExactShape
    documents: list[DocumentShape]
    dictionary: list[String]
    pointers: list[list[tuple[int, int]]]
    escapes: list[list[tuple[int, Token]]] | None = None
    proof: ProofShape | None = None
    seed: int = 0
    seconds: float = 0.0
    trace: list[tuple[float, float, float | None]] = msgspec.field(default_factory=list)


def result_to_json(result: Result) -> dict[str, Any]:
    corpus, bound = result.problem.corpus, result.lower_bound
    documents = zip(corpus.ids, corpus.labels, corpus.lengths.tolist(), strict=True)
    return {
        **problem_header("result", result.problem, proof_version(result.proof)),
        "producer": f"cfl-opt {__version__}",
        **statement_to_json(result.problem),
        "method": result.method,
        "seed": result.seed,
        "status": result.status,
        "stop_reason": result.stop_reason,
        "seconds": result.seconds,
        "objective": plain_number(result.objective),
        "lower_bound": None if bound is None else plain_number(bound),
        "gap": result.gap,
        "exact": {
            "objective": str(result.objective),
            "lower_bound": None if bound is None else str(bound),
        },
        "documents": [{"id": i, "label": label, "length": size} for i, label, size in documents],
        "dictionary": [list(string) for string in result.dictionary],
        "pointers": _pointers_to_json(result.cover),
        **({} if result.problem.escape is None else {"escapes": _escapes_to_json(result)}),
        "proof": None if result.proof is None else proof_to_json(result.proof),
        "trace": [list(point) for point in result.trace],
    }


def _pointers_to_json(cover: Cover) -> list[list[list[int]]]:
    """As `Cover.pointers`, which would keep a second copy of millions of pairs."""
    offsets = cover.corpus.offsets
    starts = cover.positions - offsets[cover.corpus.document_of(cover.positions)]
    pairs = np.column_stack((starts, cover.strings)).tolist()
    bounds = np.searchsorted(cover.positions, offsets).tolist()
    return [pairs[low:high] for low, high in pairwise(bounds)]


def _escapes_to_json(result: Result) -> list[list[list[Token]]]:
    return [[*map(list, document)] for document in result.escapes]


def result_from_json(value: object) -> Result:
    """Rebuild a result, refusing one whose cover contradicts its numbers."""
    saved = read_format(value, "result", ResultShape)
    result = result_from_shape(saved)
    if result.objective != Fraction(saved.exact.objective):
        raise InputError(f"the cover costs {result.objective}, not {saved.exact.objective}")
    if not all(math.isfinite(number or 0) for point in result.trace for number in point):
        raise InputError("the trace has a number that is not finite")
    if result.lower_bound is not None and result.lower_bound > result.objective:
        raise InputError(f"the lower bound {result.lower_bound} is above the cover's own cost")
    return result


def result_from_shape(saved: ResultShape) -> Result:
    """Decode the corpus and the cover. The bound and the proof are taken as they stand."""
    lengths = [document.length for document in saved.documents]
    escapes = [[] for _ in saved.pointers] if saved.escapes is None else saved.escapes
    if len(escapes) != len(saved.pointers):
        raise InputError(f"there are {len(escapes)} lists of escapes for {len(lengths)} documents")
    spans, tokens = _laid_out(saved.dictionary, saved.pointers, lengths, escapes)
    ids, labels = ([getattr(each, name) for each in saved.documents] for name in ("id", "label"))
    problem = stated_problem(saved, tokens, ids, labels)
    if not all(1 <= len(string) <= problem.longest for string in saved.dictionary):
        raise InputError(f"every string of the dictionary must have 1 to {problem.longest} tokens")
    bound = saved.exact.lower_bound
    return Result(
        problem=problem,
        cover=feasible_cover(problem, spans),
        lower_bound=None if bound is None else Fraction(bound),
        method=saved.method,
        stop_reason=saved.stop_reason,
        seed=saved.seed,
        seconds=saved.seconds,
        proof=None if saved.proof is None else proof_from_shape(saved.proof),
        trace=tuple(Progress(*point) for point in saved.trace),
    )


def _laid_out(
    dictionary: Sequence[String],
    pointers: Sequence[Sequence[tuple[int, int]]],
    lengths: list[int],
    escapes: Sequence[Sequence[tuple[int, Token]]],
) -> tuple[Spans, Numbered]:
    """The pointers, and the documents that they spell. `decode_documents` names any fault."""
    number_of: defaultdict[Token, int] = defaultdict(count().__next__)
    spelt = np.fromiter(map(number_of.__getitem__, chain.from_iterable(dictionary)), np.int32)
    written = np.array([number_of[token] for row in escapes for _, token in row], np.int32)
    sizes = np.fromiter(map(len, dictionary), np.int64)
    with suppress(OverflowError, IndexError, ValueError):
        flat = chain.from_iterable(chain.from_iterable(pointers))
        starts, strings = np.fromiter(flat, np.int64).reshape(-1, 2).T
        counts, offsets = [*map(len, pointers)], np.cumsum([0, *lengths], dtype=np.int64)
        spans = Spans(starts + np.repeat(offsets[:-1], counts), sizes[strings])
        last_start = np.repeat(lengths, counts) - spans.lengths
        is_inside = (strings >= 0) & (starts >= 0) & (starts <= last_start)
        escaped = np.array([start for row in escapes for start, _ in row], np.int64)
        owners = np.repeat(np.arange(len(escapes)), [*map(len, escapes)])
        is_inside = np.append(is_inside, (escaped >= 0) & (escaped < np.diff(offsets)[owners]))
        escaped += offsets[owners]
        is_shaped = len(pointers) == len(lengths) and min(lengths, default=0) >= 0
        if is_shaped and is_inside.all() and sum(lengths) <= spans.lengths.sum() + len(escaped):
            codes = np.full(offsets[-1], -1, dtype=np.int32)
            places = np.append(ranges(*spans), escaped)
            laid = spelt[ranges((np.cumsum(sizes) - sizes)[strings], spans.lengths)]
            codes[places] = laid = np.append(laid, written)
            spans = Spans(*map(np.append, spans, (escaped, 0 * escaped)))
            if codes.min(initial=0) >= 0 and np.array_equal(codes[places], laid):
                occurs = np.bincount(codes, minlength=len(number_of)) > 0  # a string may be unused
                tokens = list(compress(number_of, occurs))
                return spans, Numbered(tokens, (np.cumsum(occurs) - 1)[codes], offsets)
    deque(decode_documents(dictionary, pointers, lengths, escapes), maxlen=0)
    raise InputError("the pointers do not spell the documents")


def decode_documents(
    dictionary: Sequence[String],
    pointers: Sequence[Sequence[tuple[int, int]]],
    lengths: Sequence[int],
    escapes: Sequence[Sequence[tuple[int, Token]]],
) -> Iterator[String]:
    """Lay each document's strings down in order. Where pointers overlap, they must agree."""
    if len(pointers) != len(lengths):
        raise InputError(
            f"there are {len(pointers)} lists of pointers for {len(lengths)} documents"
        )
    for number, (document, length) in enumerate(zip(pointers, lengths, strict=True)):
        tokens: list[Token] = []
        pieces: list[tuple[int, String]] = [(start, (token,)) for start, token in escapes[number]]
        for start, index in document:
            if not 0 <= index < len(dictionary):
                raise InputError(f"document {number} points to string {index}, which is not listed")
            pieces.append((start, dictionary[index]))
        for start, string in sorted(pieces, key=lambda piece: piece[0]):
            if start < 0 or start + len(string) > length:
                raise InputError(f"the pointer at {start} lies outside document {number}")
            if start > len(tokens):
                break
            overlap = tuple(tokens[start : start + len(string)])
            if overlap != string[: len(overlap)]:
                raise InputError(
                    f"pointers disagree where they overlap at {start} of document {number}"
                )
            tokens += string[len(overlap) :]
        if len(tokens) != length:
            raise InputError(f"nothing covers token {len(tokens)} of document {number}")
        yield tuple(tokens)
