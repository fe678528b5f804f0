import json
import math
import pickle
import random
from fractions import Fraction
from itertools import cycle, pairwise

import numpy as np
import pytest
from cli.running import as_json, run
from helpers import COST_MODELS, all_pointers, char_problem, random_problem, random_rules
from lp_oracle import lp_by_scipy
from scipy import sparse

import cfl_opt as cfl
from cfl_opt.analysis import workers
from cfl_opt.analysis.path import exact_lp, lp_stretch, tracing
from cfl_opt.analysis.path.integer_systems import solve_exactly
from cfl_opt.formats.path import path_from_json

GAPPED = cfl.generators.random_text(40, "abc", seed=1)


def path_of(problem, **options):
    return cfl.lambda_path(problem, threads=1, **options)


def enumerated_lines(problem):
    """(dictionary cost, pointer cost) of every cover in which each pointer reaches further."""
    pointers, costs = list(all_pointers(problem)), problem.costs
    reached = [{} for _ in range(problem.corpus.token_count + 1)]
    reached[0][frozenset()] = Fraction(0)
    for end, states in enumerate(reached):
        for start, string in pointers:
            if start <= end < start + len(string):
                ahead, step = reached[start + len(string)], costs.pointer_cost(start, len(string))
                for strings, paid in states.items():
                    key = strings | {string}
                    ahead[key] = min(ahead.get(key, math.inf), paid + step)
    return {(sum(map(costs.string_cost, strings)), paid) for strings, paid in reached[-1].items()}


def walk(lines):
    """The breakpoints and lines of the minimum, by following each line to its first crossing."""
    breakpoints, taken = [], [min(lines)]
    while flatter := [line for line in lines if line[1] < taken[-1][1]]:
        a, b = taken[-1]
        lam, slope, height = min(((c - a) / (b - d), d, c) for c, d in flatter)
        breakpoints.append(lam)
        taken.append((height, slope))
    return tuple(breakpoints), taken


def probes(curve):
    lams = [0, *curve.breakpoints, 3 * max(curve.breakpoints, default=1)]
    return sorted({*lams, *(Fraction(a + b, 2) for a, b in pairwise(lams))})


@pytest.mark.parametrize("costs", COST_MODELS)
def test_paths_equal_those_from_enumeration(costs):
    tiny = [random_problem(seed, costs, tokens=8) for seed in range(8)]
    for problem, lp in zip([char_problem("abcabcabc", k=3), *tiny], cycle([True, False])):
        path = path_of(problem, lp=lp)
        lines = [(segment.dictionary_cost, segment.pointer_cost) for segment in path.segments]
        assert (path.breakpoints, lines) == walk(enumerated_lines(problem))
        assert path.stop_reason == "proved"
        for lam in probes(path):
            result = path.result(lam)
            assert (result.status, result.objective) == ("optimal", path.objective(lam))
            assert result.decode() == problem.corpus.documents


@pytest.mark.parametrize("costs", COST_MODELS)
def test_the_lp_path_is_the_textbook_lp(costs):
    for seed in range(2):
        problem = random_problem(seed, costs, tokens=26, k=4)
        path = path_of(problem)
        assert path.lp.proved
        assert all(segment.cover.is_feasible for segment in path.lp.segments)
        for lam in probes(path.lp):
            assert path.lp.objective(lam) == pytest.approx(lp_by_scipy(problem.with_lam(lam)))
            assert path.lp.objective(lam) <= path.objective(lam)


