"""FSST, the string compressor of databases, as a problem: write a file, or audit one."""

from .auditing import Audit, audit
from .training import Compressed, train

__all__ = ["Audit", "Compressed", "audit", "train"]
