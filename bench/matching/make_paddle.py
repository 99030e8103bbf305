"""Paddle Inference's passes, with keys from its op ids. A key must agree with Paddle's count of fusions."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import paddle
from paddle import nn

from .keys import Graph, Group, Key, Op, Stage, text_stage, write_pair

OP = re.compile(r' +\((.*?)\) = "([\w.]+)"\s*(?:\[id:(\d+)\])?\s*\((.*?)\) (\{.*\}) :')


class Mixer(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.norms = nn.LayerList([nn.LayerNorm(32) for _ in range(8)])
        self.mixes = nn.LayerList(
            [nn.Sequential(nn.Linear(width, 48), nn.GELU(), nn.Linear(48, width)) for width in [8, 32] * 4]
        )

    def forward(self, x: Any) -> Any:
        for index in range(0, 8, 2):
            x = x + self.mixes[index](self.norms[index](x).transpose([0, 2, 1])).transpose([0, 2, 1])
            x = x + self.mixes[index + 1](self.norms[index + 1](x))
        return x


MODELS = {
    "resnet": lambda: paddle.vision.models.resnet18(num_classes=10),
    "mobilenet": lambda: paddle.vision.models.mobilenet_v3_small(num_classes=10),
    "squeezenet": lambda: paddle.vision.models.squeezenet1_1(num_classes=10),
    "bert": lambda: nn.TransformerEncoder(nn.TransformerEncoderLayer(32, 4, 64, activation="gelu"), 4),
    "shufflenet": lambda: paddle.vision.models.shufflenet_v2_x0_5(num_classes=10),
    "googlenet": lambda: paddle.vision.models.googlenet(num_classes=10),
    "mixer": Mixer,
}


def optimise(architecture: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        model = MODELS[architecture]()
        model.eval()
        shape = [2, 8, 32] if architecture in ("bert", "mixer") else [1, 3, 224, 224]
        spec = [paddle.static.InputSpec(shape, "float32", "x")]
        paddle.jit.save(paddle.jit.to_static(model, input_spec=spec, full_graph=True), f"{folder}/m")
        config = paddle.inference.Config(f"{folder}/m.json", f"{folder}/m.pdiparams")
        config.enable_onednn()
        config.switch_ir_debug(True)
        paddle.inference.create_predictor(config)


def stage_of(program: str) -> Stage:
    """The text keeps the names of the weights, which stand for their contents."""
    ops, numbers = [], {}
    for number, line in enumerate(program.split("\n"), 1):
        if found := OP.match(line):
            outputs, inputs = re.findall(r"%\w+", found[1]), re.findall(r"%\w+", found[4])
            ops.append(Op(found[3], found[2], inputs, outputs, found[5]))
            numbers[found[3]] = number
    text = re.sub(r' ?\[id:\d+\]|,struct_name:"[^"]*"|struct_name:"[^"]*",?', "", program)
    return text_stage(Graph(ops), text, numbers, ".pir")


def key_of(before: Graph, after: Graph) -> Key:
    """A new op takes the place of the old ops that read its weights, and of the old ops after those."""
    key = Key({op.name: [op.name] for op in before.ops if op.name in {new.name for new in after.ops}})
    by_weight: dict[str, Group] = {}
    for side, graph in ((1, after), (0, before)):
        weights: dict[str, set[str]] = {}
        groups: dict[str, Group] = {}
        for op in graph.ops:
            read = set().union(*(weights.get(value, set()) for value in op.inputs))
            if op.name in graph.static:
                weights |= dict.fromkeys(op.outputs, {op.name} if op.type == "builtin.parameter" else read)
            elif op.name not in key.kept:
                earlier = [groups[value] for value in op.inputs if value in groups]
                group = next((by_weight[weight] for weight in sorted(read) if weight in by_weight), None)
                is_head = side == 1 and read and re.search("conv|matmul|fc", op.type)
                if is_head or (side == 1 and read and not earlier):
                    key.groups.append(group := Group(set(), set()))
                # Of two chains that meet, the later one takes the op.
                group = group or max(earlier, key=key.groups.index, default=None)
                if group:
                    (group.after if side else group.before).add(op.name)
                    groups |= dict.fromkeys(op.outputs, group)
                    by_weight |= dict.fromkeys(read if side else [], group)
    key.groups = [group for group in key.groups if group.before]
    return key


def write_model(out: Path, architecture: str) -> None:
    command = [sys.executable, "-m", "matching.make_paddle", "--optimise", architecture]
    environment = {**os.environ, "FLAGS_print_ir": "1", "FLAGS_pir_debug": "1"}
    log = subprocess.run(
        command, env=environment, check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    for run in log.stdout.decode().split("--- Running PIR pass [")[1:]:
        name, count = run.split("]")[0], re.search(r"detected \[(\d+)\] subgraphs", run)
        if "fuse" not in name or not count:
            continue
        before, after = map(stage_of, re.findall(r"^\{$.*?^\}$", run, re.DOTALL | re.MULTILINE)[:2])
        key = key_of(before.graph, after.graph)
        if len(key.groups) == int(count[1]):
            write_pair(out, ("paddle", architecture, name), (before, after), key)
        else:
            print(f"{architecture}, {name}: left out, for {len(key.groups)} groups and a count of {count[1]}")


if __name__ == "__main__":
    if sys.argv[1] == "--optimise":
        optimise(sys.argv[2])
    else:
        for architecture in sys.argv[2:] or MODELS:
            write_model(Path(sys.argv[1]), architecture)
