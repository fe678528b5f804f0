"""A vocabulary as a `tokenizer.json` that both tokenizers 0.23 and 1.x load.

It is a Unigram model in which every entry has the same score, so that the likeliest parse is the
one with the fewest tokens. Its entries are whole characters; other characters fall back on bytes.
A `tokenizer_config.json` beside it tells `transformers` to take the file as it is.
"""

import json
import math
import os
import re
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._support.files import PathName, at_home, replacing
from .._support.guard import Folder, Named, guard
from ..core.repeats import Repeats
from ..core.result import Result
from ..core.tokenizer import GPT2_PATTERN
from ..errors import InputError
from ..version import __version__
from . import tokenizer_file
from .earnings import Earnings
from .problems import BYTES, USUAL_K, best_parse, is_whole
from .splitting import Step, Words, any_of
from .subject import ADVICE
from .tokenizer_file import ADDED_TOKEN, BYTE_LEVEL, SIDE_FILES, SPELLING, JsonTokenizer, split_on

TOKENIZER = "tokenizer.json"
CONFIG, *OLDER_CONFIGS = SIDE_FILES
# The library would read a literal `<0x41>` in a word as the name of a byte, and give back `A`.
BYTE_NAME_GUARD = r"<(?=0x[+0-9A-Fa-f]{2}>)"
# The library scores a character that it must spell in bytes this far below the lowest entry.
PENALTY = 10.0
# Strings that are chosen at once may do the same work, so substitutes are chosen in several rounds.
ROUNDS = 8


def export_patterns(pattern: str | None) -> list[str]:
    """The patterns by which an exported file splits text. GPT-2's breaks up a byte's name."""
    guard = [] if pattern == GPT2_PATTERN else [BYTE_NAME_GUARD]
    return guard if pattern is None else [pattern, *guard]


def steps_for(special: Sequence[str], pattern: str | None, for_export: bool) -> list[Step]:
    """A vocabulary's way from text to words. One `for_export` must follow the library."""
    patterns = export_patterns(pattern) if for_export else [pattern] if pattern else []
    asks_library = for_export and pattern and tokenizer_file.is_installed()
    unknown = tokenizer_file.unknown() if asks_library else ""
    splits = [Step("split", each, unknown if each == pattern else "") for each in patterns]
    return [Step("added", any_of(special))] * bool(special) + splits


def try_export(texts: Iterable[Words], special: Sequence[str], pattern: str | None) -> None:
    """Find out whether the library ends each word where we do."""
    if not tokenizer_file.is_installed():
        warnings.warn(f"the exported file is not tried or counted: {ADVICE}", stacklevel=3)
        return
    tokenizer = JsonTokenizer(tokenizer_json([], special, pattern, None))
    steps = steps_for(special, pattern, for_export=True)
    for words in texts:
        if (word := tokenizer.misread_word(steps, words)) is not None:
            raise InputError(
                f"the tokenizers library splits this text differently, at {word[:30]!r}, so the "
                "bound would not hold for the exported file. Its regular expressions have other "
                "anchors, flags and Unicode tables, and it does not take {1,3}+ as possessive"
            )


def exportable(result: Result, entries: Sequence[bytes]) -> list[bytes]:
    """The `entries`, where the strings that save most stand in for those that no file can hold."""

    def fits(string: bytes) -> bool:
        return is_whole(string) and not re.search(BYTE_NAME_GUARD, string.decode())

    def permits(string: bytes) -> bool:
        return fits(string) and problem.rules.permits(tuple(string))

    problem, kept = result.problem, list(filter(fits, entries))
    k = min(problem.k, USUAL_K)  # each length takes a pass over the words
    repeats = Repeats(problem.corpus, k, problem.min_count)
    for rounds_left in range(ROUNDS, 0, -1):
        if wanted := math.ceil((len(entries) - len(kept)) / rounds_left):
            parse = best_parse(problem.corpus, kept)
            kept += [s for s, _ in Earnings(parse, kept).most_saving(repeats, wanted, permits)]
    if lost := len({*entries} - {*kept}):
        tokens = int(best_parse(problem.corpus, kept).objective)
        warnings.warn(
            f"a tokenizer.json cannot hold {lost:,} of the entries, such as parts of characters. "
            f"With others in their place the text takes {tokens:,} tokens, and not "
            f"{int(result.objective):,}. For the best it can hold, train with --for-export",
            stacklevel=3,
        )
    return kept


