"""Work out a suite's tables again from the instances, solutions and proofs in its folder."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Any

from .._support.json_files import read_format, read_json
from ..core.cover import feasible_cover
from ..core.problem import Problem
from ..core.result import Result
from ..errors import InputError
from ..formats import suite, summary
from ..formats.cover import as_spans, fractional_cover
from ..formats.evidence import INDEX, Attempt, CaseShape, Step, checksum, read_index
from ..formats.instance import instance_from_json
from ..formats.proof import ProofShape, proof_from_shape
from ..formats.suite import Case, suite_rows
from ..formats.sweep import LP_TOLERANCE, LpEvidence, LpFigures
from .costs import least_pointer_cost
from .result import verified_result
from .sweep import is_near, require_true_lp
from .tables import differences
from .tree import proved_bound
from .verdict import Verdict, concerning, unproved, verdict_of

ASSERTED = (
    "the seconds, and so the times in the primal integrals",
    "the names, the seeds, what each solver handed in and claimed, and the figures",
)
# Each is stated if the audit has counted any of its kind.
CLAIMS = {
    "solved": ("verified", "the cost of {:,} solutions, and of their strings' cheapest parse"),
    "steps": ("verified", "the cost of each of {:,} improvements"),
    "prices": ("verified", "the bounds that the solvers' prices prove in {:,} rows"),
    "optimal": ("verified", "the optimum of {:,} of the {cases:,} problems"),
    "open": ("verified", "a cover and a lower bound for {:,} more"),
    "lp": ("verified", "the LP's solution and prices for {:,} of them, to 1 part in 10⁷"),
    "failed": ("asserted", "the failures in {:,} rows"),
    "false": ("asserted", "the false claims in {:,} rows"),
}


def check_suite(folder: Path, require_proof: bool) -> Verdict:
    audit = _Audit(folder)
    try:
        rows = [row.cells() for row in suite_rows(*audit.read())]
    except InputError as error:
        return Verdict(refused=(str(error),))
    is_old = audit.index.version == 1
    wrong = differences(folder, _old_tables(folder, rows) if is_old else summary.tables(rows))
    audit.count["false"] = sum(bool(row["false_claims"]) for row in rows)
    findings = [("asserted", claim) for claim in ASSERTED]
    for kind, (group, claim) in CLAIMS.items():
        if count := audit.count[kind]:
            findings.append((group, claim.format(count, cases=len(audit.index.cases))))
    findings += (unproved(claim, require_proof) for claim in audit.unproved)
    rest = f"all other numbers in the {len(rows):,} rows, and in the tables that follow from them"
    findings += [("refused", cell) for cell in wrong] or [("verified", rest)]
    return verdict_of(findings)


def checked_lp(problem: Problem, value: object) -> LpFigures:
    """The figures in a `cfl-opt/lp-evidence` object, once its w and prices have borne them out."""
    saved = read_format(value, "lp-evidence", LpEvidence)
    require_true_lp(problem, saved.lp, saved.w, saved.prices)
    return saved.lp


def bound_of_prices(problem: Problem, value: object) -> Fraction:
    """What a `cfl-opt/prices` object proves. It has the fields of a result's proof."""
    return proved_bound(problem, proof_from_shape(read_format(value, "prices", ProofShape)))


def _old_tables(folder: Path, rows: list[dict[str, Any]]) -> dict[str, Any]:
    """Version 1 had fewer tables and fewer columns, and not every release wrote instances.tex."""
    columns = [name.removeprefix("reference_") for name in suite.COLUMNS[:20]]
    lines = summary.summarize(rows)
    tables = {
        "suite.csv": summary.Sheet(columns, [x | {"status": x["reference_status"]} for x in rows]),
        "summary.csv": summary.Sheet(summary.COLUMNS[:10], lines),
        "summary.tex": summary.summary_table(lines),
    }
    has_instances = (folder / "instances.tex").exists()
    return tables | ({"instances.tex": summary.instances_table(rows)} if has_instances else {})


