"""The one reader: it decides what each file holds, and gives its documents as they come."""

import io
import math
import os
import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import chain, count, groupby
from typing import Any, NamedTuple

import numpy as np

from .._support.arrays import Ints
from ..core.corpus import Corpus, Name, Numbered, build_corpus, warn_if_unspaced
from ..core.problem import MAX_POINTERS, Problem
from ..core.tokenizer import Token, Tokenizer
from ..errors import InputError
from .content import NOT_SPACE, Content
from .files import File, Files, find_files
from .json_values import json_records
from .records import Record
from .sequences import EVIDENT_SEQUENCES, holds_sequences, sequence_records
from .tables import parquet_records, table_records

# A list of words takes ten times the memory of their text, so a long text is split in pieces.
PIECE_CHARACTERS = 2**20

_BYTES_AS_TEXT = "latin-1"  # in which each byte is one character
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_OUR_FIELD = re.compile(r'"(text|tokens|messages|documents)"\s*:|"format"\s*:\s*"cfl-opt', re.I)
_PARQUET_START = b"PAR1\x15"
_PROSE_SUFFIXES = (".txt", ".md", ".rst")
_SHARD_NAME = re.compile(r"\.(jsonl?|ndjson|[ct]sv)\b[^/\\]*$", re.IGNORECASE)

Pieces = Iterable[Sequence[Token]]


class Input(NamedTuple):
    """What was read."""

    corpus: Corpus
    stated: Problem | None  # by an instance file
    records: list[Record]  # of each document, without its content


