"""Compiled array code, with no I/O. Callers own the arrays, so most kernels allocate nothing."""
