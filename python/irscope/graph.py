"""Stages, ops and values to walk."""

from __future__ import annotations

import os
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, overload

from . import _live
from ._call import Shapes, encoded, flags
from .errors import InputWarning

if TYPE_CHECKING:
    import numpy.typing

    from . import _core

Source = object
"""A path, a Compilation, a Stage, or a live ONNX ModelProto, TVM IRModule or Paddle Program."""


class Compilation:
    """The stages of a file, a log, a folder or an archive, in order.

    Each is read when it is first looked into.
    """

    def __init__(self, sources: Sequence[Source], options: dict[str, object]) -> None:
        from . import _core

        self._sources = sources  # Keeps alive the files of those that are themselves live objects.
        self.paths = [self._path_of(source) for source in sources]
        self.options = options
        self._core = _core.Compilation(encoded(["view", *flags(options), "--", *self.paths]))
        self.notes: list[str] = self._core.notes()
        self.stages = [Stage(self, index, *facts) for index, facts in enumerate(self._core.stages())]

    def _path_of(self, source: Source) -> str:
        if isinstance(source, str | os.PathLike):
            return os.fsdecode(source)
        if isinstance(source, Stage | Compilation):
            return source.address
        folder = tempfile.mkdtemp(prefix="irscope-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return str(_live.save(source, Path(folder)))

    @property
    def address(self) -> str:
        """As a command takes it."""
        if len(self.paths) > 1:
            raise ValueError("a compilation of several paths has no single address")
        return self.paths[0]

    @property
    def last(self) -> Stage:
        """The one that a command takes if none is named."""
        return self.stages[self._core.last()]

    @overload
    def __getitem__(self, stage: SupportsIndex | str) -> Stage: ...

    @overload
    def __getitem__(self, stage: slice) -> list[Stage]: ...

    def __getitem__(self, stage: SupportsIndex | str | slice) -> Stage | list[Stage]:
        """By index, or by the number or the name in its file's name."""
        return self.stages[self._core.find(stage) if isinstance(stage, str) else stage]

    def __len__(self) -> int:
        return len(self.stages)

    def __iter__(self) -> Iterator[Stage]:
        return iter(self.stages)

    def __repr__(self) -> str:
        return f"<Compilation {', '.join(self.paths)}: {len(self)} stages>"

    def _repr_svg_(self) -> str:
        return self.last._repr_svg_()


@dataclass(eq=False)
class Stage:
    """One graph."""

    compilation: Compilation = field(repr=False)
    index: int
    name: str
    number: str
    path: str

    @cached_property
    def _graph(self) -> _core.Graph:
        return self.compilation._core.read(self.index)

    @cached_property
    def _facts(self) -> dict[str, Any]:
        facts = self._graph.facts()
        if facts["partial"]:
            warnings.warn(f"the graph is partial: {facts['warnings'][0]}", InputWarning, stacklevel=4)
        return facts

    @property
    def address(self) -> str:
        """As a command takes it."""
        paths = self.compilation.paths
        if len(paths) > 1 and len(paths) == len(self.compilation):
            return paths[self.index]
        path = self.compilation.address
        is_whole = os.path.exists(path)
        return (
            path
            if is_whole and len(self.compilation) == 1
            else f"{path if is_whole else path.rpartition('@')[0]}@{self.index}"
        )

    @property
    def format(self) -> str:
        return str(self._facts["format"])

    @property
    def partial(self) -> bool:
        """Whether some of the graph could not be read."""
        return bool(self._facts["partial"])

    @property
    def warnings(self) -> list[str]:
        return list(self._facts["warnings"])

    @cached_property
    def ops(self) -> list[Op]:
        """Each op in the file once, at any depth, without syntax such as tuples."""
        return [Op(self, index) for index in self._facts["ops"]]

    @cached_property
    def values(self) -> list[Value]:
        return [Value(self, index) for index in range(self._facts["values"])]

    @property
    def inputs(self) -> list[Value]:
        return [Value(self, index) for index in self._facts["inputs"]]

    @property
    def outputs(self) -> list[Value]:
        return [Value(self, index) for index in self._facts["outputs"]]

    @property
    def weights(self) -> list[Value]:
        return [value for value in self.values if value.role == "weight"]

    def _repr_svg_(self) -> str:
        from .pictures import draw

        return draw(self).svg


@dataclass(frozen=True, repr=False)
class Op:
    stage: Stage
    id: int

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return self.stage._graph.op(self.id)

    @property
    def name(self) -> str:
        return str(self._facts["name"])

    @property
    def type(self) -> str:
        """The framework's own. One that starts with `$` is syntax."""
        return str(self._facts["type"])

    @property
    def scope(self) -> str:
        return str(self._facts["scope"])

    @property
    def place(self) -> str:
        """Where it is written in the file."""
        return str(self._facts["place"])

    @property
    def attrs(self) -> dict[str, Any]:
        return dict(self._facts["attrs"])

    @property
    def stream(self) -> int | None:
        stream: int | None = self._facts["stream"]
        return stream

    @property
    def operands(self) -> list[Value | None]:
        """By slot, as written; None for an empty one."""
        return [None if index is None else Value(self.stage, index) for index in self._facts["operands"]]

    @property
    def inputs(self) -> list[Value]:
        """What really fills those, past tuples and the borders of regions."""
        return [Value(self.stage, index) for index in self._facts["sources"] if index is not None]

    @property
    def results(self) -> list[Value]:
        return [Value(self.stage, index) for index in self._facts["results"]]

    @property
    def control_inputs(self) -> list[Op]:
        return [Op(self.stage, index) for index in self._facts["after"]]

    @property
    def owner(self) -> Op | None:
        """The op whose region holds this one."""
        return None if self._facts["owner"] is None else Op(self.stage, self._facts["owner"])

    def __repr__(self) -> str:
        return f"<Op {self.id} {self.type} {self.name!r}>"


@dataclass(frozen=True, repr=False)
class Value:
    stage: Stage
    id: int

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return self.stage._graph.value(self.id)

    @property
    def name(self) -> str:
        return str(self._facts["name"])

    @property
    def role(self) -> Literal["value", "input", "weight", "constant", "missing"]:
        role: Literal["value", "input", "weight", "constant", "missing"] = self._facts["role"]
        return role

    @property
    def dtype(self) -> str:
        """Empty if it is not known."""
        return str(self._facts["dtype"])

    @property
    def layout(self) -> str:
        return str(self._facts["layout"])

    @property
    def shape(self) -> tuple[int | str | None, ...] | None:
        """Declared or inferred. A dim is a number, a symbol or None."""
        return None if self._facts["shape"] is None else tuple(self._facts["shape"])

    @property
    def attrs(self) -> dict[str, Any]:
        return dict(self._facts["attrs"])

    @property
    def producer(self) -> Op | None:
        return None if self._facts["producer"] is None else Op(self.stage, self._facts["producer"])

    @property
    def users(self) -> list[Op]:
        """The ops that have it among their `inputs`."""
        return [Op(self.stage, index) for index in dict.fromkeys(self._facts["users"])]

    def numpy(self) -> numpy.typing.NDArray[Any]:
        """A weight's or a constant's contents.

        A dtype that NumPy lacks comes as float32, or if whole, as int8.
        """
        import numpy

        dtype, dims, elements = self.stage._graph.contents(self.id)
        is_known = (
            dtype in numpy.sctypeDict
            and dtype != "bfloat16"
            and not dtype.startswith(("float8_", "float6_", "float4_"))
        )
        if not is_known or dtype in ("int4", "uint4", "int2", "uint2"):
            dtype = "int8" if "int" in dtype else "float32" if "float" in dtype else "object"
        if not isinstance(elements, list):
            return (
                numpy.frombuffer(elements, "float64" if isinstance(elements, bytearray) else dtype)
                .astype(dtype, copy=False)
                .reshape(dims)
            )
        array = numpy.array([complex(*it) if isinstance(it, list) else it for it in elements], dtype)
        return numpy.broadcast_to(array.reshape(()), dims) if array.size == 1 else array.reshape(dims)

    def __repr__(self) -> str:
        return f"<Value {self.id} {self.name!r} {self.dtype} {self.shape}>"


def open(*sources: Source, shapes: Shapes | None = None, **options: object) -> Compilation:
    """Opens a file, a log, a folder, an archive or a live object; several follow one another as stages.

    `shapes` binds inputs. The other options are the flags that every command has, such as `format` and
    `graph_id`.
    """
    return Compilation(sources, {"shapes": shapes, **options})


def stage_of(source: Source) -> Stage:
    return source if isinstance(source, Stage) else compilation_of(source).last


def compilation_of(source: Source) -> Compilation:
    if isinstance(source, Stage):
        return source.compilation
    return (
        source
        if isinstance(source, Compilation)
        else open(*(source if isinstance(source, list | tuple) else [source]))
    )
