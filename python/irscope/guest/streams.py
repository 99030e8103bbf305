"""Sends what native code prints into a file."""

from __future__ import annotations

import contextlib
import ctypes
import os
import sys
import tempfile
from pathlib import Path
from typing import Callable, Iterator


@contextlib.contextmanager
def redirected(descriptor: int, path: Path) -> Iterator[None]:
    """Appends standard output or standard error to the file, including what C and C++ code prints."""
    flush = ctypes.CDLL(None).fflush
    sys.stdout.flush()
    flush(None)
    saved = os.dup(descriptor)
    with path.open("ab") as log:
        os.dup2(log.fileno(), descriptor)
    try:
        yield
    finally:
        flush(None)
        os.dup2(saved, descriptor)
        os.close(saved)


def logged_by(action: Callable[[], object]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "log")
        with redirected(1, log), redirected(2, log):
            action()
        return log.read_text("utf-8", "replace")
