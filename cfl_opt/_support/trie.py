"""Find every occurrence of a fixed list of strings."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from .arrays import Ints


class Text(Protocol):
    """Documents of these `lengths`, whose token at position j is `vocabulary[codes[j]]`."""

    @property
    def vocabulary(self) -> Sequence[str | int]: ...
    @property
    def codes(self) -> Ints: ...
    @property
    def lengths(self) -> Ints: ...


class Trie:
    """Finds every occurrence of a fixed list of strings, one length at a time."""

    def __init__(self, strings: Sequence[Sequence[str | int]]) -> None:
        self.code_of: dict[str | int, int] = {}
        codes = [self.code_of.setdefault(t, len(self.code_of)) for s in strings for t in s]
        flat = np.array(codes, dtype=np.int64)
        sizes = np.array([len(string) for string in strings], dtype=np.int64)
        offsets = np.cumsum(sizes) - sizes
        # Per length: the sorted keys (parent, token) of the prefixes, and the string that each is.
        self.levels: list[tuple[Ints, Ints]] = []
        alive, parents = np.arange(len(strings)), np.zeros(len(strings), dtype=np.int64)
        for length in range(1, int(sizes.max(initial=0)) + 1):
            long_enough = sizes[alive] >= length
            alive, parents = alive[long_enough], parents[long_enough]
            pairs = self._key(parents, flat[offsets[alive] + length - 1])
            keys, parents = np.unique(pairs, return_inverse=True)
            complete = np.full(len(keys), -1)
            ends_here = sizes[alive] == length
            complete[parents[ends_here]] = alive[ends_here]
            self.levels.append((keys, complete))

    def occurrences(self, corpus: Text) -> Iterator[tuple[int, Ints, Ints]]:
        """For each length that occurs: that length, the positions, and the string at each."""
        if self.levels:
            left = tokens_to_end(corpus.lengths)
            yield from self.prefixes(corpus, np.arange(len(left)), left)

    def examples(self, corpus: Text, count: int) -> Ints:
        """Where each of the `count` strings occurs, for one; −1 if it does not."""
        found = np.full(count, -1, dtype=np.int32)
        for _, positions, strings in self.occurrences(corpus):
            found[strings] = positions
        return found

    def prefixes(
        self, corpus: Text, starts: Ints, lengths: Ints
    ) -> Iterator[tuple[int, Ints, Ints]]:
        """As `occurrences`, but at the start of these spans only, and with indices into them."""
        if not self.levels:
            return
        recode = self.recoding(corpus)
        spans, parents = np.arange(len(starts)), np.zeros(len(starts), dtype=np.int64)
        for length, (keys, complete) in enumerate(self.levels, start=1):
            fits = lengths[spans] >= length
            spans = spans[fits]
            wanted = self._key(parents[fits], recode[corpus.codes[starts[spans] + length - 1]])
            places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            found = keys[places] == wanted
            spans, parents = spans[found], places[found]
            whole = complete[parents] >= 0
            if whole.any():
                yield length, spans[whole], complete[parents[whole]]

    def recoding(self, corpus: Text) -> Ints:
        """The trie's code for each of the corpus's."""
        unknown = len(self.code_of)
        return np.array([self.code_of.get(t, unknown) for t in corpus.vocabulary], dtype=np.int32)

    def nodes(self) -> Ints:
        """Three rows, with the root first: each node's parent, last token and string, or −1."""
        levels, above = [np.full((3, 1), -1)], 0
        for keys, complete in self.levels:
            parents, codes = np.divmod(keys, len(self.code_of) + 1)
            levels.append(np.stack((above + parents, codes, complete)))
            above += levels[-2].shape[1]
        return np.hstack(levels)

    def _key(self, parents: Ints, codes: Ints) -> Ints:
        return parents * (len(self.code_of) + 1) + codes


def tokens_to_end(lengths: Ints) -> Ints:
    """For each position of documents of these lengths, the tokens from it to its document's end."""
    left: Ints = np.repeat(np.cumsum(lengths).astype(np.int32), lengths)
    left -= np.arange(len(left), dtype=np.int32)
    return left
