import json
import pickle
import random
import sys
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from vocab_oracles import (
    SCRIPTS,
    fewest,
    library_count,
    library_tokenizer,
    occurrences,
    optimum,
    substrings,
)

import cfl_opt as cfl
from cfl_opt.core.tokenizer import GPT2_PATTERN
from cfl_opt.vocab import problems, train

pytestmark = pytest.mark.filterwarnings("ignore:the (text is too small|exported tokeniser has)")

ODD_TEXT = "a <0x41> <0xC3><0x+1>\0\r\n\tnaïve Ελληνικά 中文 👩‍👩‍👧 ▁Ġ\ufffd\ufeff <|end|>  "


def random_words(seed, letters, longest=5):
    rng = random.Random(seed)
    words = ("".join(rng.choices(letters, k=rng.randint(1, longest))) for _ in range(5))
    return {word: rng.choice([1, 2, 9, 1000]) for word in words}


def as_bytes(words):
    return {word.encode(): count for word, count in words.items()}


def is_whole(string):
    return string.decode(errors="ignore").encode() == string


@pytest.mark.parametrize("seed", range(8))
def test_the_optimum_is_that_of_trying_every_vocabulary(seed):
    words, other = random_words(seed, "abc"), random_words(seed + 100, "abcd", 9)
    vocabulary = train(words, 256 + seed % 4, pattern=None, held_out=other, min_count=1)
    assert vocabulary.objective == vocabulary.training.tokens == optimum(as_bytes(words), seed % 4)
    assert cfl.check(json.loads(json.dumps(vocabulary.to_json()))).proved_optimal
    assert vocabulary.held_out.tokens == fewest(as_bytes(other), vocabulary.entries)
    assert vocabulary.held_out.bytes == fewest(as_bytes(other), ())


@pytest.mark.tokenizers
@pytest.mark.parametrize(("seed", "letters"), [*enumerate(["abé", "中丸丹", "aαβ", "a中😀"])])
def test_for_export_the_optimum_is_over_whole_characters(seed, letters):
    words = random_words(seed, letters, 3)
    vocabulary = train(words, 258, pattern=None, for_export=True)
    counts = as_bytes(words)

    def permits(string):
        return is_whole(string) and occurrences(counts, string) >= 2

    assert vocabulary.objective == optimum(counts, 2, permits)
    assert cfl.check(vocabulary).proved_optimal
    for string in substrings(counts):
        assert vocabulary.problem.rules.permits(tuple(string)) == permits(string)


@pytest.mark.tokenizers
@pytest.mark.parametrize("pattern", [GPT2_PATTERN, r"\S+", None], ids=["gpt2", "gaps", "none"])
def test_the_exported_file_gives_text_back_and_the_count_reported(tmp_path, pattern):
    texts, path = ["the cat, the hat<|end|>", "née <0x41> 中文 中文"] * 2, tmp_path / "t.json"
    settings = {"special_tokens": ["<|end|>", "<pad>"], "pattern": pattern, "gap": 0.2}
    vocabulary = train(texts, 264, for_export=True, held_out=[ODD_TEXT], **settings)
    vocabulary.export(path)
    tokenizer = library_tokenizer(path)
    assert tokenizer.get_vocab_size() == 258 + len(vocabulary.entries) <= 264
    assert vocabulary.training.exported_tokens == library_count(path, texts)
    assert vocabulary.held_out.exported_tokens == library_count(path, [ODD_TEXT])
    rng = random.Random(0)
    for text in [ODD_TEXT, "", *("".join(rng.choices(ODD_TEXT, k=30)) for _ in range(50))]:
        assert tokenizer.decode(tokenizer.encode(text).ids, skip_special_tokens=False) == text


@pytest.mark.tokenizers
@pytest.mark.parametrize("letters", ["abc ", "abαβγ ", "a中丸丹 "])
def test_the_file_gives_the_fewest_tokens_where_characters_have_one_width(letters):
    pytest.importorskip("tokenizers")
    rng = random.Random(1)
    text, other = ("".join(rng.choices(letters, k=150)) for _ in range(2))
    vocabulary = train([text], 259, for_export=True, held_out=[other], gap=0.2)
    for count in (vocabulary.training, vocabulary.held_out):
        assert count.exported_tokens == count.tokens


@pytest.mark.tokenizers
def test_a_pattern_that_the_library_reads_otherwise_is_refused_before_the_search():
    pytest.importorskip("tokenizers")
    with pytest.raises(cfl.InputError, match="splits this text differently"):
        train(["ab cd\nab cd\nab cd"], 258, pattern=r"^\w+", for_export=True)
    with pytest.raises(cfl.InputError, match="splits this text differently"):  # the totals agree
        train(["12 34 56", "123456"], 259, pattern=r"\p{N}{1,3}+|\s", for_export=True)
    with pytest.raises(cfl.InputError, match="cannot load"):
        train(["ab cd"], 258, pattern=r"(?V1)\w+", for_export=True)


