"""A vocabulary as a `tokenizer.json` that both tokenizers 0.23 and 1.x load.

It is a Unigram model in which every entry has the same score, so that the likeliest parse is the
one with the fewest tokens. Its entries are whole characters; other characters fall back on bytes.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.result import Result
from ..core.tokenizer import GPT2_PATTERN
from .problems import BYTES

# The library would read a literal `<0x41>` in a word as the name of a byte, and give back `A`.
BYTE_NAME_GUARD = r"<(?=0x[+0-9A-Fa-f]{2}>)"
# The library scores a character that it must spell in bytes this far below the lowest entry.
PENALTY = 10.0


def export_patterns(pattern: str | None) -> list[str]:
    """The patterns by which an exported file splits text. GPT-2's breaks up a byte's name."""
    guard = [] if pattern == GPT2_PATTERN else [BYTE_NAME_GUARD]
    return guard if pattern is None else [pattern, *guard]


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
    splits = [
        {"type": "Split", "pattern": {"Regex": text}, "behavior": "Isolated", "invert": False}
        for text in export_patterns(pattern)
    ]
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
