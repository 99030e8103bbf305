"""Relay's passes on the models that make_torch exports, with keys from the spans that the passes keep."""

import re
import sys
from pathlib import Path
from typing import Any

import onnx
import tvm
from tvm import relay

from .keys import Graph, Op, Stage, fused_regions, kept_by_origin, text_stage, write_pair

ARCHITECTURES = ["resnet", "mobilenet", "unet", "lstm", "vit", "shufflenet", "convnext", "mixer"]
SPAN = re.compile(r" ?(?:/\* )?span=([^ ]*):\d+:\d+ \*/")


class Tagger(relay.ExprMutator):
    """Gives each call a span of its own."""

    count = 0

    def visit_call(self, call: Any) -> Any:
        arguments = [self.visit(argument) for argument in call.args]
        self.count += 1
        span = tvm.ir.Span(tvm.ir.SourceName(f"tag{self.count}"), 0, 0, 0, 0)
        return relay.Call(call.op, arguments, call.attrs, call.type_args, span)


def stage_of(module: Any) -> Stage:
    ops, numbers, lines, region = [], {}, [], ""
    for number, line in enumerate(module.astext(show_meta_data=False).split("\n"), 1):
        spans = SPAN.findall(line)
        lines.append(SPAN.sub(lambda found: "" if "/*" in found[0] else " */", line))
        if "= fn (" in line or line.lstrip().startswith(("}", "fn (")):
            region = str(number) if "fn (" in line else ""
        elif found := re.match(r" +(?:(%\d+) = )?([a-z][\w.]*)\((.*)", lines[-1]):
            name, values = (
                found[1] or f"line {number}",
                re.compile(r"%[\w./:]+|meta\[relay.Constant\]\[\d+\]"),
            )
            origin = spans[-1] if spans and spans[-1].startswith("tag") else ""
            inputs = [
                value if value[0] == "m" or value[1].isdigit() else region + value
                for value in values.findall(found[3])
            ]
            ops.append(Op(name, found[2], inputs, [name], values.sub("", found[3]), origin, region))
            numbers[name] = number
    weights = {value for op in ops for value in op.inputs if value.startswith("meta")}
    return text_stage(Graph(ops, weights), "\n".join(lines), numbers, ".relay")


def write_model(out: Path, architecture: str) -> None:
    module, _ = relay.frontend.from_onnx(onnx.load(out / "models" / f"{architecture}.onnx"))
    passes = relay.transform
    steps = {
        "simplify": [passes.SimplifyInference(), passes.FoldConstant(), passes.SimplifyExpr()],
        "fold": [passes.BackwardFoldScaleAxis(), passes.ForwardFoldScaleAxis(), passes.FoldConstant()],
        "layout": [passes.ConvertLayout({"nn.conv2d": ["NHWC", "default"]}), passes.FoldConstant()],
        "half": [passes.ToMixedPrecision()],
        "fuse": [passes.FuseOps(2)],
    }
    for name, step in steps.items():
        module = passes.InferType()(tvm.IRModule.from_expr(Tagger().visit(module["main"])))
        with tvm.transform.PassContext(opt_level=3):
            later = passes.InferType()(tvm.transform.Sequential(step)(module))
        before, after = stage_of(module), stage_of(later)
        key = kept_by_origin(before.graph, after.graph)
        key.groups = fused_regions(before.graph, after.graph)
        if [op.type for op in before.graph.ops] != [op.type for op in after.graph.ops] or key.groups:
            write_pair(out, ("tvm", architecture, name), (before, after), key)
        if name in ("simplify", "fold"):
            module = later


if __name__ == "__main__":
    for architecture in sys.argv[2:] or ARCHITECTURES:
        write_model(Path(sys.argv[1]), architecture)
