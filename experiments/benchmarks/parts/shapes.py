"""Seeded problems that mix every kind of text, weight, cost and rule."""

import random
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import cfl_opt as cfl
from cfl_opt import generators

MOST_POINTERS = 8_000_000

Source = Callable[[random.Random, str, int], cfl.Corpus]


def draw(seed: int, row: int, book: str, sizes: tuple[int, ...]) -> tuple[str, cfl.Problem]:
    """A source's name and a problem on it, of about one of the `sizes`. It has a cover."""
    choice = random.Random(f"shapes {seed} {row}")
    name, size = choice.choice(sorted(SOURCES)), choice.choice(sizes)
    corpus = SOURCES[name](choice, book, size)
    ks = [k for k in (2, 4, 6, 12, 32) if k * corpus.token_count <= MOST_POINTERS]
    lam = Fraction(choice.choice((1, 3, 7)), choice.choice((1, 1, 2, 10, 1000, 10**7)))
    lam *= choice.choice((1, 1, 1, 200))
    return name, cfl.Problem(corpus, choice.choice(ks), lam, **_rules(choice, corpus))


def _rules(choice: random.Random, corpus: cfl.Corpus) -> dict[str, Any]:
    rules: dict[str, Any] = {"overlap": choice.random() < 0.5}
    costs = ["length", "constant", "bits", cfl.Costs(2, 1, 3)]
    rules |= choice.choice(({}, {}, {"free_tokens": True}, {"escape": 2}))
    if choice.random() < 0.5:
        needed = 0 if {"free_tokens", "escape"} & {*rules} else len(corpus.vocabulary)
        most = max(1, corpus.token_count // 20)
        rules["max_strings"] = needed + round(min(most, 4000) ** choice.random())
        costs += ["pointers"] * 3
    return rules | {"costs": choice.choice(costs)}


def _passage(choice: random.Random, book: str, size: int) -> str:
    start = choice.randrange(max(1, len(book) - size))
    return book[start : start + size]


def _characters(choice: random.Random, book: str, size: int) -> cfl.Corpus:
    passage = _passage(choice, book, size)
    return cfl.Corpus.from_texts(choice.choice(([passage], passage.split("\n"))), unit="char")


def _word_counts(choice: random.Random, book: str, size: int) -> cfl.Corpus:
    """As a tokeniser is trained: each word once, with a weight that may be huge."""
    counts = Counter(_passage(choice, book, 2 * size).split() or ["a"])
    factor = choice.choice((1, 1000, 10**9))
    weights = [factor * (count - 1) + choice.randint(1, factor) for count in counts.values()]
    return cfl.Corpus.from_texts(list(counts), unit="char", weights=weights)


def _generated(generate: Callable[..., cfl.Corpus], *arguments: object) -> Source:
    def source(choice: random.Random, _: str, size: int) -> cfl.Corpus:
        documents = choice.choice((1, 1 + size // 200))
        return generate(size, *arguments, seed=choice.randrange(10**6), documents=documents)

    return source


SOURCES: dict[str, Source] = {
    "characters": _characters,
    "word counts": _word_counts,
    "bases": _generated(generators.random_text, "acgt"),
    "zipf": _generated(generators.zipf),
    "phrases": _generated(generators.planted_phrases),
    "thue-morse": _generated(generators.thue_morse),
}
