"""Look-alikes of Llama 2, Mistral, Gemma and GPT-4, trained and counted by the real libraries."""

import io
import json
import random
from base64 import b64encode
from functools import cache
from importlib.resources import files
from itertools import product

import pytest
from vocab_oracles import SCRIPTS, added, library_count, library_tokenizer

import cfl_opt as cfl
from cfl_opt.vocab import NoBoundError, audit
from cfl_opt.vocab.counting import Counting
from cfl_opt.vocab.loading import load_subject
from cfl_opt.vocab.splitting import Step, split, to_pattern

pytestmark = pytest.mark.filterwarnings("ignore:the text is too small")

SAMPLE = (files("cfl_opt") / "data" / "sample.txt").read_text("utf-8")
PARTS = [*"".join(SCRIPTS), *["<s>", "</s>", "<b>", "> <", "▁", " ", "  ", " the"] * 8]
RNG = random.Random(0)
TEXTS = [*SCRIPTS, SAMPLE, " ", "<s>", *("".join(RNG.choices(PARTS, k=12)) for _ in range(200))]
LLAMA = {
    "model_type": "bpe",
    "byte_fallback": True,
    "normalization_rule_name": "identity",
    "remove_extra_whitespaces": False,
    "allow_whitespace_only_pieces": True,
    "split_digits": True,
}
MODELS = {
    "llama": LLAMA,
    "gemma": LLAMA | {"add_dummy_prefix": False, "user_defined_symbols": ["<b>", ">▁<", "\n"]},
    "unigram": LLAMA | {"model_type": "unigram"},
    "phrases": LLAMA | {"split_by_whitespace": False},
    "nfkc": {"byte_fallback": True},
    "suffix": LLAMA | {"treat_whitespace_as_suffix": True},
    "lossy": LLAMA | {"byte_fallback": False},
}
REPLACE = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
LEGACY = {"type": "Sequence", "normalizers": [{"type": "Prepend", "prepend": "▁"}, REPLACE]}
AT_SPACES = {"type": "Split", "pattern": {"String": " "}, "behavior": "MergedWithPrevious"}


@cache
def trained(name):
    spm, model = pytest.importorskip("sentencepiece"), io.BytesIO()
    spm.SentencePieceTrainer.train(
        sentence_iterator=iter([*SAMPLE.splitlines(), *SCRIPTS[:3] * 3]),
        model_writer=model,
        vocab_size=600,
        hard_vocab_limit=False,
        minloglevel=2,
        num_threads=1,
        **MODELS[name],
    )
    return model.getvalue(), spm.SentencePieceProcessor(model_proto=model.getvalue())


def as_json(name, normalized=False, **steps):
    """The model as `transformers` converts it."""
    _, model = trained(name)
    pieces = {model.id_to_piece(number): number for number in range(len(model))}
    halves = ([piece[:i], piece[i:]] for piece in pieces for i in range(1, len(piece)))
    if name == "unigram":
        scores = [[piece, model.get_score(number)] for piece, number in pieces.items()]
        body = {"type": "Unigram", "vocab": scores, "unk_id": 0}
    else:
        merges = [pair for pair in halves if pair[0] in pieces and pair[1] in pieces]
        body = {"type": "BPE", "vocab": pieces, "merges": merges, "unk_token": "<unk>"}
    tokens = [t for t in ("<unk>", "<s>", "</s>", "<b>", "▁▁") if t in pieces]
    tokens = [
        added(t, pieces[t], normalized=normalized) for t in tokens[: 3 + 2 * (name == "gemma")]
    ]
    model = body | {"byte_fallback": True}
    return json.dumps({"version": "1.0", "added_tokens": tokens, "model": model, **steps})


def metaspace(scheme, splits=False):
    part = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": splits}
    return {"pre_tokenizer": part}


def our_counts(path, pattern=None):
    subject = load_subject(path, pattern)
    counting = Counting(subject.steps(), encode=subject.encode)
    each = [subject.count(counting.each([text], None)[0]) for text in TEXTS]
    assert subject.objection(counting.each(TEXTS, None)[0]) is None
    return each


