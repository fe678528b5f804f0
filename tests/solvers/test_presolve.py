"""The reductions that lead to the model, and fusion, each against enumeration."""

from collections import defaultdict
from itertools import product

import numpy as np
import pytest
from helpers import COST_MODELS, all_pointers, char_problem, random_problem

import cfl_opt as cfl
from cfl_opt.cover import Cover
from cfl_opt.kernels.index import ONCE
from cfl_opt.solvers.exact.fusion import fuse
from cfl_opt.solvers.presolve import fold


def test_the_index_lists_each_repeated_string_with_its_pointers():
    for seed in range(40):
        problem = random_problem(seed, tokens=40)
        expected = defaultdict(list)
        for start, string in all_pointers(problem):
            expected[string].append(start)
        folded = fold(problem)
        model, found = folded.model, {}
        for string, length in enumerate(model.length):
            starts = model.starts[model.first[string] : model.first[string + 1]]
            assert np.all(np.diff(starts) > 0) and np.all(
                model.string[starts, length - 1] == string
            )
            found[folded.tokens_of(string)] = sorted(folded.source[starts])
        assert found == {string: starts for string, starts in expected.items() if len(starts) > 1}
        assert np.sum(model.string != ONCE) == len(model.starts)


@pytest.mark.parametrize("costs", COST_MODELS)
def test_folding_and_merging_keep_the_optimum(costs):
    for seed in range(15):
        problem = random_problem(seed, costs, tokens=6, k=3)
        if costs != "custom":
            texts = ["".join(document) for document in problem.corpus.documents]
            problem = char_problem(*texts, texts[0], texts[0], k=3, lam=problem.lam, costs=costs)
        folded = fold(problem, merge=True)
        choices = product((False, True), repeat=len(folded.model.length))
        best = min((folded.encode(np.array(c, dtype=bool)) for c in choices), key=lambda e: e.cost)
        cover = Cover.from_spans(problem.corpus, folded.unfold(best.spans))
        assert (
            best.cost * folded.unit == cover.cost(problem) == cfl.solve(problem, "brute").objective
        )


def test_fusion_is_as_good_as_any_choice_of_cover_document_by_document():
    gains = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        corpus = cfl.generators.random_text(48, "abc", seed=seed, documents=6)
        folded = fold(cfl.Problem(corpus, k=3))
        model = folded.model
        covers = [folded.encode(rng.random(len(model.length)) < 0.3) for _ in range(2)]
        shared_strings = set(np.flatnonzero(covers[0].used & covers[1].used))
        mixes = []
        for choice in product(covers, repeat=6):
            pointers = [
                (start, length - 1)
                for document, cover in enumerate(choice)
                for start, length in zip(*cover.spans, strict=True)
                if start // 8 == document
            ]
            strings = ({model.string[p] for p in pointers} | shared_strings) - {ONCE}
            paid = sum(model.string_cost[string] for string in strings)
            mixes.append(paid + sum(model.pointer_cost[p] for p in pointers))
        fused = folded.encode(fuse(model, *covers)).cost
        assert fused <= min(mixes)
        gains += fused < min(cover.cost for cover in covers)
    assert gains > 20
