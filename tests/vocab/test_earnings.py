import random

import pytest
from vocab_oracles import fewest, occurrences, substrings

import cfl_opt as cfl
from cfl_opt.core.repeats import Repeats
from cfl_opt.vocab.earnings import Earnings
from cfl_opt.vocab.problems import best_parse, entry_uses


@pytest.mark.parametrize("seed", range(30))
def test_earnings_are_those_of_parsing_everything_again(seed, monkeypatch):
    monkeypatch.setattr("cfl_opt.vocab.earnings.BYTES_PER_BATCH", [7, 1000][seed % 2])
    rng = random.Random(seed)
    words = (bytes(rng.choices(b"aab", k=rng.randint(1, 12))) for _ in range(6))
    counts = {word: rng.randint(1, 5) for word in words}
    entries = set(rng.sample(sorted(substrings(counts)), 5))
    parse = best_parse(cfl.Corpus.from_texts([*counts], "byte", weights=counts.values()), entries)
    earnings, repeats = Earnings(parse, entries), Repeats(parse.problem.corpus, 6, 4)
    least, most = earnings.least_earning(3), earnings.most_saving(repeats, 3, b"aa".__ne__)
    tokens = fewest(counts, entries)
    assert parse.objective == tokens
    earned = sorted((fewest(counts, entries - {e}) - tokens, e) for e in entry_uses(parse))
    assert least == [(entry, gain) for gain, entry in earned[:3]]
    others = (
        s for s in substrings(counts) - {b"aa"} if len(s) <= 6 and occurrences(counts, s) >= 4
    )
    saved = sorted((fewest(counts, entries | {s}) - tokens, s) for s in others)
    assert most == [(string, -change) for change, string in saved[:3] if change]


def test_a_long_word_is_taken_in_stretches():
    parse = best_parse(cfl.Corpus.from_texts([b"abcd" * 320], "byte"), [b"ab", b"cd"])
    least = Earnings(parse, {b"ab", b"cd"}).least_earning(top=1)
    most = Earnings(parse, {b"ab", b"cd"}).most_saving(Repeats(parse.problem.corpus, 4, 1), top=1)
    assert (least, most) == ([(b"ab", 320)], [(b"abcd", 320)])
