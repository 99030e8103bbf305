"""Calls the native library of src/python/library.cc. ctypes releases the GIL during each call."""

from __future__ import annotations

import atexit
import ctypes
import functools
import json
import os
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import Error


class _Argument(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("text", ctypes.c_char_p),
        ("compilation", ctypes.c_void_p),
        ("stage", ctypes.c_int64),
    )


class _Bytes(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("size", ctypes.c_size_t))

    def copy(self) -> bytes:
        return bytes((ctypes.c_char * self.size).from_address(self.data)) if self.size else b""


class _Reply(ctypes.Structure):
    _fields_ = (
        *((name, _Bytes) for name in ("error", "json", "diagnostics", "extra")),
        ("handle", ctypes.c_void_p),
        ("storage", ctypes.c_void_p),
    )


def _library_path() -> str:
    """The library lies in the installation's prefix, where the program finds it too.

    In a checkout, the program names the library that was built with it.
    """
    if named := os.environ.get("IRSCOPE_LIBRARY"):
        return named
    for folder in Path(__file__).absolute().parents:
        if (path := folder / "libexec/irscope/libirscope.so").exists():
            return str(path)
    raise Error("irscope's library, libexec/irscope/libirscope.so, is missing; install the package again")


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(_library_path())
    text, pointer, size = ctypes.c_char_p, ctypes.c_void_p, ctypes.c_size_t
    library.irscope_ask.argtypes = [text, pointer, size, ctypes.c_bool, pointer]
    library.irscope_call.argtypes = [pointer, text, size, text, pointer]
    library.irscope_release.argtypes = [pointer]
    os.register_at_fork(before=library.irscope_wait)
    atexit.register(library.irscope_wait)
    return library


@dataclass
class Argument:
    """One value of one option: text, or an open compilation with perhaps one of its stages."""

    name: str
    value: str | Handle | None
    """None resets the option to its default."""
    stage: int = -1


class Fields(Mapping[str, Any]):
    """The JSON of an answer. A key is parsed when it is first read, since most callers skip the rows."""

    def __init__(self, written: bytes) -> None:
        parts = written.split(b"\0")
        self._values: dict[str, Any] = dict(zip(map(bytes.decode, parts[:-1:2]), parts[1::2], strict=True))

    def __getitem__(self, key: str) -> Any:
        value = self._values[key]
        if isinstance(value, bytes):
            value = self._values[key] = json.loads(value)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


@dataclass
class Reply:
    json: Any
    """For a question, it is a Fields."""
    diagnostics: list[dict[str, str]]
    extra: bytes
    """The answer as text, or a tensor's elements."""
    handle: Handle | None


class Handle:
    """An open compilation, a graph or a server. It lives until `release`, or until nothing refers to it."""

    def __init__(self, pointer: int) -> None:
        self.pointer = pointer
        self.release = weakref.finalize(self, _library().irscope_release, pointer)
        self.release.atexit = False

    def call(self, method: str, number: int = 0, text: str = "") -> Reply:
        reply = _Reply()
        _library().irscope_call(self.pointer, method.encode(), number, _encoded(text), ctypes.byref(reply))
        return _taken(reply, json.loads)


def _encoded(text: str) -> bytes:
    if "\0" in text:
        raise ValueError("embedded null character")
    return os.fsencode(text)


def _taken(reply: _Reply, parse: Callable[[bytes], Any]) -> Reply:
    try:
        if reply.error.size:
            raise Error(reply.error.copy().decode())
        diagnostics = json.loads(reply.diagnostics.copy()) if reply.diagnostics.size else []
        handle = Handle(reply.handle) if reply.handle else None
        return Reply(parse(reply.json.copy()), diagnostics, reply.extra.copy(), handle)
    finally:
        _library().irscope_release(reply.storage)


def ask(question: str, arguments: Sequence[Argument], *, with_text: bool = False) -> Reply:
    """Raises Error."""
    array = (_Argument * len(arguments))()
    for slot, argument in zip(array, arguments, strict=True):
        slot.name, slot.stage = argument.name.encode(), argument.stage
        if isinstance(argument.value, Handle):
            slot.compilation = argument.value.pointer
        elif argument.value is not None:
            slot.text = _encoded(argument.value)
    reply = _Reply()
    _library().irscope_ask(question.encode(), array, len(array), with_text, ctypes.byref(reply))
    return _taken(reply, Fields)


def arguments_of(keywords: dict[str, Any]) -> list[Argument]:
    """Gives an argument for each value of each keyword. None stands for an option that is not given."""
    arguments = []
    for keyword, given in keywords.items():
        name = keyword.rstrip("_").replace("_", "-")
        if given is None:
            continue
        if name == "shapes":
            name = "shape"
            given = [f"{key}={'x'.join(map(str, dims)) or 'scalar'}" for key, dims in given.items()]
        values = given if isinstance(given, list | tuple) else [given]
        if given is False or not values:
            arguments.append(Argument(name, None))
            continue
        for value in values:
            arguments.append(
                Argument(name, os.fsdecode(value) if isinstance(value, os.PathLike) else str(value))
            )
    return arguments
