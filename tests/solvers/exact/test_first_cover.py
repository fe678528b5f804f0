"""The covers that come before any price is known."""

import random
from importlib.resources import files
from string import ascii_lowercase

import pytest

import cfl_opt as cfl
from cfl_opt.solvers.exact.first_cover import scale_slopes
from cfl_opt.solvers.exact.incumbent import Incumbent
from cfl_opt.solvers.exact.priced_search import PricedSearch
from cfl_opt.solvers.exact.root import Root
from cfl_opt.solvers.local_search import LocalSearch
from cfl_opt.solvers.presolve import presolve
from cfl_opt.solvers.run import Options, Run, Stop

BASES = 60_000


def with_single_tokens(problem):
    presolved = presolve(problem, merge=True)
    incumbent = Incumbent(Run(problem, Options()), presolved, may_rescale=False)
    assert incumbent.offer(presolved.single_tokens())
    return incumbent


@pytest.mark.parametrize("overlap", [False, True])
@pytest.mark.parametrize(
    ("options", "tiling", "excess"),
    [
        ({"costs": "pointers", "max_strings": 300}, BASES // 4, 0.02),
        ({"costs": "length"}, BASES // 4 + 4 * 4**4, 0.1),
    ],
)
def test_random_bases_cost_about_as_much_as_with_every_string_of_one_length(
    options, tiling, excess, overlap
):
    corpus = cfl.generators.random_text(BASES, "acgt", seed=3)
    incumbent = with_single_tokens(cfl.Problem(corpus, 8, overlap=overlap, **options))
    scale_slopes(incumbent)
    assert incumbent.run.finish("converged").objective <= (1 + excess) * tiling


def test_a_priced_search_that_is_stopped_still_gives_its_cover(monkeypatch):
    corpus = cfl.Corpus.from_tokens([f"we met guest{n} at noon".split() for n in range(40)])
    problem = cfl.Problem(corpus, 5, costs="pointers", max_strings=len(corpus.vocabulary))
    incumbent = with_single_tokens(problem)

    def stop(search, change):
        monkeypatch.undo()
        raise Stop("time_limit")

    monkeypatch.setattr(LocalSearch, "strings_within", stop)
    with pytest.raises(Stop):
        PricedSearch(incumbent).start()
    assert incumbent.run.finish("time_limit").objective == 40


def test_a_large_k_does_not_spend_the_budget_on_lines_that_occur_once():
    draw = random.Random(5)
    words = ["".join(draw.choices(ascii_lowercase, k=draw.randint(2, 8))) + " " for _ in range(60)]
    lines = ["".join(draw.choices(words, k=10)) for _ in range(400)]
    rules = {"overlap": False, "free_tokens": True, "max_strings": 100}
    problem = cfl.Problem(cfl.Corpus.from_texts(lines, "char"), 70, costs="pointers", **rules)
    incumbent = with_single_tokens(problem)
    scale_slopes(incumbent)
    assert incumbent.cost <= 1.05 * 10 * len(lines)  # the words alone give one pointer each


def test_a_priced_search_that_cannot_fit_the_budget_does_not_mislead_the_lp():
    words = cfl.read_corpus(str(files("cfl_opt") / "data" / "sample.txt")).documents[0][:200]
    problem = cfl.Problem(cfl.Corpus.from_tokens([words[:100], words[100:]]), 5, max_strings=34)
    run = Run(problem.replace(lam="1/10"), Options(warm_start=cfl.solve(problem)))
    root = Root(run, last_resort=None)
    for _ in range(4):
        root.work_one_stage()
    assert run.bound >= 0.9 * cfl.relax(run.problem).objective
