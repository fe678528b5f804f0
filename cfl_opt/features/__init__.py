"""Dictionaries as features. Only the vectorizer needs scikit-learn, so it loads on first use."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .vectorizer import CFLVectorizer as CFLVectorizer


def __getattr__(name: str) -> Any:
    if name != "CFLVectorizer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if find_spec("sklearn") is None:
        raise ImportError("CFLVectorizer needs scikit-learn: pip install 'cfl-opt[learn]'")
    from .vectorizer import CFLVectorizer

    return CFLVectorizer