@pytest.mark.tokenizers
@pytest.mark.parametrize("name", ["gpt-2", "GPT4", "cl100k_base", "gpt-4o", "llama3"])
def test_named_patterns_export_whatever_the_text(tmp_path, name):
    pytest.importorskip("tokenizers")
    vocabulary = train(SCRIPTS * 2, 1000, pattern=name, for_export=True)
    vocabulary.export(tmp_path / "t.json")
    assert vocabulary.objective == 2 * library_count(tmp_path / "t.json", SCRIPTS)
    assert (b"1234567" in b" ".join(vocabulary.entries)) == (name == "gpt-2")


def test_a_pattern_that_matches_nothing_gets_a_note_and_a_mistyped_name_a_refusal(recwarn):
    train({"to be": 5}, 257, pattern="(?<=o) ")
    assert not recwarn.list
    with pytest.warns(UserWarning, match="each document is one word"):
        train({"to be": 5}, 257, pattern=r"\d+")
    with pytest.raises(cfl.InputError, match=r"gpt5 matches nothing.*gpt2, gpt4"):
        train({"to be": 5}, 257, pattern="gpt5")


@pytest.mark.parametrize("seed", range(6))
def test_the_optimum_under_both_lists(seed):
    words = random_words(seed, "abc") | {"abca": 1}
    counts = as_bytes(words)
    required, *forbidden = random.Random(seed).sample(sorted(substrings(counts)), 3)
    with pytest.warns(UserWarning, match="has the required 'xyzxyz'"):
        lists = {"require": [required, "xyzxyz"], "forbid": forbidden}
        vocabulary = train(words, 259, pattern=None, min_count=1, **lists)
    best = min(fewest(counts, {required, s}) for s in substrings(counts) - {*forbidden})
    assert vocabulary.objective == best and cfl.check(vocabulary).proved_optimal
    assert {required, b"xyzxyz"} <= vocabulary.entries.keys() - {*forbidden}
    assert len(vocabulary.entries) <= 3


@pytest.mark.tokenizers
@pytest.mark.filterwarnings("ignore:no word of the text")
def test_the_lists_hold_in_the_export(tmp_path):
    lists = {"require": [" zebra"], "forbid": ["née"]}
    vocabulary = train({"née": 9}, 258, for_export=True, held_out=[" zebra"], **lists)
    vocabulary.export(tmp_path / "t.json")
    assert [library_count(tmp_path / "t.json", [text]) for text in (" zebra", "née")] == [1, 2]
    assert vocabulary.held_out.tokens == 1


def test_by_default_no_entry_occurs_only_once():
    texts = ["the red kite"] * 3 + ["my password is zqvxkwplum"]
    assert {*train(texts, 270).entries} == {b"the", b" red", b" kite"}
    assert b" zqvxkwplum" in train(texts, 270, min_count=1).entries
    assert b" password" in train(texts, 270, require=[" password"]).entries


@pytest.mark.filterwarnings("ignore:this text has too many")
def test_a_required_entry_stays_where_the_others_are_listed(monkeypatch):
    monkeypatch.setattr(problems, "LISTED_BYTES", 8)
    monkeypatch.setattr(problems, "LISTED_BYTES_PER_ENTRY", 0)
    vocabulary = train({"中文": 5, "字典": 1}, 259, require=["字典"], for_export=True)
    assert vocabulary.problem.allow is not None and "字典".encode() in vocabulary.entries


def test_held_out_inputs_are_counted_apart_and_together():
    vocabulary = train({"abc": 5}, 257, held_out={"en": ["abc", "abcd"], "ru": {"да": 3}})
    assert vocabulary.held_out_by_input == {"en": (7, 3, None), "ru": (12, 12, None)}
    assert vocabulary.held_out == (19, 15, None)
    assert train({"abc": 5}, 257, held_out={"en": 2}).held_out_by_input is None


