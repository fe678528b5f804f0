import random
from functools import cache

from cfl_opt import CFLVectorizer


def best_parse(text, strings):
    """The least (tokens left out, pointers)."""

    @cache
    def rest(start):
        if start == len(text):
            return 0, 0
        left, pointers = rest(start + 1)
        after = [rest(start + len(s)) for s in strings if text.startswith(s, start)]
        return min([(left + 1, pointers), *((left, pointers + 1) for left, pointers in after)])

    return rest(0)


def test_pointers_leave_the_fewest_tokens_and_are_then_fewest():
    rng = random.Random(0)
    for _ in range(100):
        strings = sorted({"".join(rng.choices("ab", k=rng.randint(1, 4))) for _ in range(4)})
        texts = ["".join(rng.choices("abc", (5, 5, 1), k=rng.randrange(12))) for _ in range(3)]
        vectorizer = CFLVectorizer(
            dictionary=strings, unit="char", counts="pointers", overlap=False, uncovered="count"
        )
        for text, (*row, left) in zip(texts, vectorizer.transform(texts).toarray(), strict=True):
            assert left + sum(n * len(s) for n, s in zip(row, strings, strict=True)) == len(text)
            assert left == best_parse(text, strings)[0]
            assert sum(row) == best_parse(text, strings)[1]
