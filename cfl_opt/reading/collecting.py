"""From records to a corpus, with where each document came from."""

import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from ..core.corpus import Corpus, Name, build_corpus, warn_if_unspaced
from ..core.problem import Problem
from ..core.tokenizer import Token, Tokenizer
from ..errors import InputError
from .content import NOT_SPACE
from .layout import Layout, Record

# A list of words takes ten times the memory of their text, so a long text is split in pieces.
PIECE_CHARACTERS = 2**20


class Input(NamedTuple):
    """What was read."""

    corpus: Corpus
    stated: Problem | None = None  # by an instance file
    files: Sequence[str] = ()  # of each document
    lines: Sequence[int | None] = ()  # on which each document begins
    has_text: bool = False  # whether any document holds more than white space


def collect(records: Iterable[Record], tokenizer: Tokenizer, layout: Layout) -> Input:
    """Tokenise the records as they stream by. Sequences have characters in place of words."""
    records, leading = iter(records), []
    for first in records:
        leading.append(first)
        if first.content is not None:
            break
    else:
        first = Record("", None, None)
    if isinstance(first.content, Problem) and len(leading) == 1 and next(records, None) is None:
        return Input(first.content.corpus, first.content)
    are_letters = tokenizer.unit != "word" and first.kind != "tokens"
    kinds = ("text", "sequences") if are_letters else (first.kind,)  # that may share the corpus
    if first.kind == "tokens":
        tokenizer = Tokenizer("token")
    elif first.kind == "sequences" and tokenizer.unit == "word":
        tokenizer = Tokenizer("char")

    ids: list[Name] = []
    labels: list[Name] = []
    weights: list[int] = []
    files: list[str] = []
    lines: list[int | None] = []
    has_text, are_sequences = False, True

    def split(text: str) -> Sequence[Token]:
        nonlocal has_text
        has_text = has_text or bool(NOT_SPACE.search(text))
        return tokenizer.split(text)

    def documents() -> Iterator[Iterable[Token]]:
        nonlocal are_sequences
        for record in chain(leading, records):
            content = record.content
            if isinstance(content, Problem):
                raise InputError(f"{record.file} is an instance file, which must be the only input")
            if content is not None and record.kind not in kinds:
                mixed = " and ".join(sorted((first.kind, record.kind)))
                raise InputError(f"{mixed} cannot be mixed: see {first.where} and {record.where}")
            ids.append(len(ids) if record.id is None else record.id)
            labels.append(record.label)
            weights.append(record.weight)
            files.append(record.file)
            lines.append(record.line)
            are_sequences = are_sequences and record.is_sequence
            if isinstance(content, str) and len(content) <= PIECE_CHARACTERS:
                yield split(content)
            elif isinstance(content, str | Iterator):
                yield chain.from_iterable(map(split, _pieces(content)))
            else:  # tokens already, as bytes are
                yield content or ()

    named_weights = None if layout.weight_column is None else weights
    corpus = build_corpus(documents(), tokenizer, ids, labels, named_weights)
    warn_if_unspaced(corpus)
    _warn_of_similar_labels(labels)
    if first.is_sequence and are_sequences and not layout.keep_case:
        corpus = replace(corpus, tokenizer=replace(tokenizer, folds_sequences=True))
    return Input(corpus, None, files, lines, has_text)


def _warn_of_similar_labels(labels: Iterable[Name]) -> None:
    """A label that was typed in two ways makes two classes."""
    spellings: dict[str, str] = {}
    for label in (label for label in dict.fromkeys(labels) if isinstance(label, str)):
        plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if (other := spellings.setdefault(plain, label)) != label:
            warnings.warn(f"{other!r:.60} and {label!r:.60} count as two labels", stacklevel=2)
            return


def _blocks(text: str) -> Iterator[str]:
    return (text[i : i + PIECE_CHARACTERS] for i in range(0, len(text), PIECE_CHARACTERS))


def _pieces(text: str | Iterator[str]) -> Iterator[str]:
    """The text, cut only before a space or a line break, where no word or accent is cut."""
    unfinished: list[str] = []
    for block in _blocks(text) if isinstance(text, str) else text:
        if (end := max(map(block.rfind, " \t\r\n"))) >= 0:
            yield "".join([*unfinished, block[:end]])
            unfinished, block = [], block[end:]
        unfinished.append(block)
    yield "".join(unfinished)
