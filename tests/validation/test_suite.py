import csv
import sys
from fractions import Fraction

import pandas as pd
import pytest
from helpers import char_problem

import cfl_opt as cfl
from cfl_opt import datasets
from cfl_opt.validation import references
from cfl_opt.validation.cases import SUITE_NAMES
from experiments.benchmarks.build_suite import LAMS, corpora, problems

TOYS = {"one": char_problem("manamana"), "two": char_problem("thatthat", lam=8)}


@pytest.fixture(autouse=True)
def solves(tmp_path, monkeypatch):
    """The references that had to be solved, with the cache in a scratch folder."""
    solved, solve = [], references.solve_reference
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(
        references, "solve_reference", lambda p, **limits: solved.append(p) or solve(p, **limits)
    )
    return solved


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr("cfl_opt.validation.publishing.draw", lambda *_: None)


def singles(problem):
    return [[token] for token in problem.corpus.vocabulary]


@pytest.mark.parametrize("suite", references.BUNDLED)
def test_every_stored_proof_holds_for_the_problem_that_it_was_built_from(suite):
    built = problems()[suite]
    assert len(references.bundled(suite)) == len(built) * len(LAMS)
    for name, problem in built.items():
        for number, lam in enumerate(LAMS):
            path = references.BUNDLED[suite] / f"{name}.{number}.json"
            assert cfl.check(path, problem.with_lam(lam), require_proof=True).proved_optimal


@pytest.mark.usefixtures("no_figures")
def test_the_bundled_rules_are_judged_on_request_and_need_no_solving(solves, tmp_path):
    table = cfl.validate_suite(singles, "rules", [1], timeout=None, out=tmp_path)
    assert not solves and cfl.check(tmp_path, require_proof=True)
    assert {label.partition("=")[0] for label in " ".join(table["rules"]).split()} == {
        *("no-overlap", "max-strings", "free-tokens", "require", "forbid", "allow", "weights")
    }
    errors = table.set_index("instance")["error"].dropna()
    assert list(errors.index) == ["ferry-w505-require-forbid", "manamana-d3-budget"]
    assert "'the' is forbidden" in errors.iloc[0] and "'ana' is required" in errors.iloc[1]


def test_the_cache_tells_rules_and_weights_apart(solves):
    plain = char_problem("abab", "ba", k=2)
    changes = [
        {},
        {"max_strings": 1},
        {"free_tokens": True},
        {"forbid": ["ab"]},
        {"require": ["a"]},
        {"allow": ["a", "b"]},
        {"corpus": cfl.Corpus.from_texts(["abab", "ba"], "char", weights=[1, 9])},
    ]
    instances = {str(n): plain.replace(**change) for n, change in enumerate(changes)}
    with pytest.raises(cfl.InfeasibleError, match=r"^1: the budget"):
        cfl.validate_suite("brute", instances)
    del instances["1"]
    for _ in range(2):
        table = cfl.validate_suite("brute", instances, [2])
        assert set(table["solver_status"]) == {"optimal"} and table["best_known"].nunique() > 3
    assert len(solves) == 2 + len(instances)


def test_the_bundled_suite_needs_no_solving(solves, tmp_path):
    table = cfl.validate_suite(singles, timeout=None, out=tmp_path / "out")
    assert not solves
    assert len(table) == 36 and table["feasible"].all() and set(table["status"]) == {"optimal"}
    assert set(table["rules"]) == {""}
    row = table.set_index(["instance", "lam"]).loc["thuemorse-c64", Fraction(1, 4)]
    assert (row["objective"], row["best_known"], row["excess_high"]) == (18, 12, 0.5)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        *("evidence", "excess.pdf", "excess.png", "instances.tex", "profile.pdf", "profile.png"),
        *("suite.csv", "summary.csv", "summary.tex"),
    ]
    with (tmp_path / "out" / "suite.csv").open() as file:
        assert [float(row["objective"]) for row in csv.DictReader(file)] == list(table["objective"])


@pytest.mark.usefixtures("no_figures")
@pytest.mark.posix
def test_the_output_folder_may_begin_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    cfl.validate_suite("brute", {"toy": char_problem("abab")}, out="~/report")
    assert (tmp_path / "report" / "suite.csv").exists() and cfl.check("~/report")


