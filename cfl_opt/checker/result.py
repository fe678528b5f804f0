"""Verify what `solve` saves: a result, or the proof that there is no cover."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache, partial

import numpy as np

from .._support.arrays import ranges
from .._support.json_files import read_format
from .._support.trie import Trie
from ..core.certificate import Proof
from ..core.corpus import Corpus
from ..core.cover import Cover, feasible_cover
from ..core.problem import Problem
from ..core.result import PRECISION, STOP_REASONS, NoCover, Result, fewest_strings
from ..core.spans import named_token
from ..errors import InputError
from ..formats.result import ResultShape, result_from_json, result_from_shape
from .strings import Strings
from .tree import proved_bound
from .verdict import Finding, InvalidProof, Verdict, unproved, verdict_of

ROUNDING = Fraction(1, 10**12)  # a trace holds floats
ONLY_THE_FILE_HAS_WEIGHTS = (
    ": only the file has weights. A vocabulary holds counted words and not their text, "
    "so check it alone, and list them with `decode -o FILE.jsonl`"
)


def kind_of(value: object) -> str:
    """The format to read a JSON value by. What is of no other is refused as a result."""
    stated = value.get("format") if isinstance(value, Mapping) else None
    return next((kind for kind in ("path", "no-cover") if stated == f"cfl-opt/{kind}"), "result")


def check_result(result: object, given: Corpus | Problem | None, require_proof: bool) -> Verdict:
    """Hold every claim of a `Result`, or of its JSON value, against its cover and its proof."""
    saved = result if isinstance(result, Result) else read_format(result, "result", ResultShape)
    try:
        decoded, findings = _decode(saved)
    except InputError as error:
        return Verdict(refused=(f"the cover is invalid: {error}",))
    del saved  # a large file's lists would take memory that the proof's evaluation needs

    findings += input_findings(decoded.problem, given)
    problem, proved = decoded.problem, None
    strings = cache(partial(Strings, problem))
    if problem.rules.bars_strings and not _is_permitted(decoded.cover, strings()):
        findings.append(("refused", "the cover has a string that the rules bar"))
    if decoded.proof is not None:
        try:
            proved = proved_bound(problem, decoded.proof, strings())
        except InvalidProof as error:
            findings.append(("refused", f"the proof is invalid: {error}"))
    findings += _bound_findings(decoded, proved, require_proof)
    return verdict_of(
        findings, objective=decoded.objective, proved_bound=proved, lower_bound=decoded.lower_bound
    )


def verified_result(value: object, problem: Problem) -> tuple[Result, bool]:
    """The result in a JSON value, and whether its proof reaches its bound. A false one raises."""
    require_true(verdict := check_result(value, problem, require_proof=False))
    return result_from_json(value), (verdict.lower_bound or 0) <= (verdict.proved_bound or 0)


def require_true(verdict: Verdict) -> None:
    if not verdict:
        raise InputError(verdict.refused[0])


def _decode(saved: Result | ResultShape) -> tuple[Result, list[Finding]]:
    """The result with a cover that has been verified, and how its stated numbers fared."""
    if isinstance(saved, Result):
        result, errors = saved, []
        cover = feasible_cover(saved.problem, saved.cover.spans)
        if not _same_strings(cover, saved.cover):
            raise InputError("its strings are not those of this corpus and its rules")
    else:
        result = result_from_shape(saved)
        errors = list(_misstatements(saved, result))
    problem = result.problem
    tokens, model = problem.corpus.token_count, problem.costs.model
    setting = f"k = {problem.k}, λ = {problem.lam}, {model} costs"
    rules = [*problem.rules.describe(), *["weighted documents"] * problem.corpus.is_weighted]
    escapes = f" and {result.escape_count:,} escapes" * (problem.escape is not None)
    return result, [
        ("verified", f"{result.pointer_count:,} pointers{escapes} cover all {tokens:,} tokens"),
        *[("verified", f"the cover keeps the rules: {', '.join(rules)}")] * bool(rules),
        ("verified", f"the cover costs {result.objective} ({setting})"),
        *(("refused", error) for error in errors),
        *_history_findings(result),
    ]


def _is_permitted(cover: Cover, strings: Strings) -> bool:
    """By the checker's own reading of the rules, since solvers share `feasible_cover`."""
    return all(
        is_permitted[cover.positions[cover.lengths == length]].all()
        for length, is_permitted in strings.permitted_starts()
    )


def _same_strings(one: Cover, other: Cover) -> bool:
    arrays = (
        (x.corpus.codes, x.strings, x.entries.lengths, x.corpus.codes[ranges(*x.entries)])
        for x in (one, other)
    )
    is_alike = one.corpus.vocabulary == other.corpus.vocabulary
    return is_alike and all(map(np.array_equal, *arrays))


def _misstatements(saved: ResultShape, result: Result) -> Iterator[str]:
    if Fraction(saved.exact.objective) != result.objective:
        yield f"the file says that the cover costs {saved.exact.objective}"
    elif not _agree(saved.objective, result.objective):
        yield f"the file says that the cover costs {saved.objective}"
    listed, required, found = saved.dictionary, result.problem.require, set[int]()
    for length, which, strings in Trie(required).prefixes(listed, *listed.spans):
        found.update(strings[listed.lengths[which] == length].tolist())
    if len(found) < len(required):
        yield "the dictionary leaves out a required string"
    elif len(listed.lengths) != result.cover.size:
        yield "the dictionary lists a string twice, or one that no pointer uses"
    if not _agree(saved.lower_bound, result.lower_bound):
        yield f"the lower bound is given both as {saved.lower_bound} and as {result.lower_bound}"
    if saved.status != result.status:
        yield f"the status is {saved.status}, but the cost and the bound make it {result.status}"
    if (result.lower_bound or 0) < 0:
        yield "the lower bound is negative"
    elif (result.lower_bound or 0) <= result.objective and not _agree(saved.gap, result.gap):
        yield f"the gap is {result.gap}, not {saved.gap}"


