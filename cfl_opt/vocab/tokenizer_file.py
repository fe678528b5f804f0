"""What a `tokenizer.json` does to text, or the reason why it cannot be judged fairly."""

import string
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

import regex

from ..core.tokenizer import GPT2_PATTERN
from ..errors import InputError
from .library import Spec, WordEncoder, unknown_characters
from .problems import BYTES
from .splitting import Step

_VISIBLE = [*range(33, 127), *range(161, 173), *range(174, BYTES)]
# A byte-level file spells a visible byte as itself, and the others as the characters from U+0100.
_BYTE_OF = {chr(byte): byte for byte in _VISIBLE} | {
    chr(BYTES + rank): byte for rank, byte in enumerate(sorted({*range(BYTES)} - {*_VISIBLE}))
}
_BYTE_NAME = regex.compile(r"<0x([0-9A-F]{2})>")
# The library's patterns may nest sets, and their ^ and $ match at every line.
_DIALECT = "(?mV1)"


class TokenizerFile(NamedTuple):
    """A tokeniser that cuts words into strings of bytes.

    `entries` has the bytes of each id that its model can give. `size` counts every id, and `budget`
    those that are neither added tokens nor single bytes.
    """

    steps: list[Step]
    encoder: WordEncoder
    entries: dict[int, bytes]
    size: int
    budget: int


def understand(spec: Any) -> TokenizerFile:
    """Read the content of a `tokenizer.json`, or raise an InputError that says why not."""
    if not (isinstance(spec, dict) and isinstance(spec.get("model"), dict)):
        raise InputError("this is not a tokenizer.json: it has no model")
    try:
        return _understand(spec)
    except (KeyError, TypeError, AttributeError, IndexError) as error:
        raise InputError(f"malformed tokenizer.json: {error!r:.100}") from None


def refuse(reason: str) -> NoReturn:
    """Raise the error for a tokeniser whose count and our bound would not be comparable."""
    raise InputError(f"this tokeniser cannot be judged fairly: {reason}")


def _understand(spec: Spec) -> TokenizerFile:
    model, splitters = spec["model"], _parts(spec.get("pre_tokenizer"), "pretokenizers")
    maps_bytes = any(part["type"] == "ByteLevel" for part in splitters)
    is_byte_level = maps_bytes or model.get("byte_level", False)
    if not (is_byte_level or model.get("byte_fallback")):
        refuse("it is not byte-level, so unknown text costs it one token or none, and is lost")
    if model.get("continuing_subword_prefix") or model.get("end_of_word_suffix"):
        refuse("its entries depend on their place in the word, which the bound does not model")
    if model.get("dropout"):
        refuse("it drops merges at random, so it has no one count")
    if any(part["type"] == "ByteLevel" for part in splitters[:-1]):
        refuse("it splits the text again after spelling it in bytes")
    added = spec.get("added_tokens") or []
    steps = [
        *_added_step([token for token in added if not token.get("normalized")]),
        *map(_changing_step, _parts(spec.get("normalizer"), "normalizers")),
        *_added_step([token for token in added if token.get("normalized")]),
        *map(_changing_step, _parts(spec.get("piece_normalizer"), "piece_normalizers")),
        *(step for part in splitters for step in _splitting_steps(part)),
    ]
    encoder, listed = WordEncoder(spec, maps_bytes), model["vocab"]
    ids = listed if isinstance(listed, dict) else {text: i for i, (text, _) in enumerate(listed)}
    entries = {number: _spelt(text, is_byte_level) for text, number in ids.items()}
    fixed = {token["content"] for token in added}
    budget = sum(len(entries[number]) != 1 and text not in fixed for text, number in ids.items())
    return TokenizerFile(steps, encoder, entries, len(ids.keys() | fixed), budget)


def _parts(component: Spec | None, key: str) -> list[Spec]:
    if component is None:
        return []
    if component["type"] != "Sequence":
        return [component]
    return [part for inner in component[key] for part in _parts(inner, key)]


def _added_step(tokens: list[Spec]) -> Iterator[Step]:
    def pattern(token: Spec) -> str:
        text = regex.escape(token["content"])
        text = rf"(?<!\w){text}(?!\w)" if token.get("single_word") else text
        return r"\s*" * bool(token.get("lstrip")) + text + r"\s*" * bool(token.get("rstrip"))

    if tokens := [token for token in tokens if token["content"]]:
        longest_first = sorted(tokens, key=lambda token: -len(token["content"]))
        yield Step("added", "|".join(map(pattern, longest_first)))


def _changing_step(part: Spec) -> Step:
    if part["type"] not in ("NFC", "PrefixSpace"):
        refuse(f"its normaliser, {part['type']}, changes the text before it is encoded")
    return Step("nfc" if part["type"] == "NFC" else "space")


def _splitting_steps(part: Spec) -> Iterator[Step]:
    kind, behaviour, unknown = part["type"], part.get("behavior", "Isolated"), unknown_characters()
    if kind == "ByteLevel":
        if part.get("add_prefix_space", True):
            yield Step("space")
        if part.get("use_regex", True):
            yield Step("split", GPT2_PATTERN, unknown)
    elif kind == "Digits":
        yield Step("split", r"\p{N}" if part.get("individual_digits") else r"\p{N}+")
    elif kind == "Punctuation" and behaviour in ("Isolated", "Contiguous"):
        mark = rf"[\p{{P}}{regex.escape(string.punctuation, special_only=False)}]"
        yield Step("split", mark + "+" * (behaviour == "Contiguous"))
    elif kind == "Split" and behaviour == "Isolated":
        yield Step("split", _pattern(part["pattern"]), unknown)
    elif kind == "Split" and behaviour == "Removed" and part.get("invert"):
        yield Step("matches", _pattern(part["pattern"]), unknown)
    else:
        name = f"{kind} ({behaviour})" if "behavior" in part else kind
        refuse(f"its pre-tokeniser, {name}, drops or changes text, or splits it as we cannot")


def _pattern(stated: Spec) -> str:
    if "String" in stated:
        return regex.escape(str(stated["String"]))
    text = stated["Regex"]  # 1.x saves it with the name of its syntax
    return _DIALECT + (text if isinstance(text, str) else str(text["pattern"]))


def _spelt(text: str, is_byte_level: bool) -> bytes:
    if is_byte_level:
        return bytes(map(_BYTE_OF.__getitem__, text)) if {*text} <= _BYTE_OF.keys() else b""
    name = _BYTE_NAME.fullmatch(text)
    return bytes.fromhex(name[1]) if name else text.encode()
