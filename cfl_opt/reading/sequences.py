"""FASTA and FASTQ: each sequence is a document, and the first word of its title is its id."""

import io
import re
import warnings
from collections.abc import Iterator

from ..errors import InputError
from .finding import File
from .layout import Record

_FASTA_SUFFIX = re.compile(r"\.(fasta|fa|fas|fna|faa|ffn|frn|fsa|mfa|mpfa|afa|pep|cds)")
_FASTQ_SUFFIX = re.compile(r"\.(fastq|fq)")
_COMMENT = re.compile(r"^[;#].*", re.MULTILINE)
_NOT_A_RESIDUE = re.compile(r"[^A-Za-z*.?~-]")
# Where the name does not say, the content must: a title, and then a line of bases or amino acids.
_RESIDUES = rb"(?:[ACGTUNacgtun-]{4,}|[A-Z*-]{10,}|[a-z*-]{30,})"
_EVIDENT_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:>[^\r\n]*[\r\n]+%b *(?:[\r\n]|\Z)|@.*\n%b\r?\n\+)"
    % ((_RESIDUES,) * 2)
)
_FIRST_MARK = re.compile(rb"(?:\xef\xbb\xbf)?\s*[>;#@]")


def holds_sequences(file: File, content: bytes) -> bool:
    """Whether to read this file as FASTA or FASTQ. One that only looks so gets a warning."""
    if file.suffix in (".fasta", ".fastq"):
        return True
    if _FASTA_SUFFIX.fullmatch(file.suffix) or _FASTQ_SUFFIX.fullmatch(file.suffix):
        # .fa is also Persian text, and a name may hide an encoding other than UTF-8.
        return bool(_FIRST_MARK.match(content[:4096].lstrip(b"\xff\xfe").replace(b"\0", b"")))
    is_evident = bool(_EVIDENT_START.match(content))
    if is_evident and file.suffix:
        advice = "for its sequences alone, end its name with .fasta or .fastq"
        warnings.warn(f"{file} is read as plain text, titles included: {advice}", stacklevel=2)
    return is_evident and not file.suffix


def sequence_records(file: File, text: str, keep_case: bool) -> Iterator[Record]:
    """Each sequence, without its line breaks, and in upper case unless `keep_case`."""
    for title, residues in _titled_sequences(file, text):
        name = next(iter(title.split()), None)
        if stray := _NOT_A_RESIDUE.search(residues):
            raise InputError(
                f"{file}: the sequence {name!r:.60} holds {stray[0]!r}, which is no base or amino "
                "acid: remove it, or end the file's name with .txt to read it as plain text"
            )
        residues = residues if keep_case else residues.upper()
        yield Record(str(file), None, residues, name, file.label, is_sequence=True)


def _titled_sequences(file: File, text: str) -> Iterator[tuple[str, str]]:
    from Bio.SeqIO.FastaIO import SimpleFastaParser
    from Bio.SeqIO.QualityIO import FastqGeneralIterator

    text = io.StringIO(text, newline=None).read().lstrip()
    if text.startswith("@"):
        try:
            yield from (read[:2] for read in FastqGeneralIterator(io.StringIO(text)))
        except ValueError as error:
            raise InputError(f"{file} is not valid FASTQ: {error!s:.200}") from None
        return
    # Files that were joined keep their byte-order marks.
    text = _COMMENT.sub("", text.replace("\ufeff", "")).lstrip()
    if text and not text.startswith(">"):  # the parser would skip it in silence
        raise InputError(f"{file} is not FASTA: it must begin with a title line, such as >name")
    yield from SimpleFastaParser(io.StringIO(text))
