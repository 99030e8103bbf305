"""The interface of an adapter, which is a module named on_<runtime>.

An adapter has VERSION, a class Model that is a Runtime, and for `irscope bench` a function `operator(name,
text, inputs, settings)`, which returns one function that runs the operator and one that returns its result.

For `irscope bisect`, a Model may have `passes()`, which lists in order those that can be switched off, and
`isolate(feed, result, given, folder)`. That writes a model which computes the tensor `result` of a dump from
those among `given`, and returns it with the tensor for each of its inputs.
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
    threads: int = 0  # 0 lets the runtime choose.
    level: int | None = None  # The optimisation level, from 0 to 3.
    options: dict[str, Any] = field(default_factory=dict)
    passes_off: list[str] = field(default_factory=list)

    @property
    def device_kind(self) -> str:
        return self.device.rstrip("0123456789:")

    @property
    def device_number(self) -> int:
        return int(self.device[len(self.device_kind) :].strip(":").split(":")[0] or 0)


class Runtime(Protocol):
    def inputs(self) -> list[dict[str, Any]]:
        """Returns each input's name, dtype and shape. A dynamic dim is None or its symbol.

        A dtype or a shape that the runtime does not know is None. Under "example", an input may have the path
        of an npy file to use in place of random values.
        """

    def files(self) -> list[Path]:
        """Returns the other files that the model needs, such as its weights."""

    def prepare(self, feed: Tensors) -> Run:
        """Resets the model's random ops, and returns a function that runs it and waits for the device."""

    def outputs(self) -> Tensors:
        """Returns the outputs of the last run, in order."""

    def profile(self, feed: Tensors, path: Path, count: int) -> None: ...

    def dump(self, feed: Tensors, folder: Path, graph: Path) -> Path:
        """Writes every tensor into the folder, and the graph that made them to `graph` with a suffix."""


def normalised_dim(dim: Any) -> Any:
    return dim if isinstance(dim, str) or (dim is not None and dim >= 0) else None


def input_spec(name: str, dtype: object, shape: Any) -> dict[str, Any]:
    dims = None if shape is None else [normalised_dim(dim) for dim in shape]
    return {"name": name, "dtype": None if dtype is None else str(dtype), "shape": dims}


def operator_of(compute: Callable[[], Any], to_array: Callable[[Any], Array]) -> Operator:
    return compute, lambda: to_array(compute())
