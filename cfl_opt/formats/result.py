"""The `cfl-opt/result` format. A file stands alone: its corpus is what its pointers decode to."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, Literal

import msgspec
import numpy as np

from .._support.json_files import FractionText, read_format
from .._support.rationals import plain_number
from ..corpus import Name
from ..cover import Spans, feasible_cover
from ..errors import InputError
from ..result import Progress, Result
from ..tokenizer import String, Token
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
        "pointers": [[list(pointer) for pointer in document] for document in result.pointers],
        "proof": None if result.proof is None else proof_to_json(result.proof),
        "trace": [list(point) for point in result.trace],
    }


def result_from_json(value: object) -> Result:
    """Rebuild a result, refusing one whose cover contradicts its numbers."""
    saved = read_format(value, "result", ResultShape)
    result = result_from_shape(saved)
    if result.objective != Fraction(saved.exact.objective):
        raise InputError(f"the cover costs {result.objective}, not {saved.exact.objective}")
    if result.lower_bound is not None and result.lower_bound > result.objective:
        raise InputError(f"the lower bound {result.lower_bound} is above the cover's own cost")
    return result


def result_from_shape(saved: ResultShape) -> Result:
    """Decode the corpus and the cover. The bound and the proof are taken as they stand."""
    problem = stated_problem(
        saved,
        decode_documents(saved.dictionary, saved.pointers, [d.length for d in saved.documents]),
        ids=[document.id for document in saved.documents],
        labels=[document.label for document in saved.documents],
    )
    sizes = np.array([len(string) for string in saved.dictionary], dtype=np.int64)
    if not np.all((sizes >= 1) & (sizes <= problem.longest)):
        raise InputError(f"every string of the dictionary must have 1 to {problem.longest} tokens")
    pairs = np.array([pair for pairs in saved.pointers for pair in pairs], dtype=np.int64)
    starts, strings = pairs.reshape(-1, 2).T
    offsets = np.repeat(problem.corpus.offsets[:-1], [len(pairs) for pairs in saved.pointers])
    bound = saved.exact.lower_bound
    return Result(
        problem=problem,
        cover=feasible_cover(problem, Spans(offsets + starts, sizes[strings])),
        lower_bound=None if bound is None else Fraction(bound),
        method=saved.method,
        stop_reason=saved.stop_reason,
        seed=saved.seed,
        seconds=saved.seconds,
        proof=None if saved.proof is None else proof_from_shape(saved.proof),
        trace=tuple(Progress(*point) for point in saved.trace),
    )


def decode_documents(
    dictionary: Sequence[String],
    pointers: Sequence[Sequence[tuple[int, int]]],
    lengths: Sequence[int],
) -> Iterator[String]:
    """Lay each document's strings down in order. Where pointers overlap, they must agree."""
    if len(pointers) != len(lengths):
        raise InputError(
            f"there are {len(pointers)} lists of pointers for {len(lengths)} documents"
        )
    for number, (document, length) in enumerate(zip(pointers, lengths, strict=True)):
        tokens: list[Token] = []
        for start, index in sorted(document):
            if not 0 <= index < len(dictionary):
                raise InputError(f"document {number} points to string {index}, which is not listed")
            string = dictionary[index]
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
