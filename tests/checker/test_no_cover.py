import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from helpers import char_problem, random_escapes, random_problem, random_rules
from lp_oracle import lp_by_scipy

import cfl_opt as cfl
from cfl_opt.cli.main import main

FIXTURE = Path(__file__).parents[1] / "fixtures" / "no-cover-v2.json"


def evidence(problem):
    try:
        cfl.solve(problem, prove=True)
    except cfl.InfeasibleError as error:
        return error.proof
    return None


def test_there_is_a_proof_exactly_where_there_is_no_cover():
    witnesses = set()
    for seed in range(50):
        problem = random_rules(random_problem(seed), seed)
        found = evidence(problem)
        assert (found is None) == (lp_by_scipy(problem, integer=True) is not None)
        if found is not None:
            assert cfl.check(found, problem, require_proof=True).ok
            witnesses.add(type(found.witness).__name__)
    assert witnesses == {"int", "Proof"}


def test_no_witness_passes_for_a_problem_that_has_a_cover():
    refusals = 0
    for seed in range(50):
        problem = random_rules(random_problem(seed), seed)
        if (found := evidence(problem)) is None:
            continue
        eased = [problem.replace(max_strings=(problem.max_strings or 0) + n) for n in (1, 2, 4)]
        eased += [problem.replace(overlap=True), problem.replace(forbid=(), allow=None)]
        for other in (*eased, random_escapes(problem, seed)):
            if evidence(other) is None:
                witnesses = (found.witness, *range(problem.corpus.token_count + 1))
                assert not any(cfl.check(type(found)(other, one)) for one in witnesses)
                refusals += 1
    assert refusals > 10


def test_too_many_required_strings_leave_no_cover_even_with_escapes():
    assert cfl.check(evidence(char_problem("abc", require=["a", "b"], max_strings=1, escape=1))).ok


def test_the_command_saves_the_proof_and_still_fails(tmp_path):
    file, text = str(tmp_path / "none.json"), ("--text", "abcdabcdxyab", "--unit", "char")
    solved = CliRunner().invoke(
        main, ["solve", *text, "-k", "3", "--max-strings", "2", "--prove", "-o", file]
    )
    assert solved.exit_code == 2 and "needs at least 3" in solved.output
    checked = CliRunner().invoke(main, ["check", file, *text, "--require-proof"])
    assert checked.exit_code == 0 and "there is no cover" in checked.output
    assert CliRunner().invoke(main, ["check", file, "--text", "ab"]).exit_code == 1


def test_the_saved_fixture_opens_and_needs_a_witness():
    assert cfl.check(FIXTURE, require_proof=True).ok
    with pytest.raises(cfl.InputError, match="either"):
        cfl.check(json.loads(FIXTURE.read_text()) | {"proof": None})
