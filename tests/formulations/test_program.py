import numpy as np
import pytest
from helpers import COST_MODELS, all_pointers, random_problem

from cfl_opt.formulations.program import Program, Size


@pytest.mark.parametrize("costs", COST_MODELS)
def test_program_is_the_definition(costs):
    for seed in range(10):
        problem = random_problem(seed, costs, tokens=20)
        program, string_at = Program.of(problem), problem.corpus.string_at
        pointers = [
            (j, string_at(j, n)) for j, n in zip(program.start, program.length, strict=True)
        ]
        strings = [pointers[p][1] for p in program.example]
        assert sorted(pointers) == sorted(all_pointers(problem))
        assert len(set(strings)) == len(strings)
        assert [strings[s] for s in program.string] == [string for _, string in pointers]
        assert program.c.tolist() == [float(problem.costs.string_cost(s)) for s in strings]
        assert program.d.tolist() == [
            float(problem.lam * problem.costs.pointer_cost(j, len(s))) for j, s in pointers
        ]
        X = np.array([[i <= j < i + len(s) for i, s in pointers] for j in range(program.tokens)])
        assert (program.X.toarray() == X).all()
        assert Size.of(problem) == (len(pointers), X.sum())
