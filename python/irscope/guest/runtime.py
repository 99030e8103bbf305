"""What an adapter, a module named on_<runtime>, has to offer.

It has VERSION, a class Model that is a Runtime, and for `irscope bench` a function `operator(name, text,
inputs, settings)`, which returns one function that runs the operator and one that gives its result.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Protocol, Tuple

from .arrays import Array as Array
from .arrays import Tensors as Tensors

Run = Callable[[], object]
Operator = Tuple[Run, Callable[[], Array]]


@dataclass
class Settings:
    device: str = "cpu"
    threads: int = 0  # The runtime's own choice.
    level: int | None = None  # Of optimisation, from 0 to 3.
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def device_kind(self) -> str:
        return self.device.rstrip("0123456789:")

    @property
    def device_number(self) -> int:
        return int(self.device[len(self.device_kind) :].strip(":").split(":")[0] or 0)


class Runtime(Protocol):
    def inputs(self) -> list[dict[str, Any]]:
        """Each has a name, a dtype and a shape, in which an open dim is None or its symbol.

        A dtype or a shape that the runtime does not know is None.
        """

    def files(self) -> list[Path]:
        """Those that the model needs beside its own."""

    def prepare(self, feed: Tensors) -> Run:
        """Returns what is timed, which waits for the device. The model's random ops start over."""

    def outputs(self) -> Tensors:
        """Of the last run, in order."""

    def profile(self, feed: Tensors, path: Path, count: int) -> None: ...

    def dump(self, feed: Tensors, folder: Path, graph: Path) -> Path:
        """Writes every tensor into the folder, and the graph that made them to `graph` with a suffix."""


def described(name: str, dtype: object, shape: Any) -> dict[str, Any]:
    dims = (
        None
        if shape is None
        else [it if isinstance(it, str) or (it is not None and it >= 0) else None for it in shape]
    )
    return {"name": name, "dtype": None if dtype is None else str(dtype), "shape": dims}


def operator_of(compute: Callable[[], Any], to_array: Callable[[Any], Array]) -> Operator:
    return compute, lambda: to_array(compute())
