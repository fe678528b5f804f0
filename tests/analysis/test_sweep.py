import json
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction
from importlib import import_module

import numpy as np
import pytest
from lp_oracle import lp_by_scipy

import cfl_opt as cfl

sweeping = import_module("cfl_opt.analysis.sweep")
CORPUS = cfl.Corpus.from_texts(["aaaaaabbbabaaaab"], unit="char")


@pytest.fixture
def solved(monkeypatch):
    """The values of λ that reach a solver."""
    lams = []

    def solve(problem, **options):
        lams.append(problem.lam)
        return cfl.solve(problem, **options)

    monkeypatch.setattr(sweeping, "solve", solve)
    return lams


def test_rows_compare_the_two_optima():
    table = cfl.sweep(CORPUS, [1, "1/3", 0], threads=1)
    assert table["lam"].tolist() == [0, Fraction(1, 3), 1]
    for row in table.itertuples():
        problem = cfl.Problem(CORPUS, lam=row.lam)
        optimum, lp = cfl.solve(problem, "brute").objective, cfl.relax(problem).objective
        assert (row.objective, row.lower_bound, row.status) == (optimum, optimum, "optimal")
        assert row.objective == row.dictionary_cost + row.lam * row.pointer_count
        assert row.lp_objective == lp
        assert row.integrality_gap_low == row.integrality_gap_high
        assert row.integrality_gap_high == pytest.approx(1 - lp / optimum, abs=1e-11)
    assert table["integrality_gap_low"].max() > 0


@pytest.mark.parametrize("options", [{"time_limit": 0}, {"method": "anytime"}, {"method": "bpe"}])
def test_an_open_row_has_an_interval_around_the_true_gap(options):
    true = cfl.sweep(CORPUS, [1], threads=1).iloc[0]
    row = cfl.sweep(CORPUS, [1], threads=1, **options).iloc[0]
    assert row.status == "feasible"
    assert row.integrality_gap_low < true.integrality_gap_low <= row.integrality_gap_high
    assert row.lp_lower_bound <= true.lp_objective <= row.lp_objective


def test_custom_costs_and_an_empty_corpus():
    assert cfl.sweep(CORPUS, [0], string_cost=lambda s: 7 * len(s)).objective[0] == 14
    row = cfl.sweep(cfl.Corpus.from_texts([]), [1]).iloc[0]
    assert (row.objective, row.lp_objective, row.integrality_gap_high) == (0, 0, 0)


def test_a_problem_keeps_its_rules_and_weights():
    corpus = cfl.Corpus.from_texts(["abcab", "bca"], unit="char", weights=[3, 1])
    problem = cfl.Problem(corpus, k=3, lam=2, overlap=False, forbid=["ab"], require=["b"])
    for lams, expected in ((None, [2]), ("1/2,3", [0.5, 3])):
        table = cfl.sweep(problem, lams)
        problems = [problem.with_lam(lam) for lam in expected]
        assert table["objective"].tolist() == [cfl.solve(p, "brute").objective for p in problems]
        assert table["lp_objective"].tolist() == pytest.approx([*map(lp_by_scipy, problems)])


def test_a_budget_that_is_too_small_loses_no_other_row(tmp_path, solved):
    problem = cfl.Problem(CORPUS, k=3, overlap=False, require=["bb"], max_strings=9)
    table = cfl.sweep(problem, [1, 2], max_strings="0:4:1", resume=tmp_path)
    assert table["max_strings"].tolist() == [0, 1, 2, 3, 4] * 2
    assert table["status"].tolist() == (["infeasible"] * 3 + ["optimal"] * 2) * 2
    for row in table.itertuples():
        case = problem.replace(lam=row.lam, max_strings=row.max_strings)
        assert row.objective == pytest.approx(lp_by_scipy(case, integer=True))
        assert row.lp_objective == pytest.approx(lp_by_scipy(case) or np.nan, nan_ok=True)
    assert cfl.sweep(problem, [1, 2], max_strings=range(5), resume=tmp_path).equals(table)
    assert len(solved) == 10


def test_a_row_with_no_cover_in_time_is_unknown():
    problem = cfl.Problem(cfl.Corpus.from_texts(["abcabc"], unit="char"), k=4)
    table = cfl.sweep(problem, max_strings=[1, 3], time_limit=0, method="ilp")
    assert table["status"].tolist() == table["lp_status"].tolist() == ["unknown", "feasible"]
    assert set(table["stop_reason"]) == {"time_limit"}


