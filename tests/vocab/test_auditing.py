import json
import pickle
import random
import sys
from pathlib import Path

import pytest
from vocab_oracles import SCRIPTS, added, fewest, from_hub, library_count, optimum, write_bpe

import cfl_opt as cfl
from cfl_opt.vocab import Files, NoBoundError, audit, counting, train
from cfl_opt.vocab.counting import Counting
from cfl_opt.vocab.loading import load_subject

tokenizers = pytest.importorskip("tokenizers")
pytestmark = [pytest.mark.tokenizers, pytest.mark.filterwarnings("ignore:the text is too small")]

# BPE joins b and c first, and so never reaches ab and cd.
MERGES = [["b", "c"], ["a", "b"], ["c", "d"], ["x", "y"]]


def split(pattern, behavior="Isolated", invert=False):
    return {"type": "Split", "pattern": pattern, "behavior": behavior, "invert": invert}


def before_bytes(*steps, use_regex=False):
    last = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    steps = [*steps, last | {"use_regex": use_regex}]
    return {"pre_tokenizer": {"type": "Sequence", "pretokenizers": steps}}


def our_count(path, texts):
    subject = load_subject(path)
    words = Counting(subject.steps(), encode=subject.encode).each(texts, None)[0]
    assert subject.objection(words) is None
    return subject.count(words)


def test_the_excess_is_divided_between_the_parse_and_the_vocabulary(tmp_path):
    path = write_bpe(tmp_path / "t.json", MERGES[:3])
    report = audit(path, {"abcd": 3, "pq": 1}, held_out=["abcd,xy"])
    counts = {b"abcd": 3, b"pq": 1}
    assert (report.size, report.budget, report.tokens) == (259, 3, 11)
    assert report.best_parse == fewest(counts, {b"ab", b"bc", b"cd"}) == 8
    assert report.best_known == report.lower_bound == optimum(counts, 3) == 4
    assert (report.parse_excess, report.vocabulary_excess, report.unused) == (3, (4, 4), 1)
    assert report.least_earning == [(b"ab", 3), (b"cd", 3)]
    assert report.most_saving == [(b"abcd", 3)]  # and not pq, which occurs once
    assert report.held_out == (7, 6, 5, 4)
    assert cfl.check(report.result).proved_optimal
    saved = json.loads((Path(__file__).parents[1] / "fixtures" / "audit-v1.json").read_text())
    del saved["producer"], saved["tokenizer"], saved["most_saving"][1:]
    assert saved.items() <= report.to_json().items()


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("openai-community/gpt2", 50257),
        ("FacebookAI/roberta-base", 50265),
        ("HuggingFaceTB/SmolLM2-135M-Instruct", 49152),
    ],
)
def test_published_tokenisers_count_as_in_the_library(name, size):
    path, rng = from_hub(name), random.Random(0)
    texts = SCRIPTS + ["".join(rng.choices("".join(SCRIPTS), k=40)) for _ in range(100)]
    report = audit(name, texts, top=0, gap=1)
    assert report.size == size and (report.budget == 50000 or "gpt2" not in name)
    assert report.tokens == library_count(path, texts) >= report.best_parse > report.lower_bound


@pytest.mark.parametrize(
    "fields",
    [
        {"pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": True, "trim_offsets": True}},
        {"normalizer": {"type": "NFC"}},
        {"added_tokens": [added("cd", 258, rstrip=True), added("d,", 260, normalized=True)]},
        {"added_tokens": [added("ab", 257, single_word=True), added("dd", 260, lstrip=True)]},
        before_bytes({"type": "Digits", "individual_digits": False}, use_regex=True),
        before_bytes({"type": "Punctuation", "behavior": "Contiguous"}),
        before_bytes(split({"String": "c"})),
        before_bytes(split({"String": "b"}, "MergedWithNext")),
        before_bytes(split({"String": "b"}, "MergedWithPrevious")),
        before_bytes(split({"Regex": r"(?i:A)b|[^a[cd]]+|^c"})),
        before_bytes(split({"Regex": r"[ab]+|[^ab]{1,2}"}, "Removed", True)),
    ],
    ids=range(11),
)
def test_every_way_of_splitting_counts_as_in_the_library(tmp_path, fields):
    path, rng = write_bpe(tmp_path / "t.json", MERGES, **fields), random.Random(0)
    texts = ["".join(rng.choices([*"abcd 1,\n", "ab", "e\u0301"], k=20)) for _ in range(100)]
    expected = library_count(path, texts)
    assert our_count(path, texts) == expected
    tokenizers.Tokenizer.from_file(str(path)).save(str(path))
    assert our_count(path, texts) == expected  # 1.x saves it in another form


