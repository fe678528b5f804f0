"""FASTA and FASTQ: each sequence is a document, and the first word of its title is its id."""

import re
from collections.abc import Iterator
from itertools import chain, groupby, islice
from operator import itemgetter

from ..errors import InputError
from .content import BOM, Content
from .records import Record

LINES_AT_ONCE = 1000  # of one sequence, which may be a whole chromosome

_FIRST_MARK = re.compile(r"[\s\0\ufffd]*[>;#@]")  # also under the wrong encoding
_NOT_A_RESIDUE = re.compile(r"[^A-Za-z*.?~-]")
# Where the name does not say, the content must: a title, and then a line of bases or amino acids.
_RESIDUES = r"(?:[ACGTUNacgtun-]{4,}|[A-Z*-]{10,}|[a-z*-]{30,})"
EVIDENT_SEQUENCES = re.compile(
    rf"\s*(?:>[^\r\n]*[\r\n]+{_RESIDUES} *(?:[\r\n]|\Z)|@.*\n{_RESIDUES}\r?\n\+)"
)

Lines = Iterator[tuple[int, str]]  # each with its number
Titled = Iterator[tuple[int, str, Iterator[str]]]  # a title's line, the title, lines of residues


def holds_sequences(content: Content) -> bool:
    """Whether to read this file as FASTA or FASTQ."""
    suffix = content.file.suffix
    if content.file.format == "sequences":  # .fa is also Persian text
        return suffix in (".fasta", ".fastq") or bool(_FIRST_MARK.match(content.beginning))
    return not suffix and bool(EVIDENT_SEQUENCES.match(content.beginning))


def sequence_records(content: Content, keep_case: bool) -> Iterator[Record]:
    """Each sequence, without white space, and in upper case unless `keep_case`."""
    file, label, lines = content.name, content.file.label, enumerate(content.lines(), start=1)
    number, first = next(((number, line) for number, line in lines if line.strip()), (1, ""))
    parse = _fastq if first.lstrip().startswith("@") else _fasta
    for line, title, parts in parse(file, chain([(number, first.lstrip())], lines)):
        name = next(iter(title.split(maxsplit=1)), None)
        record = Record(file, line, None, name, label, kind="sequences")
        blocks = _residues(parts, keep_case, record)
        start = list(islice(blocks, 2))
        record.content = "".join(start) if len(start) < 2 else chain(start, blocks)
        yield record


def _residues(lines: Iterator[str], keep_case: bool, record: Record) -> Iterator[str]:
    while block := "".join(islice(lines, LINES_AT_ONCE)):
        if not (block.isascii() and block.encode().isalpha()):  # the quick test
            block = "".join(block.split())
            if stray := _NOT_A_RESIDUE.search(block):
                raise InputError(
                    f"{record.where}: the sequence {record.id!r:.60} holds {stray[0]!r}, which is "
                    "no base or amino acid: remove it, or pass --format text"
                )
        yield block if keep_case else block.upper()


def _fasta(file: str, lines: Lines) -> Titled:
    def under_titles() -> Iterator[tuple[tuple[int, str], str]]:
        title = None
        for number, line in lines:
            line = line.strip().lstrip(BOM)  # files that were joined keep their byte-order marks
            if not line or line[0] in ";#":
                continue
            title = (number, line[1:]) if line[0] == ">" else title
            if title is None:
                raise InputError(f"{file} is not FASTA: it must begin with a title, such as >name")
            yield title, line

    for (number, title), group in groupby(under_titles(), key=itemgetter(0)):
        yield number, title, map(itemgetter(1), islice(group, 1, None))


def _fastq(file: str, lines: Lines) -> Titled:
    """A line of quality scores may begin with @ too, so only their number says where they end."""

    def invalid(number: int, cause: str) -> InputError:
        return InputError(f"{file}, line {number} is not valid FASTQ: {cause}")

    for start, title in lines:
        if not (title := title.strip().lstrip(BOM)):
            continue
        if title[0] != "@":
            raise invalid(start, "a title must begin with @")
        residues, scores = "", 0
        for _, line in lines:
            if line[0] == "+":
                break
            residues += line.strip()
        else:
            raise invalid(start, "the sequence has no line with + after it")
        while scores < len(residues) and (following := next(lines, None)):
            scores += len(following[1].strip())
        if scores != len(residues):
            raise invalid(start, f"there are {scores} quality scores for {len(residues)} residues")
        yield start, title[1:], iter([residues])
