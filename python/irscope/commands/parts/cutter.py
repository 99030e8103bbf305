"""What the cutters of all formats have in common."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy

from ...errors import Error
from ...graph import Op, Stage, Value
from ...guest import arrays


@dataclass
class Part:
    text: str
    ops: int
    inputs: dict[str, Value | None]
    """By the name under which the runtime takes it, the value of the whole graph that each stands for."""
    outputs: dict[str, Value | None]


class Cutter(Protocol):
    suffix: str

    def cut(self, ops: Iterable[Op]) -> Part:
        """An op that lies within another, as in a fusion, brings that one along. Raises Error."""


def blocks_of(stage: Stage) -> list[list[Op]]:
    """Returns the ops of each block, with tuples and calls among them. The main graph's comes first."""
    return [[Op(stage, index) for index in block] for block in stage._fields["blocks"]]


def owners_of(op: Op) -> list[Op]:
    """Returns the op and those around it, the outermost last."""
    chain = [op]
    while owner := chain[-1].owner:
        chain.append(owner)
    return chain


def working_ops(stage: Stage) -> list[Op]:
    """Returns the ops of the main graph that compute something from operands."""
    return [
        op
        for op in blocks_of(stage)[0]
        if op.operands and op.results and op.type not in ("$tuple", "$get", "builtin.combine", "pd_op.fetch")
    ]


def dims_of(value: Value | None, name: str) -> tuple[int | str | None, ...]:
    if value is None or value.shape is None or not value.dtype:
        raise Error(f"the dtype or the rank of {name} is not known, so the graph cannot be cut there")
    return value.shape


class Contents:
    """Finds the real contents of a stage's values, in the stage itself or in a dump of its tensors."""

    def __init__(self, stage: Stage, dump: Path | None) -> None:
        self.files = arrays.paths_in(dump) if dump else {}
        self.positions = {op.id: index for index, op in enumerate(blocks_of(stage)[0])}
        self.inputs = {value: f"input_{index}" for index, value in enumerate(stage._fields["arguments"][0])}

    def name_in_dump(self, value: Value) -> str | None:
        names = [value.name, self.inputs.get(value.id)]
        if op := value.producer:
            names += [
                f"#{self.positions.get(op.id)}:{op.results.index(value)}",
                op.name * (len(op.results) == 1),
                f"{op.name}:{op.results.index(value)}",
            ]
        return next((name for name in names if name and name in self.files), None)

    def of(self, value: Value | None) -> Any:
        """Returns None if neither has it."""
        if value and (name := self.name_in_dump(value)):
            return arrays.load_file(self.files[name])
        with contextlib.suppress(Error):
            return numpy.array(value.numpy()) if value else None
        return None
