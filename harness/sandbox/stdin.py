"""A run's input: a file, not a pipe, so that seeking and /dev/stdin work."""

import fcntl
import os
import sys

_CLOSE_ON_EXEC_AND_SEALABLE = 3
_ADD_SEALS, _EVERY_SEAL = 1033, 0b1111


def as_stdin(data: bytes) -> int:
    descriptor = _in_memory() if sys.platform == "linux" else _on_disk()
    written = 0
    while written < len(data):
        written += os.pwrite(descriptor, memoryview(data)[written:], written)
    if sys.platform == "linux":
        fcntl.fcntl(descriptor, _ADD_SEALS, _EVERY_SEAL)
    return descriptor


def _in_memory() -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create("stdin", _CLOSE_ON_EXEC_AND_SEALABLE)
    import ctypes  # conda's Python is built for a C library too old to have it

    library = ctypes.CDLL(None, use_errno=True)
    descriptor: int = library.memfd_create(b"stdin", _CLOSE_ON_EXEC_AND_SEALABLE)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


def _on_disk() -> int:
    import tempfile

    descriptor, path = tempfile.mkstemp(prefix="golf-")
    os.unlink(path)
    return descriptor
