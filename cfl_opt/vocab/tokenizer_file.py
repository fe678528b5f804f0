"""A `tokenizer.json`: run by `tokenizers` 0.23 or 1.x, and read as steps from text to words."""

import json
import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from importlib.util import find_spec
from itertools import count
from typing import Any

import regex

from ..core.tokenizer import GPT2_PATTERN
from ..errors import InputError
from .splitting import MARK, Step, split
from .subject import (
    LOSES_TEXT,
    NoBoundError,
    Subject,
    in_order,
    library_named,
    piece_bytes,
    unknown_characters,
)

Spec = Mapping[str, Any]  # the content of a tokenizer.json, or a part of it

# `transformers` adds the tokens of these files to whatever tokeniser is in their folder.
SIDE_FILES = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")
ADDED_TOKEN = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
_BYTE_LEVEL_SWITCHES = ("add_prefix_space", "trim_offsets", "use_regex")
BYTE_LEVEL = {"type": "ByteLevel"} | dict.fromkeys(_BYTE_LEVEL_SWITCHES, False)
BATCH = 10_000
_VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
# A byte-level file spells a visible byte as itself, and the others as the characters from U+0100.
SPELLING = {byte: chr(byte) for byte in _VISIBLE} | {
    byte: chr(256 + rank) for rank, byte in enumerate(sorted({*range(256)} - {*_VISIBLE}))
}
_BYTE_OF = {character: byte for byte, character in SPELLING.items()}
# The library's patterns may nest sets, and their ^ and $ match at every line.
_DIALECT = "(?mV1)"


def is_installed() -> bool:
    """Whether the library is there."""
    return find_spec("tokenizers") is not None


def unknown() -> str:
    """A pattern for the characters that are newer than the library."""
    return unknown_characters(_find_all)


def split_on(pattern: str, behavior: str = "Isolated", invert: bool = False) -> dict[str, Any]:
    """The library's pre-tokeniser for a regular expression."""
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": behavior, "invert": invert}


