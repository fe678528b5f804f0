from itertools import combinations, product

import pytest
from helpers import all_pointers, char_problem

import cfl_opt as cfl
from experiments.figures import description_length
from experiments.figures.across_lambda import size_range
from experiments.figures.smallest_gaps import distinct_texts, search


def sizes_of_optima(problem):
    strings, found = {string for _, string in all_pointers(problem)}, []
    for size in range(1, len(strings) + 1):
        for dictionary in combinations(strings, size):
            try:
                result = cfl.encode(problem, dictionary)
            except cfl.InputError:
                continue
            found.append((result.objective, len(result.dictionary)))
    return [size for cost, size in found if cost == min(found)[0]]


@pytest.mark.parametrize(("text", "lam"), [("aabaab", "1/2"), ("aabaab", 1), ("abcabc", 2)])
def test_the_band_spans_the_sizes_of_all_optima(text, lam):
    problem = char_problem(text, k=2, lam=lam)
    sizes, band = sizes_of_optima(problem), size_range(problem)
    assert (band["least_size"], band["greatest_size"]) == (min(sizes), max(sizes))


def test_the_search_tries_one_text_of_each_kind():
    def kind(text):
        return min(tuple(map(way.index, way)) for way in (text, text[::-1]))

    every = {kind(text) for text in product("abc", repeat=6) if len(set(text)) == 3}
    assert sorted(map(kind, distinct_texts(3, 6))) == sorted(every)


def test_aaa_has_a_gap():
    """Half of `a` and half of `aa` cost 3/2, with four half pointers. A real cover costs 4."""
    assert search(letters=1, length=3, k=5)["exactly"] == "1/8 at λ = 1"


def test_the_description_length_is_that_of_a_real_file():
    """`mana` takes 4 + 32 bits, and its 12 pointers 1 bit each: 6 bytes after a header of 7."""
    text = b"mana" * 12
    problem = description_length.problem_of(text, b=1)
    file = description_length.encode(cfl.solve(problem), b=1)
    assert file == b"\1\0\1\0\0\0\x0c" + bytes.fromhex(f"3{b'mana'.hex()}000")
    assert description_length.decode(file) == text
    row = description_length.shortest_file("mana", problem, b=1, seconds=60)
    assert row["bytes"] == row["lower_bound"] == 13
