"""Seeded synthetic corpora. Equal arguments give equal tokens.

Each has exactly `length` tokens, cut into so many `documents` of nearly equal length.
"""

import math
import random
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from .._support.rationals import to_fraction, to_integer
from ..core.corpus import Corpus, build_corpus
from ..core.tokenizer import Tokenizer
from ..errors import InputError

__all__ = ["fibonacci", "planted_phrases", "random_text", "thue_morse", "zipf"]


def fibonacci(length: int, *, seed: int = 0, documents: int = 1) -> Corpus:
    """The Fibonacci word, which has only m + 1 different strings of m letters.

    It is the limit of replacing every a by ab and every b by a. Its many overlapping repeats make
    it hard for its size. Nothing is random: `seed` is the number of letters to skip. `length`
    letters are cut into so many `documents`, of nearly equal length.

    Examples
    --------
    >>> from cfl_opt.generators import fibonacci
    >>> "".join(fibonacci(13).documents[0])
    'abaababaabaab'
    """

    def times_phi(n: int) -> int:
        return (n + math.isqrt(5 * n * n)) // 2

    letters = ["ba"[times_phi(n + 2) - times_phi(n + 1) - 1] for n in _window(length, seed)]
    return _cut(letters, documents, "char")


def thue_morse(length: int, *, seed: int = 0, documents: int = 1) -> Corpus:
    """The Thue–Morse word, in which no two occurrences of a string overlap.

    Letter n, counted from 0, is b if n has an odd number of ones in binary, and otherwise a. The
    arguments are as in `fibonacci`.

    Examples
    --------
    >>> from cfl_opt.generators import thue_morse
    >>> "".join(thue_morse(8).documents[0])
    'abbabaab'
    """
    return _cut(["ab"[n.bit_count() % 2] for n in _window(length, seed)], documents, "char")


def random_text(length: int, alphabet: str = "ab", *, seed: int = 0, documents: int = 1) -> Corpus:
    """Characters drawn independently and uniformly from an alphabet.

    One that stands twice in it is drawn twice as often. `length` characters are cut into so many
    `documents`, of nearly equal length.

    Examples
    --------
    >>> from cfl_opt.generators import random_text
    >>> ["".join(document) for document in random_text(12, "acgt", documents=2).documents]
    ['ttccgc', 'tccgtg']
    """
    if not isinstance(alphabet, str) or not alphabet:
        raise InputError(f"the alphabet must be text such as 'acgt', not {alphabet!r:.60}")
    return _cut(_random(seed).choices(alphabet, k=_size(length)), documents, "char")


def zipf(
    length: int, vocabulary: int = 1000, *, exponent: float = 1, seed: int = 0, documents: int = 1
) -> Corpus:
    """Words drawn independently by Zipf's law: the frequencies of language, without its phrases.

    The words are ``w1``, ``w2`` and so on, up to the number `vocabulary`, and::

        P(word r) ∝ 1 / r^exponent

    `length` words are cut into so many `documents`, of nearly equal length.

    Examples
    --------
    >>> from cfl_opt.generators import zipf
    >>> " ".join(zipf(8, vocabulary=10).documents[0])
    'w7 w5 w2 w1 w2 w2 w6 w1'
    """
    draw = _zipf_words(_random(seed), vocabulary, exponent)
    return _cut(draw(_size(length)), documents, "word")


def planted_phrases(
    length: int,
    vocabulary: int = 1000,
    *,
    phrases: int = 20,
    longest: int = 5,
    share: float = 0.5,
    seed: int = 0,
    documents: int = 1,
) -> Corpus:
    """Words as in `zipf`, among which a few fixed phrases recur for a dictionary to find.

    Parameters
    ----------
    phrases : int
        The number of phrases. All are equally likely, and the end of a document may cut one.
    longest : int
        A phrase has from 2 to this many words.
    share : float
        The probability, from 0 to 1, that a phrase comes next and not a single word.

    Examples
    --------
    >>> from cfl_opt.generators import planted_phrases
    >>> " ".join(planted_phrases(10, phrases=1, longest=2, share=0.8).documents[0])
    'w163 w13 w163 w13 w163 w13 w163 w13 w163 w13'
    """
    rng = _random(seed)
    draw = _zipf_words(rng, vocabulary, exponent=1)
    sizes = range(2, to_integer(longest, "the longest phrase", least=2) + 1)
    count = to_integer(phrases, "the number of phrases", least=1)
    planted = [draw(size) for size in rng.choices(sizes, k=count)]
    if (chance := float(to_fraction(share, "the share"))) > 1:
        raise InputError(f"the share must lie between 0 and 1, not {share}")
    words, size = list[str](), _size(length)
    while len(words) < size:
        words += rng.choices(planted)[0] if rng.random() < chance else draw(1)
    return _cut(words[:size], documents, "word")


def _random(seed: int) -> random.Random:
    """Only `random` and `choices` are used: their streams are the same in every Python."""
    return random.Random(to_integer(seed, "the seed", least=0))


def _size(length: int) -> int:
    return to_integer(length, "the length", least=0)


def _window(length: int, seed: int) -> range:
    start = to_integer(seed, "the seed", least=0)
    return range(start, start + _size(length))


def _zipf_words(rng: random.Random, vocabulary: int, exponent: float) -> Callable[[int], list[str]]:
    """A function that draws so many words."""
    ranks = range(1, to_integer(vocabulary, "the vocabulary", least=1) + 1)
    power = float(to_fraction(exponent, "the exponent"))
    words, weights = [f"w{rank}" for rank in ranks], [*accumulate(rank**-power for rank in ranks)]
    return lambda count: rng.choices(words, cum_weights=weights, k=count)


def _cut(tokens: Sequence[str], documents: int, unit: str) -> Corpus:
    count = to_integer(documents, "the number of documents", least=1)
    bounds = (len(tokens) * number // count for number in range(count + 1))
    return build_corpus((tokens[low:high] for low, high in pairwise(bounds)), Tokenizer(unit))