def test_export_does_not_need_the_library(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.warns(UserWarning, match="not tried or counted"):
        vocabulary = train({"to be": 2}, 257, for_export=True)
    vocabulary.export(tmp_path / "t.json")
    assert vocabulary.training.exported_tokens is None
    assert json.loads((tmp_path / "t.json").read_bytes())["model"]["vocab"][256][0] == " be"


def test_special_tokens_take_an_id_and_one_token_each():
    vocabulary = train(["abc<s>abc<s>de"], 258, special_tokens=["<s>"])
    assert (vocabulary.objective, vocabulary.entries) == (6, {b"abc": 2})
    assert pickle.loads(pickle.dumps(vocabulary)).special_tokens == ("<s>",)


def test_a_small_text_gets_a_warning_and_a_large_one_none(recwarn):
    assert not train({"to be": 5}, 258).too_small
    assert not recwarn.list
    for words, size in (({"to be": 4}, 258), ({"to be": 5}, 300)):
        with pytest.warns(UserWarning, match="too small for this size"):
            assert train(words, size).too_small


@pytest.mark.parametrize(
    ("reason", "k", "remedy"),
    [
        ("time_limit", 20, "--time-limit.*-k 16"),
        ("interrupted", 9, r"limit\)$"),
        ("gap", 9, "--gap"),
    ],
)
def test_an_unfinished_search_is_blamed_and_not_the_text(tmp_path, monkeypatch, reason, k, remedy):
    def stop_at_once(problem, **_):
        early = cfl.encode(problem, [b"ab"])
        return replace(early, lower_bound=Fraction(1), stop_reason=reason)

    monkeypatch.setattr("cfl_opt.vocab.problems.solve", stop_at_once)
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.warns(UserWarning) as caught:
        vocabulary = train(["abcde" * 4], 300, k=k, for_export=True)
    notes = " ".join(str(note.message) for note in caught)
    assert not vocabulary.too_small and "too small" not in notes
    assert ("with 1 of 44 entries in use" in notes) == (reason != "gap")
    with pytest.warns(UserWarning, match=f"only 257 of the 300 ids.*unfinished.*{remedy}"):
        vocabulary.export(tmp_path / "t.json")


def test_k_is_the_longest_word_unless_that_costs_too_much(monkeypatch):
    assert train(["to " + "ab" * 20], 257).problem.k == 41
    monkeypatch.setattr(problems, "SPARE_POINTERS", 0)
    long_word = "".join(random.Random(0).choices("acgt", k=300))
    with pytest.warns(UserWarning, match="300 bytes, but entries were limited to k = 36"):
        assert train([long_word], 257, gap=1).problem.k == 36
    monkeypatch.setattr(problems, "MANY_POINTERS", 10)
    assert problems.choose_k(cfl.Corpus.from_texts([long_word], "byte"), None) == problems.LEAST_K
    assert train([long_word], 257, k=3, gap=1).problem.k == 3


def test_pointers_are_counted_by_length():
    lengths = [1, 3, 3, 7, 10_020]
    expected = [sum(max(0, n - size) for n in lengths) for size in range(10_000)]
    assert problems.pointers_by_length(np.array(lengths)).tolist() == expected


@pytest.mark.parametrize(("room", "least"), [(60, 1), (30, 3), (8, 8)])
def test_where_broken_strings_are_many_the_commonest_whole_ones_are_allowed(
    monkeypatch, recwarn, room, least
):
    monkeypatch.setattr(problems, "LISTED_BYTES", room)
    monkeypatch.setattr(problems, "LISTED_BYTES_PER_ENTRY", 0)
    counts = as_bytes({"中文字": 5, "中文": 2, "ab字": 2, "c": 1})
    corpus = cfl.Corpus.from_texts([*counts], "byte", weights=counts.values())
    problem = problems.of_whole_characters(problems.fewest_tokens_problem(corpus, 1, 9))
    occurs = Counter({s: sum(n for w, n in counts.items() if s in w) for s in substrings(counts)})
    assert problem.min_count == least
    assert {*map(bytes, problem.allow)} == {s for s in occurs if is_whole(s) and occurs[s] >= least}
    assert len(recwarn) == (least > 1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"size": 255}, "255 is below 256"),
        ({"size": 256, "special_tokens": ["<s>"]}, "256 is below 257"),
        ({"size": 300.5}, "the size"),
        ({"special_tokens": "<s>"}, "must be a list"),
        ({"special_tokens": [""]}, "two or more bytes"),
        ({"pattern": "("}, "not a regular expression"),
        ({"pattern": ""}, "the pattern must be"),
        ({"require": " be"}, "must be a list"),
        ({"require": [[300, 1]]}, "from 0 to 255"),
        ({"require": ["to be"]}, "could never be a token"),
        ({"require": [" be"], "k": 2}, "k must be at least 3"),
        ({"require": ["to", " be"], "size": 257}, "room for 1"),
        ({"require": ["to"], "forbid": ["to"]}, "both required and forbidden"),
        ({"require": [b"\xc3\xa9\xc3"], "for_export": True}, "not whole characters"),
        ({"forbid": ["t"]}, "every single byte"),
        ({"k": 0}, "k must"),
        ({"min_count": 0}, "min_count"),
        ({"timelimit": 1}, "no option 'timelimit'"),
        ({"held_out": [""]}, "the held-out text is empty"),
    ],
)
def test_bad_arguments(settings, message):
    with pytest.raises(cfl.InputError, match=message):
        train(["to be"], **{"size": 300} | settings)