def test_our_own_export_is_found_to_have_no_excess_in_the_parse(tmp_path):
    texts = ["the cat, the hat <s> née née"]
    vocabulary = train(texts, 260, eos_token="<s>", for_export=True)
    vocabulary.export(tmp_path / "tokenizer.json")
    report = audit(tmp_path, texts)
    assert (report.size, report.tokens, report.parse_excess) == (260, vocabulary.objective, 0)


def test_padding_and_truncation_do_not_count(tmp_path):
    cut = {"max_length": 2, "stride": 0, "strategy": "LongestFirst", "direction": "Right"}
    assert audit(write_bpe(tmp_path / "t.json", MERGES, truncation=cut), ["abcd"]).tokens == 3


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"pre_tokenizer": {"type": "Whitespace"}}, "not byte-level"),
        ({"normalizer": {"type": "Lowercase"}}, "normaliser, Lowercase"),
        ({"model": {"dropout": 1e-9}}, "at random"),
        ({"model": {"end_of_word_suffix": "</w>"}}, "place in the word"),
        (before_bytes({"type": "WhitespaceSplit"}), "WhitespaceSplit"),
        (before_bytes(split({"Regex": r"\w+"}, "Removed", True)), "it drops ' '"),
        (before_bytes(split({"Regex": r"[a-d]{1}+"})), "differently"),
        ({"without": "z"}, "lacks a byte"),
    ],
    ids=range(8),
)
def test_what_cannot_be_judged_fairly_gets_its_count_and_the_reason(tmp_path, fields, reason):
    path = write_bpe(tmp_path / "t.json", MERGES, **fields)
    if reason == "at random" and hasattr(tokenizers.Tokenizer, "compile"):
        pytest.skip("1.x loads no model with dropout")
    with pytest.raises(NoBoundError, match=reason) as caught:
        audit(path, ["abcd z"])
    assert pickle.loads(pickle.dumps(caught.value)).count == (6, library_count(path, ["abcd z"]))


def test_another_split_is_found_where_the_totals_agree_and_beyond_the_sample(tmp_path, monkeypatch):
    path = write_bpe(tmp_path / "t.json", [], **before_bytes(split({"Regex": r"\p{N}{1,3}+|\s"})))
    monkeypatch.setattr("cfl_opt.vocab.counting.SAMPLE_CHARACTERS", 3)
    texts = ["12 ", "123 456 ", "123456"]
    with pytest.raises(NoBoundError, match=r"differently.*It makes 17 tokens") as caught:
        audit(path, iter(texts))
    assert "123" not in caught.value.reason


@pytest.mark.parametrize("late", [False, True])
def test_the_count_is_the_librarys_on_all_of_the_text(tmp_path, monkeypatch, late):
    """The library finds a token among the spaces that another has stripped, and we do not."""
    monkeypatch.setattr(counting, "SAMPLE_CHARACTERS", 100)
    tokens = [added("<sep>", 256, rstrip=True), added("\n\n", 257)]
    path = write_bpe(tmp_path / "t.json", [], added_tokens=tokens)
    text = "".join(["<sep>\n\nkite" * 10, " kite" * 50][:: -1 if late else 1])
    try:
        count = audit(path, [text], gap=1).tokens
    except NoBoundError as refusal:
        count = refusal.count.tokens
    assert count == library_count(path, [text])


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"normalizer": {"type": "Prepend", "prepend": "x"}},
        before_bytes(),
        before_bytes(split({"Regex": ".{1,7}"})),
    ],
    ids=range(4),
)
def test_a_long_document_is_counted_in_windows_as_it_is_whole(tmp_path, monkeypatch, fields):
    monkeypatch.setattr(counting, "WINDOW", 1500)
    monkeypatch.setattr(counting, "OVERLAP", 700)
    path = write_bpe(tmp_path / "t.json", [*MERGES, ["a", "a"]], **fields)
    library, rng = Counting(None, encode=load_subject(path).encode), random.Random(0)
    for _ in range(5):
        text = "".join(rng.choices([*"abcd é", "a" * 901], [150] * 6 + [1], k=3000))
        assert library.each({text: 2}, None)[0].tokens == 2 * library_count(path, [text])


@pytest.mark.parametrize("separator", [" ", "\n"])
def test_without_a_bound_only_a_window_of_the_text_is_held(tmp_path, monkeypatch, separator):
    monkeypatch.setattr(counting, "WINDOW", 2000)
    monkeypatch.setattr(counting, "OVERLAP", 100)
    path = write_bpe(tmp_path / "t.json", MERGES, normalizer={"type": "Lowercase"})
    (text := tmp_path / "a.txt").write_text(separator.join(f"{n:019}" for n in range(2000)))
    subject, sizes = load_subject(path), []

    def encode(texts):
        sizes.append(sum(map(len, texts)))
        return subject.encode(texts)

    words = Counting(None, encode=encode).each(Files(text, lines=separator == "\n"), None)[0]
    assert words.tokens == words.bytes >= 38_000 and not words.counts and max(sizes) <= 2100


