"""One function for each command that answers with a table. Further keywords are the command's flags."""

import os
from typing import Any

from ._call import Shapes, ask
from .graph import Op, Source, Stage, compilation_of, stage_of
from .results import Change, Comparison, Diff, Event, Memory, OpRef, Profile, Result, Row, Stats, Tensor

FilePath = str | os.PathLike[str]


def reading(stage: Stage, *, with_shapes: bool = False) -> dict[str, object]:
    """The options that the stage was opened with."""
    return {key: value for key, value in stage.compilation.options.items() if with_shapes or key != "shapes"}


def _about(command: str, source: Source, options: dict[str, object], *, with_shapes: bool = False) -> Row:
    stage = stage_of(source) if "stage" not in options else compilation_of(source)[str(options.pop("stage"))]
    given = {key: value for key, value in options.items() if value is not None}
    return ask(command, [stage.address], reading(stage, with_shapes=with_shapes) | given)


def _flat(row: Row) -> Row:
    return {key: value for key, value in row.items() if not isinstance(value, list | dict)}


def _change_fields(change: Row) -> tuple[str, list[OpRef], list[OpRef], list[Row]]:
    return (
        change["kind"],
        [*map(OpRef.of, change["before"])],
        [*map(OpRef.of, change["after"])],
        change["details"],
    )


def diff(before: Source, after: Source | None = None, **options: object) -> Diff:
    """What changed between two graphs, or from the stage before to this one."""
    stages = [stage_of(it) for it in (before, after) if it is not None]
    answer = ask("diff", [it.address for it in stages], reading(stages[0]) | options)
    changes = [Change(*_change_fields(it), made_of=it.get("made_of", [])) for it in answer["changes"]]
    rows = [
        {"kind": it.kind}
        | {
            side: ", ".join(op.name or op.type for op in ops)
            for side, ops in (("before", it.before), ("after", it.after))
        }
        for it in changes
    ]
    return Diff(
        answer, rows, changes, {it["pattern"]: it["count"] for it in answer["summary"]}, answer["verdict"]
    )


def passes(source: Source, **options: object) -> Result:
    """A row for each stage, with what it did."""
    compilation = compilation_of(source)
    answer = ask("passes", compilation.paths, compilation.options | options)
    return Result(answer, [_flat(it) for it in answer["stages"]])


def history(source: Source, op: str | Op | None = None, **options: object) -> list[Event]:
    """Where an op came from and what became of it.

    Give a compilation and a name or a query, or just an Op.
    """
    op = source if isinstance(source, Op) else op
    if op is None:
        raise TypeError("history needs an op")
    compilation = compilation_of(op.stage if isinstance(op, Op) else source)
    where = {"stage": op.stage.index} if isinstance(op, Op) else {}
    query = f"id:{op.id}" if isinstance(op, Op) else op
    answer = ask("history", [*compilation.paths, query], reading(compilation.last) | where | options)
    return [Event(*_change_fields(it), it["stage"], it["name"]) for it in answer["events"]]


def find(source: Source, query: str) -> list[Op]:
    stage = stage_of(source)
    return [Op(stage, it["id"]) for it in ask("find", [stage.address, query], reading(stage))["ops"]]


def check(source: Source, **options: object) -> Result:
    """A row for each fault or note."""
    answer = _about("check", source, options)
    return Result(answer, [_flat(it) for it in answer["findings"]])


def stats(source: Source, shapes: Shapes | None = None, **options: object) -> Stats:
    """The rows are those of `table`: by default "compute". `irscope stats --help` lists the others."""
    answer = _about("stats", source, {"shapes": shapes, **options}, with_shapes=True)
    return Stats(
        answer, answer["rows"], answer["parameters"], answer["macs"], answer["uncounted"], answer["extents"]
    )


def memory(source: Source, shapes: Shapes | None = None, **options: object) -> Memory:
    """The rows are those of `table`: "peak" unless it says "steps" or "tensors"."""
    answer = _about("memory", source, {"shapes": shapes, **options}, with_shapes=True)
    return Memory(
        answer,
        answer["rows"],
        answer["peak_bytes"],
        OpRef.of(answer["peak_op"]),
        answer["estimate"],
        answer["extent"],
    )


def streams(source: Source, **options: object) -> Result:
    """A row for each op that has a stream."""
    answer = _about("streams", source, options)
    return Result(answer, [{"stream": it["id"], **op} for it in answer["streams"] for op in it["ops"]])


def profile(
    path: FilePath, after: FilePath | None = None, *, graph: Source | None = None, **options: object
) -> Profile:
    """The slow ops of a profile, or with `after`, what got slower."""
    ran = None if graph is None else graph if isinstance(graph, Stage) else compilation_of(graph)
    paths = None if ran is None else [ran.address] if isinstance(ran, Stage) else ran.paths
    opened = {} if ran is None else compilation_of(ran).options
    answer = ask(
        "profile",
        [os.fspath(it) for it in (path, after) if it is not None],
        opened | {"graph": paths} | options,
    )
    return Profile(answer, [_flat(it) for it in answer["rows"]], answer["total_us"])


def _real(value: Any) -> float | None:
    return None if value is None else float(value)  # JSON spells what is not finite.


def compare(
    expected: FilePath, actual: FilePath | None = None, *, graph: Source | None = None, **options: object
) -> Comparison:
    """Compares two dumps. `graph` is the one that ran, or a pair if the runs had different ones."""
    stages = [
        stage_of(it) for it in (graph if isinstance(graph, list | tuple) else [graph]) if it is not None
    ]
    paths = [os.fspath(it) for it in (expected, actual) if it is not None]
    answer = ask("compare", paths, {"graph": [it.address for it in stages], **options})
    found = answer["tensors"]
    tensors = [
        Tensor(it["name"], it["ok"], it["verdict"], _real(it["error"]), it["op"] and OpRef.of(it["op"]))
        for it in found
    ]
    for tensor, fields in zip(tensors, found, strict=True):
        tensor.dependencies = [tensors[place] for place in fields["inputs"]]
        tensor.span = [*map(OpRef.of, fields["span"])]
        for dependency in tensor.dependencies:
            dependency.consumers.append(tensor)
        if fields["spoiled_by"] is not None:
            tensors[fields["spoiled_by"]].spoiled.append(tensor)
    rows = [_flat(it) | {key: _real(it[key]) for key in ("error", "max_abs", "max_rel")} for it in found]
    roots = [tensor for tensor in tensors if tensor.verdict in ("root", "first seen")]
    return Comparison(answer, rows, answer["ok"], tensors, roots, answer["verdict"])
