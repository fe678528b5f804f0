"""A `tokenizer.json` in Hugging Face's `tokenizers`, in a way that suits both 0.23 and 1.x."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from ..errors import InputError
from .exporting import split_on, tokenizer_json
from .problems import BYTES
from .splitting import Step
from .subject import Subject, count_named, library_named, piece_bytes, unknown_characters
from .tokenizer_file import Spec, is_byte_level, maps_bytes, steps_of

BATCH = 10_000
_VISIBLE = [*range(33, 127), *range(161, 173), *range(174, BYTES)]
# A byte-level file spells a visible byte as itself, and the others as the characters from U+0100.
_SPELLING = {byte: chr(byte) for byte in _VISIBLE} | {
    byte: chr(BYTES + rank) for rank, byte in enumerate(sorted({*range(BYTES)} - {*_VISIBLE}))
}
_BYTE_OF = {character: byte for byte, character in _SPELLING.items()}


def is_installed() -> bool:
    """Whether the library is there."""
    return find_spec("tokenizers") is not None


def unknown() -> str:
    """A pattern for the characters that are newer than the library."""
    return unknown_characters(_find_all)


class JsonTokenizer(Subject):
    """The tokeniser that the content of a `tokenizer.json` describes."""

    def __init__(self, spec: Any) -> None:
        if not (isinstance(spec, dict) and isinstance(spec.get("model"), dict)):
            raise InputError("this is not a tokenizer.json: it has no model")
        self._spec, self._whole = spec, _load(spec)
        listed = spec["model"]["vocab"]
        self._ids = (
            listed if isinstance(listed, dict) else {t: i for i, (t, _) in enumerate(listed)}
        )
        added = {token["content"] for token in spec.get("added_tokens") or []}
        self.added = {self._ids[text] for text in added & self._ids.keys()}
        self.size = len(self._ids.keys() | added)

    def entries(self) -> dict[int, bytes]:
        if not is_byte_level(self._spec):
            return {n: piece_bytes(text, self.marks_spaces) for text, n in self._ids.items()}
        spelt = ((n, text) for text, n in self._ids.items() if {*text} <= _BYTE_OF.keys())
        return {number: bytes(map(_BYTE_OF.__getitem__, text)) for number, text in spelt}

    def encode(self, texts: Sequence[str]) -> Iterator[list[int]]:
        return _encode_all(self._whole, texts)

    def encode_words(self, words: Sequence[str]) -> Iterator[list[int]]:
        return _encode_all(self._model_alone, words)

    def library_steps(self) -> list[Step]:
        return steps_of(self._spec, unknown())

    def library_words(self, texts: Sequence[str], expected: Collection[str]) -> Counter[str]:
        # 1.x shows no words, so the file's model gives way to one with an entry for each word.
        if is_byte_level(self._spec):  # 1.x then takes only BPE, with every byte
            spelt = [word.encode().decode("latin-1").translate(_SPELLING) for word in expected]
            model = {"type": "BPE", "merges": [], "ignore_merges": True}
            model["byte_level"] = self._spec["model"].get("byte_level", False)
            others = [*_BYTE_OF]
        else:
            spelt, model, others = [*expected], {"type": "WordLevel", "unk_token": ""}, [""]
        added = self._spec.get("added_tokens") or []
        names = dict.fromkeys([*spelt, *others, *(token["content"] for token in added)])
        ids = {name: number for number, name in enumerate(names)}
        changes = {
            "model": {**model, "vocab": ids},
            "added_tokens": [token | {"id": ids[token["content"]]} for token in added],
            "post_processor": None,
        }
        numbering = _load({**self._spec, **changes})
        return count_named(_encode_all(numbering, texts), dict(enumerate(expected)))

    @cached_property
    def _model_alone(self) -> Any:
        mapping = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
        steps = {key: None for key in self._spec if key.endswith(("normalizer", "processor"))}
        splitter = {**mapping, "use_regex": False} if maps_bytes(self._spec) else None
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
    for first in range(0, len(texts), BATCH):
        try:
            batch = tokenizer.encode_batch(texts[first : first + BATCH], add_special_tokens=False)
        except Exception as error:
            raise InputError(f"the tokeniser cannot encode this text: {error!s:.200}") from None
        yield from (encoding.ids for encoding in batch)


def _find_all(pattern: str, text: str) -> str:
    matches = split_on(pattern, "Removed", invert=True)
    (ids,) = _encode_all(_load(tokenizer_json([], [], None) | {"pre_tokenizer": matches}), [text])
    return bytes(ids).decode()
