"""What the editors of all formats have in common."""

import abc
from collections.abc import Callable, Iterable
from typing import Any

import numpy

from ...errors import Error
from ..variants import SMALL_DIM

Change = Callable[[Any], Any]


class Editor(abc.ABC):
    def __init__(self, text: str) -> None:
        self.text = text

    def spelled(self) -> str:
        return self.text

    @abc.abstractmethod
    def change_tensors(self, change: Change) -> None:
        """Applies it to each tensor of several elements that the text holds. Raises Error."""

    @abc.abstractmethod
    def shrink(self, size: int) -> None:
        """Makes each dim of that size small, in the types. The result need not be valid. Raises Error."""

    @abc.abstractmethod
    def remove_names(self) -> dict[str, str]:
        """Numbers the names, and drops the source lines. Returns the new name of each input that has one."""


class Numbering(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return self.setdefault(name, f"v{len(self)}")


def small_dims(dims: Iterable[int], size: int) -> list[int]:
    return [SMALL_DIM if dim == size else dim for dim in dims]


def numpy_dtype(name: str) -> Any:
    if name not in numpy.sctypeDict or numpy.dtype(name).kind not in "fiub":
        raise Error(f"irscope cannot replace a stored tensor of {name}")
    return numpy.dtype(name)
