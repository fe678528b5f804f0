"""Split text into words as it arrives, with the same words wherever its chunks happen to end.

The steps form a chain. Each link is fed a piece of text in any number of chunks, is told where the
piece ends, and hands its own pieces to the next. The last link counts them.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import regex

from ..core.tokenizer import GPT2_PATTERN
from ..errors import InputError

# A pattern sees at least this many characters on either side of a word.
CONTEXT = 2**15
MARK = "▁"  # SentencePiece's sign for a space
_UNASSIGNED = "\u0378"
_LAST_ASCII = regex.compile(r"(?r)[\x00-\x7f]")
_ESCAPE = regex.compile(r"(?s)\\(?:[xuU]\{([0-9A-Fa-f]{1,8})\}|.)")

# The patterns of published tokenisers. Each means the same to `regex`, `tokenizers` and `tiktoken`,
# which `{1,3}+` would not.
_ENDING = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_NUMBER, _SIGNS = r"\p{N}{1,3}", r" ?[^\s\p{L}\p{N}]+"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_WORDS = rf"{_ENDING}|{_LEAD}\p{{L}}+|{_NUMBER}|{_SIGNS}[\r\n]*"
_CASED_WORDS = f"{_LEAD}{_UPPER}*{_LOWER}+{_ENDING}?|{_LEAD}{_UPPER}+{_LOWER}*{_ENDING}?"

NAMED: dict[str, str | None] = {
    **dict.fromkeys(["gpt2", "r50k", "p50k"], GPT2_PATTERN),
    **dict.fromkeys(["gpt4", "cl100k"], rf"{_WORDS}|\s++$|{_SPACES}"),
    **dict.fromkeys(["gpt4o", "o200k"], rf"{_CASED_WORDS}|{_NUMBER}|{_SIGNS}[\r\n/]*|{_SPACES}"),
    "llama3": f"{_WORDS}|{_SPACES}",
    "none": None,
}
NAMES = "gpt2, gpt4 (cl100k), gpt4o (o200k), llama3 and none"


class Step(NamedTuple):
    """One step of a tokeniser's way from text to words.

    `split` cuts before and after each match of `pattern`, and `matches` also drops the text between
    matches. `added` takes each match out as one token. In all three, `pattern` takes whatever
    `unknown` matches for unassigned.

    `nfc` normalises, and `mark` turns each space into ▁. `prefix` puts the text `pattern` before
    each piece. `space` does so unless the piece begins with it, and `first_space` only to a piece
    that also begins its document.
    """

    kind: Literal["split", "matches", "added", "nfc", "mark", "prefix", "space", "first_space"]
    pattern: str = ""
    unknown: str = ""


def any_of(texts: Iterable[str]) -> str:
    """A pattern for these literal texts, which prefers the longest."""
    return "|".join(map(regex.escape, sorted(texts, key=len, reverse=True)))


def plain_name(name: str) -> str:
    """`gpt4` for `GPT-4`, and `cl100k` for `cl100k_base`."""
    return regex.sub(r"[-_ ](base)?", "", name.lower())


def to_pattern(given: str | None) -> str | None:
    """The pattern of this name, or else the regular expression itself."""
    if given is not None and not (isinstance(given, str) and given):
        raise InputError(f"the pattern must be a name or a regular expression, not {given!r:.60}")
    return given and NAMED.get(plain_name(given), given)


def compiled(pattern: str) -> regex.Pattern[str]:
    r"""Tokenisers' libraries may name a character as `\x{4E00}`, which `regex` does not take."""
    spelt = _ESCAPE.sub(lambda found: rf"\U{found[1]:0>8}" if found[1] else found[0], pattern)
    try:
        return regex.compile(spelt)
    except (regex.error, RecursionError, ValueError) as error:
        raise InputError(f"the pattern is not a regular expression: {error}") from None


@dataclass
class Words:
    """A text as its distinct words. As the last link, it counts each piece `weight` times."""

    counts: Counter[str] = field(default_factory=Counter)
    added: int = 0  # the special tokens that were taken out
    dropped: str = ""  # a character that is in no word
    bytes: int = 0
    tokens: int = 0  # by a library's own count, if there was one
    sample: list[str] = field(default_factory=list)  # the first documents, or the first's beginning
    weight: int = 1  # these three are of the document that is being read
    is_document_new: bool = True
    chunks: list[str] = field(default_factory=list)

    def feed(self, chunk: str) -> None:
        self.chunks.append(chunk)

    def end(self) -> None:
        if word := "".join(self.chunks):
            self.counts[word] += self.weight
        self.chunks.clear()

    def take(self, pieces: Iterable[str]) -> None:
        if self.weight == 1:
            self.counts.update(filter(None, pieces))  # in C
        else:
            for word in filter(None, pieces):
                self.counts[word] += self.weight