@pytest.mark.parametrize("costs", [*COST_MODELS, "pointers"])
def test_paths_keep_rules_and_weights(costs, tmp_path):
    for seed in range(8):
        problem = random_rules(random_problem(seed, costs, tokens=10), seed)
        try:
            cfl.solve(problem, "brute")
        except cfl.InfeasibleError:
            with pytest.raises(cfl.InfeasibleError):
                path_of(problem)
            continue
        path_of(problem, lp=seed % 4 > 0).save(tmp_path / "path.json")
        path = cfl.LambdaPath.load(tmp_path / "path.json")
        assert (path.stop_reason, path.proved, path.problem.rules) == (
            "proved",
            True,
            problem.rules,
        )
        for lam in [*probes(path), 1000]:
            assert path.objective(lam) == cfl.solve(problem.with_lam(lam), "brute").objective
        for lam in [*probes(path.lp), 1000] if path.lp else []:
            assert path.lp.objective(lam) == pytest.approx(lp_by_scipy(problem.with_lam(lam)))


def test_under_a_budget_the_greatest_gap_can_lie_at_infinity():
    rules = {"free_tokens": True, "overlap": False, "max_strings": 1, "costs": "pointers"}
    problem = char_problem("aaaabbab", k=3, **rules)
    path, peak = path_of(problem), 1 - lp_by_scipy(problem) / cfl.solve(problem, "brute").objective
    assert peak > 0
    assert path.max_gap == (math.inf, pytest.approx(peak), pytest.approx(peak))
    hurried = path_of(problem, time_limit=0)
    assert not hurried.proved
    assert_encloses(hurried, path)


def test_a_problems_own_settings_give_way_only_to_arguments():
    problem = char_problem("manamana", k=4, lam=7, costs="constant", max_strings=2)
    assert path_of(problem).problem == problem.with_lam(0)
    assert path_of(problem, k=3, costs="bits").problem == problem.replace(k=3, lam=0, costs="bits")


@pytest.fixture(scope="module")
def whole():
    return cfl.lambda_path(GAPPED, threads=1)


def test_direct_solves_agree_between_breakpoints(whole):
    for lam in probes(whole):
        assert whole.objective(lam) == cfl.solve(cfl.Problem(GAPPED, lam=lam), threads=1).objective


def test_the_greatest_gap_is_reached_and_never_passed(whole):
    peak = whole.max_gap
    assert 0 < peak.low == peak.high == 1 - whole.lp.objective(peak.lam) / whole.objective(peak.lam)
    assert all(whole.integrality_gap(Fraction(n, 37)).high <= peak.high for n in range(400))


@pytest.mark.parametrize(
    ("low", "high"),
    [("1/2", 2), (1, 1), (0, 0), (1e-7, 0.1 + 0.2), (2, math.inf), (0, 1e30), (1e30, None)],
)
def test_a_range_is_that_part_of_the_whole_path(whole, low, high):
    part = cfl.lambda_path(GAPPED, low=low, high=high, threads=1)
    assert part.stop_reason == "proved"
    start, end = Fraction(str(low)), math.inf if high in (None, math.inf) else Fraction(str(high))
    for curve, all_of_it in ((part, whole), (part.lp, whole.lp)):
        assert curve.breakpoints == tuple(x for x in all_of_it.breakpoints if start < x < end)
        assert curve.objective(low) == all_of_it.objective(low)


def test_costs_finer_than_a_solver_s_tolerance_give_an_exact_lp():
    """Noise of 1e-13 splits tied breakpoints into ones that floats cannot tell apart."""

    def noisy_length(string):
        return len(string) + Fraction(random.Random("".join(string)).randint(0, 99), 10**13)

    problem = char_problem("aabbaababbab", k=3, string_cost=noisy_length)
    lp = path_of(problem, method="brute").lp
    assert lp.proved
    assert min(b - a for a, b in pairwise(lp.breakpoints)) < 1e-10
    for lam in probes(lp):
        assert lp.objective(lam) == pytest.approx(lp_by_scipy(problem.with_lam(lam)))


def assert_encloses(partial, whole):
    for lam in probes(whole):
        assert partial.lower_bound(lam) <= whole.objective(lam) <= partial.objective(lam)
        assert partial.lp.lower_bound(lam) <= whole.lp.objective(lam) <= partial.lp.objective(lam)
        gap = partial.integrality_gap(lam)
        assert gap.low <= whole.integrality_gap(lam).low <= gap.high
        if partial.segment(lam).proved:
            assert partial.objective(lam) == whole.objective(lam)
    assert partial.max_gap.low <= whole.max_gap.low <= partial.max_gap.high


