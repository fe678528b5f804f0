"""What one entry is worth: the tokens that the best parse gains without it, or loses with it."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..core.result import Result
from .problems import word_bytes

# The work grows with the square of a word, so a longer one is cut where its tokens end.
STRETCH = 128

Lengths = list[list[int]]  # for each start in a word, the lengths of the tokens that fit there


class Earning(NamedTuple):
    """A string, and the tokens that it saves while all other entries stay as they are."""

    string: bytes
    tokens: int


class _Word(NamedTuple):
    text: bytes
    weight: int
    lengths: Lengths
    before: list[int]  # the fewest tokens for text[:i]
    after: list[int]  # and for text[i:]


def earnings(
    parse: Result, entries: Collection[bytes], k: int, top: int
) -> tuple[list[Earning], list[Earning]]:
    """The `top` entries in use that earn least, and the `top` strings that would save most.

    `parse` is a best parse with `entries`. The other strings have at most `k` bytes.
    """
    prefixes = {entry[:size] for entry in entries for size in range(2, len(entry) + 1)}
    earned: Counter[bytes] = Counter()
    improvable = []
    for text, weight, tokens in _stretches(parse):
        lengths = _fitting(text, entries, prefixes)
        for entry in {token for token in tokens if len(token) > 1}:
            earned[entry] += weight * (_tokens_with(text, lengths, entry, False) - len(tokens))
        if len(tokens) > 1:
            improvable.append(_Word(text, weight, lengths, _before(lengths), _after(lengths)))
    least = heapq.nsmallest(top, earned.items(), key=lambda item: (item[1], item[0]))
    return [Earning(*item) for item in least], _most_saving(improvable, k, top)


def _most_saving(words: list[_Word], k: int, top: int) -> list[Earning]:
    """Grow strings by a byte at a time, while a longer one could still be among the `top`."""
    best: list[tuple[bytes, int]] = []
    growing = [(word, list(range(len(word.text) - 1))) for word in words]
    for size in range(2, k + 1):
        saved, at_most = Counter[bytes](), Counter[bytes]()
        for word, starts in growing:
            for start in starts:
                string = word.text[start : start + size]
                at_most[string] += word.weight * (len(word.text) - start - 1)
                if word.text.find(string) == start and (tokens := _saved(word, string, start)):
                    saved[string] += word.weight * tokens
        best = heapq.nsmallest(top, [*best, *saved.items()], key=lambda item: (-item[1], item[0]))
        needed = best[-1][1] if len(best) == top else 0
        for word, starts in growing:
            text, room = word.text, len(word.text) - size
            starts[:] = [i for i in starts if i < room and at_most[text[i : i + size]] >= needed]
        growing = [(word, starts) for word, starts in growing if starts]
    return [Earning(*item) for item in best]


def _saved(word: _Word, string: bytes, first: int) -> int:
    """The tokens that `word` would save with `string`, which starts there first."""
    if word.text.find(string, first + 1) < 0:
        return max(0, word.after[0] - word.before[first] - 1 - word.after[first + len(string)])
    return word.after[0] - _tokens_with(word.text, word.lengths, string, True)


def _stretches(parse: Result) -> Iterator[tuple[bytes, int, list[bytes]]]:
    corpus = parse.problem.corpus
    words = zip(word_bytes(corpus), corpus.weights.tolist(), parse.pointers, strict=True)
    for word, weight, pointers in words:
        low, tokens = 0, list[bytes]()
        for start, index in pointers:
            end = start + len(parse.dictionary[index])
            if end - low > STRETCH and tokens:
                yield word[low:start], weight, tokens
                low, tokens = start, []
            tokens.append(word[start:end])
        yield word[low:], weight, tokens


def _fitting(text: bytes, entries: Collection[bytes], prefixes: Collection[bytes]) -> Lengths:
    lengths = [[1] for _ in text]
    for start, found in enumerate(lengths):
        for end in range(start + 2, len(text) + 1):
            if (string := text[start:end]) not in prefixes:
                break
            if string in entries:
                found.append(end - start)
    return lengths


def _tokens_with(text: bytes, lengths: Lengths, string: bytes, is_entry: bool) -> int:
    """The fewest tokens for `text` once `string` is an entry, or is none."""
    changed, start = lengths.copy(), -1
    while (start := text.find(string, start + 1)) >= 0:
        changed[start] = [n for n in lengths[start] if n != len(string)] + [len(string)] * is_entry
    return _before(changed)[-1]


def _before(lengths: Lengths) -> list[int]:
    fewest = list(range(len(lengths) + 1))
    for start, fitting in enumerate(lengths):
        tokens = fewest[start] + 1
        for length in fitting:
            if tokens < fewest[start + length]:
                fewest[start + length] = tokens
    return fewest


def _after(lengths: Lengths) -> list[int]:
    fewest = [0] * (len(lengths) + 1)
    for start in reversed(range(len(lengths))):
        fewest[start] = 1 + min([fewest[start + length] for length in lengths[start]])
    return fewest
