"""The `cfl-opt/result` format. A file stands alone: its corpus is what its pointers decode to."""

import math
from fractions import Fraction
from os import PathLike
from typing import Any, Literal

import msgspec

from .._support import files
from .._support.json_files import FractionText, parse_json, read_format
from .._support.long_lists import LongList, parse_sparing
from .._support.rationals import plain_number
from ..core.corpus import Name
from ..core.cover import feasible_cover
from ..core.result import Progress, Result
from ..errors import InputError
from ..version import __version__
from .cover import SavedEscapes, SavedPointers, SavedStrings, cover_fields, laid_out
from .instance import StatementShape, problem_header, stated_problem, statement_to_json
from .path import LONG_IN_PATH
from .proof import LONG_IN_PROOF, ProofShape, proof_fields, proof_from_shape, proof_version

MAX_RESULT_BYTES = 2**32
LONG_IN_RESULT = {"dictionary": ..., "pointers": ..., "escapes": ..., "proof": LONG_IN_PROOF}


class DocumentShape(msgspec.Struct):
    length: int
    id: Name | bool = None
    label: Name | bool = None


class ExactShape(msgspec.Struct):
    objective: FractionText
    lower_bound: FractionText | None = None


class VocabularyShape(msgspec.Struct, frozen=True):
    special_tokens: tuple[str, ...] = ()
    absent_entries: tuple[Any, ...] = ()


class _WithVocabulary(msgspec.Struct):
    vocab: VocabularyShape = VocabularyShape()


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
    dictionary: SavedStrings
    pointers: SavedPointers
    escapes: SavedEscapes | None = None
    proof: ProofShape | None = None
    seed: int = 0
    seconds: float = 0.0
    trace: list[tuple[float, float, float | None]] = msgspec.field(default_factory=list)


def result_fields(result: Result) -> dict[str, Any]:
    """The file's value, with a `LongList` for whatever grows with the corpus."""
    corpus, bound = result.problem.corpus, result.lower_bound
    lengths = corpus.lengths.tolist()

    def documents(low: int, high: int) -> list[dict[str, Any]]:
        return [
            {"id": corpus.ids[i], "label": corpus.labels[i], "length": lengths[i]}
            for i in range(low, high)
        ]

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
        "documents": LongList.over(0, len(corpus), documents),
        **cover_fields(result.cover, with_escapes=result.problem.escape is not None),
        "proof": None if result.proof is None else proof_fields(result.proof),
        "trace": [list(point) for point in result.trace],
    }


def read_saved(path: str | PathLike[str]) -> Any:
    """A file's JSON object. A result's or a path's long lists stay text until they are read."""
    content, name = files.read_bytes(path, MAX_RESULT_BYTES), files.file_name(path)
    try:
        outlines = {"cfl-opt/result": LONG_IN_RESULT, "cfl-opt/path": LONG_IN_PATH}
        if long := outlines.get(str(msgspec.json.decode(content, type=_Labelled).format)):
            return parse_sparing(msgspec.json.decode(content, type=msgspec.Raw), long)
        fault = f"only a result or a path may have over {files.MAX_BYTES:,} bytes"
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        fault = str(error)
    if len(content) > files.MAX_BYTES:
        raise InputError(f"cannot read {name}: {fault}")
    value = parse_json(content, name)  # which takes more than msgspec, such as a lone surrogate
    return value if isinstance(value, dict) else {}  # a bare string must not pass for a file's name


class _Labelled(msgspec.Struct):
    format: str


def beside_vocabulary(value: Any) -> VocabularyShape:
    """What `vocab train` saves beside its result; nothing, for any other result."""
    return read_format(value, "result", _WithVocabulary).vocab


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
    spans, tokens = laid_out(saved.dictionary, saved.pointers, saved.escapes, lengths)
    ids, labels = ([getattr(each, name) for each in saved.documents] for name in ("id", "label"))
    problem = stated_problem(saved, tokens, ids, labels)
    del tokens  # the corpus has its own
    if saved.dictionary.lengths.max(initial=0) > problem.longest:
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
