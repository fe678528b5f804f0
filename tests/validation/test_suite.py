import csv
import sys
from fractions import Fraction

import pytest
from helpers import char_problem

import cfl_opt as cfl
from cfl_opt.validation import references
from experiments.benchmarks.build_suite import LAMS, corpora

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


def singles(problem):
    return [[token] for token in problem.corpus.vocabulary]


def test_every_stored_proof_holds_for_the_instance_that_it_was_built_from():
    built = corpora()
    assert len(list(references.SUITE_FOLDER.iterdir())) == len(built) * len(LAMS)
    for name, corpus in built.items():
        for number, lam in enumerate(LAMS):
            path = references.SUITE_FOLDER / f"{name}.{number}.json"
            assert cfl.check(path, cfl.Problem(corpus, lam=lam), require_proof=True).proved_optimal


def test_the_bundled_suite_needs_no_solving(solves, tmp_path):
    table = cfl.validate_suite(singles, timeout=None, out=tmp_path / "out")
    assert not solves
    assert len(table) == 36 and table["feasible"].all() and set(table["status"]) == {"optimal"}
    row = table.set_index(["instance", "lam"]).loc["thuemorse-c64", Fraction(1, 4)]
    assert (row["objective"], row["best_known"], row["excess_high"]) == (18, 12, 0.5)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "profile.png",
        "suite.csv",
    ]
    with (tmp_path / "out" / "suite.csv").open() as file:
        assert [float(row["objective"]) for row in csv.DictReader(file)] == list(table["objective"])


def test_the_output_folder_may_begin_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    cfl.validate_suite("brute", {"toy": char_problem("abab")}, out="~/report")
    written = {path.name for path in (tmp_path / "report").iterdir()}
    assert written == {"suite.csv", "profile.png"}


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


def test_a_killed_run_resumes_unless_the_solver_was_edited(tmp_path, monkeypatch):
    script, calls = tmp_path / "solver.py", tmp_path / "calls"
    code = f"open({str(calls)!r}, 'a').write('.'); print('[\"mana\", \"that\"]')"

    def run():
        calls.write_text("")
        cfl.validate_suite(None, TOYS, command=[sys.executable, script], out=tmp_path / "out")
        return len(calls.read_text())

    def run_and_die_at_the_end():
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr("cfl_opt.validation.suite._publish", lambda *_: 1 / 0)
            run()

    script.write_text(code)
    run_and_die_at_the_end()
    assert [run(), run()] == [0, 2]
    run_and_die_at_the_end()
    script.write_text(code + "  # edited")
    assert run() == 2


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
