"""Work out a suite's tables again from the instances, solutions and proofs in its folder."""

from collections import Counter
from fractions import Fraction
from pathlib import Path
from typing import Any

from .._support.json_files import read_json
from ..core.problem import Problem
from ..errors import InputError
from ..formats.evidence import INDEX, AttemptShape, CaseShape, checksum, read_index
from ..formats.instance import instance_from_json
from ..formats.result import result_from_json
from ..formats.suite import Attempt, Case, suite_rows
from .check import check
from .parse import least_pointer_cost
from .tables import shortened, table_differences
from .verdict import Verdict


def check_suite(folder: Path, require_proof: bool) -> Verdict:
    audit = _Audit(folder, require_proof)
    try:
        rows = [row.cells() for row in suite_rows(*audit.read())]
        differences = shortened(table_differences(folder, rows))
    except InputError as error:
        return Verdict(refused=(str(error),))
    count, cases = audit.count, len(audit.index.cases)
    verified = [
        f"the cost of {count['solved']:,} solutions, and of their strings' cheapest parse",
        f"the optimum of {count['optimal']:,} of the {cases:,} problems",
        *[f"a cover and a lower bound for {count['open']:,} more"] * bool(count["open"]),
        *[f"all other numbers in the {len(rows):,} rows and in their summary"] * (not differences),
    ]
    asserted = [
        "the seconds, the names, which solver gave which solution, and the figures",
        *[f"the failures in {count['failed']:,} rows"] * bool(count["failed"]),
        *audit.unproved,
    ]
    return Verdict(tuple(verified), tuple(asserted), tuple(differences))


class _Audit:
    """Reads the evidence. The first file that is wrong raises an `InputError` that names it."""

    def __init__(self, folder: Path, require_proof: bool) -> None:
        self.folder, self.require_proof = folder, require_proof
        self.index = read_index(folder)
        self.count: Counter[str] = Counter()
        self.unproved: list[str] = []

    def read(self) -> tuple[list[Case], dict[str, list[Attempt]]]:
        if any(len(own) != len(self.index.cases) for own in self.index.solvers.values()):
            raise InputError(f"{INDEX} does not have one row for each solver and problem")
        cases = list(map(self._case, self.index.cases))
        solvers = self.index.solvers.items()
        return cases, {name: list(map(self._attempt, cases, own)) for name, own in solvers}

    def _case(self, saved: CaseShape) -> Case:
        problem = instance_from_json(self._load(saved.instance))
        _, verdict = self._checked(saved.reference, problem)
        assert verdict.objective is not None
        bound = verdict.lower_bound or Fraction(0)
        if bound > (verdict.proved_bound or 0):
            self._unproved(f"the lower bound {bound}, beyond the proof in {saved.reference}")
        else:
            self.count["optimal" if bound == verdict.objective else "open"] += 1
        return Case(saved.name, problem, verdict.objective, bound)

    def _attempt(self, case: Case, saved: AttemptShape) -> Attempt:
        costs: tuple[Fraction | None, Fraction | None] = None, None
        if saved.solution is not None:
            costs = self._costs(case.problem, saved.solution, saved.encoded)
            self.count["solved"] += 1
        elif saved.costs is not None:
            costs = Fraction(saved.costs[0]), Fraction(saved.costs[1])
            where = f"{case.name} at λ = {case.problem.lam}"
            self._unproved(f"the cost {costs[0]} for {where}, whose solution was not saved")
        else:
            self.count["failed"] += 1
        if any(cost is not None and cost < case.lower_bound for cost in costs):
            raise InputError(f"a cost for {case.name} is below its lower bound {case.lower_bound}")
        return Attempt(*costs, saved.seconds, saved.error)

    def _costs(self, problem: Problem, name: str, encoded: str | None) -> tuple[Fraction, Fraction]:
        given = cheapest = result_from_json(self._checked(name, problem)[0])
        if encoded is not None:
            cheapest = result_from_json(self._checked(encoded, problem)[0])
        strings = set(given.dictionary)
        if problem.rules.free_tokens:
            strings.update(filter(problem.rules.permits, zip(problem.corpus.vocabulary)))
        waste = problem.lam * (cheapest.pointer_cost - least_pointer_cost(problem, strings))
        if waste or not strings.issuperset(cheapest.dictionary):
            raise InputError(f"{encoded or name} is not the cheapest parse by the solver's strings")
        return given.objective, cheapest.objective

    def _checked(self, name: str, problem: Problem) -> tuple[Any, Verdict]:
        value = self._load(name)
        verdict = check(value, problem)
        if not verdict:
            raise InputError(f"{name}: {verdict.refused[0]}")
        return value, verdict

    def _load(self, name: str) -> Any:
        """The checksum shows a change that leaves every number true, such as an equal pointer."""
        value = read_json(self.folder / name)
        if checksum(value) != self.index.sha256.get(name):
            raise InputError(f"{name} has changed since the suite was run")
        return value

    def _unproved(self, claim: str) -> None:
        if self.require_proof:
            raise InputError(f"nothing proves {claim}")
        self.unproved.append(claim)
