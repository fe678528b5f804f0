"""The small documents that several figures share. All are our own."""

from importlib.resources import files

import cfl_opt as cfl

KINDS = ("English words", "English characters", "random DNA", "Thue–Morse")


def sample(unit: str = "word") -> cfl.Corpus:
    return cfl.read_corpus([str(files("cfl_opt") / "data" / "sample.txt")], unit)


def document(kind: str, length: int) -> cfl.Corpus:
    """The first `length` tokens of one of the KINDS."""
    if kind == "random DNA":
        return cfl.generators.random_text(length, "acgt")
    if kind == "Thue–Morse":
        return cfl.generators.thue_morse(length)
    unit = "word" if kind == "English words" else "char"
    return cfl.Corpus.from_tokens([sample(unit).documents[0][:length]])