@pytest.mark.parametrize("name", ["llama", "gemma", "unigram", "phrases"])
def test_a_model_file_counts_as_in_sentencepiece(tmp_path, name):
    content, model = trained(name)
    (tmp_path / "tokenizer.model").write_bytes(content)
    assert our_counts(tmp_path) == [len(model.encode(text)) for text in TEXTS]


@pytest.mark.tokenizers
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("llama", {"normalizer": LEGACY}),
        ("llama", {"normalizer": LEGACY, "normalized": True}),
        ("llama", metaspace("first")),
        ("llama", metaspace("never")),
        ("unigram", metaspace("always", splits=True)),
        ("phrases", metaspace("always")),
        ("gemma", {"normalizer": REPLACE, "pre_tokenizer": AT_SPACES | {"invert": False}}),
    ],
    ids=range(7),
)
def test_a_file_that_marks_spaces_counts_as_in_tokenizers(tmp_path, name, settings):
    tokenizers, path = pytest.importorskip("tokenizers"), tmp_path / "t.json"
    path.write_text(as_json(name, **settings))
    tokenizer = library_tokenizer(path)
    expected = [len(tokenizer.encode(text, add_special_tokens=False).ids) for text in TEXTS]
    assert our_counts(path) == expected
    tokenizers.Tokenizer.from_file(str(path)).save(str(path))
    assert our_counts(path) == expected  # 1.x saves it in another form


def test_a_mark_is_one_byte_and_control_symbols_are_outside_the_budget(tmp_path):
    content, model = trained("llama")
    (tmp_path / "m.model").write_bytes(content)
    report = audit(tmp_path / "m.model", SCRIPTS)
    pieces = [model.id_to_piece(number).replace("▁", " ") for number in range(3 + 256, len(model))]
    assert (report.size, report.budget) == (len(model), sum(len(p.encode()) > 1 for p in pieces))
    assert report.tokens == sum(len(model.encode(text)) for text in SCRIPTS)
    assert report.tokens >= report.best_parse > report.best_known >= report.lower_bound
    assert cfl.check(report.result).proved_bound == report.lower_bound
    words = [*map(bytes, report.result.problem.corpus.documents)]
    assert all(word.startswith(b" ") for word in words) and b" they'll" in words


@pytest.mark.tokenizers
def test_an_added_token_that_merges_can_also_give_is_in_the_budget(tmp_path):
    pytest.importorskip("tokenizers")
    (path := tmp_path / "t.json").write_text(as_json("gemma", normalizer=REPLACE))
    without, with_spaces = audit(path, ["a b"]), audit(path, ["a  "])
    assert with_spaces.tokens == library_count(path, ["a  "]) == 2
    assert with_spaces.budget == without.budget + 1


@pytest.mark.parametrize(
    ("name", "reason"), [("nfkc", "normaliser"), ("suffix", "normaliser"), ("lossy", "is lost")]
)
def test_a_model_that_changes_text_has_a_count_but_no_bound(tmp_path, name, reason):
    content, model = trained(name)
    (tmp_path / "m.model").write_bytes(content)
    with pytest.raises(NoBoundError, match=reason) as caught:
        audit(tmp_path / "m.model", iter(TEXTS), held_out={"code": {SCRIPTS[1]: 2}})
    assert caught.value.count.tokens == sum(len(model.encode(text)) for text in TEXTS)
    assert caught.value.held_out_by_input["code"].tokens == 2 * len(model.encode(SCRIPTS[1]))


@cache
def ranks():
    trainer = pytest.importorskip("tiktoken._educational")
    text = " ".join([SAMPLE[:400], *SCRIPTS, "123456 123456"])
    return trainer.bpe_train(text, 330, r"\s*\S+", visualise=None)


def write_ranks(path, line_end=b"\n"):
    path.write_bytes(b"".join(b"%s %d%s" % (b64encode(e), n, line_end) for e, n in ranks().items()))
    return path


