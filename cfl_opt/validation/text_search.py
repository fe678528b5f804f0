"""Find the text of one length on which some measure is greatest."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, product
from typing import NamedTuple

from .. import generators

SHARE_OF_STARTS = 1 / 3  # of the tries; the rest go to changes of the best text so far
PATIENCE = 20  # draws for each try, since near a peak most changes have been seen before


class Peak(NamedTuple):
    text: str
    exhaustive: bool  # whether every text of its length was measured


def greatest(
    measure: Callable[[str], float],
    length: int,
    letters: str,
    tries: int,
    shorter: Sequence[str],
    rng: random.Random,
) -> Peak:
    """Measures at most `tries` texts. `shorter` has the peaks of lesser lengths, to build on."""
    if len(letters) ** length <= tries:
        return Peak(max(map("".join, product(letters, repeat=length)), key=measure), True)
    values: dict[str, float] = {}
    best = ""
    starts = islice(_starts(length, letters, shorter, rng), math.ceil(tries * SHARE_OF_STARTS))
    for _ in range(PATIENCE * tries):
        if (text := next(starts, None) or _changed(best, letters, rng)) not in values:
            values[text] = measure(text)
            if not best or values[text] >= values[best]:  # a tie moves on, to cross a plateau
                best = text
        if len(values) == tries or values[best] == math.inf:
            break
    return Peak(best, False)


def _starts(length: int, letters: str, shorter: Sequence[str], rng: random.Random) -> Iterator[str]:
    """Texts with the structure that tends to mislead: repeats, and what misled before."""

    def drawn(count: int) -> str:
        return "".join(rng.choices(letters, k=count))

    def repeated(period: str) -> str:
        return (period * length)[:length]

    yield from map(repeated, chain(reversed(shorter), letters[0]))
    spelling = str.maketrans("ab", (letters * 2)[:2])
    for word in (generators.fibonacci, generators.thue_morse):
        yield "".join(map(str, word(length).documents[0])).translate(spelling)
    while True:
        yield drawn(length)
        yield repeated(drawn(rng.randint(1, max(1, length // 2))))
        for text in shorter[-1:]:
            place = rng.randint(0, len(text))
            yield text[:place] + drawn(length - len(text)) + text[place:]


def _changed(text: str, letters: str, rng: random.Random) -> str:
    """Cut out a few letters. In their place or elsewhere, put new ones or a copy of others."""
    size = rng.randint(1, min(4, len(text)))
    cut, source, elsewhere = (rng.randint(0, len(text) - size) for _ in range(3))
    piece = rng.choice((text[source : source + size], "".join(rng.choices(letters, k=size))))
    rest, place = text[:cut] + text[cut + size :], rng.choice((cut, elsewhere))
    return rest[:place] + piece + rest[place:]
