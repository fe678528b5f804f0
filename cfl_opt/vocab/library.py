"""All that we ask of Hugging Face's `tokenizers`, in a way that suits both 0.23 and 1.x."""

import json
import os
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from typing import Any

import regex

from .._support.files import at_home
from .._support.json_files import read_json
from ..errors import InputError
from .counting import Counting, Words
from .exporting import tokenizer_json
from .splitting import Step
from .streams import PathName

Spec = Mapping[str, Any]  # the content of a tokenizer.json

ADVICE = "pip install 'cfl-opt[vocab]'"
BATCH = 10_000
_HUB_NAME = regex.compile(r"\w[\w.-]*(/\w[\w.-]*)?(?<!\.json|\.gz|\.bz2|\.xz)", regex.I)


def is_installed() -> bool:
    """Whether the `vocab` extra is there."""
    return find_spec("tokenizers") is not None


def read_spec(name: PathName) -> Any:
    """The `tokenizer.json` in a file, in a folder or on the Hub."""
    path = at_home(name)
    if os.path.isdir(path):  # noqa: PTH112
        return read_json(path / "tokenizer.json")
    if os.path.exists(path) or not (isinstance(name, str) and _HUB_NAME.fullmatch(name)):  # noqa: PTH110
        return read_json(name)
    from huggingface_hub import hf_hub_download

    try:
        return read_json(hf_hub_download(name, "tokenizer.json"))
    except Exception as error:  # which errors depends on the version, and on its HTTP client
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{name} is no file, and the Hub gave no tokenizer.json for it: {cause:.200}"
        ) from None


def load(spec: Spec) -> Any:
    """An object with `encode` and `encode_batch`, which neither pads nor truncates."""
    import tokenizers

    try:
        text = json.dumps({**spec, "padding": None, "truncation": None})
        tokenizer: Any = tokenizers.Tokenizer.from_str(text)
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    except Exception as error:  # 0.23 raises nothing narrower
        library = f"tokenizers {tokenizers.__version__}"
        raise InputError(f"{library} cannot load the tokeniser: {error!s:.200}") from None


def encode_all(tokenizer: Any, texts: Sequence[str]) -> Iterator[list[int]]:
    """The ids of each text, without the tokens that a post-processor would put around it."""
    for first in range(0, len(texts), BATCH):
        try:
            batch = tokenizer.encode_batch(texts[first : first + BATCH], add_special_tokens=False)
        except Exception as error:
            raise InputError(f"the tokeniser cannot encode this text: {error!s:.200}") from None
        yield from (encoding.ids for encoding in batch)


class WordEncoder:
    """A tokeniser's model without its splitting, so that each distinct word is encoded once."""

    def __init__(self, spec: Spec, maps_bytes: bool = False) -> None:
        mapping = {"type": "ByteLevel", "add_prefix_space": False, "use_regex": False}
        steps = {"pre_tokenizer": {**mapping, "trim_offsets": False} if maps_bytes else None}
        steps |= {key: None for key in spec if key.endswith(("normalizer", "processor"))}
        self.whole, self.model = load(spec), load({**spec, **steps, "added_tokens": []})

    def ids(self, words: Words) -> Iterator[tuple[str, list[int]]]:
        """Each distinct word with its ids."""
        return zip(words.counts, encode_all(self.model, list(words.counts)), strict=True)

    def count(self, words: Words) -> int:
        """The number of tokens in the text."""
        return words.added + sum(words.counts[word] * len(ids) for word, ids in self.ids(words))

    def splits_alike(self, words: Words, steps: Sequence[Step]) -> bool:
        """Whether our words give as many tokens as the library's own, on the text's sample."""
        theirs = sum(map(len, encode_all(self.whole, words.sample)))
        return theirs == self.count(Counting(steps).words(iter(words.sample)))


@cache
def unknown_characters() -> str:
    """A pattern for the letters and digits that `regex` knows and the library does not yet."""
    planes = "".join(map(chr, range(0x40000)))
    recent = [c for c in regex.findall(r"[\p{L}\p{N}]", planes) if unicodedata.category(c) == "Cn"]
    spec = tokenizer_json([], [], r"[\p{L}\p{N}]")
    spec["pre_tokenizer"] = spec["pre_tokenizer"]["pretokenizers"][0] | {"behavior": "Removed"}
    (kept,) = encode_all(load(spec), ["".join(recent)])
    codes = enumerate(map(ord, bytes(kept).decode()))
    runs = [[chr(code) for _, code in run] for _, run in groupby(codes, lambda p: p[1] - p[0])]
    return "[" + "".join(f"{run[0]}-{run[-1]}" for run in runs) + "]" if runs else ""
