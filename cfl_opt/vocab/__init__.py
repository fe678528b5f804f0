"""A language model's vocabulary as a problem with rules: train one, or audit a tokeniser's."""

from ..reading import Files
from .auditing import Audit, audit
from .subject import NoBoundError
from .training import Vocabulary, train

__all__ = ["Audit", "Files", "NoBoundError", "Vocabulary", "audit", "train"]
