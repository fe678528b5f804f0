"""What is dropped: stop words before the solve, and rare or common strings after it."""

from collections.abc import Set
from dataclasses import replace
from itertools import compress
from numbers import Integral, Real

import numpy as np

from ..core.corpus import Corpus
from ..core.tokenizer import Token
from ..errors import InputError


def without_tokens(corpus: Corpus, unwanted: Set[Token]) -> Corpus:
    """The corpus with these tokens taken out, so that their neighbours meet."""
    is_kept = np.array([token not in unwanted for token in corpus.vocabulary], dtype=bool)
    if is_kept.all():
        return corpus
    stays = is_kept[corpus.codes]
    return replace(
        corpus,
        vocabulary=tuple(compress(corpus.vocabulary, is_kept)),
        codes=(np.cumsum(is_kept, dtype=np.int32) - 1)[corpus.codes[stays]],
        offsets=np.append(0, np.cumsum(stays))[corpus.offsets],
    )


def document_range(min_df: float, max_df: float, documents: int) -> tuple[float, float]:
    """Both limits as numbers of documents. An integer is one already, and a float is a share."""

    def limit(value: float, name: str) -> float:
        if isinstance(value, Integral) and int(value) >= 1:
            return value
        if isinstance(value, Real) and not isinstance(value, Integral) and 0 <= float(value) <= 1:
            return value * documents
        raise InputError(
            f"{name} must be a count of at least 1 or a share from 0.0 to 1.0, not {value!r:.60}"
        )

    least, most = limit(min_df, "min_df"), limit(max_df, "max_df")
    if most < least:
        raise InputError(f"max_df allows {most:g} documents, fewer than the {least:g} of min_df")
    return least, most