def published(name, monkeypatch):
    """tiktoken's own pattern of this name, with our small vocabulary."""
    tiktoken = pytest.importorskip("tiktoken")
    from tiktoken_ext import openai_public

    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda *_, **__: ranks())
    pattern = getattr(openai_public, name)()["pat_str"]
    return tiktoken.Encoding(name, pat_str=pattern, mergeable_ranks=ranks(), special_tokens={})


@pytest.mark.parametrize("name", ["r50k_base", "cl100k_base", "o200k_base"])
def test_a_tiktoken_file_counts_as_in_tiktoken(tmp_path, monkeypatch, name):
    encoding = published(name, monkeypatch)
    expected = [len(encoding.encode(text)) for text in TEXTS]
    assert our_counts(write_ranks(tmp_path / f"{name}.tiktoken")) == expected
    other_name = write_ranks(tmp_path / "tokenizer.model", b"\r\n")
    report = audit(other_name, SCRIPTS, pattern=encoding._pat_str)
    assert (report.size, report.budget, report.tokens) == (330, 74, sum(expected[: len(SCRIPTS)]))

    texts = ["".join(parts) for parts in product([" ", "\n", "a", "B", "12", "/", "'s"], repeat=4)]
    ours, theirs = to_pattern(name), encoding._pat_str
    assert (
        split([Step("split", ours)], texts).counts == split([Step("split", theirs)], texts).counts
    )


@pytest.mark.parametrize(
    "pattern", [r"[\x{4E00}-\x{9FFF}]+|\\x{2}|[\s\S]", r"\u{4F60}.|[\p{L}&&[^a-f]]+|[\s\S]"]
)
def test_what_tiktoken_takes_is_taken(tmp_path, pattern):
    path = write_ranks(tmp_path / "t.tiktoken")
    path.write_bytes(b"= 330\n" + path.read_bytes())  # an empty entry, as Whisper's file has
    settings = {"pat_str": pattern, "mergeable_ranks": ranks(), "special_tokens": {}}
    encoding = pytest.importorskip("tiktoken").Encoding("", **settings)
    report = audit(path, texts := [*SCRIPTS, r"\xx"], pattern=pattern, gap=1)
    assert (report.size, report.budget) == (331, 74)
    assert report.tokens == sum(len(encoding.encode(text)) for text in texts)


def test_tokens_that_a_folder_adds_to_a_model_file_are_not_passed_over(tmp_path):
    (tmp_path / "tokenizer.model").write_bytes(trained("llama")[0])
    (tmp_path / "tokenizer_config.json").write_text('{"eos_token": "</s>"}')
    assert load_subject(tmp_path).size == len(trained("llama")[1])
    (tmp_path / "added_tokens.json").write_text('{"<|turn|>": 600}')
    with pytest.raises(cfl.InputError, match="adds tokens that its"):
        load_subject(tmp_path)


@pytest.mark.parametrize(
    ("change", "pattern", "message"),
    [
        (lambda lines: lines, None, "give --pattern"),
        (lambda lines: lines, "(", "cannot load"),
        (lambda lines: lines, r"\w+", "drops ' '. It makes 2 tokens"),
        (lambda lines: lines, r"\w*| ", "matches the empty text"),
        (lambda lines: lines[1:], "gpt2", "lacks the byte 0x00"),
        (lambda lines: [*lines, b"YWJjeg== 5"], "gpt2", "the same rank"),
        (lambda lines: [*lines, b"YWJ"], "gpt2", "line 331"),
        (lambda _: [b"\n\x0e\n\x05<unk>\x15"], None, "damaged SentencePiece model"),
        (lambda _: [b"version https://git-lfs.github.com/spec/v1"], None, "git lfs pull"),
        (lambda _: [b"[PAD]", b"[UNK]"], "gpt2", "is no tokenizer.json, SentencePiece model or"),
        (lambda _: [b"{}"], "gpt2", "only for a .tiktoken file"),
    ],
    ids=range(11),
)
def test_bad_files(tmp_path, change, pattern, message):
    path = write_ranks(tmp_path / "t.model")
    path.write_bytes(b"\n".join(change(path.read_bytes().splitlines())))
    with pytest.raises(cfl.InputError, match=message):
        audit(path, ["a b"], pattern=pattern)