class _Audit:
    """Reads the evidence. The first file that is wrong raises an `InputError` that names it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.index = folder, read_index(folder)
        self.count: Counter[str] = Counter()
        self.unproved: list[str] = []

    def read(self) -> tuple[list[Case], dict[str, list[Attempt]]]:
        repeats, solvers = self.index.repeats, self.index.solvers
        for own in solvers.values():
            is_whole = len(own) == len(self.index.cases) * repeats
            is_odd = any(x.seed != n % repeats or x.seconds is None for n, x in enumerate(own))
            if is_odd or not is_whole:
                raise InputError(f"{INDEX} does not have one run for each solver, problem and seed")
        cases = list(map(self._case, self.index.cases))
        return cases, {
            name: [self._attempt(cases[n // repeats], run) for n, run in enumerate(own)]
            for name, own in solvers.items()
        }

    def _case(self, saved: CaseShape) -> Case:
        problem = instance_from_json(self._load(saved.instance))
        best, is_proved = self._result(saved.reference, problem)
        bound, lp = best.lower_bound or Fraction(0), None
        if is_proved:
            self.count["optimal" if bound == best.objective else "open"] += 1
        else:
            self.unproved.append(f"the lower bound {bound}, beyond the proof in {saved.reference}")
        if saved.relaxation is not None:
            value = self._load(saved.relaxation)
            with concerning(saved.relaxation):
                lp = checked_lp(problem, value)
            self.count["lp"] += 1
        return Case(saved.name, problem, best.objective, bound, best.cover.size, lp)

    def _attempt(self, case: Case, run: Attempt) -> Attempt:
        """The same record, once all of it that a file can show has been worked out again."""
        where = f"{case.name} at λ = {case.problem.lam}"
        if run.solution is not None:
            self._solution(case.problem, run, run.solution)
        if any(Fraction(cost) < case.lower_bound for cost in run.costs or ()):
            raise InputError(f"a cost for {case.name} is below its lower bound {case.lower_bound}")
        if run.solution is None and run.costs is not None:
            cost = run.costs[0]
            self.unproved.append(f"the cost {cost} for {where}, whose solution was not saved")
        if (run.error is None) != bool(run.costs or run.fractional_steps):
            raise InputError(f"a run on {where} must have either an answer or an error")
        self.count["failed"] += run.error is not None
        with concerning(f"a run on {where} in {INDEX}"):
            self._steps(case.problem, run)
            if run.proved_bound is not None:
                if bound_of_prices(case.problem, run.prices) != Fraction(run.proved_bound):
                    raise InputError(f"its prices do not prove {run.proved_bound}")
                self.count["prices"] += 1
        return run

    def _solution(self, problem: Problem, run: Attempt, name: str) -> None:
        given = self._result(name, problem)[0]
        cheapest = given if run.encoded is None else self._result(run.encoded, problem)[0]
        waste = cheapest.pointer_cost - least_pointer_cost(problem, given.dictionary)
        added = {*cheapest.dictionary} - {*given.dictionary}  # only free tokens may be
        if problem.lam * waste or any(len(string) > problem.free_tokens for string in added):
            parse = run.encoded or name
            raise InputError(f"{parse} is not the cheapest parse by the solver's strings")
        costs = str(given.objective), str(cheapest.objective)
        sizes = given.cover.size, cheapest.cover.size
        if run.costs not in (None, costs) or run.sizes not in (None, sizes):
            raise InputError(f"{INDEX} misstates the cost or the size of {name}")
        self.count["solved"] += 1
        run.costs, run.sizes = costs, sizes  # which version 1 did not state

    def _steps(self, problem: Problem, run: Attempt) -> None:
        for step, w in _replayed(run.steps):
            if feasible_cover(problem, as_spans(w)).cost(problem) != Fraction(step.cost):
                raise InputError(f"an improvement does not cost {step.cost}")
        if run.steps and (run.costs is None or run.steps[-1].cost != run.costs[0]):
            raise InputError("its last improvement is not its solution")
        size = Fraction(0)
        for step, w in _replayed(run.fractional_steps):
            cover = fractional_cover(problem, sorted(w), LP_TOLERANCE)
            (strings, pointers), size = cover.cost_line(problem), cover.size
            if not is_near(step.cost, strings + problem.lam * pointers):
                raise InputError(f"a fractional cover does not cost {step.cost}")
        if not is_near(run.fractional_size or 0, size):
            raise InputError(f"the Σ z of its fractional cover is not {run.fractional_size}")
        self.count["steps"] += len(run.steps) + len(run.fractional_steps)

    def _result(self, name: str, problem: Problem) -> tuple[Result, bool]:
        value = self._load(name)
        with concerning(name):
            return verified_result(value, problem)

    def _load(self, name: str) -> Any:
        """The checksum shows a change that leaves every number true, such as an equal pointer."""
        value = read_json(self.folder / name)
        if checksum(value) != self.index.sha256.get(name):
            raise InputError(f"{name} has changed since the suite was run")
        return value


def _replayed(steps: Sequence[Step]) -> Iterator[tuple[Step, list[tuple[int, int, float]]]]:
    """Each step with its pointers, as (position, length, w)."""
    for before, step in pairwise(steps):
        if step.seconds < before.seconds or Fraction(step.cost) >= Fraction(before.cost):
            raise InputError("its improvements are out of order")
    shares: dict[tuple[int, int], float] = {}
    for step in steps:
        shares.update({(position, length): w for position, length, w in step.changes})
        shares = {pointer: w for pointer, w in shares.items() if w}
        yield step, [(*pointer, w) for pointer, w in shares.items()]