def test_with_no_time_the_path_is_open_and_true(whole):
    path = cfl.lambda_path(GAPPED, time_limit=0)
    assert (path.stop_reason, path.proved) == ("time_limit", False)
    assert_encloses(path, whole)


@pytest.mark.parametrize("solves", [1, 3])
def test_ctrl_c_keeps_what_is_known(whole, monkeypatch, solves):
    left = iter(range(solves + 1))

    def interrupted_later(problem, **options):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return cfl.solve(problem, **options)

    monkeypatch.setattr(tracing, "solve", interrupted_later)
    path = cfl.lambda_path(GAPPED, threads=1)
    assert (path.stop_reason, path.proved, path.lp.proved) == ("interrupted", False, True)
    assert_encloses(path, whole)
    monkeypatch.undo()
    monkeypatch.setattr(lp_stretch, "ExactRelaxation", None)  # the LP is done
    assert_same(cfl.lambda_path(path, threads=1), whole)


def assert_same(path, whole):
    assert (path.breakpoints, path.lp.breakpoints) == (whole.breakpoints, whole.lp.breakpoints)
    assert cfl.check(path).proved_optimal


def test_a_path_goes_on_from_its_file_however_little_it_has(whole, tmp_path):
    file = tmp_path / "path.json"
    for options in ({"time_limit": 0}, {"method": "anytime", "prove": False}):
        path_of(GAPPED, **options).save(file)
        assert (
            as_json("path", str(file), "-o", str(file), "--threads", "1")["stop_reason"] == "proved"
        )
        assert_same(cfl.LambdaPath.load(file), whole)
    assert "cannot write" in run("path", str(file), "--to", "1", "-o", str(file), status=2).stderr
    assert "its own k" in run("path", str(file), "-k", "2", status=2).stderr


def test_a_path_goes_on_into_a_wider_range_and_gains_its_lp(whole):
    part = path_of(GAPPED, low=1, high=2, lp=False)
    assert (path_of(part).problem.lam, path_of(part).segments[-1].high, path_of(part).lp) == (
        1,
        2,
        None,
    )
    assert_same(path_of(part, low=0, high=math.inf, lp=True), whole)


def test_a_continued_path_believes_no_bound_beyond_its_proofs(whole):
    saved = json.loads(json.dumps(path_of(GAPPED, time_limit=0).to_json()))
    (segment,) = saved["segments"]
    segment["proved"], saved["bounds"] = True, [["0", segment["dictionary_cost"]]]
    saved["lp"] = None
    forged = path_from_json(saved)
    assert forged.proved
    assert_same(path_of(forged, lp=True), whole)


def test_stretches_of_the_lp_join_up(whole, monkeypatch):
    monkeypatch.setattr(lp_stretch, "SOLVES", 8)
    monkeypatch.setattr(lp_stretch, "FEW", 1)
    assert_same(path_of(GAPPED), whole)


def test_a_basis_gives_what_its_floats_do_not_show(whole, monkeypatch):
    monkeypatch.setattr(exact_lp, "guessed", lambda values: (np.zeros(len(values), int), 1))
    assert_same(path_of(GAPPED), whole)


def dictionaries(path):
    return [segment.cover.dictionary for segment in path.segments]


def test_another_process_changes_no_dictionary(whole, monkeypatch):
    monkeypatch.setattr(workers, "HEAD_START", 0)
    monkeypatch.setattr(workers.Jobs, "_waiting_job", lambda self: None)  # this one leaves it all
    path = cfl.lambda_path(GAPPED, jobs=2)
    assert_same(path, whole)
    assert dictionaries(path) == dictionaries(whole)


