"""Compiled array code, with no I/O.

A kernel calls only kernels of its own file: numba's cache would not notice a change in another.
"""