def test_workers_count_with_the_library_too(tmp_path):
    path = write_bpe(tmp_path / "t.json", MERGES)
    for number in range(3):
        (tmp_path / f"{number}.txt").write_text(SCRIPTS[number], "utf-8", newline="")
    report = audit(path, sorted(tmp_path.glob("*.txt")), jobs=2, gap=1)
    assert report.tokens == library_count(path, SCRIPTS[:3])


TURN = {"content": "<|turn|>", "lstrip": True}


@pytest.mark.parametrize(
    ("config", "others", "tokens"),
    [
        ({"added_tokens_decoder": {"257": TURN}}, {"added_tokens": {"hi": 258}}, 6),
        ({}, {"added_tokens": {"<|turn|>": 257, "hi": 258}}, 6),
        ({"eos_token": "hi"}, {"special_tokens_map": {"eos_token": TURN}}, 6),
        ({"additional_special_tokens": ["<|turn|>"], "add_bos_token": False}, {}, 7),
        ({"added_tokens_decoder": {"256": {"content": "<s>", "rstrip": True}}}, {}, 20),
    ],
    ids=range(5),
)
def test_a_model_has_the_tokens_that_transformers_adds(tmp_path, config, others, tokens):
    write_bpe(tmp_path / "tokenizer.json", [], added_tokens=[added("<s>", 256)])
    config = config | {"tokenizer_class": "PreTrainedTokenizerFast"}
    for name, content in {"tokenizer_config": config, **others}.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    text = "<|turn|>hi <|turn|><s> "
    report = audit(tmp_path, [text])
    assert (report.tokens, audit(tmp_path / "tokenizer.json", [text]).tokens) == (tokens, 21)
    if not hasattr(tokenizers.Tokenizer, "compile"):
        library = pytest.importorskip("transformers", minversion="5")  # the oracle's own rules
        loaded = library.AutoTokenizer.from_pretrained(tmp_path)
        assert (report.size, report.tokens) == (len(loaded), len(loaded(text).input_ids))


@pytest.mark.parametrize("name", ["google-bert/bert-base-uncased", "google-t5/t5-small"])
def test_published_tokenisers_that_lose_text_have_no_bound(name):
    with pytest.raises(cfl.InputError, match="judged fairly: it is not byte-level") as caught:
        audit(path := from_hub(name), SCRIPTS)
    assert caught.value.count.tokens == library_count(path, SCRIPTS)


def test_with_no_time_the_bound_is_still_a_token_a_word(tmp_path, monkeypatch):
    monkeypatch.setattr("cfl_opt.solvers.run.GRACE", 0)
    path = write_bpe(tmp_path / "t.json", MERGES)
    with pytest.warns(UserWarning, match="unfinished.*more time"):
        report = audit(path, {"abcd pqr stu vw xyz klm": 7}, time_limit=1e-9)
    assert report.best_known > cfl.check(report.result).proved_bound == report.lower_bound >= 6 * 7


def test_held_out_inputs_are_counted_apart_and_together(tmp_path):
    path = write_bpe(tmp_path / "t.json", MERGES[:3])
    report = audit(path, {"abcd": 3, "pq": 1}, held_out={"one": ["abcd,xy"], "two": {"pq": 2}})
    assert report.held_out_by_input == {"one": (7, 6, 5, 4), "two": (4, 4, 4, 2)}
    assert report.held_out == (11, 10, 9, 6)
    saved = json.loads((Path(__file__).parents[1] / "fixtures" / "audit-v2.json").read_text())
    del saved["producer"], saved["tokenizer"], saved["most_saving"][1:]
    assert saved.items() <= report.to_json().items()


def test_bad_arguments(tmp_path, monkeypatch):
    path = write_bpe(tmp_path / "t.json", MERGES)
    with pytest.raises(cfl.InputError, match="k must be at least 2"):
        audit(path, ["abcd"], k=1)
    with pytest.raises(cfl.InputError, match="cannot load"):
        audit(write_bpe(tmp_path / "bad.json", MERGES, pre_tokenizer={}), ["abcd"])
    (tmp_path / "bad.json").write_text("{}")
    with pytest.raises(cfl.InputError, match="it has no model"):
        audit(tmp_path / "bad.json", ["abcd"])
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(cfl.InputError, match=r"cfl-opt\[vocab\]"):
        audit(path, ["abcd"])
