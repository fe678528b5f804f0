"""Compiled array code, with no I/O. Callers own the arrays, so most kernels allocate nothing.

A kernel calls only kernels of its own file: numba's cache would not notice a change in another.
"""
