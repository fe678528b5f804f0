"""Whatever our checker accepts, VIPR's must accept too, and no higher bound."""

import random
import re
from dataclasses import replace
from fractions import Fraction
from itertools import chain

import numpy as np
import pytest
from click.testing import CliRunner
from helpers import all_pointers, char_problem, escape_problems, feasible_problems
from vipr_oracle import accepts

import cfl_opt as cfl
from cfl_opt.checker.tree import proved_bound
from cfl_opt.cli.main import main
from cfl_opt.core import certificate as nodes

DENOMINATOR = 12


def require_tight(result, path, bound):
    cfl.export(result, path)
    text = path.read_text()
    assert accepts(path)
    if "RTP range -inf" not in text:  # the objective is not 0 throughout
        assert f"RTP range {bound} {result.objective}\n" in text
        higher = bound + result.problem.grid
        text = re.sub(r"RTP range .*", f"RTP range {higher} {result.objective + higher}", text)
        path.write_text(re.sub(r"G \S+ OBJ", f"G {higher} OBJ", text))
        assert not accepts(path)


def random_nodes(rng, problem, lam, depth, cuts=0):
    """Any tree proves something. The LP's prices, disturbed, make that more than 0."""
    spans = [(at, len(string)) for at, string in all_pointers(problem)]
    spans += [(at, 0) for at, length in spans if length == 1 and problem.escape is not None]
    tokens = problem.corpus.token_count

    def some(items, most):
        return tuple(rng.sample(items, rng.randint(0, min(most, len(items)))))

    def leaf():
        values = np.rint(cfl.relax(problem.with_lam(lam)).prices * DENOMINATOR).astype(np.int64)
        values[rng.randrange(tokens)] += rng.choice((0, 0, 1, 6))
        priced = tuple((n, rng.randint(0, 4)) for n in some(range(cuts), 3))
        return nodes.Prices(np.maximum(values, 0) if problem.overlap else values, None, priced)

    def below(lam=lam, cuts=cuts):
        return random_nodes(rng, problem, lam, depth - 1, cuts)

    match rng.choice(["branch", "fix", "fix", "between", "above", "cuts"]) if depth else "prices":
        case "branch":
            return [nodes.Branch(rng.choice(list(all_pointers(problem)))[1]), *below(), *below()]
        case "fix":
            target = cfl.solve(problem.with_lam(lam), "brute", prove=False).objective + Fraction(
                rng.randint(-1, 3), 2
            )
            return [nodes.Fix(leaf(), target), *below()]
        case "between":
            lams = rng.sample((lam * rng.choice((0, Fraction(2, 3))), lam + Fraction(1, 2)), 2)
            return [nodes.Between(tuple(lams)), *below(lams[0]), *below(lams[1])]
        case "above":
            return [nodes.Above(lower := lam * Fraction(rng.randint(0, 2), 2)), *below(lower)]
        case "cuts" if not cuts:
            parity = nodes.Cut(some(range(tokens), 5), some(spans, 4), some(spans, 1))
            by_string = nodes.StringCut(rng.randrange(tokens), some(spans, 6))
            return [nodes.Cuts((parity, by_string)), *below(cuts=2)]
    return [leaf()]


def require_random_tree_tight(problem, seed, path):
    tree = random_nodes(random.Random(seed), problem, problem.lam, depth=seed % 3 + 1)
    proof = nodes.Proof(DENOMINATOR, tuple(tree))
    bound = proved_bound(problem, proof)
    result = replace(cfl.solve(problem, "brute"), proof=proof, lower_bound=bound)
    require_tight(result, path, bound)
    return {type(node) for node in tree}


def test_random_trees_under_every_rule(tmp_path):
    problems = chain(feasible_problems(9, tokens=8), escape_problems(6, tokens=8))
    kinds = [require_random_tree_tight(p, n, tmp_path / "p.vipr") for n, p in enumerate(problems)]
    assert len(set().union(*kinds)) == 6


@pytest.mark.parametrize(
    "problem",
    [
        cfl.Problem(cfl.generators.random_text(40, "ab", seed=3), k=4),
        char_problem("aabbaabab", k=3, lam=0.1 + 0.2),
        char_problem("abcabcab", k=3, overlap=False, max_strings=1, escape=2),
    ],
)
def test_the_solvers_own_proofs(problem, tmp_path):
    result = cfl.solve(problem, prove=True)
    require_tight(result, tmp_path / "p.vipr", result.objective)


def test_the_command_names_the_variables_as_the_lp_export_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cfl.solve(char_problem("manamana"), prove=True)
    result.save("result.json")
    cfl.export(result.problem, "model.lp")
    assert CliRunner().invoke(main, ["export", "result.json", "-o", "p.vipr"]).exit_code == 0
    assert accepts(tmp_path / "p.vipr")
    legends = [(tmp_path / f"{name}.legend.csv").read_text() for name in ("p.vipr", "model.lp")]
    assert legends[0] == legends[1]
    refused = CliRunner().invoke(main, ["export", "result.json", "-k", "2", "-o", "p.vipr"])
    assert refused.exit_code == 2 and "no other option" in refused.output


def test_what_cannot_be_exported_is_refused_before_any_file_is_made(tmp_path):
    problem, path = char_problem("manamana"), tmp_path / "p.vipr"
    with pytest.raises(cfl.InputError, match="no proof"):
        cfl.export(cfl.solve(problem, "greedy"), path)
    with pytest.raises(cfl.InputError, match=r"a Result as \.vipr"):
        cfl.export(problem, path)
    huge = nodes.Proof(1, (nodes.Prices(np.zeros(8, int)),) * 600_000)  # × 36 pointers
    with pytest.raises(cfl.InputError, match="VIPR is limited"):
        cfl.export(replace(cfl.solve(problem), proof=huge), path)
    assert not list(tmp_path.iterdir())


def test_a_failed_write_names_the_file(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("shutil.copyfileobj", full_disk)
    with pytest.raises(cfl.InputError, match=r"cannot write .*p\.vipr: No space left"):
        cfl.export(cfl.solve(char_problem("manamana")), tmp_path / "p.vipr")
    assert not list(tmp_path.iterdir())
