"""A language model's vocabulary as a problem with rules: train one, or audit a tokeniser's."""

from .auditing import Audit, audit
from .no_bound import NoBoundError
from .streams import Files
from .training import Vocabulary, train

__all__ = ["Audit", "Files", "NoBoundError", "Vocabulary", "audit", "train"]