def _fallback_width(result: Result) -> int:
    """The commonest size in bytes, 2 to 4, of the characters that `result` spells byte by byte."""
    cover, corpus = result.cover, result.problem.corpus
    positions = cover.positions[cover.lengths == 1]
    first_bytes = np.array(corpus.vocabulary)[corpus.codes[positions]]
    widths = np.digitize(first_bytes, [0xC0, 0xE0, 0xF0, 0xF8]) + 1
    uses = np.bincount(widths, corpus.weights[corpus.document_of(positions)], minlength=6)
    return 2 + int(np.argmax(uses[2:5]))


def tokenizer_json(
    entries: Sequence[bytes], special: Sequence[str], pattern: str | None, result: Result | None
) -> dict[str, Any]:
    """Ids 0 to 255 are the bytes, then come `entries`, then the `special` tokens.

    The model gives all characters outside the vocabulary one score: that of `width` tokens, which
    suits the text of `result`.
    """
    width = 2 if result is None else _fallback_width(result)
    # Under its byte's name, an ASCII character would be scored like any that falls back.
    vocabulary = [[chr(byte), -PENALTY] for byte in range(128)]
    vocabulary += [[f"<0x{byte:02X}>", -PENALTY * (width - 1)] for byte in range(128, BYTES)]
    vocabulary += [[entry.decode(), -PENALTY] for entry in entries]
    splits = list(map(split_on, export_patterns(pattern)))
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [
            {"id": number, "content": token, **ADDED_TOKEN, "special": True}
            for number, token in enumerate(special, start=len(vocabulary))
        ],
        "normalizer": None,
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": splits} if splits[1:] else splits[0],
        "post_processor": None,
        # The model must name an unknown token, though it never gives one. No UTF-8 holds 0xFF.
        "model": {"type": "Unigram", "unk_id": 0xFF, "vocab": vocabulary, "byte_fallback": True},
        "decoder": {"type": "Sequence", "decoders": _decoders()},
    }


def _decoders() -> list[dict[str, Any]]:
    """Ids that end inside a character lose only that one, where `ByteFallback` loses a whole run.

    `ByteLevel` does that, once each byte's name is its `SPELLING`. It would take an entry such as
    `é` for a spelling too, unless the entry also holds a character that spells no byte. So NUL 2
    goes before such characters for the time being, while NUL 1 stands for the text's own NUL.
    """

    def replace(old: str, new: str, kind: str = "String") -> dict[str, Any]:
        return {"type": "Replace", "pattern": {kind: old}, "content": new}

    return [
        replace("\0", "\0\1"),
        replace(f"(?=[\x80-{max(SPELLING.values())}])", "\0\2", "Regex"),
        *(replace(f"<0x{byte:02X}>", SPELLING[byte]) for byte in range(128, BYTES)),
        BYTE_LEVEL,
        replace("\0\2", ""),
        replace("\0\1", "\0"),
    ]


def export_target(path: PathName) -> Folder | Named:
    """What an export writes. `transformers` reads only a tokenizer.json, and with its folder."""
    place = at_home(path)
    if os.fspath(path).endswith(("/", os.sep)) or place.is_dir():
        return Folder(place, "vocab", (TOKENIZER, *SIDE_FILES))
    return export_target(f"{place.parent}/") if place.name == TOKENIZER else Named(place)


def write(
    path: PathName, spec: dict[str, Any], roles: dict[str, str | None], force: bool
) -> list[Path]:
    """Write the files, and return their names. `roles` has the `eos_token` and its like."""
    target = export_target(path)
    place = Path(target.path or "")
    config = {
        "producer": f"cfl-opt {__version__}",
        # Without this, `AutoTokenizer` would rebuild the file as the type of the model beside it.
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_input_names": ["input_ids", "attention_mask"],
        "clean_up_tokenization_spaces": False,
        **roles,
    }
    is_folder = isinstance(target, Folder)
    files = {place / TOKENIZER: spec, place / CONFIG: config} if is_folder else {place: spec}
    with guard(target, force=force):
        for file, content in files.items():
            with replacing(file) as scratch:
                scratch.write_bytes(json.dumps(content, ensure_ascii=False).encode())
        for name in OLDER_CONFIGS if is_folder else ():  # of the tokeniser that `force` replaced
            (place / name).unlink(missing_ok=True)
    if is_folder and roles["eos_token"] is None:
        warnings.warn("the tokeniser has no end token: name one with --eos-token", stacklevel=3)
    return [*files]
