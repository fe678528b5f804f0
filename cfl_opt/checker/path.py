"""Verify a path in λ: its solutions, and the floor of bounds below them.

The optimum is concave in λ, so it lies above the chords between proved bounds. A solution whose
line meets that floor at both ends of a segment is therefore optimal all along it.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from .._support.rationals import round_up
from ..core.corpus import Corpus
from ..core.path import Curve, Floor, LambdaPath, Step, curves, problem_at
from ..core.problem import Problem
from ..core.result import STOP_REASONS
from ..errors import InputError
from ..formats.path import path_fields, rebuilt, shapes_of
from .costs import StatedCosts, least_pointer_cost
from .result import input_findings
from .tree import proved_bound, relaxed_bound
from .verdict import Finding, InvalidProof, Verdict, unproved, verdict_of


def check_path(
    saved: Mapping[str, Any], given: Corpus | Problem | None, require_proof: bool
) -> Verdict:
    shapes = shapes_of(saved)  # a file of another shape is bad input, not a false claim
    try:
        path = rebuilt(*shapes)  # which rescores every solution, and finds the segments anew
    except InputError as error:
        return Verdict(refused=(str(error),))
    problem = path.problem
    setting = [f"k = {problem.k}", f"{problem.costs.model} costs", *problem.rules.describe()]
    terms = ", ".join(setting + ["weighted documents"] * problem.corpus.is_weighted)
    if isinstance(given, Problem):
        given = given.with_lam(problem.lam)
    findings: list[Finding] = [
        ("verified", f"every solution covers the text and costs what is stated ({terms})"),
        *input_findings(problem, given),
        *(("refused", error) for error in _misstatements(saved, path)),
    ]
    try:
        floors = proved_floors(path)
    except InputError as error:
        return verdict_of([*findings, ("refused", f"a proof is invalid: {error}")])
    is_shown = True
    for name, curve in curves(path).items():
        claim, shortfall = _claim(name, curve), _shortfall(name, curve.floor, floors[name])
        is_shown &= shortfall is None
        if shortfall is None:
            findings.append(("verified", claim))
        elif curve.steps is None:
            findings.append(unproved(f"{claim} (the file has no proofs)", require_proof, shortfall))
        else:
            findings.append(("refused", shortfall))
    if path.lp is not None and all(group != "refused" for group, _ in findings):
        _, low, high = path.max_gap
        size = low if low == high else f"between {low} and {high}"
        group = "verified" if is_shown else "asserted"
        findings.append((group, f"the greatest integrality gap is {size}"))
    is_closed = all(curve.proved for curve in curves(path).values())
    return verdict_of(findings, all_optimal=is_shown and is_closed)


def proved_floors(path: LambdaPath) -> dict[str, Floor]:
    """A cover is a fractional cover too, so the ILP's steps set out from the LP's floor."""
    floor, floors = Floor.through([], _least_slope(path)), {}
    for name, curve, bound_of in (("LP", path.lp, _lp_bound), ("ILP", path, _ilp_bound)):
        for step in (curve and curve.steps) or ():
            bound = bound_of(path.problem, step, floor)
            if step.proof is not None and (step.proof.bound or 0) > bound:
                raise InvalidProof(f"it is said to prove {step.proof.bound}, but proves {bound}")
            floor = floor.raised(step.lam, bound)
        floors[name] = floor
    return floors


def _lp_bound(problem: Problem, step: Step, floor: Floor) -> Fraction:
    if step.proof is None:
        raise InvalidProof("a bound on the LP cannot be rounded up")
    if step.lam is None:
        return relaxed_bound(problem_at(problem, None), Fraction(1), step.proof)
    return relaxed_bound(problem, step.lam, step.proof)


def _ilp_bound(problem: Problem, step: Step, floor: Floor) -> Fraction:
    there = problem_at(problem, step.lam)
    if step.proof is None:
        return round_up(floor.at(step.lam), StatedCosts(there).grid(there.lam))
    return proved_bound(there, step.proof)


def _least_slope(path: LambdaPath) -> Fraction:
    """X has consecutive ones in each column, so the cheapest pointers bound the LP's as well."""
    problem = path.problem
    by_lengths = StatedCosts(problem).least_pointer_cost
    if all(curve.floor.least_slope <= by_lengths for curve in curves(path).values()):
        return by_lengths
    return least_pointer_cost(problem, problem.allow)


def _shortfall(name: str, claimed: Floor, proved: Floor) -> str | None:
    for lam, bound in (*claimed.points, (None, claimed.least_slope)):
        if bound > (shown := proved.at(lam)):
            what = "least slope" if lam is None else f"bound at λ = {lam}"
            return f"the {name}'s {what} is said to be {bound}, but the proofs reach only {shown}"
    return None


def _misstatements(saved: Mapping[str, Any], path: LambdaPath) -> Iterator[str]:
    """Of what the file repeats for its readers, and loading passes over."""
    if saved.get("max_gap") != path_fields(path)["max_gap"]:
        yield f"the greatest gap is not {saved.get('max_gap')!s:.100}"
    for stated, segment in zip(saved["segments"], path.segments, strict=True):
        if stated.get("dictionary") != [*map(list, segment.cover.dictionary)]:
            yield f"the dictionary from λ = {segment.low} on is not that of its pointers"
    if path.stop_reason not in STOP_REASONS:
        yield f"{path.stop_reason!r:.40} is no stop reason"
    elif path.stop_reason == "proved" and not all(curve.proved for curve in curves(path).values()):
        yield "the stop reason is proved, but a segment is open"


def _claim(name: str, curve: Curve[Any]) -> str:
    segments, proved = curve.segments, sum(segment.proved for segment in curve.segments)
    end = "∞" if segments[-1].high is None else segments[-1].high
    where = f"from λ = {segments[0].low} to {end}"
    if proved == len(segments):
        each = f"each of the {name}'s segments ({proved:,})"
        return f"{where}, {each} is optimal over its whole range"
    return (
        f"{where}, the {name}'s optimum lies between the bounds and the solutions, "
        f"which meet on {proved:,} of its segments ({len(segments):,})"
    )
