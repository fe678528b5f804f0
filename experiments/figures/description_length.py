"""The shortest file that a dictionary and pointers of b bits give, beside zlib's.

Pointers of b bits can name 2^b strings. Each file is written and decoded, so its size is real.
"""

import math
import struct
import time
import zlib
from fractions import Fraction
from importlib.resources import files
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

import cfl_opt as cfl
from cfl_opt._support.files import read_bytes
from experiments import common

PAGE = "docs/results.md"
MINUTES = 5

LENGTH_BITS = 4
K = 2**LENGTH_BITS  # the longest string whose length those bits can state
HEADER = struct.Struct(">BHI")  # b, the number of strings, and the number of pointers
MOST_BITS = 14
EXCERPT_BYTES = 15_000
GAP = 0.002


def main(argv: common.Argv = None) -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--input", type=Path, help="your own file, in place of Alice")
    parser.add_argument("--seconds", type=float, default=15, help="the time limit for each b")
    options = parser.parse_args(argv)
    if options.input:
        texts = {options.input.name: read_bytes(options.input, any_bytes=True)}
    elif options.quick:
        texts = {"The sample text": (files("cfl_opt") / "data" / "sample.txt").read_bytes()[:100]}
    else:
        alice = cfl.datasets.text("alice29", options.data).encode()
        texts = {"The start of Alice": alice[:EXCERPT_BYTES], "Alice in Wonderland": alice}
    seconds = 0.2 if options.quick else options.seconds
    cases = [
        {"name": name, "problem": problem_of(text, b), "b": b, "seconds": seconds}
        for name, text in texts.items()
        for b in widths(text)
    ]
    table = pd.DataFrame(common.saved_rows(shortest_file, cases, options.out))
    common.publish(options.out, "description_length", table, draw(table))


def widths(text: bytes) -> range:
    """From the b that can name each byte, to one that can name a string for every fourth place."""
    least = max(1, (len(set(text)) - 1).bit_length())
    return range(least, min(max(least, (len(text) // 4).bit_length()), MOST_BITS) + 1)


def problem_of(text: bytes, b: int) -> cfl.Problem:
    """The objective is the number of bits after the header."""
    costs = cfl.Costs(per_string=LENGTH_BITS, per_token=8, per_pointer=b)
    corpus = cfl.Corpus.from_texts([text], "byte")
    return cfl.Problem(corpus, K, costs=costs, overlap=False, max_strings=2**b)


def file_size(bits: Fraction) -> int:
    return HEADER.size + math.ceil(bits / 8)


def encode(result: cfl.Result, b: int) -> bytes:
    """The header; each string as its length − 1 and its bytes; then the pointers."""
    (pointers,), fields = result.pointers, []
    for string in result.dictionary:
        fields += [f"{len(string) - 1:0{LENGTH_BITS}b}", *(f"{byte:08b}" for byte in string)]
    bits = "".join(fields + [f"{number:0{b}b}" for _, number in sorted(pointers)])
    bits += "0" * (-len(bits) % 8)
    header = HEADER.pack(b, len(result.dictionary), len(pointers))
    return header + int(bits, 2).to_bytes(len(bits) // 8)


def decode(file: bytes) -> bytes:
    b, string_count, pointer_count = HEADER.unpack_from(file)
    bits = (bit for byte in file[HEADER.size :] for bit in f"{byte:08b}")

    def number(width: int) -> int:
        return int("".join(next(bits) for _ in range(width)), 2)

    strings = [
        bytes(number(8) for _ in range(number(LENGTH_BITS) + 1)) for _ in range(string_count)
    ]
    return b"".join(strings[number(b)] for _ in range(pointer_count))


def shortest_file(name: str, problem: cfl.Problem, b: int, seconds: float) -> common.Row:
    started = time.process_time()
    result = cfl.solve(problem, time_limit=seconds, gap=GAP, threads=1, prove=True)
    spent = time.process_time() - started
    text, file = bytes(map(int, problem.corpus.documents[0])), encode(result, b)
    assert decode(file) == text and len(file) == file_size(result.objective)
    return {
        "text": name,
        "text_bytes": len(text),
        "b": b,
        "strings": len(result.dictionary),
        "bytes": len(file),
        "lower_bound": file_size(cfl.check(result).proved_bound or Fraction(0)),
        "zlib_bytes": len(zlib.compress(text, 9)),
        "stop_reason": result.stop_reason,
        "cpu_seconds": round(spent, 1),
    }


@common.styled
def draw(table: pd.DataFrame) -> Figure:
    names = list(table.text.unique())
    figure, axes = common.subplots(
        1, len(names), size=(4.75 * len(names), 3.8), sharey=True, squeeze=False
    )
    for ax, name in zip(axes[0], names, strict=True):
        rows = table[table.text == name]
        size = int(rows.text_bytes.iloc[0])
        ax.plot(rows.b, 8 * rows["bytes"] / size, marker="o", label="our file")
        ax.plot(rows.b, 8 * rows.lower_bound / size, marker="_", ms=12, ls="", label="its bound")
        ax.plot(rows.b, 8 * rows.zlib_bytes / size, ls="--", label="zlib")
        ax.set_title(f"{name}, {size:,} bytes", parse_math=False)
        ax.set(xlabel="bits in a pointer, b", xticks=list(rows.b))
    axes[0, 0].set_ylabel("bits for each byte of text")
    axes[0, -1].legend()
    return figure


if __name__ == "__main__":
    main()
