"""A folder of npy files, each named as `irscope compare` reads it. Nothing is pickled."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Dict
from urllib.parse import quote, unquote

import numpy

Array = Any
Tensors = Dict[str, Array]

LONGEST_FILE_NAME = 240


def file_of(name: str) -> str:
    """A name that is too long for one file goes into folders at its slashes."""
    whole = quote(name, safe="")
    if len(whole) > LONGEST_FILE_NAME:
        whole = (
            whole[:3]
            + whole[3:-3].replace("%2F", "/").replace("//", "/%2F").replace("/.", "/%2E")
            + whole[-3:]
        )
    return ("%2E" + whole[1:] if whole.startswith(".") else whole) + ".npy"


def save(tensors: Tensors, folder: Path) -> None:
    """Leaves out what is no array of numbers. A float that NumPy lacks is widened."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, tensor in tensors.items():
        if not isinstance(tensor, (numpy.ndarray, numpy.generic)) or tensor.dtype.kind in "OSU":
            continue
        path = folder / file_of(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        numpy.save(
            path, tensor if tensor.dtype.isbuiltin == 1 else tensor.astype("float32"), allow_pickle=False
        )


def load(folder: Path) -> Tensors:
    return {
        unquote(path.relative_to(folder).as_posix()[:-4]): numpy.load(path, allow_pickle=False)
        for path in sorted(folder.rglob("*.npy"))
    }
