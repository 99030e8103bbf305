"""XLA's passes, with keys from the names that a pass leaves alone and from the metadata of what it copies."""

import itertools
import os
import random
import re
import sys
import tempfile
from pathlib import Path

from jaxlib.mlir import ir

from .jax_models import MODELS, lowered
from .keys import Graph, Op, Stage, fused_regions, kept_by_origin, text_stage, write_pair

INSTRUCTION = re.compile(r" +(?:ROOT )?%([\w.-]+) = (.*?) ([a-z][\w-]*)\((.*)")
NAME = re.compile(r"%([\w.-]+)")
PASSES = {
    "forward": ["call-inliner", "algsimp", "fusion", "copy-insertion"],
    "training": ["fusion", "layout-assignment"],
    "sharded": ["spmd-partitioning"],
}


def tag(module: ir.Module) -> None:
    """Gives each op a location of its own, which becomes its `op_name`."""
    count = itertools.count()

    def visit(op: ir.Operation) -> ir.WalkResult:
        if op.name.startswith("stablehlo."):
            op.location = ir.Location.name(f"tag{next(count)}", context=module.context)
        return ir.WalkResult.ADVANCE

    module.operation.walk(visit)


def stage_of(path: Path) -> Stage:
    text = re.sub(r"\nFileNames\n.*?\n\n\n", "\n", path.read_text(), flags=re.DOTALL)
    fused = set(re.findall(r"kind=k\w+, calls=%([\w.-]+)", text))
    # irscope shows a reducer as an attribute of the ops that apply it.
    reducers = set(re.findall(r"(?:reduce|reduce-window|scatter)\(.*to_apply=%([\w.-]+)", text))
    reducers |= {
        name
        for name in re.findall(r"\n%(\S+) \(\S+ f32\[\], \S+ f32\[\]\)", text)
        if text.count(f"=%{name}") == 0
    }
    shuffler, names = random.Random(path.name), dict[str, str]()
    ops, numbers, lines, computation = [], {}, [], ""
    for number, line in enumerate(text.split("\n"), 1):
        bare = re.sub(r", metadata=\{[^}]*\}", "", line)
        if found := INSTRUCTION.match(bare):
            name, result, opcode, rest = found.groups()
            origin = re.search(r'op_name="([^"]*tag\d+)"', line)
            inputs = NAME.findall(rest.split(")")[0])
            attributes = name if opcode == "parameter" else result + NAME.sub("", rest)
            region = computation if computation in fused else ""
            if computation not in reducers:
                ops.append(Op(name, opcode, inputs, [name], attributes, origin[1] if origin else "", region))
            numbers[name] = number
        elif found := NAME.search(bare):
            computation, bare = found[1], bare[: found.end()] + " {"
        lines.append(NAME.sub(lambda old: names.setdefault(old[1], f"%v{shuffler.getrandbits(40):x}x"), bare))
    # irscope looks through tuples and fusions, so they are no ops to be found.
    wrappers = ("tuple", "get-tuple-element", "fusion", "call")
    graph = Graph(ops)
    graph.distinct.difference_update(op.name for op in ops if op.type in wrappers)
    graph.compute.difference_update(op.name for op in ops if op.type in wrappers)
    return text_stage(graph, "\n".join(lines), numbers, ".hlo")


def write_pass(out: Path, label: tuple[str, str, str], files: list[Path], name: str) -> None:
    """Takes the run of the pass that changed the size of the text most."""
    runs = [pair for pair in itertools.pairwise(files) if f".after_{name}." in pair[1].name]
    if not runs:
        return
    before, after = map(
        stage_of, max(runs, key=lambda pair: abs(pair[0].stat().st_size - pair[1].stat().st_size))
    )
    key = kept_by_origin(before.graph, after.graph)
    if name not in ("spmd-partitioning", "fusion", "call-inliner"):  # These give old names to other ops.
        types = {op.name: op.type for op in after.graph.ops}
        key.kept = {op.name: [op.name] for op in before.graph.ops if types.get(op.name) == op.type}
    key.groups = fused_regions(before.graph, after.graph)
    write_pair(out, label, (before, after), key)


def main(out: Path, architectures: list[str]) -> None:
    os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=4"
    for architecture, (mode, passes) in itertools.product(architectures or MODELS, PASSES.items()):
        program = lowered(architecture, is_training=mode == "training", is_sharded=mode == "sharded")
        tag(program.compiler_ir())
        with tempfile.TemporaryDirectory() as folder:
            program.compile({"xla_dump_to": folder, "xla_dump_hlo_pass_re": ".*"})
            files = sorted(Path(folder).glob("module_*.after_*.before_*.txt"))
            for name in passes:
                write_pass(out, ("xla", architecture, f"{mode}_{name.replace('-', '_')}"), files, name)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
