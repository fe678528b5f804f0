"""Keep the process as small as its arrays."""

import ctypes
import platform

LARGE = 5_000_000  # pointers; with fewer, fetching the memory anew costs more than it is worth


def give_back_free_memory(pointers: int) -> None:
    """The GNU C library keeps freed arrays of up to 32 MB, which can add a tenth to a peak."""
    if pointers > LARGE and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
