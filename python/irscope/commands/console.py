"""Speaking to the user, and to the native program."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from ..errors import Error


def printable(text: str) -> str:
    """A name from a file, or a runtime's message about one, cannot drive the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else c.encode("unicode_escape").decode() for c in text)


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def remark(kind: str, text: str) -> None:
    print(f"irscope: {kind}: {printable(text)}", file=sys.stderr, flush=True)


def time_text(seconds: float) -> str:
    unit, size = ("s", 1.0) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{seconds / size:.{3 if seconds / size < 999.5 else 4}g} {unit}"


def native(*words: str | Path, quiet: bool = False) -> tuple[int, str]:
    """Returns the exit status and the output. A status of 2 with an answer means that it cannot tell."""
    program = os.environ.get("IRSCOPE_PROGRAM", "irscope")
    done = subprocess.run(
        [program, *words], capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    cannot_tell = done.returncode == 2 and done.stdout and "irscope: error: " not in done.stderr
    if done.returncode not in (0, 1) and not cannot_tell:
        raise Error(done.stderr.strip().removeprefix("irscope: ").removeprefix("error: "))
    if not quiet or cannot_tell:
        sys.stderr.write(done.stderr)
    return done.returncode, done.stdout


def ask_native(*words: str | Path) -> dict[str, Any]:
    answer: dict[str, Any] = json.loads(native(*words, "--json", quiet=True)[1])
    return answer