@pytest.mark.parametrize(
    ("rules", "budgets", "message"),
    [
        ({"max_strings": 1}, None, "budget of 1 string is too small"),
        ({"allow": ["a"]}, [2, 3], "covers 'b'"),
        ({}, [1.5], "whole numbers"),
        ({}, "1,000", "commas separate"),
        ({}, [-1], "negative"),
        ({}, [], "from 1 to"),
    ],
)
def test_what_no_row_can_mend_is_refused(rules, budgets, message):
    with pytest.raises(cfl.InputError, match=message):
        cfl.sweep(cfl.Problem(CORPUS, k=2, **rules), max_strings=budgets)


def test_resuming_reuses_only_rows_of_the_same_input_and_settings(tmp_path, solved):
    cfl.sweep(CORPUS, [1], resume=tmp_path)
    resumed = cfl.sweep(CORPUS, [1, 2], resume=tmp_path)
    assert solved == [1, 2]
    for options in ({"k": 3}, {"seed": 1}, {"time_limit": 50}, {"gap": 0.5}, {"method": "bpe"}):
        cfl.sweep(CORPUS, [1], resume=tmp_path, **options)
    cfl.sweep(cfl.Corpus.from_texts(["other"]), [1], resume=tmp_path)
    assert solved == [1, 2] + [1] * 6
    assert resumed.equals(cfl.sweep(CORPUS, [1, 2]))


@pytest.mark.parametrize("name", ["sweep.csv", "sweep.tex", "sweep.pdf", "evidence/row-9.json"])
def test_a_users_own_file_is_not_replaced(tmp_path, name):
    (mine := tmp_path / name).parent.mkdir(exist_ok=True)
    mine.write_text("mine")
    with pytest.raises(cfl.InputError, match="did not write it"):
        cfl.sweep(CORPUS, [1], out=tmp_path)
    assert mine.read_text() == "mine"


def test_rows_in_the_home_folder_resume_with_or_without_proofs(tmp_path, monkeypatch, solved):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    cfl.sweep(CORPUS, [1], resume="~/rows", out=tmp_path / "out")
    cfl.sweep(CORPUS, [1], resume="~/rows")
    assert (solved, len(list(tmp_path.glob("rows/*.json")))) == ([1], 1)


def test_numpy_integers_resume_the_same_rows(tmp_path):
    corpus = cfl.Corpus.from_texts(["abab"], unit="char")
    for one in (1, np.int64(1)):
        cfl.sweep(corpus, [1], resume=tmp_path, seed=one, threads=one)
    assert len(list(tmp_path.glob("*.json"))) == 1


def test_ctrl_c_returns_the_rows_so_far(tmp_path, monkeypatch):
    def solve(problem, **options):
        result = cfl.solve(problem, **options)
        return replace(result, stop_reason="interrupted") if problem.lam == 2 else result

    monkeypatch.setattr(sweeping, "solve", solve)
    with pytest.warns(UserWarning, match="interrupted after 2 of 3"):
        table = cfl.sweep(CORPUS, [1, 2, 3], resume=tmp_path)
    assert table["stop_reason"].tolist() == ["proved", "interrupted"]
    assert len(list(tmp_path.iterdir())) == 1


def test_jobs_give_the_serial_table():
    assert cfl.sweep(CORPUS, "1:4:1", jobs=2).equals(cfl.sweep(CORPUS, "1:4:1"))


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def cluster(tmp_path):
    """The address of a scheduler on loopback, and the processes of its two workers."""
    distributed = pytest.importorskip("distributed")
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    contact = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *loopback]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0", "--scheduler-file", contact)
        wait_for(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


def test_a_cluster_that_loses_a_worker_gives_the_serial_table(cluster, tmp_path):
    (address, workers), rows, lams = cluster, tmp_path / "rows", "lin:0.25:6:24"
    serial, done_at_kill = cfl.sweep(CORPUS, lams), []

    def kill_midway():
        wait_for(lambda: len(list(rows.glob("*.json"))) >= 2)
        workers[0].kill()
        done_at_kill.append(len(list(rows.glob("*.json"))))

    killer = threading.Thread(target=kill_midway, daemon=True)
    killer.start()
    table = cfl.sweep(CORPUS, lams, scheduler=address, resume=rows)
    killer.join()
    assert done_at_kill[0] < len(serial)
    assert table.equals(serial)