@dataclass
class Reader:
    """Reads `files`, once. A missing file is an error now, and not after hours of reading.

    With `any_size`, a file has no limit, and memory follows only the longest record. With
    `keep_mark`, a plain text's byte-order mark is one of its characters.
    """

    files: Files
    _: KW_ONLY
    any_size: bool = False
    keep_mark: bool = True
    found: list[File] = field(default_factory=list)
    blank_lines: int = 0  # that were left out
    first_blank: str = ""
    empty_files: list[str] = field(default_factory=list)  # why each has no document

    def __post_init__(self) -> None:
        self.found = self.found or find_files(self.files.names, self.files)
        for file in self.found:
            if self.files.unit != "byte" and self.files.format is None:
                file.require_text()

    def read(self, k: int = 1) -> Input:
        """All the documents as one corpus, unless they are too many for a problem at this `k`."""
        documents = self.documents()
        found = documents.instance or documents.collect(k, self.files.keep_case)
        if found.corpus.token_count:
            self.note_blank_lines()
        return found

    def documents(self) -> "Documents":
        """Each record with its tokens."""
        return Documents(self.records(), self.files.tokenizer)

    def records(self) -> Iterator[Record]:
        """Each document, file by file."""
        typed = list(filter(self._keeps, self._typed_records()))
        if len(typed) == 1:
            typed[0].id = "text"
        yield from typed
        for file in self.found:
            with Content(file, self.files.encoding, self.any_size) as content:
                format_name, is_empty = self.files.format or self._format_of(content), True
                for record in filter(self._keeps, self._records(content, format_name)):
                    is_empty = False
                    yield record
            if not content.head.strip(b" \t\r\n\xef\xbb\xbf"):
                self.empty_files.append(f"{file} is {'blank' if content.head else 'an empty file'}")
            elif is_empty:
                lack = "no rows below its header" if format_name == "table" else "no documents"
                self.empty_files.append(f"{file} has {lack}")

    def note_blank_lines(self) -> None:
        """Say how many blank lines were left out, if any."""
        if blank := self.blank_lines:
            warnings.warn(
                f"left out {blank:,} blank line{'s' * (blank > 1)}, from {self.first_blank}: to "
                "keep a document for every line, pass --keep-blank (in Python, keep_blank=True)",
                stacklevel=2,
            )

    def no_tokens(self, unit: str) -> InputError:
        """The error for an input in which no token of this unit was found."""
        no_words = "it has no words (for punctuation, use --unit char)"
        why = no_words if unit == "word" else "every document is blank"
        return InputError(f"the input is empty: {next(iter(self.empty_files), why)}")

    @property
    def is_plain(self) -> bool:
        """Whether neither the options nor the files' names speak of rows or sequences."""
        files = self.files
        if files.format:
            return files.format == "text"
        return files.header and not (files.columns or any(file.format for file in self.found))

    @property
    def is_local(self) -> bool:
        """Whether only this process can read it, as with a pipe."""
        return bool(self.files.texts) or not all(file.real_path for file in self.found)

    def parts(self, most: int) -> list["Reader"]:
        """About `most` readers, for consecutive files. Those that are not `is_local` can travel."""
        size = math.ceil(len(self.found) / most)
        runs = groupby(enumerate(self.found), lambda at: (at[0] // size, not at[1].real_path))
        shares = [[file for _, file in run] for _, run in runs]
        if self.files.texts:  # every part would read them
            shares = [self.found]
        return [replace(self, found=share, empty_files=[]) for share in shares]

    def absorb(self, part: "Reader") -> None:
        """Take over what one of the `parts` has left out."""
        self.blank_lines += part.blank_lines
        self.first_blank = self.first_blank or part.first_blank
        self.empty_files += part.empty_files

    def _keeps(self, record: Record) -> bool:
        if record.kind == "blank" and not self.files.keep_blank:
            self.blank_lines += 1
            self.first_blank = self.first_blank or record.where
            return False
        return True

    def _format_of(self, content: Content) -> str:
        """The name decides. Where it says nothing, as for a pipe, the options and the start do."""
        file, files = content.file, self.files
        if content.head.startswith(_PARQUET_START):
            return "parquet"
        if file.format and file.has_columns:
            return file.format
        is_json = _JSON_START.match(content.beginning)
        if files.column is not None or not files.header:
            return "json" if is_json and files.header else "table"
        if is_json and not file.suffix and _OUR_FIELD.search(content.beginning):
            return "json"
        if holds_sequences(content):
            return "sequences"
        if files.unit != "byte":
            content.require_no_nuls(", or pass --format text if they are meant")
        if EVIDENT_SEQUENCES.match(content.beginning):
            likelier = "sequences"
        elif is_json:
            likelier = "json"
        elif file.suffix not in _PROSE_SUFFIXES and (shard := _SHARD_NAME.search(file.path)):
            likelier = "json" if "json" in shard[1].lower() else "table"
        else:
            return "text"
        raise InputError(
            f"{file} does not look like plain text: pass --format {likelier} for its documents, "
            "or --format text to read it as it stands"
        )

    def _records(self, content: Content, format_name: str) -> Iterable[Record]:
        for role in self.files.columns if format_name in ("text", "sequences") else ():
            raise InputError(f"{content.name} is plain text, which has no column of {role}s")
        if format_name == "text":
            return self._text_records(content)
        if format_name == "parquet":
            return parquet_records(content, self.files)
        content.require_no_nuls()
        if format_name == "sequences":
            return sequence_records(content, self.files.keep_case)
        return (json_records if format_name == "json" else table_records)(content, self.files)

    def _typed_records(self) -> Iterator[Record]:
        for text in self.files.texts:
            whole = os.fsencode(text) if self.files.unit == "byte" else text
            if self.files.lines:
                letters = whole.decode(_BYTES_AS_TEXT) if isinstance(whole, bytes) else whole
                yield from self._line_records(File(""), io.StringIO(letters, newline=""))
            else:
                yield Record("", None, whole)

    def _text_records(self, content: Content) -> Iterable[Record]:
        file, are_bytes = content.file, self.files.unit == "byte"
        if not self.files.lines:
            whole = content.byte_blocks() if are_bytes else content.blocks(self.keep_mark)
            return [Record(content.name, None, whole, file.name, file.label)]
        if are_bytes:
            content.codec = _BYTES_AS_TEXT
        return self._line_records(file, content.lines(self.keep_mark))

    def _line_records(self, file: File, lines: Iterable[str]) -> Iterator[Record]:
        """A record for each line, without its break. Only among words is any blank."""
        name, unit = str(file), self.files.tokenizer.unit
        for number, line in enumerate(lines, start=1):
            if unit == "word" and not NOT_SPACE.search(line):
                yield Record(name, number, None, label=file.label, kind="blank")
            else:
                text = line.rstrip("\r\n")
                content = text.encode(_BYTES_AS_TEXT) if unit == "byte" else text
                yield Record(name, number, content, label=file.label)


class Documents:
    """Each record with its tokens, which must be used up before the next record.

    `tokenizer` is the one that the input really has: sequences have characters in place of words.
    """

    def __init__(self, records: Iterator[Record], tokenizer: Tokenizer) -> None:
        leading, first = [], Record("", None, None)
        for first in records:
            leading.append(first)
            if first.content is not None:
                break
        self.instance = None
        if isinstance(first.content, Problem) and len(leading) == 1 and not next(records, None):
            self.instance = _stated_input(first.content, first.file)
            tokenizer = self.instance.corpus.tokenizer
        elif first.kind == "tokens":
            tokenizer = Tokenizer("token")
        elif tokenizer.unit == "token" and first.content is not None:
            raise InputError(f"{first.where} holds text, and --unit token is for lists of tokens")
        are_letters = tokenizer.unit in ("char", "byte")
        self._kinds = ("text", "sequences") if are_letters else (first.kind,)  # that may be mixed
        if first.is_sequence and tokenizer.unit == "word":
            tokenizer = Tokenizer("char")
        self.tokenizer, self._first, self._records = tokenizer, first, chain(leading, records)

    def __iter__(self) -> Iterator[tuple[Record, Iterator[Token]]]:
        if instance := self.instance:
            return zip(instance.records, map(iter, instance.corpus.documents), strict=True)
        return ((record, chain.from_iterable(pieces)) for record, pieces in self._in_pieces())

    def collect(self, k: int, keep_case: bool) -> Input:
        """All the documents. Reading stops as soon as they are too many for a problem at this k."""
        records, offsets = list[Record](), [0]

        def every_piece() -> Pieces:
            pointers = 0
            for record, pieces in self._in_pieces():
                length, earlier = 0, pointers
                for piece in pieces:
                    length += len(piece)
                    pointers = earlier + length * min(length, k)
                    if pointers > MAX_POINTERS:
                        advice = "lower k or use less text" if k > 1 else "use less text"
                        raise InputError(f"tokens × k is limited to {MAX_POINTERS:,}: {advice}")
                    yield piece
                offsets.append(offsets[-1] + length)
                records.append(record)

        tokenizer = self.tokenizer
        numbered = Numbered(*_number(every_piece(), tokenizer.unit), np.array(offsets, np.int64))
        if records and all(record.is_sequence for record in records) and not keep_case:
            tokenizer = replace(tokenizer, folds_sequences=True)
        ids = [number if record.id is None else record.id for number, record in enumerate(records)]
        labels = [record.label for record in records]
        weights = [record.weight for record in records]
        is_weighted = max(weights, default=1) > 1
        corpus = build_corpus(numbered, tokenizer, ids, labels, weights if is_weighted else None)
        warn_if_unspaced(corpus)
        _warn_of_similar_labels(labels)
        return Input(corpus, None, records)

    def _in_pieces(self) -> Iterator[tuple[Record, Pieces]]:
        """The content is taken out of each record, which is then cheap to keep."""
        first, split = self._first, self.tokenizer.split
        for record in self._records:
            content, record.content = record.content, None
            if content is None:
                yield record, []
            elif isinstance(content, Problem):
                raise InputError(f"{record.file} is an instance file, which must be the only input")
            elif record.kind not in self._kinds:
                mixed = " and ".join(sorted((first.kind, record.kind)))
                raise InputError(f"{mixed} cannot be mixed: see {first.where} and {record.where}")
            elif isinstance(content, list):
                yield record, [content]
            elif isinstance(content, (str, bytes)) and len(content) <= PIECE_CHARACTERS:
                yield record, [split(content)]
            else:
                blocks: Any = content if isinstance(content, Iterator) else _blocks(content)
                are_words = self.tokenizer.unit == "word"
                yield record, map(split, _between_words(blocks) if are_words else blocks)


def _stated_input(problem: Problem, file: str) -> Input:
    corpus = problem.corpus
    details = zip(corpus.ids, corpus.labels, corpus.weights.tolist(), strict=True)
    return Input(corpus, problem, [Record(file, None, None, *each) for each in details])


def _number(pieces: Iterable[Any], unit: str) -> tuple[Sequence[Token], Ints]:
    """The distinct tokens, and each position's index into them."""
    if unit not in ("char", "byte"):
        code_of: defaultdict[Token, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(code_of.__getitem__, chain.from_iterable(pieces)), np.int32)
        return list(code_of), codes
    # Letters are numbers already, so NumPy can do it, after all of them have been counted.
    if unit == "byte":
        letters: Ints = np.frombuffer(b"".join(pieces), np.uint8)
    else:
        letters = np.frombuffer("".join(pieces).encode("utf-32-le", "surrogatepass"), "<i4")
    occurs = np.zeros(int(letters.max(initial=0)) + 1, dtype=bool)
    occurs[letters] = True
    distinct = np.flatnonzero(occurs).tolist()
    code_of_letter = (np.cumsum(occurs) - 1).astype(letters.dtype)
    return distinct if unit == "byte" else list(map(chr, distinct)), code_of_letter[letters]


def _warn_of_similar_labels(labels: Iterable[Name]) -> None:
    """Labels are passed on as they are, so one that was typed in two ways makes two classes."""
    spellings: dict[str, str] = {}
    for label in (label for label in dict.fromkeys(labels) if isinstance(label, str)):
        plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if (other := spellings.setdefault(plain, label)) != label:
            warnings.warn(f"{other!r:.60} and {label!r:.60} count as two labels", stacklevel=2)
            return


def _blocks(text: str | bytes) -> Iterator[str | bytes]:
    return (text[i : i + PIECE_CHARACTERS] for i in range(0, len(text), PIECE_CHARACTERS))


def _between_words(blocks: Iterable[str]) -> Iterator[str]:
    """The text, cut only before a space or a line break, where no word or accent is cut."""
    unfinished: list[str] = []
    for block in blocks:
        if (end := max(map(block.rfind, " \t\r\n"))) >= 0:
            yield "".join([*unfinished, block[:end]])
            unfinished, block = [], block[end:]
        unfinished.append(block)
    yield "".join(unfinished)