def test_a_folder_has_its_references_cached(solves, tmp_path):
    (folder := tmp_path / "texts").mkdir()
    (folder / "a.txt").write_text("to be or not to be")
    (folder / ".DS_Store").write_bytes(b"\0\xff")
    cfl.export(TOYS["two"], folder / "b.json")
    first, again = (cfl.validate_suite(singles, folder, timeout=None) for _ in range(2))
    assert list(first["lam"]) == [0.25, 1, 4, 8]
    assert list(first["best_known"]) == list(again["best_known"]) == [4.75, 7, 14, 16]
    assert len(solves) == 4

    (folder / "a.txt").write_text("to be or not")
    assert cfl.validate_suite(singles, folder, [1], timeout=None)["best_known"][0] == 5


def test_a_reference_that_was_cut_short_is_solved_again(solves):
    instances = {"x": cfl.Problem(cfl.generators.fibonacci(34))}
    for time_limit, status in [(0, "feasible"), (0, "feasible"), (60, "optimal"), (0, "optimal")]:
        table = cfl.validate_suite(singles, instances, timeout=None, time_limit=time_limit)
        assert table["status"][0] == status
    assert len(solves) == 2


def test_failed_rows_do_not_end_the_run(tmp_path):
    code = """
import json, sys, time
lam = json.load(sys.stdin)["lam"]
time.sleep(600 * (lam == "1"))
print("=rubbish" if lam == "2" else json.dumps({"dictionary": ["mana"] * (3 // (int(lam) - 3))}))
"""
    command = [sys.executable, "-c", code]
    table = cfl.validate_suite(
        None, {"one": TOYS["one"]}, "1,2,3,4", command=command, timeout=2, out=tmp_path
    )
    assert list(table["feasible"]) == [False, False, False, True]
    for error, word in zip(table["error"], ["no answer", "rubbish", "ZeroDiv"], strict=False):
        assert word in error
    assert (tmp_path / "profile.png").exists()
    assert "the failures in 3 rows" in cfl.check(tmp_path, require_proof=True).asserted


@pytest.mark.usefixtures("no_figures")
def test_a_killed_run_resumes_unless_the_solver_was_edited(tmp_path, monkeypatch):
    script, calls = tmp_path / "solver.py", tmp_path / "calls"
    code = f"open({str(calls)!r}, 'a').write('.'); print('[\"mana\", \"that\"]')"

    def run():
        calls.write_text("")
        cfl.validate_suite(None, TOYS, command=[sys.executable, script], out=tmp_path / "out")
        return len(calls.read_text())

    def run_and_die_at_the_end():
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr("cfl_opt.validation.suite.publish", lambda *_: 1 / 0)
            run()

    script.write_text(code)
    run_and_die_at_the_end()
    assert [run(), run()] == [0, 2]
    run_and_die_at_the_end()
    script.write_text(code + "  # edited")
    assert run() == 2


def test_several_solvers_by_name_and_their_summary():
    def no_answer(problem):
        return []

    solvers = {"letters": singles, "brute": "brute", "none": no_answer}
    whole = [sys.executable, "-S", "-c", """print('["manamana", "thatthat"]')"""]
    table = cfl.validate_suite(solvers, TOYS, [1, 8], command={"whole": whole}, timeout=None)
    at_one = table[table["lam"] == 1]
    assert list(at_one["objective"]) == [11, 11, 6, 6, None, None, 9, 9]
    assert set(table["status"]) == {"optimal"}
    assert list(at_one["solver_status"][::2]) == ["suboptimal", "optimal", "failed", "suboptimal"]

    summary = cfl.summarize_suite(table).set_index(["solver", "lam"])
    assert list(summary.index) == [(name, lam) for name in [*solvers, "whole"] for lam in (1, 8)]
    assert list(summary["optimal"]) == [0, 0, 2, 2, 0, 0, 0, 2]
    assert list(summary["failed"]) == [0, 0, 0, 0, 2, 2, 0, 0]
    means = table.groupby(["solver", "lam"], sort=False)["excess_high"].mean()
    assert list(summary["mean_excess_high"]) == pytest.approx(list(means), nan_ok=True)
    with pytest.raises(cfl.InputError, match="needs the table"):
        cfl.summarize_suite(summary)