class JsonTokenizer(Subject):
    """The tokeniser that the content of a `tokenizer.json` describes."""

    def __init__(self, spec: Any) -> None:
        if not (isinstance(spec, dict) and isinstance(spec.get("model"), dict)):
            raise InputError("this is not a tokenizer.json: it has no model")
        self._spec, self._whole = spec, _load(spec)
        listed = spec["model"]["vocab"]  # a Unigram model has pairs of an entry and its score
        is_map = isinstance(listed, dict)
        self._ids = listed if is_map else {text: n for n, (text, _) in enumerate(listed)}
        self.added_tokens = {token["content"]: token for token in spec.get("added_tokens") or []}
        self.added = {self._ids[text] for text in self.added_tokens.keys() & self._ids.keys()}
        self.size = len(self._ids.keys() | self.added_tokens.keys())

    def __reduce__(self) -> tuple[Any, ...]:
        return JsonTokenizer, (self._spec,)  # a worker loads it anew

    def with_added(self, tokens: Iterable[Spec]) -> "JsonTokenizer":
        """The same with these added tokens. Each takes the place of any with its content."""
        added = dict(self.added_tokens)
        ids = self._ids | {text: token["id"] for text, token in added.items()}
        unused = count(max(ids.values(), default=-1) + 1)
        for token in tokens:
            if (text := token["content"]) not in ids:
                ids[text] = next(unused)
            added[text] = {**token, "id": ids[text]}
        return JsonTokenizer({**self._spec, "added_tokens": [*added.values()]})

    def entries(self) -> dict[int, bytes]:
        if not _is_byte_level(self._spec):
            return {n: piece_bytes(text, self.marks_spaces) for text, n in self._ids.items()}
        spelt = ((n, text) for text, n in self._ids.items() if {*text} <= _BYTE_OF.keys())
        return {number: bytes(map(_BYTE_OF.__getitem__, text)) for number, text in spelt}

    def encode(self, texts: Sequence[str]) -> Iterator[list[int]]:
        return _encode_all(self._whole, texts)

    def encode_words(self, words: Sequence[str]) -> Iterator[list[int]]:
        return _encode_all(self._model_alone, words)

    def library_steps(self) -> list[Step]:
        spec = self._spec
        model, splitters = spec["model"], _parts(spec, "pre_tokenizer")
        if not (_is_byte_level(spec) or model.get("byte_fallback")):
            raise NoBoundError(LOSES_TEXT)
        if model.get("continuing_subword_prefix") or model.get("end_of_word_suffix"):
            raise NoBoundError("its entries depend on their place in the word")
        if model.get("dropout"):
            raise NoBoundError("it drops merges at random, so its count differs from run to run")
        if any(part.get("type") == "ByteLevel" for part in splitters[:-1]):
            raise NoBoundError("it splits the text again after spelling it in bytes")
        added = [token for token in spec.get("added_tokens") or [] if token["content"]]
        normalising = [*_changing_steps(_parts(spec, "normalizer"))]
        return [
            *_added_step([token for token in added if not token.get("normalized")], []),
            *normalising,
            *_added_step([token for token in added if token.get("normalized")], normalising),
            *_changing_steps(_parts(spec, "piece_normalizer")),
            *(step for part in splitters for step in _splitting_steps(part)),
        ]

    def library_words(self, texts: Sequence[str], expected: Sequence[str]) -> Iterator[list[int]]:
        # 1.x shows no words, so the file's model gives way to one with an entry for each word.
        if _is_byte_level(self._spec):  # 1.x then takes only BPE, with every byte
            spelt = [word.encode().decode("latin-1").translate(SPELLING) for word in expected]
            model = {"type": "BPE", "merges": [], "ignore_merges": True}
            model["byte_level"] = self._spec["model"].get("byte_level", False)
            others = [*_BYTE_OF]
        else:
            spelt, model, others = [*expected], {"type": "WordLevel", "unk_token": ""}, [""]
        added = self._spec.get("added_tokens") or []
        ids = in_order([*spelt, *others, *self.added_tokens])
        changes = {
            "model": {**model, "vocab": ids},
            "added_tokens": [token | {"id": ids[token["content"]]} for token in added],
            "post_processor": None,
        }
        return _encode_all(_load(self._spec | changes), texts)

    @cached_property
    def _model_alone(self) -> Any:
        steps = {key: None for key in self._spec if key.endswith(("normalizer", "processor"))}
        splitter = BYTE_LEVEL if _maps_bytes(self._spec) else None
        return _load({**self._spec, **steps, "pre_tokenizer": splitter, "added_tokens": []})


def _load(spec: Spec) -> Any:
    """An object with `encode_batch`, which neither pads nor truncates."""
    tokenizers = library_named("tokenizers")
    try:
        text = json.dumps({**spec, "padding": None, "truncation": None})
        tokenizer = tokenizers.Tokenizer.from_str(text)
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    except Exception as error:  # 0.23 raises nothing narrower
        library = f"tokenizers {tokenizers.__version__}"
        raise InputError(f"{library} cannot load the tokeniser: {error!s:.200}") from None


def _encode_all(tokenizer: Any, texts: Sequence[str]) -> Iterator[list[int]]:
    encode = getattr(tokenizer, "encode_batch_fast", tokenizer.encode_batch)  # without offsets
    for first in range(0, len(texts), BATCH):
        try:
            batch = encode(texts[first : first + BATCH], add_special_tokens=False)
        except Exception as error:
            raise InputError(f"the tokeniser cannot encode this text: {error!s:.200}") from None
        yield from (encoding.ids for encoding in batch)


def _find_all(pattern: str, text: str) -> str:
    """For a pattern that matches single characters, and a text that has each once."""
    model = {"type": "WordLevel", "unk_token": "", "vocab": in_order([*text, ""])}
    spec = {"version": "1.0", "model": model, "pre_tokenizer": split_on(pattern, "Removed", True)}
    (ids,) = _encode_all(_load(spec), [text])
    return "".join(text[number] for number in ids)


def _maps_bytes(spec: Spec) -> bool:
    """Whether a pre-tokeniser spells the text in bytes."""
    return any(part.get("type") == "ByteLevel" for part in _parts(spec, "pre_tokenizer"))


