"""The `cfl-opt/path` format. It holds the instance, so a file stands alone."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from os import PathLike
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Raw

from .._support.files import file_name, read_bytes
from .._support.json_files import FractionText, parse_json, read_format
from .._support.long_lists import LongList, in_full, parse_sparing, rows
from .._support.rationals import to_fraction
from ..core.corpus import Name
from ..core.costs import AffineCosts
from ..core.cover import Cover, feasible_cover
from ..core.parsing import cheapest_exactly
from ..core.path import (
    Curve,
    Floor,
    LambdaPath,
    Segment,
    Solution,
    Step,
    has_impossible_bound,
    lower_envelope,
)
from ..core.problem import Problem
from ..core.rational_cover import RationalCover
from ..errors import InputError
from ..version import __version__
from .cover import as_spans, fractional_cover
from .instance import InstanceShape, instance_to_json, problem_header, stated_problem
from .proof import LONG_IN_PROOF, Position, ProofShape, proof_fields, proof_from_shape

LONG_IN_PATH = {"steps": ..., "lp": {"steps": ...}}
MAX_PATH_BYTES = 2**33


class SegmentShape(msgspec.Struct):
    low: FractionText
    high: FractionText | None
    dictionary_cost: FractionText
    pointer_cost: FractionText
    proved: bool
    spans: list[tuple[Position, Position]]
    weights: list[FractionText] | None = None


class StepShape(msgspec.Struct):
    lam: FractionText | None
    proof: ProofShape | None


class SavedSteps:
    """A curve's steps, from a list, its text or a `LongList`. They are parsed one at a time."""

    def __init__(self, value: object) -> None:
        if isinstance(value, LongList):
            self.steps = tuple(_step(in_full(*value.items(i, i + 1))) for i in value.cuts[:-1])
        elif isinstance(value, list | Raw):
            self.steps = tuple(map(_step, rows(value)))
        else:
            raise ValueError("its steps must be a list")


def _step(value: object) -> Step:
    step = parse_sparing(value, {"proof": LONG_IN_PROOF}) if isinstance(value, Raw) else value
    try:
        saved = msgspec.convert(step, StepShape, dec_hook=lambda cls, field: cls(field))
    except msgspec.ValidationError as error:  # whose `$` is the step, and not the file
        raise ValueError(f"in a step: {error}") from None
    lam = None if saved.lam is None else Fraction(saved.lam)
    if (lam or 0) < 0:
        raise ValueError("the λ of a step is negative")
    return Step(lam, None if saved.proof is None else proof_from_shape(saved.proof))


class CurveShape(msgspec.Struct):
    breakpoints: list[FractionText]
    segments: Annotated[list[SegmentShape], msgspec.Meta(min_length=1)]
    bounds: list[tuple[FractionText, FractionText]]
    least_slope: FractionText | None = None
    steps: SavedSteps | None = None


class PathShape(InstanceShape, kw_only=True):
    ids: list[Name]
    labels: list[Name]
    stop_reason: str
    seconds: Annotated[float, msgspec.Meta(ge=0, lt=1e12)]
    lp: CurveShape | None


def path_fields(path: LambdaPath) -> dict[str, Any]:
    """With a `LongList` for the steps, which can hold tens of millions of prices."""
    peak = None if path.lp is None else path.max_gap._asdict()
    return {
        **instance_to_json(path.problem),
        **problem_header("path", path.problem, least=1 if path.steps is None else 3),
        "producer": f"cfl-opt {__version__}",
        "ids": list(path.problem.corpus.ids),
        "labels": list(path.problem.corpus.labels),
        "stop_reason": path.stop_reason,
        "seconds": path.seconds,
        "max_gap": peak and {name: str(value) for name, value in peak.items()},
        **_curve_to_json(path, path.problem),
        "lp": None if path.lp is None else _curve_to_json(path.lp, path.problem),
    }


def as_if_read(path: LambdaPath) -> dict[str, Any]:
    """As `to_json`, but each step is put into JSON only when it is read."""
    fields = path_fields(path)
    for curve in filter(None, (fields, fields["lp"])):
        curve.update(in_full({"segments": curve["segments"]}))
    return fields


def read_path(file: str | PathLike[str]) -> Any:
    """As `read_json`, but the steps stay text until each is read."""
    content = read_bytes(file, MAX_PATH_BYTES)
    with suppress(msgspec.DecodeError, ValueError, RecursionError):
        return parse_sparing(msgspec.json.decode(content, type=Raw), LONG_IN_PATH)
    return parse_json(content, file_name(file))  # which says what is wrong, or takes more


def path_from_json(value: object) -> LambdaPath:
    return rebuilt(*shapes_of(value))


def shapes_of(value: object) -> tuple[PathShape, CurveShape]:
    """The file, and the ILP's curve, whose fields stand at its top. Only their form is checked."""
    return read_format(value, "path", PathShape), read_format(value, "path", CurveShape)