def chain(steps: Sequence[Step], words: Words) -> "Link | Words":
    """The first link of a chain that leads through `steps` to `words`."""
    links = {"split": _Cutter, "matches": _Cutter, "added": _Cutter, "nfc": _Normaliser}
    link: Link | Words = words
    for step in reversed(steps):
        link = links.get(step.kind, _Marker)(step, link, words)
    return link


def split(steps: Sequence[Step], texts: Iterable[str]) -> Words:
    """The words of texts that are held whole."""
    words = Words()
    link = chain(steps, words)
    for text in texts:
        words.is_document_new = True
        link.take([text])
    return words


@dataclass
class Link:
    """A step at work."""

    step: Step
    following: "Link | Words"
    words: Words
    text: str = ""  # that is held back
    has_begun: bool = False

    def feed(self, chunk: str) -> None:
        """Take more of the current piece."""
        raise NotImplementedError

    def end(self) -> None:
        """End the current piece, which may be empty."""
        self.following.end()
        self.text, self.has_begun = "", False

    def take(self, pieces: Iterable[str]) -> None:
        """Take whole pieces."""
        for piece in pieces:
            self.feed(piece)
            self.end()


class _Cutter(Link):
    def __init__(self, step: Step, following: Link | Words, words: Words) -> None:
        super().__init__(step, following, words)
        self.pattern = compiled(step.pattern)
        self.unknown = regex.compile(step.unknown) if step.unknown else None
        self.start, self.enough = 0, 0  # text before `start` is only context

    def feed(self, chunk: str) -> None:
        self.text += chunk
        if len(self.text) > max(self.enough, 4 * CONTEXT):
            done = self._cut(len(self.text) - CONTEXT)
            self.start = min(done, CONTEXT)
            self.text = self.text[done - self.start :]
            self.enough = 2 * len(self.text)  # or one endless word would take quadratic time

    def end(self) -> None:
        if self.text:
            self._cut(len(self.text))
        super().end()
        self.start, self.enough = 0, 0

    def _cut(self, limit: int) -> int:
        """Hand on all that is settled before `limit`, and return where that ends."""
        text = seen = self.text
        if self.unknown and not text.isascii():
            seen = self.unknown.sub(_UNASSIGNED, text)
        if self.step.kind != "added" and not self.pattern.groups and seen == text:
            found, done = self.pattern.findall(text, self.start), len(text)
            if sum(map(len, found)) == done - self.start:  # the usual case: nothing lies between
                while found and done > limit:
                    done -= len(found.pop())
                if found:
                    self.following.end()
                    self.following.take(found)
                return done

        done = self.start
        for match in self.pattern.finditer(seen, done):
            low, high = match.span()
            if high > limit:
                limit = min(limit, low)
                break
            self._between(text[done:low])
            self.following.end()
            if self.step.kind == "added":
                self.words.added += self.words.weight
                self.words.is_document_new = False
            else:
                self.following.take([text[low:high]])
            done = high
        self._between(text[done:limit])
        return max(done, limit)

    def _between(self, text: str) -> None:
        if self.step.kind == "matches":
            self.words.dropped = self.words.dropped or text[:1]
        else:
            self.following.feed(text)


class _Normaliser(Link):
    def feed(self, chunk: str) -> None:
        # No ASCII character combines with what stands before it.
        if last := _LAST_ASCII.search(chunk):
            self.following.feed(unicodedata.normalize("NFC", self.text + chunk[: last.start()]))
            self.text, chunk = "", chunk[last.start() :]
        self.text += chunk

    def end(self) -> None:
        self.following.feed(unicodedata.normalize("NFC", self.text))
        super().end()


class _Marker(Link):
    """Marks spaces, or puts a prefix before a piece."""

    def feed(self, chunk: str) -> None:
        kind, prefix, _ = self.step
        if kind == "mark":
            chunk = chunk.replace(" ", MARK)
        elif chunk and not self.has_begun:
            is_lacking = kind == "prefix" or not chunk.startswith(prefix)
            if is_lacking and (kind != "first_space" or self.words.is_document_new):
                chunk = prefix + chunk
            self.has_begun = True
            if kind == "first_space":
                self.words.is_document_new = False
        self.following.feed(chunk)
