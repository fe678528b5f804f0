"""Work out a sweep's table again from the solutions and proofs in its folder."""

from fractions import Fraction
from pathlib import Path

from .._support.json_files import read_format, read_json
from ..core.problem import Problem
from ..core.result import STOP_REASONS, Result, fewest_strings
from ..errors import InputError
from ..formats import latex, sweep
from ..formats.cover import fractional_cover
from ..formats.instance import instance_from_json
from ..formats.proof import ProofShape, no_cover_from_json, proof_from_shape
from ..formats.summary import Sheet
from ..formats.sweep import LP_TOLERANCE, CaseShape, LpFigures, Missing, Weights
from .result import check_no_cover, kind_of, require_true, verified_result
from .tables import differences
from .tree import relaxed_bound
from .verdict import Verdict, concerning, unproved, verdict_of


def check_sweep(folder: Path, require_proof: bool) -> Verdict:
    index = read_format(read_json(folder / sweep.INDEX), "sweep-evidence", sweep.IndexShape)
    common, rows, claims = instance_from_json(index.instance), [], []
    for number, case in enumerate(index.cases, start=1):
        if case is None:
            claims.append(f"row {number}, which was saved without its proofs")
            continue
        try:
            budget = case.max_strings if index.is_over_budgets else common.max_strings
            problem = common.replace(lam=case.lam, max_strings=budget)
            lp, (ilp, claim) = _lp(problem, case), _ilp(problem, case, folder)
        except InputError as error:
            return Verdict(refused=(f"row {number}: {error}",))
        if claim is not None and lp.status != "infeasible":
            claims.append(f"{claim} in row {number}")
        row = sweep.with_fractions(sweep.comparison(problem, ilp, lp))
        rows.append(row | {"max_strings": budget})
    is_whole = len(rows) == len(index.cases)
    wrong = _differences(folder, rows, index.is_over_budgets) if is_whole else []
    findings = [
        ("verified", f"the ILP's covers and proofs in {len(rows):,} rows"),
        ("verified", "the LP's solutions and prices in them, to 1 part in 10⁷"),
        *[("verified", f"every number of {sweep.TABLE}")] * (not wrong and not claims),
        ("asserted", "why an open row stopped, and the figure"),
        *[("asserted", "the tables")] * (not is_whole),
        *(("refused", cell) for cell in wrong),
        *(unproved(claim, require_proof) for claim in claims),
    ]
    statuses = {row[name] for row in rows for name in ("status", "lp_status")}
    return verdict_of(findings, all_optimal=statuses <= {"optimal", "infeasible"} and not claims)


def _differences(folder: Path, rows: list[sweep.Row], is_over_budgets: bool) -> list[str]:
    tables: dict[str, Sheet | latex.Table] = {}
    tables[sweep.TABLE] = Sheet(sweep.columns(is_over_budgets), rows)
    if (folder / sweep.LATEX).exists():  # not every release wrote one
        tables[sweep.LATEX] = sweep.latex_table(rows, is_over_budgets)
    return differences(folder, tables)


def _ilp(problem: Problem, case: CaseShape, folder: Path) -> tuple[Result | Missing, str | None]:
    """The answer, and any claim of it that has no proof."""
    if isinstance(case.ilp, Missing):
        _require_fitting_reason(case.ilp)
        return case.ilp, "that there is no cover" if case.ilp.status == "infeasible" else None
    value = read_json(folder / case.ilp)
    with concerning(case.ilp):
        if kind_of(value) == "no-cover":
            require_true(check_no_cover(no_cover_from_json(value), problem))
            return Missing("infeasible", "infeasible"), None
        result, is_proved = verified_result(value, problem)
    return result, None if is_proved else f"the bound {result.lower_bound}"


def _lp(problem: Problem, case: CaseShape) -> LpFigures | Missing:
    if case.no_lp is not None:
        _require_fitting_reason(case.no_lp)
    lp = case.lp or case.no_lp
    if lp is not None and lp.status == "unknown":
        return lp
    if lp is None or case.prices is None:
        raise InputError("the LP's answer or its prices are missing")
    if isinstance(lp, Missing):
        needed = relaxed_bound(fewest_strings(problem), Fraction(0), proof_from_shape(case.prices))
        if problem.max_strings is None or needed <= problem.max_strings:
            raise InputError("the prices do not show that the LP is infeasible")
    else:
        require_true_lp(problem, lp, case.w, case.prices)
    return lp


def require_true_lp(problem: Problem, lp: LpFigures, w: Weights, prices: ProofShape) -> None:
    """Refuse figures that the solution and the prices do not bear out."""
    _require_fitting_reason(lp)
    cover = fractional_cover(problem, sorted(w), LP_TOLERANCE)
    dictionary_cost, pointer_cost = cover.cost_line(problem)
    for name, stated, true in (
        ("cost", lp.objective, dictionary_cost + problem.lam * pointer_cost),
        ("dictionary cost", lp.dictionary_cost, dictionary_cost),
        ("Σ z", lp.dictionary_size, cover.size),
    ):
        if not is_near(stated, true):
            raise InputError(f"the {name} of the LP's solution is not {stated}")
    claimed = lp.objective if lp.status == "optimal" else lp.lower_bound
    with concerning("the LP's prices are invalid"):
        proved = relaxed_bound(problem, problem.lam, proof_from_shape(prices)) if claimed else 0
    if Fraction(claimed) * (1 - LP_TOLERANCE) > proved:
        raise InputError(f"the prices do not bound the LP by {claimed}")


def is_near(stated: float | str, true: Fraction) -> bool:
    return abs(Fraction(stated) - true) <= LP_TOLERANCE * true


def _require_fitting_reason(answer: LpFigures | Missing) -> None:
    """Why a solve stopped short is only asserted, but it must be a reason, and fit the status."""
    closed = {"optimal": {"proved", "interrupted"}, "infeasible": {"infeasible"}}
    reason, status = answer.stop_reason, answer.status
    if reason not in closed.get(status, {*STOP_REASONS} - {"proved"}):
        raise InputError(f"{reason!r:.40} is no stop reason for the status {status}")
