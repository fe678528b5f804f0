"""A vocabulary is saved whole, and exported later."""

import json
import random
from dataclasses import fields
from pathlib import Path

import pytest
from vocab_oracles import fewest, library_count, library_tokenizer

import cfl_opt as cfl
from cfl_opt.vocab import Vocabulary, train

pytestmark = pytest.mark.filterwarnings(
    "ignore:the (text is too small|exported (tokeniser has|file is not))|no word of the text"
)

RELEASES = Path(__file__).parents[1] / "release" / "saved"
STORY = ["the red kite rose, the red kite fell<e>"] * 2


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_saved_vocabulary_keeps_every_field_and_gives_the_same_export(monkeypatch):
    special = {"special_tokens": ["<x>"], "bos_token": "<b>", "eos_token": "<e>"}
    held_out = {"one": ["the kite"], "two": ["née"]}
    trained = train(STORY, 264, **special, pattern="gpt4", require=[" zebra"], held_out=held_out)
    trained.save("v.json.gz")
    monkeypatch.setattr("cfl_opt.vocab.problems.solve", None)
    loaded = Vocabulary.load("v.json.gz")
    for field in fields(Vocabulary)[len(fields(cfl.Result)) :]:
        assert getattr(loaded, field.name) == getattr(trained, field.name), field.name
    assert loaded.entries == trained.entries and cfl.check("v.json.gz").proved_optimal
    first, second = trained.export("first/"), loaded.export("second/")
    assert [path.read_bytes() for path in first] == [path.read_bytes() for path in second]
    assert json.loads(second[1].read_bytes())["bos_token"] == "<b>"
    assert library_tokenizer(second[0]).get_vocab_size() == 264


@pytest.mark.tokenizers
@pytest.mark.parametrize(
    ("words", "size"),
    [({"中": 2, "丸": 2, "丹": 2, "secret": 1}, 257), ({"<0x41>": 9}, 257)],
)
def test_entries_that_no_file_can_hold_give_way_to_others(words, size):
    vocabulary = train(words, size, pattern=None)
    with pytest.warns(UserWarning, match="cannot hold 1 of the entries") as caught:
        (path,) = vocabulary.export("t.json")
    entries = {entry.encode() for entry, _ in json.loads(path.read_bytes())["model"]["vocab"][256:]}
    assert len(entries) == len(vocabulary.entries) and b"secret" not in entries
    tokens = fewest({word.encode(): count for word, count in words.items()}, entries)
    assert tokens == sum(count * library_count(path, [word]) for word, count in words.items())
    assert f"takes {tokens} tokens" in str(caught[0].message)
    tokenizer = library_tokenizer(path)
    assert [tokenizer.decode(tokenizer.encode(word).ids) for word in words] == [*words]


@pytest.mark.tokenizers
def test_ids_that_end_inside_a_character_lose_only_that_one():
    words = dict.fromkeys(["é", "ée", " é", "Ġa", "\0é", "\0\2"], 2)
    (path,) = train(words, 263, special_tokens=["<ÿ>"], pattern=None, for_export=True).export("t")
    tokenizer, rng = library_tokenizer(path), random.Random(0)
    assert tokenizer.decode(tokenizer.encode("日本語").ids[:-1]) == "日本\ufffd"
    for _ in range(100):
        text = "".join(rng.choices([*words, *"\0\1\2ÿŃń日e", "<ÿ>"], k=8))
        assert tokenizer.decode(tokenizer.encode(text).ids, skip_special_tokens=False) == text


@pytest.mark.parametrize("name", ["tokenizer.json", "tokenizer_config.json", "added_tokens.json"])
@pytest.mark.parametrize("target", ["model/", "model/tokenizer.json"])
def test_another_tokeniser_is_replaced_only_by_force(name, target):
    Path("model").mkdir()
    (theirs := Path("model", name)).write_text('{"theirs": 1}')
    vocabulary = train(STORY, 260, eos_token="<e>")
    with pytest.raises(cfl.InputError, match="force=True"):
        vocabulary.export(target)
    assert [*Path("model").iterdir()] == [theirs] and "theirs" in theirs.read_text()
    vocabulary.export(target, force=True)
    assert not any(b"theirs" in path.read_bytes() for path in Path("model").iterdir())
    train(STORY, 261, eos_token="<e>").export(target)


@pytest.mark.parametrize("release", ["0.1.0-second", "0.1.0-third"])
def test_the_files_of_releases_export_as_they_did_then(release):
    saved = RELEASES / release
    with pytest.raises(cfl.InputError, match="give --pattern"):
        Vocabulary.load(saved / "vocabulary.json").export("t.json")
    expected = json.loads((saved / "tokens.json").read_bytes())
    told = Vocabulary.load(saved / "vocabulary.json", pattern="gpt2")
    for vocabulary in (told, Vocabulary.load(saved / "training.json")):
        spec = json.loads(vocabulary.export("t.json")[0].read_bytes())
        assert spec | {"decoder": None} == expected | {"decoder": None}


def test_rare_entries_that_nobody_asked_for_are_not_exported():
    cfl.Result.save(train(["zqvxkwplum"], 257, min_count=1), "r.json")
    vocabulary = Vocabulary.load("r.json", pattern="gpt2")
    with pytest.raises(cfl.InputError, match="occur only once"):
        vocabulary.export("t.json")
    assert b"zqvxkwplum" in vocabulary.export("t.json", force=True)[0].read_bytes()


@pytest.mark.parametrize(
    "change",
    [{"size": 300}, {"version": 3}, {"special_tokens": [""]}, {"absent_entries": [[256]]}],
    ids=str,
)
def test_a_damaged_record_is_refused(change):
    saved = train(STORY, 258).to_json()
    Path("v.json").write_text(json.dumps(saved | {"vocab": saved["vocab"] | change}))
    with pytest.raises(cfl.InputError, match=r"malformed|special token"):
        Vocabulary.load("v.json")


def test_other_results_and_settings_that_the_file_has_are_refused():
    cfl.solve(cfl.Problem(cfl.Corpus.from_texts(["to be"]))).save("r.json")
    with pytest.raises(cfl.InputError, match="not one of `vocab train`"):
        Vocabulary.load("r.json")
    train(STORY, 258).save("v.json")
    with pytest.raises(cfl.InputError, match="has its own pattern"):
        Vocabulary.load("v.json", pattern="gpt4")
