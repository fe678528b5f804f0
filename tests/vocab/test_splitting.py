import random
import unicodedata
from collections import Counter

import pytest
import regex

from cfl_opt.core.tokenizer import GPT2_PATTERN
from cfl_opt.vocab import splitting
from cfl_opt.vocab.splitting import Step, Words, any_of, chain

PARTS = [*"ab1 \n'.", "  ", "'ll", "e\u0301", "中", "😀", "<s>", "<s>>", "234", "\r\n"]
SPECIAL = Step("added", any_of(["<s>", "<s>>"]))
CHAINS = {
    "gpt2": [Step("split", GPT2_PATTERN)],
    "gaps": [Step("split", r"\p{L}+")],
    "groups and empty matches": [Step("split", r"(a|b)*")],
    "context": [Step("split", r"\A..|(?<=a)[^a]{1,2}|\b\d(?=\d)|\s+\Z")],
    "counted from the start": [Step("split", r"(?s).{1,7}"), Step("split", r"\d{1,3}|\s+")],
    "marks": [SPECIAL, Step("mark"), Step("prefix", "▁"), Step("split", "(?=▁)")],
    "all": [
        SPECIAL,
        Step("nfc"),
        Step("split", r"\d"),
        Step("space", " "),
        Step("split", GPT2_PATTERN),
    ],
}


def at_once(text, steps):
    """The plain twin: each step on whole pieces."""
    pieces, added = [text], 0
    for kind, pattern, _ in steps:
        if kind == "nfc":
            pieces = [unicodedata.normalize("NFC", piece) for piece in pieces]
        elif kind == "mark":
            pieces = [piece.replace(" ", "▁") for piece in pieces]
        elif kind == "prefix":
            pieces = [pattern + piece for piece in pieces]
        elif kind == "space":
            pieces = [piece if piece[0] == " " else " " + piece for piece in pieces]
        else:
            cut = []
            for piece in pieces:
                done = 0
                for match in regex.finditer(pattern, piece):
                    cut += [piece[done : match.start()], "" if kind == "added" else match[0]]
                    added += kind == "added"
                    done = match.end()
                cut.append(piece[done:])
            pieces = [piece for piece in cut if piece]
    return Counter(pieces), added


def in_chunks(text, steps, rng):
    words = Words()
    link, done = chain(steps, words), 0
    while done < len(text):
        link.feed(text[done : (done := done + rng.choice([1, 2, 7, 90]))])
    link.end()
    return words.counts, words.added


@pytest.mark.parametrize("name", CHAINS)
def test_words_do_not_depend_on_where_chunks_end(name, monkeypatch):
    monkeypatch.setattr(splitting, "CONTEXT", 5)
    for seed in range(40):
        rng = random.Random(seed)
        parts = (rng.choice(PARTS) * rng.choice([1] * 30 + [40]) for _ in range(150))
        text = "".join(parts)
        assert in_chunks(text, CHAINS[name], rng) == at_once(text, CHAINS[name])


def test_a_long_document_is_not_kept(monkeypatch):
    monkeypatch.setattr(splitting, "CONTEXT", 8)
    words = Words()
    link = chain([SPECIAL, Step("split", GPT2_PATTERN)], words)
    for _ in range(1000):
        link.feed(" to be")
    assert len(link.text) + len(link.following.text) < 100
    assert words.counts[" be"] > 980


def test_text_that_a_tokeniser_would_drop_is_noticed():
    words = splitting.split([Step("matches", r"\w+| ")], ["to be!?"])
    assert (words.dropped, words.counts.total()) == ("!", 3)
