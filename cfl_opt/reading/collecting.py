"""From records to a corpus, with where each document came from."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from ..core.corpus import Corpus, Name, build_corpus, warn_if_unspaced
from ..core.problem import Problem
from ..core.tokenizer import Token, Tokenizer
from ..errors import InputError
from .layout import Layout, Record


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

    def documents() -> Iterator[Sequence[Token]]:
        nonlocal has_text, are_sequences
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
            if content is None or isinstance(content, list):
                yield content or ()
            else:
                content = content if isinstance(content, str | bytes) else "".join(content)
                are_sequences = are_sequences and record.is_sequence
                has_text = has_text or bool(str(content).replace("\ufeff", "").strip())
                yield tokenizer.split(content)

    named_weights = None if layout.weight_column is None else weights
    corpus = build_corpus(documents(), tokenizer, ids, labels, named_weights)
    warn_if_unspaced(corpus)
    return Input(corpus, None, files, lines, has_text)
