"""The results that offer more than their JSON does. The generated module `records` has the others."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

from . import records
from ._base import Row, scalars_of, table_html

Item = TypeVar("Item")


class Listing(list[Item], Generic[Item]):
    """A list that a notebook shows as a table."""

    def __init__(self, items: list[Item], rows: list[Row], diagnostics: list[records.Diagnostic]) -> None:
        super().__init__(items)
        self.rows = rows
        self.diagnostics = diagnostics

    def _repr_html_(self) -> str:
        return table_html(self.rows)


def row_of_change(change: Row) -> Row:
    sides = {side: ", ".join(op["name"] or op["type"] for op in change[side]) for side in ("before", "after")}
    return {key: change[key] for key in ("stage", "name", "kind") if key in change} | sides


@dataclass
class Picture:
    """A notebook shows it inline."""

    svg: str = field(repr=False)
    """It is empty if the picture was written to a file of another kind."""

    def _repr_svg_(self) -> str | None:
        return self.svg or None


class Info(records.Info):
    def _rows(self) -> list[Row]:
        counts = [{"type": name, "ops": count} for name, count in self.op_counts.items()]
        return [*self.input_uses] or [*self.sequence] or counts


class Show(records.Show):
    def _rows(self) -> list[Row]:
        ports = [("operand", operand.value) for operand in self.operands]
        ports += [("result", result.value) for result in self.results]
        return [
            *({"part": part, "name": value.name, "value": value.type} for part, value in ports if value),
            *({"part": "attribute", "name": name, "value": value} for name, value in self.attributes.items()),
            *({"part": "source", "name": "", "value": line} for line in self.sources),
        ]


class Check(records.Check):
    _rows_key = "findings"


class Gate(records.Gate):
    """It is true if the gate passes, so that `assert irscope.gate(…)` says what got worse."""

    _rows_key = "findings"

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        lines = [
            f"{found.rule}: {found.message}" + (f" (pass {found.stage})" if found.stage else "")
            for found in self.findings
        ]
        return "; ".join([f"the gate {self.verdict}", *lines])

    def __repr__(self) -> str:
        return f"<{self}>"


class Passes(records.Passes):
    _rows_key = "stages"


class Streams(records.Streams):
    def _rows(self) -> list[Row]:
        return [{"stream": stream.id, **op} for stream in self.streams for op in stream.ops]


class Diff(records.Diff):
    @property
    def summary(self) -> dict[str, int]:  # type: ignore[override]
        """How often each pattern of change occurs."""
        return {entry["pattern"]: entry["count"] for entry in self.json["summary"]}

    def _rows(self) -> list[Row]:
        return [row_of_change(change) for change in self.json["changes"]]


@dataclass(eq=False)
class Tensor:
    name: str
    ok: bool
    verdict: str
    error: float | None
    """The norm of the difference over the norm of the expected tensor."""
    op: records.NamedOp | None
    span: list[records.OpRef] = field(repr=False)
    """For a root, the ops since the last compared tensors, any of which may be at fault."""
    dependencies: list[Tensor] = field(default_factory=list, repr=False)
    """The nearest compared tensors that it is made from."""
    consumers: list[Tensor] = field(default_factory=list, repr=False)
    spoiled: list[Tensor] = field(default_factory=list, repr=False)
    """Its children in the tree of a root."""


class Comparison(records.Comparison):
    @cached_property
    def _pairs(self) -> list[records.TensorPair]:
        return [records.TensorPair(pair) for pair in self.json["tensors"]]

    @cached_property
    def tensors(self) -> list[Tensor]:  # type: ignore[override]
        tensors = [
            Tensor(pair.name, pair.ok, pair.verdict, pair.error, pair.op, pair.span) for pair in self._pairs
        ]
        for tensor, pair in zip(tensors, self._pairs, strict=True):
            tensor.dependencies = [tensors[index] for index in pair.inputs]
            for dependency in tensor.dependencies:
                dependency.consumers.append(tensor)
            if pair.spoiled_by is not None:
                tensors[pair.spoiled_by].spoiled.append(tensor)
        return tensors

    @property
    def roots(self) -> list[Tensor]:  # type: ignore[override]
        """The tensors that differ although the compared ones before them agree."""
        return [tensor for tensor in self.tensors if tensor.verdict in ("root", "first seen")]

    def _rows(self) -> list[Row]:
        return [
            scalars_of(pair) | {"error": pair.error, "max_abs": pair.max_abs, "max_rel": pair.max_rel}
            for pair in self._pairs
        ]

    def __getitem__(self, name: str) -> Tensor:
        for tensor in self.tensors:
            if tensor.name == name:
                return tensor
        raise KeyError(name)
