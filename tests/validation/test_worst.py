import json
import math
import random
from fractions import Fraction
from itertools import product

import pytest
from click.testing import CliRunner
from helpers import char_problem

import cfl_opt as cfl
from cfl_opt.cli.main import main
from cfl_opt.validation.worst import greatest


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")


def letters(problem):
    return problem.corpus.vocabulary


@pytest.mark.parametrize("settings", [{}, {"escape": 2, "costs": cfl.Costs(1, 1, 1)}])
def test_trying_every_text_gives_the_greatest_ratio(settings):
    def ratio(text):
        problem = char_problem(text, k=3, lam=2, **settings)
        return (
            cfl.encode(problem, letters(problem)).objective / cfl.solve(problem, "brute").objective
        )

    table = cfl.worst_cases(letters, [3, 5], [2], k=3, **settings)
    assert table["exhaustive"].all()
    for row in table.itertuples():
        most = max(ratio("".join(text)) for text in product("ab", repeat=row.tokens))
        assert Fraction(row.objective, row.best_known) == most == ratio(row.instance)
        assert row.ratio == pytest.approx(float(most))


def test_the_local_search_climbs_within_its_tries():
    wanted, measured = "abbabaaabbbababbaaab", []

    def likeness(text):
        measured.append(text)
        return sum(map(str.__eq__, text, wanted))

    assert greatest(likeness, 20, "ab", 600, [], random.Random(0)) == wanted
    assert len(measured) == len(set(measured)) <= 600


def test_a_failure_is_the_worst_case_and_texts_with_no_cover_are_skipped():
    table = cfl.worst_cases(lambda problem: ["a"], [1, 3], k=1)
    assert table["ratio"].tolist() == [math.inf] * 2 and "b" in table["instance"][1]
    assert cfl.worst_cases(letters, [3], k=1, max_strings=1)["instance"][0] == "aaa"
    with pytest.raises(cfl.InfeasibleError, match="none of the texts"):
        cfl.worst_cases(letters, [2], max_strings=0)


@pytest.mark.parametrize("bad", [{"lengths": "101"}, {"lengths": [2.5]}, {"letters": "a,b"}])
def test_bad_arguments_are_refused(bad):
    with pytest.raises(cfl.InputError):
        cfl.worst_cases(letters, **bad)


def test_ctrl_c_keeps_the_finished_lengths():
    def impatient(problem):
        if problem.corpus.token_count == 3:
            raise KeyboardInterrupt
        return letters(problem)

    with pytest.warns(UserWarning, match="interrupted after 1 rows"):
        assert cfl.worst_cases(impatient, [2, 3])["tokens"].tolist() == [2]


def test_the_command_leaves_a_proof_behind_each_entry(tmp_path):
    search = ["--method", "bpe", "--lengths", "3,9", "--tries", "8", "--out", str(tmp_path / "w")]
    rows = json.loads(CliRunner().invoke(main, ["worst", *search, "--json"]).stdout)["rows"]
    assert [(row["tokens"], row["exhaustive"]) for row in rows] == [(3, True), (9, False)]
    assert (
        "the optimum of 2 of the 2 problems"
        in cfl.check(tmp_path / "w", require_proof=True).verified
    )
    assert rows[1]["instance"] in (tmp_path / "w" / "instances.tex").read_text()
    assert (tmp_path / "w" / "worst.png").is_file()


@pytest.mark.parametrize("search", [cfl.worst_cases, cfl.find_counterexample])
def test_a_rule_that_the_method_refuses_is_an_error_and_no_finding(search):
    with pytest.raises(cfl.InputError, match="bpe cannot keep the rule escape"):
        search("bpe", escape=2)
