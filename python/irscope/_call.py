"""Spells a call as a command line, and runs that in this process."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .errors import Error, InputWarning

Shapes = Mapping[str, Sequence[int]]


def flags(options: Mapping[str, object]) -> list[str]:
    """`min_time=1` is `--min-time=1`, True is the bare flag, a list repeats it, and None leaves it out."""
    words = []
    for key, given in options.items():
        flag = "--" + key.replace("_", "-")
        if key == "shapes" and isinstance(given, Mapping):
            words += [
                f"--shape={name}={'x'.join(map(str, dims)) or 'scalar'}" for name, dims in given.items()
            ]
        elif given is True:
            words.append(flag)
        elif given is not None and given is not False:
            values = given if isinstance(given, list | tuple) else [given]
            words += [flag, *map(str, values)] if key == "compare" else [f"{flag}={it}" for it in values]
    return words


def encoded(words: Iterable[str]) -> list[bytes]:
    return [os.fsencode(word) for word in words]


def call(command: str, operands: Sequence[str], options: Mapping[str, object]) -> tuple[str, list[str]]:
    """Returns the output and the notes. Warnings become Python's."""
    from . import _core  # Not at the top: the commands in this package run from a checkout without it.

    status, out, err = _core.run(encoded([command, *flags(options), "--", *operands]))
    remarks: dict[str, list[str]] = {"note": [], "warning": [], "error": []}
    for line in err.split("\n")[:-1]:
        _, kind, text = line.split(": ", 2)
        remarks[kind].append(text)
    # A comparison that cannot tell has an answer all the same, which says so.
    if status == 2 and (remarks["error"] or command != "compare" or not out):
        raise Error("; ".join(remarks["error"] or remarks["warning"]))
    for text in remarks["warning"]:
        warnings.warn(text, InputWarning, stacklevel=4)
    return out, remarks["note"]


def ask(command: str, operands: Sequence[str], options: Mapping[str, object]) -> dict[str, Any]:
    out, notes = call(command, operands, {**options, "json": True})
    answer: dict[str, Any] = json.loads(out)
    return {**answer, "notes": notes}
