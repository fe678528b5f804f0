"""The covers that come before any price is known."""

import random
from importlib.resources import files
from string import ascii_lowercase

import numpy as np
import pytest

import cfl_opt as cfl
from cfl_opt.solvers.exact.first_cover import _trimmed, fill_budget, scale_slopes
from cfl_opt.solvers.exact.incumbent import Incumbent
from cfl_opt.solvers.exact.root import Root
from cfl_opt.solvers.presolve import presolve
from cfl_opt.solvers.run import Options, Run, Stop

BASES = 60_000


def first_cost(problem):
    incumbent = Incumbent(Run(problem, Options()), presolve(problem, merge=True), may_rescale=False)
    (fill_budget if problem.max_strings else scale_slopes)(incumbent)
    return incumbent.run.finish("converged").objective


@pytest.mark.parametrize("overlap", [False, True])
@pytest.mark.parametrize(
    ("options", "tiling", "excess"),
    [
        ({"costs": "pointers", "max_strings": 300}, BASES // 4, 0.05),
        ({"costs": "length"}, BASES // 4 + 4 * 4**4, 0.1),
    ],
)
def test_random_bases_cost_about_as_much_as_with_every_string_of_one_length(
    options, tiling, excess, overlap
):
    corpus = cfl.generators.random_text(BASES, "acgt", seed=3)
    assert first_cost(cfl.Problem(corpus, 8, overlap=overlap, **options)) <= (1 + excess) * tiling


@pytest.mark.parametrize("overlap", [False, True])
@pytest.mark.parametrize("spare", [-1, 0, 3])
def test_phrases_take_the_places_of_the_rare_words_in_them(spare, overlap):
    corpus = cfl.Corpus.from_tokens([f"we met guest{n} at noon".split() for n in range(40)])
    rules = {"max_strings": len(corpus.vocabulary) + spare, "overlap": overlap}
    assert first_cost(cfl.Problem(corpus, 5, costs="pointers", **rules)) == 40


def test_a_trimmed_cover_keeps_the_phrases_that_single_tokens_cannot_spell():
    texts = [*(f"guest{n} left{n}" for n in range(10)), *["a", "b", "c", "a b", "b c", "b c"]]
    problem = cfl.Problem(cfl.Corpus.from_texts(texts), 2, costs="pointers", max_strings=14)
    presolved = presolve(problem)
    whole_documents = presolved.encode(np.zeros_like(presolved.model.string_cost))
    assert whole_documents.size == 15
    trimmed = _trimmed(presolved, whole_documents, presolved.single_tokens())
    assert presolved.encode_with(trimmed).cost == len(texts) + 1  # only "a b" is spelt out


def test_strings_that_occur_once_get_the_places_that_repeats_cannot_use():
    draw = random.Random(2)
    quoted, *others = ([draw.randrange(10**6) for _ in range(400)] for _ in range(11))
    corpus = cfl.Corpus.from_tokens([[*map(str, each)] for each in (quoted, quoted, *others)])
    rules = {"overlap": False, "free_tokens": True, "max_strings": 60}
    # Ten strings cover both quotations, and each of the other fifty saves 39 pointers.
    optimum = 2 * 10 + 4000 - 50 * 39
    assert first_cost(cfl.Problem(corpus, 40, costs="pointers", **rules)) <= 1.02 * optimum


def test_a_long_text_has_a_good_cover_before_it_is_indexed(monkeypatch):
    draw = random.Random(1)
    words = draw.choices(["north", "south", "east", "west"], k=30_000)
    rules = {"overlap": False, "free_tokens": True, "max_strings": 4}
    problem = cfl.Problem(cfl.Corpus.from_texts(["".join(words)], "char"), 5, **rules)

    def only_for_samples(subject, *arguments, **options):
        if subject is problem:
            raise Stop("time_limit")
        return presolve(subject, *arguments, **options)

    monkeypatch.setattr("cfl_opt.solvers.exact.root.presolve", only_for_samples)
    result = cfl.solve(problem)
    assert result.stop_reason == "time_limit"
    assert result.objective <= 1.5 * len(words)  # single letters take 4.5 pointers a word


def test_a_sample_does_not_keep_letters_that_only_a_word_needs(monkeypatch):
    monkeypatch.setattr("cfl_opt.solvers.exact.sample.LEAST_TOKENS", 300)
    monkeypatch.setattr("cfl_opt.solvers.exact.sample.TOKENS_PER_PLACE", 1)
    words = random.Random(1).choices(["abc", "def", "ghi"], k=2000)
    corpus = cfl.Corpus.from_texts(["".join(words)], "char")
    run = Run(cfl.Problem(corpus, 3, costs="pointers", max_strings=9), Options())
    Root(run, last_resort=None)
    assert run.cost == len(words)


def test_a_large_k_does_not_spend_the_budget_on_lines_that_occur_once():
    draw = random.Random(5)
    words = ["".join(draw.choices(ascii_lowercase, k=draw.randint(2, 8))) + " " for _ in range(60)]
    lines = ["".join(draw.choices(words, k=10)) for _ in range(400)]
    rules = {"overlap": False, "free_tokens": True, "max_strings": 100}
    problem = cfl.Problem(cfl.Corpus.from_texts(lines, "char"), 70, costs="pointers", **rules)
    assert first_cost(problem) <= 1.05 * 10 * len(lines)  # the words alone give one pointer each


def test_a_budget_that_the_single_tokens_do_not_fit_does_not_mislead_the_lp():
    words = cfl.read_corpus(str(files("cfl_opt") / "data" / "sample.txt")).documents[0][:200]
    problem = cfl.Problem(cfl.Corpus.from_tokens([words[:100], words[100:]]), 5, max_strings=34)
    run = Run(problem.replace(lam="1/10"), Options(warm_start=cfl.solve(problem)))
    root = Root(run, last_resort=None)
    for _ in range(4):
        root.work_one_stage()
    assert run.bound >= 0.9 * cfl.relax(run.problem).objective
