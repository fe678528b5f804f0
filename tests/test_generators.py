from collections import Counter

import pytest

import cfl_opt as cfl
from cfl_opt import generators

ALL = [getattr(generators, name) for name in generators.__all__]


def text(corpus):
    return "".join(corpus.documents[0])


@pytest.mark.parametrize(
    ("generate", "rule"),
    [
        (generators.fibonacci, {"a": "ab", "b": "a"}),
        (generators.thue_morse, {"a": "ab", "b": "ba"}),
    ],
)
def test_words_are_the_fixed_points_of_their_substitutions(generate, rule):
    word = "a"
    while len(word) < 1000:
        word = "".join(map(rule.get, word))
    assert text(generate(1000)) == word[:1000]
    assert text(generate(100, seed=37)) == word[37:137]


@pytest.mark.parametrize("generate", ALL)
def test_length_documents_and_seed(generate):
    corpus = generate(100, seed=1, documents=3)
    assert corpus.lengths.tolist() == [33, 33, 34]
    assert corpus == generate(100, seed=1, documents=3) != generate(100, seed=2, documents=3)
    assert generate(0).token_count == 0


def test_zipf_frequencies_fall_with_rank():
    counts = Counter(generators.zipf(20_000, 50).documents[0])
    assert counts["w1"] / counts["w4"] == pytest.approx(4, rel=0.1)


def test_planted_text_is_made_of_its_phrases():
    (words,) = generators.planted_phrases(60, phrases=1, longest=2, share=1).documents
    assert words == words[:2] * 30


@pytest.mark.parametrize("generate", ALL)
@pytest.mark.parametrize("bad", [{"length": -1}, {"seed": -1}, {"documents": 0}, {"length": 2.5}])
def test_bad_arguments(generate, bad):
    with pytest.raises(cfl.InputError):
        generate(**{"length": 5} | bad)
