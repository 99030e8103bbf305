"""Stages, ops and values to walk."""

from __future__ import annotations

import os
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, overload

from . import _library, _live
from .errors import InputWarning

if TYPE_CHECKING:
    import numpy.typing

Source = object
"""One or several paths, a Compilation, a Stage, or a live ONNX, TVM or Paddle model."""
FilePath = str | os.PathLike[str]
Shapes = Mapping[str, Sequence[int]]


def _untagged(value: Any) -> Any:
    """The library wraps a float, bytes and a dict in an object that says which it is."""
    if isinstance(value, list):
        return [_untagged(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "dict" in value:
        return {name: _untagged(item) for name, item in value["dict"].items()}
    return float(value["float"]) if "float" in value else bytes.fromhex(value["bytes"])


class Compilation:
    """The stages of a file, a log, a folder or an archive. Each is read when it is first looked into.

    It is a sequence of the stages of the main line. Fragments and helper modules are in `asides`.
    """

    def __init__(self, sources: Sequence[Source], keywords: dict[str, Any]) -> None:
        self._sources = sources  # This keeps alive the files of those that are themselves live objects.
        self.paths = [path for source in sources for path in self._paths_of(source)]
        opened = [source.compilation if isinstance(source, Stage) else source for source in sources]
        inherited = [
            _library.Argument("", known._handle) for known in opened if isinstance(known, Compilation)
        ]
        reply = _library.ask("view", inherited + _library.arguments_of({"path": self.paths, **keywords}))
        assert reply.handle
        self._handle: _library.Handle = reply.handle
        self.notes = [diagnostic["text"] for diagnostic in reply.diagnostics]
        self.stages = [Stage(self, index, **labels) for index, labels in enumerate(reply.json["stages"])]
        """All of them, by the index that commands and results give."""
        self._main_line: list[Stage] = [self.stages[index] for index in reply.json["main_line"]]
        self.last: Stage = self.stages[reply.json["last"]]
        """The stage that a question is about if none is named."""

    def _paths_of(self, source: Source) -> list[str]:
        if isinstance(source, str | os.PathLike):
            return [os.fsdecode(source)]
        if isinstance(source, Compilation):
            return source.paths
        if isinstance(source, Stage):
            return [source.address]
        folder = tempfile.mkdtemp(prefix="irscope-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return [str(_live.save(source, Path(folder)))]

    def _has_changed(self, stage: Stage | None) -> bool:
        return bool(self._handle.call("has_changed", stage.index if stage else -1).json)

    @property
    def asides(self) -> list[Stage]:
        """The fragments and helper modules that a compiler printed between the stages of the model."""
        main_line = set(self._main_line)
        return [stage for stage in self.stages if stage not in main_line]

    @overload
    def __getitem__(self, stage: SupportsIndex | str) -> Stage: ...

    @overload
    def __getitem__(self, stage: slice) -> list[Stage]: ...

    def __getitem__(self, stage: SupportsIndex | str | slice) -> Stage | list[Stage]:
        """An integer or a slice picks from the main line. Text picks a stage as `--stage` does."""
        if isinstance(stage, str):
            return self.stages[int(self._handle.call("find", text=stage).json)]
        return self._main_line[stage]

    def __len__(self) -> int:
        return len(self._main_line)

    def __iter__(self) -> Iterator[Stage]:
        return iter(self._main_line)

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
    def _reply(self) -> _library.Reply:
        reply = self.compilation._handle.call("read", self.index)
        if reply.json["partial"]:
            warnings.warn(f"the graph is partial: {reply.json['warnings'][0]}", InputWarning, stacklevel=5)
        return reply

    @property
    def _fields(self) -> Any:
        return self._reply.json

    def _call(self, method: str, index: int) -> _library.Reply:
        assert self._reply.handle
        return self._reply.handle.call(method, index)

    @property
    def _text(self) -> tuple[int, bytes]:
        """Where the stage starts in its file, and its bytes."""
        reply = self.compilation._handle.call("text", self.index)
        return int(reply.json), reply.extra

    @property
    def address(self) -> str:
        """The stage as a command takes it."""
        paths, count = self.compilation.paths, len(self.compilation.stages)
        if len(paths) > 1:
            if len(paths) != count:
                raise ValueError("a stage of several paths, of which some hold many stages, has no address")
            return paths[self.index]
        if os.path.exists(paths[0]):
            return paths[0] if count == 1 else f"{paths[0]}@{self.index}"
        return f"{paths[0].rpartition('@')[0]}@{self.index}"

    @property
    def format(self) -> str:
        return str(self._fields["format"])

    @property
    def partial(self) -> bool:
        """Whether some of the graph could not be read."""
        return bool(self._fields["partial"])

    @property
    def warnings(self) -> list[str]:
        return list(self._fields["warnings"])

    @cached_property
    def ops(self) -> list[Op]:
        """Each op in the file once, at any depth, without syntax such as tuples."""
        return [Op(self, index) for index in self._fields["ops"]]

    @cached_property
    def values(self) -> list[Value]:
        return [Value(self, index) for index in range(self._fields["values"])]

    @property
    def inputs(self) -> list[Value]:
        return [Value(self, index) for index in self._fields["inputs"]]

    @property
    def outputs(self) -> list[Value]:
        return [Value(self, index) for index in self._fields["outputs"]]

    @property
    def weights(self) -> list[Value]:
        return [value for value in self.values if value.role == "weight"]

    def _repr_svg_(self) -> str:
        from .questions import draw

        return draw(self).svg


@dataclass(frozen=True, repr=False)
class Op:
    stage: Stage
    id: int

    @cached_property
    def _fields(self) -> Any:
        return self.stage._call("op", self.id).json

    @property
    def name(self) -> str:
        return str(self._fields["name"])

    @property
    def type(self) -> str:
        """The framework's own. One that starts with `$` is syntax."""
        return str(self._fields["type"])

    @property
    def scope(self) -> str:
        return str(self._fields["scope"])

    @property
    def place(self) -> str:
        """Where it is written in the file."""
        return str(self._fields["place"])

    @property
    def attrs(self) -> dict[str, Any]:
        return {name: _untagged(value) for name, value in self._fields["attrs"].items()}

    @property
    def sources(self) -> list[str]:
        """The lines of the model that made it, as "file:line", the innermost first."""
        return list(self._fields["sources"])

    @property
    def stream(self) -> int | None:
        stream: int | None = self._fields["stream"]
        return stream

    @property
    def operands(self) -> list[Value | None]:
        """The operands as they are written, with None for an empty slot."""
        return [None if index is None else Value(self.stage, index) for index in self._fields["operands"]]

    @property
    def inputs(self) -> list[Value]:
        """The values that really fill the operands, past tuples and the borders of regions."""
        return [Value(self.stage, index) for index in self._fields["inputs"] if index is not None]

    @property
    def results(self) -> list[Value]:
        return [Value(self.stage, index) for index in self._fields["results"]]

    @property
    def control_inputs(self) -> list[Op]:
        return [Op(self.stage, index) for index in self._fields["after"]]

    @property
    def owner(self) -> Op | None:
        """The op whose region holds this one."""
        return None if self._fields["owner"] is None else Op(self.stage, self._fields["owner"])

    def __repr__(self) -> str:
        return f"<Op {self.id} {self.type} {self.name!r}>"


@dataclass(frozen=True, repr=False)
class Value:
    stage: Stage
    id: int

    @cached_property
    def _fields(self) -> Any:
        return self.stage._call("value", self.id).json

    @property
    def name(self) -> str:
        return str(self._fields["name"])

    @property
    def role(self) -> Literal["value", "input", "weight", "constant", "missing"]:
        role: Literal["value", "input", "weight", "constant", "missing"] = self._fields["role"]
        return role

    @property
    def dtype(self) -> str:
        """Empty if it is not known."""
        return str(self._fields["dtype"])

    @property
    def layout(self) -> str:
        return str(self._fields["layout"])

    @property
    def shape(self) -> tuple[int | str | None, ...] | None:
        """The declared or the inferred shape. A dim is a number, a symbol or None."""
        return None if self._fields["shape"] is None else tuple(self._fields["shape"])

    @property
    def attrs(self) -> dict[str, Any]:
        return {name: _untagged(value) for name, value in self._fields["attrs"].items()}

    @property
    def producer(self) -> Op | None:
        return None if self._fields["producer"] is None else Op(self.stage, self._fields["producer"])

    @property
    def users(self) -> list[Op]:
        """The ops that have it among their `inputs`."""
        return [Op(self.stage, index) for index in dict.fromkeys(self._fields["users"])]

    def numpy(self) -> numpy.typing.NDArray[Any]:
        """A weight's or a constant's contents.

        A dtype that NumPy lacks comes as float32, or as int8 if it holds integers.
        """
        import numpy

        reply = self.stage._call("contents", self.id)
        dtype, dims = reply.json["dtype"], reply.json["dims"]
        is_known = (
            dtype in numpy.sctypeDict
            and dtype != "bfloat16"
            and not dtype.startswith(("float8_", "float6_", "float4_"))
        )
        if not is_known or dtype in ("int4", "uint4", "int2", "uint2"):
            stand_ins = (("int", "int8"), ("float", "float32"))
            dtype = next((stand_in for word, stand_in in stand_ins if word in dtype), "object")
        if "elements" not in reply.json:
            stored = numpy.frombuffer(reply.extra, "float64" if reply.json["is_widened"] else dtype)
            return stored.astype(dtype, copy=False).reshape(dims)
        elements = _untagged(reply.json["elements"])
        array = numpy.array([complex(*item) if isinstance(item, list) else item for item in elements], dtype)
        return numpy.broadcast_to(array.reshape(()), dims) if array.size == 1 else array.reshape(dims)

    def __repr__(self) -> str:
        return f"<Value {self.id} {self.name!r} {self.dtype} {self.shape}>"
