"""Small seeded texts on which to try a solver, and the simpler cases next to each."""

import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from .. import generators
from ..core.corpus import Corpus

LETTERS = "abcd"
MOST_DOCUMENTS = 3


class SmallCase(NamedTuple):
    texts: tuple[str, ...]
    k: int
    lam: Fraction
    weights: tuple[int, ...]  # the first of them go with the texts

    @property
    def tokens(self) -> int:
        return sum(map(len, self.texts))

    @property
    def pattern(self) -> str:
        """The same for texts that differ only in the names of their letters."""
        return _respelt("|".join(self.texts))

    def corpus(self) -> Corpus:
        return Corpus.from_texts(self.texts, "char", weights=self.weights[: len(self.texts)])


def draw_texts(rng: random.Random, length: int) -> tuple[str, ...]:
    seed, documents = rng.randrange(10**6), rng.choice((1, 1, 1, 2, MOST_DOCUMENTS))
    if rng.random() < 0.2:
        word = rng.choice((generators.fibonacci, generators.thue_morse))
        corpus = word(length, seed=seed, documents=documents)
    else:
        letters = LETTERS[: rng.randint(2, len(LETTERS))]
        corpus = generators.random_text(length, letters, seed=seed, documents=documents)
    return tuple("".join(map(str, document)) for document in corpus.documents if document)


def simpler(case: SmallCase, lams: Sequence[Fraction], is_k_fixed: bool) -> Iterator[SmallCase]:
    """Each has less text, a plainer spelling, a lower weight or k, or an earlier one of `lams`."""
    whole = "|".join(case.texts)
    rewritten = [
        whole[:start] + whole[start + size :]
        for size in range(len(whole) // 2 + 1, 0, -1)
        if size <= 4 or size.bit_count() == 1
        for start in range(0, len(whole) - size + 1, 1 if size <= 4 else size // 2)
    ]
    letters = list(dict.fromkeys(whole.replace("|", "")))
    rewritten += [
        whole.replace(late, early) for late in letters for early in letters if early < late
    ]
    for text in (*rewritten, _respelt(whole)):
        texts = tuple(filter(None, text.split("|")))
        if texts and texts != case.texts:
            yield case._replace(texts=texts)
    for place, weight in enumerate(case.weights[: len(case.texts)]):
        for lower in sorted({1, weight // 2, weight - 1} - {0, weight}):
            yield case._replace(weights=(*case.weights[:place], lower, *case.weights[place + 1 :]))
    if not is_k_fixed:
        yield from (case._replace(k=k) for k in range(1, case.k))
    yield from (case._replace(lam=lam) for lam in lams[: lams.index(case.lam)])


def _respelt(text: str) -> str:
    letters = dict.fromkeys(text.replace("|", ""))
    return text.translate(str.maketrans(dict(zip(letters, LETTERS, strict=False))))
