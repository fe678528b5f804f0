"""A vocabulary as a `tokenizer.json` that both tokenizers 0.23 and 1.x load.

It is a Unigram model in which every entry has the same score, so that the likeliest parse is the
one with the fewest tokens. Its entries are whole characters; other characters fall back on bytes.
A `tokenizer_config.json` beside it tells `transformers` to take the file as it is.
"""

import json
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._support.files import at_home, read_bytes, replacing
from ..core.result import Result
from ..core.tokenizer import GPT2_PATTERN
from ..version import __version__
from .problems import BYTES
from .streams import PathName

TOKENIZER, CONFIG = "tokenizer.json", "tokenizer_config.json"
# `transformers` adds the tokens of these files to whatever tokeniser is in their folder.
OLDER_CONFIGS = ("special_tokens_map.json", "added_tokens.json")
PRODUCER = "cfl-opt"
# The library would read a literal `<0x41>` in a word as the name of a byte, and give back `A`.
BYTE_NAME_GUARD = r"<(?=0x[+0-9A-Fa-f]{2}>)"
# The library scores a character that it must spell in bytes this far below the lowest entry.
PENALTY = 10.0


def export_patterns(pattern: str | None) -> list[str]:
    """The patterns by which an exported file splits text. GPT-2's breaks up a byte's name."""
    guard = [] if pattern == GPT2_PATTERN else [BYTE_NAME_GUARD]
    return guard if pattern is None else [pattern, *guard]


def split_on(pattern: str, behavior: str = "Isolated", invert: bool = False) -> dict[str, Any]:
    """The library's pre-tokeniser for a regular expression."""
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": behavior, "invert": invert}


def fallback_width(result: Result) -> int:
    """The commonest size in bytes, 2 to 4, of the characters that `result` spells byte by byte."""
    cover, corpus = result.cover, result.problem.corpus
    positions = cover.positions[cover.lengths == 1]
    first_bytes = np.array(corpus.vocabulary)[corpus.codes[positions]]
    widths = np.digitize(first_bytes, [0xC0, 0xE0, 0xF0, 0xF8]) + 1
    uses = np.bincount(widths, corpus.weights[corpus.document_of(positions)], minlength=6)
    return 2 + int(np.argmax(uses[2:5]))


def tokenizer_json(
    entries: Sequence[bytes], special_tokens: Sequence[str], pattern: str | None, width: int = 2
) -> dict[str, Any]:
    """Ids 0 to 255 are the bytes, then come `entries`, then `special_tokens`.

    The model gives all characters outside the vocabulary one score: that of `width` tokens.
    """
    # Under its byte's name, an ASCII character would be scored like any that falls back.
    vocabulary = [[chr(byte), -PENALTY] for byte in range(128)]
    vocabulary += [[f"<0x{byte:02X}>", -PENALTY * (width - 1)] for byte in range(128, BYTES)]
    vocabulary += [[entry.decode(), -PENALTY] for entry in entries]
    splits = list(map(split_on, export_patterns(pattern)))
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [
            {"id": number, "content": token, **flags, "special": True}
            for number, token in enumerate(special_tokens, start=len(vocabulary))
        ],
        "normalizer": None,
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": splits} if splits[1:] else splits[0],
        "post_processor": None,
        "decoder": {"type": "Sequence", "decoders": [{"type": "ByteFallback"}, {"type": "Fuse"}]},
        # The model must name an unknown token, though it never gives one. No UTF-8 holds 0xFF.
        "model": {"type": "Unigram", "unk_id": 0xFF, "vocab": vocabulary, "byte_fallback": True},
    }


def tokenizer_config(eos_token: str | None, pad_token: str | None) -> dict[str, Any]:
    """Without this, `AutoTokenizer` would rebuild the file as the type of the model beside it."""
    return {
        "producer": f"{PRODUCER} {__version__}",
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_input_names": ["input_ids", "attention_mask"],
        "clean_up_tokenization_spaces": False,
        "eos_token": eos_token,
        "pad_token": pad_token,
    }


def is_folder(path: PathName) -> bool:
    """Whether an export goes into this path, and not to it."""
    return os.fspath(path).endswith(("/", os.sep)) or at_home(path).is_dir()


def export_paths(path: PathName) -> list[Path]:
    """The tokeniser's file, and then its configuration if one is to be written.

    `transformers` reads only a file named tokenizer.json. To name that file is no leave to replace
    another program's configuration, but to name its folder is.
    """
    file = at_home(path) / TOKENIZER if is_folder(path) else at_home(path)
    config = file.with_name(CONFIG)
    is_free = not config.exists() or f'"producer": "{PRODUCER} '.encode() in read_bytes(config)
    return [file, config] if is_folder(path) or (file.name == TOKENIZER and is_free) else [file]


def write_export(path: PathName, spec: dict[str, Any], config: dict[str, Any]) -> None:
    """Write the files of `export_paths`, and warn of others that would mislead `transformers`."""
    paths = export_paths(path)
    for target, content in zip(paths, (spec, config), strict=False):
        with replacing(target) as scratch:
            scratch.write_bytes(json.dumps(content, ensure_ascii=False).encode())
    for other in map(paths[0].with_name, (CONFIG, *OLDER_CONFIGS)):
        if paths[0].name == TOKENIZER and other.exists() and other not in paths:
            warnings.warn(
                f"{other} is another tokeniser's, and would make AutoTokenizer misread this one: "
                "export to an empty folder",
                stacklevel=3,
            )
    if is_folder(path) and config["eos_token"] is None:
        warnings.warn("the tokeniser has no end token: name one with --eos-token", stacklevel=3)