def _agree(stated: float | None, exact: Fraction | float | None) -> bool:
    """Whether a JSON number is `exact`, but for the last digits of a float."""
    if stated is None or exact is None or isinstance(stated, int):
        return stated == exact
    if not math.isfinite(stated):
        return False
    return abs(Fraction(stated) - Fraction(exact)) * 10**14 <= abs(Fraction(exact))


def _bound_findings(
    result: Result, proved: Fraction | None, require_proof: bool
) -> Iterator[Finding]:
    claimed, proof = result.lower_bound, result.proof
    if proof is not None and proved is not None:
        if proved > result.objective:
            raise AssertionError("the checker proved a bound above a cover's cost: this is a bug")
        optimal = ", so this one is optimal" if proved == result.objective else ""
        yield "verified", f"no cover costs less than {proved}{optimal}"
        if proof.bound is not None and proof.bound > proved:
            yield "refused", f"the proof is said to prove {proof.bound}, but proves {proved}"
    if claimed is None:
        return
    if claimed > result.objective:
        yield "refused", f"the lower bound {claimed} is above the cover's own cost"
    elif claimed > (proved or 0):
        shown = "there is no proof" if proved is None else f"the proof reaches only {proved}"
        shortfall = f"the lower bound is said to be {claimed}, but {shown}"
        if proof is not None and proof.complete:
            yield "refused", shortfall
        else:
            optimal = ", which would make this one optimal" * (claimed == result.objective)
            yield unproved(f"no cover costs less than {claimed}{optimal}", require_proof, shortfall)


def _history_findings(result: Result) -> Iterator[Finding]:
    """No point of the trace may claim more than the result, whose own claims are checked."""
    reason, trace = result.stop_reason, result.trace
    if reason not in STOP_REASONS:
        yield "refused", f"{reason!r:.40} is no stop reason"
    elif reason == "proved" and result.status != "optimal":
        yield "refused", "the stop reason is proved, but the lower bound is not the cost"
    elif reason == "precision" and result.objective * (1 - PRECISION) > (result.lower_bound or 0):
        yield "asserted", "the search ended for lack of precision, with a gap above 1 part in 10⁷"
    numbers = [result.seconds, *(number or 0 for point in trace for number in point)]
    if not all(0 <= number < math.inf for number in numbers):
        yield "refused", "the time or the trace has a number that is negative or not finite"
    elif any((p.lower_bound or 0) > (result.lower_bound or 0) * (1 + ROUNDING) for p in trace):
        yield "refused", "the trace has a bound above the result's own"
    elif any(point.objective < result.objective * (1 - ROUNDING) for point in trace):
        yield "refused", "the trace has a cost below the cover's"


def check_no_cover(evidence: NoCover, given: Corpus | Problem | None) -> Verdict:
    problem, witness = evidence.problem, evidence.witness
    try:
        if isinstance(witness, Proof):
            reason = _over_budget(problem, witness)
        else:
            reason = _uncovered(problem, witness)
    except InvalidProof as error:
        return Verdict(refused=(f"the proof that there is no cover is invalid: {error}",))
    rules = ", ".join([f"k = {problem.k}", *problem.rules.describe()])
    findings = [("verified", reason), ("verified", f"there is no cover ({rules})")]
    return verdict_of([*findings, *input_findings(problem, given)])


def _over_budget(problem: Problem, proof: Proof) -> str:
    if problem.max_strings is None:
        raise InvalidProof("it counts strings, but there is no budget")
    needed = proved_bound(fewest_strings(problem), proof)
    if needed <= problem.max_strings:
        raise InvalidProof(f"its bound of {needed} on the number of strings is within the budget")
    if (proof.bound or 0) > needed:
        raise InvalidProof(f"it is said to prove {proof.bound}, but proves {needed}")
    return f"a cover would need at least {needed} of the strings that the budget counts"


def _uncovered(problem: Problem, position: int) -> str:
    corpus = problem.corpus
    if not 0 <= position < corpus.token_count:
        raise InvalidProof(f"the corpus has no position {position}")
    offset = int(corpus.offsets[corpus.offsets <= position][-1])
    reached = {offset}  # where a cover of the document's first tokens can end
    for start, length in Strings(problem).permitted_pointers(offset, position + 1):
        if start in reached:
            end = start + max(length, 1)  # an escape covers one token
            reached.update(range(start + 1 if problem.overlap else end, end + 1))
    if max(reached) > position:
        raise InvalidProof(f"the rules let {named_token(corpus, position)} be covered")
    return f"the allowed strings cannot cover the text up to {named_token(corpus, position)}"


def input_findings(problem: Problem, given: Corpus | Problem | None) -> Iterator[Finding]:
    """Compare the problem that a file states with the input that the user gave beside it."""
    if given is None:
        return
    corpus = given.corpus if isinstance(given, Problem) else given
    if problem.corpus != corpus:
        if corpus.documents == problem.corpus.documents:
            yield "refused", "the file weights its documents otherwise than the corpus given"
        else:
            lacks_weights = problem.corpus.is_weighted and not corpus.is_weighted
            cause = ONLY_THE_FILE_HAS_WEIGHTS if lacks_weights else ""
            yield "refused", f"the file encodes another corpus than the one given{cause}"
    elif isinstance(given, Problem) and problem != given:
        yield "refused", "the file has another k, λ, costs or rules than the instance given"
    else:
        yield "verified", "the file decodes to the corpus given"
