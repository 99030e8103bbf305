"""Saves and loads tensors as a folder of npy files that `irscope compare` can read. Nothing is pickled."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Dict, Iterator
from urllib.parse import quote, unquote

import numpy

Array = Any
Tensors = Dict[str, Array]

LONGEST_FILE_NAME = 240
NARROW_FLOATS = ("bfloat16", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz")


def file_of(name: str) -> str:
    """Returns a tensor's percent-encoded file name. A name that is too long is split at its slashes."""
    quoted = quote(name, safe="")
    if len(quoted) > LONGEST_FILE_NAME:
        middle = quoted[3:-3].replace("%2F", "/").replace("//", "/%2F").replace("/.", "/%2E")
        quoted = quoted[:3] + middle + quoted[-3:]
    return ("%2E" + quoted[1:] if quoted.startswith(".") else quoted) + ".npy"


def as_narrow_float(name: str, bits: Array) -> Array:
    """Views the bits as a structured dtype whose one field is called `name`, as npy lacks narrow floats."""
    return bits.view([(name, f"u{bits.dtype.itemsize}")])


def text_bytes(texts: Array) -> Array:
    """Encodes strings as UTF-8 along a new last dim, padded with 0xFF, which never occurs in UTF-8."""
    encoded = [
        text if isinstance(text, bytes) else text.encode("utf-8", "surrogatepass") for text in texts.flat
    ]
    width = max(map(len, encoded), default=0)
    joined = b"".join(text.ljust(width, b"\xff") for text in encoded)
    return numpy.array(bytearray(joined), "uint8").reshape(*texts.shape, width)


def parts_of(name: str, value: object) -> Iterator[tuple[str, Array | None]]:
    """Flattens a value into named numeric arrays. Yields None for a part that cannot be such an array."""
    if isinstance(value, dict):
        keys = sorted(value)
        yield from parts_of(f"{name}[keys]", numpy.array(keys))
        values = [value[key] for key in keys]
        yield from parts_of(
            f"{name}[values]", numpy.array(values) if all(map(numpy.isscalar, values)) else values
        )
    elif value is None or isinstance(value, (list, tuple)):
        yield f"{name}[length]", numpy.array(len(value or ()), "int64")
        for index, item in enumerate(value or ()):
            yield from parts_of(f"{name}[{index}]", item)
    elif isinstance(value, (numpy.ndarray, numpy.generic, int, float, str, bytes)):
        array = numpy.asarray(value)
        if array.dtype.kind in "OSU":
            is_text = all(isinstance(item, (str, bytes)) for item in array.flat)
            yield f"{name}[utf8]", text_bytes(array) if is_text else None
        else:
            yield name, array
    else:
        yield name, None


def storable(array: Array) -> Array:
    if array.dtype.name in NARROW_FLOATS:
        return as_narrow_float(array.dtype.name, array)
    is_numpy_own = array.dtype.names or array.dtype.type.__module__ == "numpy"
    return array if is_numpy_own else array.astype("float32")


def save(tensors: Tensors, folder: Path) -> list[str]:
    """Saves sequences, maps and strings in parts. Returns the names of what could not be saved."""
    folder.mkdir(parents=True, exist_ok=True)
    unsaved = []
    for whole, value in tensors.items():
        for name, array in parts_of(whole, value):
            if array is None:
                unsaved.append(name)
                continue
            path = folder / file_of(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            numpy.save(path, storable(array), allow_pickle=False)
    return unsaved


def numbers_of(array: Array) -> Array:
    """Converts the array to a dtype that NumPy can compute with."""
    if array.dtype.names == ("bfloat16",):
        return (array["bfloat16"].astype("uint32") << 16).view("float32")
    return array if array.dtype.type.__module__ == "numpy" else array.astype("float32")


def paths_in(folder: Path) -> dict[str, Path]:
    return {unquote(path.relative_to(folder).as_posix()[:-4]): path for path in sorted(folder.rglob("*.npy"))}


def load_file(path: Path) -> Array:
    return numpy.load(path, allow_pickle=False)


def load(folder: Path) -> Tensors:
    return {name: load_file(path) for name, path in paths_in(folder).items()}
