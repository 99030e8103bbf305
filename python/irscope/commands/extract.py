"""Write a part of an ONNX model as a model of its own. The flags are those of `draw`'s cut-outs.

Example: irscope extract model.onnx --around act2 --radius 1 -o part.onnx
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy
import onnx

from .. import _library
from ..errors import Error
from ..graph import Compilation, Op
from ..guest import arrays
from .console import counted, print_diagnostic
from .guard import protect_inputs
from .onnx_parts import Whole, types_of_arrays

CUT_FLAGS = ("around", "radius", "from", "to", "depth")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", help="a model, or PATH@STAGE")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    parser.add_argument("--around", metavar="OP", help="the ops near this one")
    parser.add_argument("--radius", type=int, metavar="N", help="how near, in edges (default: 2)")
    parser.add_argument("--from", metavar="OP", help="the ops that this one leads to")
    parser.add_argument("--to", metavar="OP", help="the ops that lead to this one")
    parser.add_argument(
        "--depth", type=int, metavar="N", help="the most edges from those, or from the outputs"
    )
    parser.add_argument(
        "--shape", action="append", default=[], metavar="NAME=1x16", help="an input's shape; repeatable"
    )
    parser.add_argument(
        "--tensors",
        type=Path,
        metavar="DIR",
        help="a folder of `run --dump-tensors`: also write the part's real inputs, as MODEL.npz",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def picked_ops(args: argparse.Namespace) -> list[int]:
    cut = {flag: getattr(args, flag) for flag in CUT_FLAGS if getattr(args, flag) is not None}
    with tempfile.TemporaryDirectory(prefix="irscope-") as scratch:
        geometry = Path(scratch, "part.json")
        keywords = {"path": args.path, "output": geometry, "group": "none", "expand": "all", **cut}
        _library.ask("draw", _library.arguments_of(keywords))
        return [node["op"] for node in json.loads(geometry.read_bytes())["nodes"] if node["op"] is not None]


def outermost(op: Op) -> Op:
    while op.owner:
        op = op.owner
    return op


def main(args: argparse.Namespace) -> int:
    stage = Compilation([args.path], {}).last
    if stage.format != "onnx":
        raise Error(f"{args.path}: extract writes only ONNX, and this is {stage.format}")
    inputs_file = args.output.with_name(args.output.name + ".npz")
    protect_inputs({args.output: "-o"}, [Path(stage.path)], [])
    whole = Whole(Path(stage.path))
    results = {value.name for index in picked_ops(args) for value in outermost(Op(stage, index)).results}
    kept = {whole.producers[name] for name in results if name in whole.producers}
    if not kept:
        raise Error("the flags pick no op but constants")
    inputs, outputs = whole.ends_of(kept)
    real = arrays.load(args.tensors) if args.tensors else {}
    if args.tensors and (absent := [name for name in inputs if name not in real]):
        raise Error(f"--tensors: {args.tensors} lacks '{absent[0]}'; dump this model's tensors with -O0")
    types = whole.declared_types(args.shape) | types_of_arrays(
        {name: real[name] for name in inputs + outputs if name in real}
    )
    onnx.save(whole.part(kept, types), args.output, format="protobuf")
    if args.tensors:
        numpy.savez(inputs_file, **{name: real[name] for name in inputs})
    if args.json:
        print(json.dumps({"ops": len(kept), "inputs": inputs, "outputs": outputs}))
    else:
        print_diagnostic(
            "note",
            f"wrote {counted(len(kept), 'op')}, with {counted(len(inputs), 'input')}",
        )
    return 0
