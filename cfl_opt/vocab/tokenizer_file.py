"""What a `tokenizer.json` does to text, or the reason why it cannot be judged fairly."""

import string
from collections.abc import Iterator, Mapping
from typing import Any

import regex

from ..core.tokenizer import GPT2_PATTERN
from .no_bound import NoBoundError
from .splitting import MARK, Step, split
from .subject import LOSES_TEXT

Spec = Mapping[str, Any]  # the content of a tokenizer.json, or a part of it

# The library's patterns may nest sets, and their ^ and $ match at every line.
_DIALECT = "(?mV1)"


def maps_bytes(spec: Spec) -> bool:
    """Whether a pre-tokeniser spells the text in bytes."""
    return any(part.get("type") == "ByteLevel" for part in _parts(spec, "pre_tokenizer"))


def is_byte_level(spec: Spec) -> bool:
    """Whether entries are spelt in bytes. 1.x saves that as a setting of the model."""
    return maps_bytes(spec) or bool(spec["model"].get("byte_level"))


def steps_of(spec: Spec, unknown: str) -> list[Step]:
    """The file's way from text to words. The library lacks the characters that match `unknown`."""
    model, splitters = spec["model"], _parts(spec, "pre_tokenizer")
    if not (is_byte_level(spec) or model.get("byte_fallback")):
        raise NoBoundError(LOSES_TEXT)
    if model.get("continuing_subword_prefix") or model.get("end_of_word_suffix"):
        raise NoBoundError("its entries depend on their place in the word")
    if model.get("dropout"):
        raise NoBoundError("it drops merges at random, so its count differs from run to run")
    if any(part.get("type") == "ByteLevel" for part in splitters[:-1]):
        raise NoBoundError("it splits the text again after spelling it in bytes")
    added = [token for token in spec.get("added_tokens") or [] if token["content"]]
    normalising = [step for part in _parts(spec, "normalizer") for step in _changing_steps(part)]
    return [
        *_added_step([token for token in added if not token.get("normalized")], []),
        *normalising,
        *_added_step([token for token in added if token.get("normalized")], normalising),
        *(step for part in _parts(spec, "piece_normalizer") for step in _changing_steps(part)),
        *(step for part in splitters for step in _splitting_steps(part, unknown)),
    ]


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


def _changing_steps(part: Spec) -> list[Step]:
    kind = part.get("type")
    if kind == "NFC":
        return [Step("nfc")]
    if kind == "PrefixSpace":
        return [Step("space", " ")]
    if kind == "Prepend" and part["prepend"] == MARK:
        return [Step("prefix", MARK)]
    if kind == "Replace" and (part["pattern"], part["content"]) == ({"String": " "}, MARK):
        return [Step("mark")]
    keeps_text = part.get("whitespace_match", "only_space") == "only_space"
    if kind == "Metaspace" and part["replacement"] == MARK and keeps_text:
        scheme = part.get("prepend") or part.get("prepend_scheme", "always")
        if scheme == "never" or not part.get("add_prefix_space", True):
            return [Step("mark")]
        return [Step("mark"), Step("first_space" if scheme == "first" else "space", MARK)]
    raise NoBoundError(f"its normaliser, {kind}, changes the text before it is encoded")


def _splitting_steps(part: Spec, unknown: str) -> Iterator[Step]:
    kind, behaviour = part.get("type"), part.get("behavior", "Isolated")
    literal = part.get("pattern", {}).get("String")
    if kind == "ByteLevel":
        if part.get("add_prefix_space", True):
            yield Step("space", " ")
        if part.get("use_regex", True):
            yield Step("split", GPT2_PATTERN, unknown)
    elif kind == "Metaspace":
        yield from _changing_steps(part)
        if part.get("split", True):
            yield Step("split", f"{MARK}[^{MARK}]*")
    elif kind == "Digits":
        yield Step("split", r"\p{N}" if part.get("individual_digits") else r"\p{N}+")
    elif kind == "Punctuation" and behaviour in ("Isolated", "Contiguous"):
        mark = rf"[\p{{P}}{regex.escape(string.punctuation, special_only=False)}]"
        yield Step("split", mark + "+" * (behaviour == "Contiguous"))
    elif kind == "Split" and behaviour == "Isolated":
        yield Step("split", _pattern(part["pattern"]), unknown)
    elif kind == "Split" and behaviour == "Removed" and part.get("invert"):
        yield Step("matches", _pattern(part["pattern"]), unknown)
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