def rebuilt(saved: PathShape, ilp_shape: CurveShape) -> LambdaPath:
    """Rebuild a path from its solutions and bounds, and refuse a file that claims another."""
    problem = stated_problem(saved, saved.documents, saved.ids, saved.labels)
    end = ilp_shape.segments[-1].high
    high = None if end is None else to_fraction(end, "the highest λ")
    if high is not None and high < problem.lam:
        raise InputError("malformed path file: its range of λ runs backwards")
    ilp = _curve_from_shape(ilp_shape, problem, high, _cover)
    lp = None if saved.lp is None else _curve_from_shape(saved.lp, problem, high, _fractional)
    path = LambdaPath(
        ilp.segments, ilp.floor, problem, lp, saved.stop_reason, saved.seconds, steps=ilp.steps
    )
    if has_impossible_bound(path):
        raise InputError("a bound of this path lies above one of its solutions")
    return path


def _curve_to_json(curve: Curve[Solution], problem: Problem) -> dict[str, Any]:
    fields = {
        "least_slope": str(curve.floor.least_slope) if problem.rules.names else None,
        "breakpoints": [str(lam) for lam in curve.breakpoints],
        "segments": _one_at_a_time(_segment_to_json, curve.segments),
        "bounds": [[str(lam), str(bound)] for lam, bound in curve.floor.points],
        "steps": None if curve.steps is None else _one_at_a_time(_step_to_json, curve.steps),
    }
    return {name: value for name, value in fields.items() if value is not None}


def _one_at_a_time(to_json: Callable[[Any], object], items: Sequence[object]) -> LongList:
    return LongList(range(len(items) + 1), lambda index, _: [to_json(items[index])])


def _step_to_json(step: Step) -> dict[str, Any]:
    lam, proof = step
    return {"lam": None if lam is None else str(lam), "proof": proof and proof_fields(proof)}


def _segment_to_json(segment: Segment[Solution]) -> dict[str, Any]:
    cover: Cover | RationalCover = segment.cover
    if isinstance(cover, Cover):
        spans = np.column_stack(cover.spans).tolist()
        dictionary = [list(string) for string in cover.dictionary]
        return _claims(segment) | {"dictionary": dictionary, "spans": spans}
    spans = np.column_stack((cover.positions, cover.lengths)).tolist()
    return _claims(segment) | {"spans": spans, "weights": [str(w) for w in cover.weights]}


def _claims(segment: Segment[Solution] | SegmentShape) -> dict[str, Any]:
    return {
        "low": str(segment.low),
        "high": None if segment.high is None else str(segment.high),
        "dictionary_cost": str(segment.dictionary_cost),
        "pointer_cost": str(segment.pointer_cost),
        "proved": segment.proved,
    }


def _curve_from_shape(
    saved: CurveShape,
    problem: Problem,
    high: Fraction | None,
    read_solution: Callable[[Problem, SegmentShape], Solution],
) -> Curve[Solution]:
    if any(segment.spans != sorted(set(segment.spans)) for segment in saved.segments):
        raise InputError("malformed path file: spans must be distinct and in order")
    covers = [read_solution(problem, segment) for segment in saved.segments]
    steps = None if saved.steps is None else saved.steps.steps
    bounds = [(Fraction(lam), Fraction(bound)) for lam, bound in saved.bounds]
    if any(min(point) < 0 for point in bounds):
        raise InputError("malformed path file: a bound or its λ is negative")
    floor = Floor.through(bounds, _least_slope(saved, problem))
    solutions = {cover.cost_line(problem): cover for cover in covers}
    curve = Curve(lower_envelope(solutions, floor, problem.lam, high), floor, steps=steps)
    claims = [_claims(segment) for segment in saved.segments], saved.breakpoints
    if claims != ([_claims(s) for s in curve.segments], [str(lam) for lam in curve.breakpoints]):
        raise InputError("the segments of this path do not follow from its solutions and bounds")
    return curve


def _least_slope(saved: CurveShape, problem: Problem) -> Fraction:
    """A file with no rules may leave it out. It is then the cost of the cheapest pointers."""
    if saved.least_slope is not None and Fraction(saved.least_slope) >= 0:
        return Fraction(saved.least_slope)
    if saved.least_slope is not None or problem.rules.names:
        raise InputError("malformed path file: it needs a least_slope of at least 0")
    costs, table = problem.effective_costs, problem.costs
    if isinstance(table, AffineCosts):
        return costs.least_pointer_cost
    pointers = ((j, n + 1) for j, row in enumerate(table.pointers) for n in range(len(row)))
    spans, _ = cheapest_exactly(problem, pointers, costs.pointer_cost)
    assert not isinstance(spans, int)  # single tokens cover any text
    return costs.total_pointer_cost(*spans)


def _cover(problem: Problem, saved: SegmentShape) -> Cover:
    return feasible_cover(problem, as_spans(saved.spans))


def _fractional(problem: Problem, saved: SegmentShape) -> RationalCover:
    weights = saved.weights or []
    if len(weights) != len(saved.spans) or any(Fraction(w) <= 0 for w in set(weights)):
        raise InputError("malformed path file: each span of the LP needs a weight above 0")
    pointers = [(*span, w) for span, w in zip(saved.spans, weights, strict=True)]
    return fractional_cover(problem, pointers, tolerance=Fraction(0))
