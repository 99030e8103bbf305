"""PyTorch's decompositions, with keys from each node's `from_node`. It also exports the models to ONNX."""

import itertools
import random
import re
import sys
from pathlib import Path
from typing import Any

import torch
import torch._inductor.lowering  # Some of the decompositions use it without importing it.
from torch._inductor.decomposition import select_decomp_table

from .keys import Graph, Group, Key, Op, Stage, text_stage, write_pair
from .torch_models import ARCHITECTURES, LANGUAGE, model_of, onnx_builders


def stage_of(module: Any, seed: int) -> Stage:
    """This renames the module's nodes."""
    ops = []
    for node in module.graph.nodes:
        if node.op == "call_function" and isinstance(node.target, torch._ops.OpOverload):
            sources = node.meta.get("from_node", [])
            attributes = str(torch.fx.node.map_arg((node.args, node.kwargs), lambda _: None))
            inputs: list[str] = []
            torch.fx.node.map_arg((node.args, node.kwargs), lambda used, into=inputs: into.append(used.name))
            origin = sources[0].name if sources else ""
            ops.append(Op(node.name, str(node.target), inputs, [node.name], attributes, origin))
    shuffler, old_names = random.Random(seed), {}
    for inner in module.modules():
        for node in inner.graph.nodes if isinstance(inner, torch.fx.GraphModule) else []:
            name = f"v{shuffler.getrandbits(40):x}x"
            if inner is module:
                old_names[name] = node.name
            node.name, node.meta = name, {"val": node.meta.get("val")}
            if node.op == "placeholder":
                node.target = name
    text = module.print_readable(print_output=False)
    lines = {
        old_names[found[1]]: number
        for number, line in enumerate(text.split("\n"), 1)
        if (found := re.match(r" +(v\w+x)\b.* = ", line)) and found[1] in old_names
    }
    return text_stage(Graph(ops), text, lines, ".txt")


def key_of(before: Graph, after: Graph) -> Key:
    parts: dict[str, list[Op]] = {}
    for op in after.ops:
        parts.setdefault(op.origin, []).append(op)
    key = Key()
    for op in before.ops:
        made = parts.get(op.name, [])
        if [part.type for part in made] == [op.type]:
            key.kept[op.name] = [made[0].name]
        elif made:
            key.groups.append(Group({op.name}, {part.name for part in made}))
    return key


def write_decompositions(out: Path, architecture: str) -> None:
    # PyTorch fails to decompose GPT-2 around its fused attention, whose result it gives other strides.
    model, inputs = model_of(architecture, "eager" if architecture == "gpt2" else "sdpa")
    exported = torch.export.export(model, inputs)
    core = exported.run_decompositions()
    programs = [exported, core, core.run_decompositions(select_decomp_table())]
    stages = [stage_of(program.graph_module, seed) for seed, program in enumerate(programs)]
    for name, (before, after) in zip(("core", "inductor"), itertools.pairwise(stages), strict=True):
        write_pair(out, ("pytorch", architecture, name), (before, after), key_of(before.graph, after.graph))


def export(folder: Path, architecture: str) -> None:
    """The older exporter and opset leave layer norms and GELUs in pieces, for an optimiser to fuse."""
    model, inputs = model_of(architecture, "eager")
    names = ["input_ids", "attention_mask"] if architecture in LANGUAGE else ["x"]
    axes = (
        {name: {0: "batch", 1: "length"} for name in names}
        if architecture in ("bert", "distilbert")
        else None
    )
    has_batch_norms = any(isinstance(layer, torch.nn.BatchNorm2d) for layer in model.modules())
    torch.onnx.export(
        model,
        inputs,
        folder / f"{architecture}.onnx",
        dynamo=False,
        opset_version=14,
        input_names=names,
        dynamic_axes=axes,
        do_constant_folding=not has_batch_norms,
    )


def main(out: Path, architectures: list[str]) -> None:
    (out / "models").mkdir(parents=True, exist_ok=True)
    for architecture in architectures or [*ARCHITECTURES, *onnx_builders()]:
        export(out / "models", architecture)
        if architecture in ARCHITECTURES:
            write_decompositions(out, architecture)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
