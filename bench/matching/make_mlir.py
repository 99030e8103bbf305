"""MLIR's passes, as IREE has them, with keys from the locations that they keep."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from iree.compiler import ir, passmanager

from .keys import Graph, Group, Key, Op, Stage, kept_by_origin, text_stage, write_pair

LOWER_TO_LOOPS = (
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},"
    "func.func(convert-linalg-to-affine-loops)"
)
# Each pass follows those before it. The unnamed ones only prepare the next.
PASSES = [
    ("inline", "inline{default-pipeline=},symbol-dce"),
    ("canonicalize", "canonicalize,cse"),
    ("", "iree-stablehlo-input-transformation-pipeline"),
    ("fuse", "func.func(linalg-fuse-elementwise-ops)"),
    ("", LOWER_TO_LOOPS),
    ("unroll", "func.func(affine-loop-unroll{unroll-factor=2})"),
]


def ops_in(op: Any) -> Iterator[Any]:
    for region in op.regions:
        for block in region.blocks:
            for inner in block.operations:
                yield inner.operation
                yield from ops_in(inner.operation)


def stage_of(module: Any) -> Stage:
    """An op's origin is the line that it had when the module was parsed. Its region is the op around it."""
    text = str(module)
    printed = ir.Module.parse(text)
    ops, numbers, values = [], {}, dict[Any, str]()
    names = {op: str(index) for index, op in enumerate(ops_in(module.operation))}
    for op, again in zip(names, ops_in(printed.operation), strict=True):
        inputs, outputs = (
            [values.setdefault(v, str(len(values))) for v in vs] for vs in (op.operands, op.results)
        )
        attributes = str(
            [str(op.attributes[name]) for name in op.attributes] + [str(v.type) for v in op.results]
        )
        attributes += str([inner.name for inner in ops_in(op)])
        origin = " ".join(re.findall(r":(\d+:\d+)", str(op.location)))
        ops.append(Op(names[op], op.name, inputs, outputs, attributes, origin, names.get(op.parent, "")))
        numbers[names[op]] = getattr(again.location, "start_line", 0)
    graph = Graph(ops)
    by_name = {op.name: op for op in ops}
    # The printer leaves out the bodies of named ops and empty terminators, so those have no line.
    hidden = {op.name for op in ops if op.region and numbers[op.name] in (0, numbers[op.region])}
    hidden |= {op.name for op in ops if op.type.endswith(("yield", "return", ".func", ".call"))}
    graph.distinct.difference_update(hidden)
    graph.compute.difference_update(hidden - {name for name, op in by_name.items() if op.type == "func.call"})
    return text_stage(graph, text, numbers, ".mlir")


def inlined_calls(before: Graph, after: Graph, key: Key) -> None:
    """An inlined op's location is that of its original, followed by those of the calls around it."""
    calls = {op.origin: op for op in before.ops if op.type == "func.call"}
    sources = {op.origin: op for op in before.ops}
    copies: dict[str, list[Op]] = {}
    for op in after.ops:
        copies.setdefault(op.origin.split(" ")[0], []).append(op)
    groups: dict[str, set[str]] = {}
    for origin, ops in copies.items():
        if len(ops) == 1 and origin in sources and sources[origin].type == ops[0].type:
            key.kept[sources[origin].name] = [ops[0].name]
        for op in ops if len(ops) > 1 else []:
            if op.origin.split(" ")[-1] in calls:
                groups.setdefault(calls[op.origin.split(" ")[-1]].name, set()).add(op.name)
    key.groups = [Group({call}, ops) for call, ops in groups.items()]


def fused_loops(before: Graph, after: Graph, key: Key) -> None:
    """A fused `linalg.generic` came from those whose scalar ops it holds, unless some were copied."""
    sources = {op.origin: op for op in before.ops}
    counts = {op.origin: 0 for op in after.ops}
    for op in after.ops:
        counts[op.origin] += 1
    for owner in (op for op in after.ops if op.type == "linalg.generic"):
        inner = [op for op in after.ops if op.region == owner.name and op.type != "linalg.yield"]
        key.kept.pop(sources[owner.origin].name if owner.origin in sources else "", None)
        if inner and all(counts[op.origin] == 1 and op.origin in sources for op in inner):
            key.groups.append(Group({sources[op.origin].region for op in inner}, {owner.name}))
        if len({sources[op.origin].region for op in inner if op.origin in sources}) > 1:
            for op in inner:  # These are part of the fusion.
                key.kept.pop(sources[op.origin].name if op.origin in sources else "", None)
    for graph in (before, after):  # A loop nest with no scalar op only moves data.
        graph.compute.intersection_update({op.region for op in graph.ops if op.type != "linalg.yield"})


def unrolled_copies(before: Graph, after: Graph, key: Key) -> None:
    copies: dict[tuple[str, str], list[str]] = {}
    for op in after.ops:
        copies.setdefault((op.origin, op.type), []).append(op.name)
    key.kept = {op.name: copies[op.origin, op.type] for op in before.ops if (op.origin, op.type) in copies}


def write_model(out: Path, architecture: str, text: str) -> None:
    for name, pipeline in PASSES:
        with ir.Context():
            module = ir.Module.parse(text)
            before = stage_of(ir.Module.parse(text))
            passmanager.PassManager.parse(f"builtin.module({pipeline})").run(module.operation)
            after, is_changed, text = stage_of(module), str(module) != text, str(module)
        key = kept_by_origin(before.graph, after.graph)
        refine = {"inline": inlined_calls, "fuse": fused_loops, "unroll": unrolled_copies}.get(name)
        if refine:
            refine(before.graph, after.graph, key)
        if name and is_changed:
            write_pair(out, ("mlir", architecture, name), (before, after), key)


def main(out: Path, architectures: list[str]) -> None:
    """JAX has an MLIR of its own, so it prints the models in another process."""
    script = (
        "from matching.jax_models import *; import sys\n"
        "for name in sys.argv[1:] or MODELS: print(name, lowered(name, False, False).as_text(), end='\\f')"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script, *architectures], check=True, stdout=subprocess.PIPE
    )
    for model in printed.stdout.decode().split("\f")[:-1]:
        write_model(out, *model.split(" ", 1))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