def _is_byte_level(spec: Spec) -> bool:
    """Whether entries are spelt in bytes. 1.x saves that as a setting of the model."""
    return _maps_bytes(spec) or bool(spec["model"].get("byte_level"))


def _parts(spec: Spec, stage: str) -> list[Spec]:
    if (component := spec.get(stage)) is None:
        return []
    if component.get("type") != "Sequence":
        return [component]
    inner = component["pretokenizers" if stage == "pre_tokenizer" else f"{stage}s"]
    return [part for each in inner for part in _parts({stage: each}, stage)]


def _added_step(tokens: list[Spec], normalising: list[Step]) -> Iterator[Step]:
    """The library looks for each token as its normaliser spells it, the longest first."""

    def pattern(text: str, token: Spec) -> str:
        text = regex.escape(text)
        text = rf"(?<!\w){text}(?!\w)" if token.get("single_word") else text
        return r"\s*" * bool(token.get("lstrip")) + text + r"\s*" * bool(token.get("rstrip"))

    spelt = {"".join(split(normalising, [token["content"]]).counts): token for token in tokens}
    if longest_first := sorted(spelt, key=len, reverse=True):
        yield Step("added", "|".join(pattern(text, spelt[text]) for text in longest_first))


def _changing_steps(parts: list[Spec]) -> Iterator[Step]:
    for part in parts:
        kind = part.get("type")
        keeps_text = part.get("whitespace_match", "only_space") == "only_space"
        if kind == "NFC":
            yield Step("nfc")
        elif kind == "PrefixSpace":
            yield Step("space", " ")
        elif kind == "Prepend" and part["prepend"] == MARK:
            yield Step("prefix", MARK)
        elif kind == "Replace" and (part["pattern"], part["content"]) == ({"String": " "}, MARK):
            yield Step("mark")
        elif kind == "Metaspace" and part["replacement"] == MARK and keeps_text:
            yield Step("mark")
            scheme = part.get("prepend") or part.get("prepend_scheme", "always")
            if scheme != "never" and part.get("add_prefix_space", True):
                yield Step("first_space" if scheme == "first" else "space", MARK)
        else:
            raise NoBoundError(f"its normaliser, {kind}, changes the text before it is encoded")


def _splitting_steps(part: Spec) -> Iterator[Step]:
    kind, behaviour = part.get("type"), part.get("behavior", "Isolated")
    literal = part.get("pattern", {}).get("String")
    if kind == "ByteLevel":
        if part.get("add_prefix_space", True):
            yield Step("space", " ")
        if part.get("use_regex", True):
            yield Step("split", GPT2_PATTERN, unknown())
    elif kind == "Metaspace":
        yield from _changing_steps([part])
        if part.get("split", True):
            yield Step("split", f"{MARK}[^{MARK}]*")
    elif kind == "Digits":
        yield Step("split", r"\p{N}" if part.get("individual_digits") else r"\p{N}+")
    elif kind == "Punctuation" and behaviour in ("Isolated", "Contiguous"):
        mark = rf"[\p{{P}}{regex.escape(string.punctuation, special_only=False)}]"
        yield Step("split", mark + "+" * (behaviour == "Contiguous"))
    elif kind == "Split" and behaviour == "Isolated":
        yield Step("split", _pattern(part["pattern"]), unknown())
    elif kind == "Split" and behaviour == "Removed" and part.get("invert"):
        yield Step("matches", _pattern(part["pattern"]), unknown())
    elif kind == "Split" and behaviour.startswith("MergedWith") and literal and not part["invert"]:
        side = "=" if behaviour == "MergedWithNext" else "<="
        yield Step("split", f"(?{side}{regex.escape(literal)})")
    else:
        name = f"{kind} ({behaviour})" if "behavior" in part else kind
        raise NoBoundError(
            f"its pre-tokeniser, {name}, drops or changes text, or splits it as we cannot"
        )


def _pattern(stated: Spec) -> str:
    if "String" in stated:
        return regex.escape(str(stated["String"]))
    text = stated["Regex"]  # 1.x saves it with the name of its syntax
    return _DIALECT + (text if isinstance(text, str) else str(text["pattern"]))