def test_a_cluster_changes_no_dictionary_and_its_loss_keeps_the_path(whole):
    distributed = pytest.importorskip("distributed")
    local = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(1, 2, processes=False, **local) as cluster:
        address = cluster.scheduler_address
        assert dictionaries(cfl.lambda_path(GAPPED, scheduler=address)) == dictionaries(whole)
        with pytest.warns(UserWarning, match="went away. The path so far is kept"):
            path = cfl.lambda_path(
                GAPPED, scheduler=address, progress=lambda text: "ILP" in text and cluster.close()
            )
    assert (path.stop_reason, path.lp.proved) == ("solver_failed", True)
    assert_encloses(path, whole)


def test_a_pickle_is_the_same_after_use_and_keeps_required_strings():
    path = path_of(char_problem("abab", require=["ba"]), time_limit=0)
    before = pickle.dumps(path)
    assert path.lp.segments[0].cover.strings[tuple("ba")] == 1 and path.to_json()
    assert pickle.dumps(path) == before
    assert pickle.loads(before).lp.segments[0].cover.strings[tuple("ba")] == 1


def test_free_tokens_are_counted_apart_from_the_budget():
    shown = run("path", "--text", "abcabc", "--unit", "char", "--max-strings", "1", "--free-tokens")
    assert "0 + 3 free" in shown.stdout or "1 + 0 free" in shown.stdout


def test_a_heuristic_leaves_the_gap_marked(whole):
    path = cfl.lambda_path(GAPPED, method="anytime", threads=1)
    assert not path.segment(whole.max_gap.lam).proved
    assert_encloses(path, whole)


def test_an_empty_corpus_costs_nothing():
    path = cfl.lambda_path(cfl.Corpus.from_texts([""]))
    assert (path.breakpoints, path.objective(3), path.max_gap.high, path.proved) == ((), 0, 0, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"low": 2, "high": 1}, "backwards"), ({"high": -1}, "negative"), ({"method": "x"}, "method")],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(cfl.InputError, match=message):
        cfl.lambda_path(GAPPED, **options)


def test_a_path_is_not_evaluated_outside_its_range():
    with pytest.raises(cfl.InputError, match="from λ = 1 to 2"):
        cfl.lambda_path(char_problem("abab").corpus, low=1, high=2).objective(3)


def test_systems_are_solved_past_the_precision_of_floats():
    rng = random.Random(0)
    matrix = np.array([[rng.randint(-9, 9) for _ in range(30)] for _ in range(30)])
    target = np.array([rng.randint(0, 10**20) for _ in range(30)], dtype=object)
    x, d = solve_exactly(sparse.csr_array(matrix), target)
    assert d > 2**64
    assert list(matrix.astype(object) @ x) == list(d * target)


def test_the_reference_values_lie_on_the_path(shared):
    path = cfl.lambda_path(cfl.read_corpus([shared / "instances/alice-w300.jsonl"]), threads=1)
    assert [path.objective(lam) for lam in (0.25, 1, 4)] == [222.5, 353, 540]
    assert (path.lp.objective(1), path.stop_reason) == (Fraction("352.2"), "proved")


def test_the_lp_is_not_set_up_without_the_time_for_that(monkeypatch):
    monkeypatch.setattr(exact_lp, "ENTRIES_A_SECOND", 1e-3)
    monkeypatch.setattr(lp_stretch, "ExactRelaxation", None)
    path = cfl.lambda_path(cfl.Corpus.from_texts(["aabbaabab"], "char"), 3, time_limit=600)
    assert (path.proved, path.lp.proved, path.stop_reason) == (True, False, "time_limit")


def test_the_simplex_gets_on_however_short_its_turns(monkeypatch):
    monkeypatch.setattr(exact_lp, "WORK_AT_A_TIME", 0)
    monkeypatch.setattr(exact_lp, "LEAST_PIVOTS", 3)
    path = cfl.lambda_path(cfl.Corpus.from_texts(["aabbaabab"], "char"), 3)
    assert path.lp.proved and path.lp.objective(1) == Fraction(28, 3)
