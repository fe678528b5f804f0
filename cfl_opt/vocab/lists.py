"""The strings that a user requires among the entries, or forbids."""

import warnings
from collections.abc import Sequence
from contextlib import suppress

from .._support.trie import Trie
from ..core.corpus import Corpus
from ..core.problem import Problem
from ..core.rules import Strings, to_strings
from ..errors import InputError
from .splitting import Step, split


class Lists:
    """Both lists as bytes, checked as far as they can be before the text is read."""

    def __init__(self, require: Strings, forbid: Strings, budget: int, for_export: bool) -> None:
        self.required = [entry for entry in _to_bytes(require, "require") if len(entry) > 1]
        self.forbidden = _to_bytes(forbid, "forbid")
        if len(self.required) > budget:
            raise InputError(
                f"{len(self.required):,} entries are required, but the size has room for {budget:,}"
            )
        for entry in self.forbidden:
            if len(entry) == 1:
                raise InputError(f"cannot forbid {_shown(entry)}: every single byte has an id")
        for entry in sorted({*self.required} & {*self.forbidden}):
            raise InputError(f"{_shown(entry)} is both required and forbidden")
        for entry in self.required if for_export else ():
            if entry.decode(errors="ignore").encode() != entry:
                raise InputError(f"cannot export {_shown(entry)}: it is not whole characters")

    def applied_to(
        self, problem: Problem, steps: Sequence[Step]
    ) -> tuple[Problem, tuple[bytes, ...]]:
        """`problem` under the lists, and the required entries that its text lacks.

        A problem cannot require those, so each just takes a place from the budget.
        """
        absent = _absent(self.required, problem.corpus)
        for entry in absent:
            with suppress(UnicodeDecodeError):
                if split(steps, [text := entry.decode()]).counts != {text: 1}:
                    raise InputError(
                        f"the required entry {_shown(entry)} could never be a token: the pattern "
                        "or a special token cuts it. Require its parts, or make it a special token"
                    )
        _warn_of_absent(absent, "required", "Each has an id all the same")
        _warn_of_absent(
            _absent(self.forbidden, problem.corpus), "forbidden", "That changes nothing"
        )
        ruled = problem.replace(
            require={*self.required} - {*absent},
            forbid=self.forbidden,
            max_strings=(problem.max_strings or 0) - len(absent),
        )
        return ruled, tuple(absent)


def _to_bytes(entries: Strings, rule: str) -> list[bytes]:
    strings = to_strings(Corpus.from_texts([], "byte"), entries, rule)
    try:
        return [bytes(string) for string in strings]  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise InputError(f"a string in {rule} must be text, or numbers from 0 to 255") from None


def _absent(entries: Sequence[bytes], corpus: Corpus) -> list[bytes]:
    found = {n for _, _, strings in Trie(entries).occurrences(corpus) for n in strings.tolist()}
    return [entry for number, entry in enumerate(entries) if number not in found]


def _warn_of_absent(absent: Sequence[bytes], kind: str, consequence: str) -> None:
    if absent:
        more = f" and {len(absent) - 3:,} more" * (len(absent) > 3)
        names = ", ".join(map(_shown, absent[:3])) + more
        warnings.warn(f"no word of the text has the {kind} {names}. {consequence}", stacklevel=4)


def _shown(entry: bytes) -> str:
    return f"{entry.decode(errors='backslashreplace')[:40]!r}"