def test_solvers_that_would_share_a_name_are_numbered():
    table = cfl.validate_suite([lambda _: [], "brute", lambda _: []], TOYS, timeout=None)
    assert list(table["solver"].unique()) == ["<lambda>", "brute", "<lambda> (2)"]
    with pytest.raises(cfl.InputError, match="give a solver"):
        cfl.validate_suite({}, TOYS)


@pytest.mark.usefixtures("no_figures")
def test_a_solver_that_beats_an_open_reference_does_so_for_all(tmp_path):
    toy = {"x": cfl.Problem(cfl.generators.fibonacci(34))}
    table = cfl.validate_suite([singles, "exact"], toy, timeout=None, time_limit=0, out=tmp_path)
    assert list(table["best_known"]) == [table["objective"][1]] * 2
    assert list(table["solver_status"]) == ["suboptimal", "unknown"]
    assert "a cover and a lower bound for 1 more" in cfl.check(tmp_path).verified


@pytest.mark.usefixtures("no_figures")
def test_references_are_proved_unless_that_is_declined(solves, tmp_path):
    toy = {"x": cfl.Problem(cfl.generators.random_text(30, "ab"), k=5)}
    cfl.validate_suite(singles, toy, timeout=None, prove=False, out=tmp_path)
    assert "beyond the proof" in cfl.check(tmp_path).asserted[-1]
    assert not cfl.check(tmp_path, require_proof=True)
    cfl.validate_suite(singles, toy, timeout=None, out=tmp_path)
    assert cfl.check(tmp_path, require_proof=True) and len(solves) == 2


@pytest.mark.parametrize("out", ["texts", "texts/report"])
@pytest.mark.usefixtures("no_figures")
def test_an_earlier_report_among_the_instances_is_left_out(out, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cfl.export(TOYS["one"], "texts/one.json")
    cfl.validate_suite({"old": singles}, "texts", timeout=None, out=out)
    assert len(cfl.validate_suite({"new": singles}, "texts", timeout=None, out=out)) == 1
    assert [path.name for path in (tmp_path / out).glob("evidence/solutions/*")] == ["1-new"]
    again = cfl.validate_suite(singles, f"{out}/evidence/instances", timeout=None)
    assert list(again["objective"]) == [11]


def test_a_benchmark_by_name_unless_a_folder_has_that_name(tmp_path, monkeypatch):
    assert set(SUITE_NAMES) == {*references.BUNDLED, *datasets.BENCHMARKS}
    rows = pd.DataFrame({"name": "one", "problem": [TOYS["one"], TOYS["one"].with_lam(2)]})
    monkeypatch.setattr(datasets, "benchmark", {"hard": rows}.get)
    monkeypatch.chdir(tmp_path)
    assert list(cfl.validate_suite("brute", "hard")["objective"]) == [6, 8]
    assert list(cfl.validate_suite("brute", "hard", [8])["objective"]) == [16]
    cfl.export(TOYS["two"], "hard/two.json")
    assert list(cfl.validate_suite("brute", "hard")["instance"]) == ["two.json"]


def test_jobs_give_the_serial_table():
    instances = {name: corpora()[name] for name in ("manamana-d3", "thuemorse-c64")}
    serial, parallel = (
        cfl.validate_suite(lambda p: p.corpus.vocabulary, instances, timeout=None, jobs=jobs)
        for jobs in (1, 2)
    )
    assert serial.drop(columns="seconds").equals(parallel.drop(columns="seconds"))


def test_a_cluster_gives_the_serial_table():
    distributed = pytest.importorskip("distributed")
    instances = {"x": corpora()["manamana-d3"]}
    command = [sys.executable, "-S", "-c", 'print(str(list("manbrpi")).replace("\'", \'"\'))']
    serial = cfl.validate_suite(None, instances, command=command)
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        address = cluster.scheduler_address
        remote = cfl.validate_suite(None, instances, command=command, scheduler=address)
    assert list(remote["objective"]) == [14, 35, 119]
    assert serial.drop(columns="seconds").equals(remote.drop(columns="seconds"))
