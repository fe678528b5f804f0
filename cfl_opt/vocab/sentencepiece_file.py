"""A SentencePiece `.model`, as Llama 2, Mistral and Gemma have one."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from ..errors import InputError
from .no_bound import NoBoundError
from .splitting import MARK, Step, split
from .subject import LOSES_TEXT, Subject, library_named, piece_bytes

# The library shows no settings, but each of its normalisers changes something in this text.
_TRIAL = " A  b\tｃ\ne\u0301é "


class SentencePieceModel(Subject):
    """Its control symbols, such as `<s>`, are never found in text."""

    def __init__(self, content: bytes, name: str) -> None:
        try:
            self._model = library_named("sentencepiece").SentencePieceProcessor(model_proto=content)
        except (RuntimeError, OSError):
            raise InputError(f"{name} is a damaged SentencePiece model, or none") from None
        self.size = len(self._model)
        self._has_prefix = self._model.normalize("a").startswith(MARK)

    def entries(self) -> dict[int, bytes]:
        model = self._model
        ids = (n for n in range(self.size) if not (model.is_control(n) or model.is_unknown(n)))
        return {number: piece_bytes(model.id_to_piece(number), True) for number in ids}

    def encode(self, texts: Sequence[str]) -> Iterator[list[int]]:
        return map(self._model.encode, texts)

    def encode_words(self, words: Sequence[str]) -> Iterator[list[int]]:
        if not self._has_prefix:
            return self.encode(words)
        # Every word then begins with a mark, which the library puts back unless nothing is left.
        lone_mark = [self._model.piece_to_id(MARK)]
        return (ids or lone_mark for ids in self.encode([word[1:] for word in words]))

    def library_steps(self) -> list[Step]:
        if not any(map(self._model.is_byte, range(self.size))):
            raise NoBoundError(LOSES_TEXT)
        steps = [Step("mark")] + [Step("prefix", MARK)] * self._has_prefix
        if self.library_words([_TRIAL], ()) != split(steps, [_TRIAL]).counts:
            raise NoBoundError("its normaliser changes the text before it is encoded")
        return steps

    def library_words(self, texts: Sequence[str], expected: Collection[str]) -> Counter[str]:
        return Counter(filter(None, map(self._model.normalize, texts)))
