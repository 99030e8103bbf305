"""Write a part of a model as a model of its own, in the same format. It takes `draw`'s cut-out flags.

Example: irscope extract model.onnx --around act2 --radius 1 -o part.onnx
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy

from .. import _library
from ..errors import Error
from ..graph import Compilation, Op, Stage
from ..guest import arrays
from .console import counted, print_diagnostic
from .guard import protect_inputs
from .parts import cutter_for
from .parts.cutter import Contents, owners_of
from .stage_files import StageFiles, recording_of

CUT_FLAGS = ("around", "radius", "from", "to", "depth")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", help="a model, or PATH@STAGE")
    parser.add_argument("--graph-id", metavar="ID", help="which graph, if the path has several")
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
        keywords = {
            "path": args.path,
            "output": geometry,
            "group": "none",
            "expand": "all",
            "graph_id": args.graph_id,
            **cut,
        }
        _library.ask("draw", _library.arguments_of(keywords))
        return [node["op"] for node in json.loads(geometry.read_bytes())["nodes"] if node["op"] is not None]


def write_onnx(
    stage: Stage, ops: list[Op], args: argparse.Namespace
) -> tuple[int, arrays.Tensors, list[str]]:
    """Returns the number of ops, each input with its contents or None, and the outputs."""
    import onnx  # The other formats do without this package.

    from .onnx_parts import Whole, types_of_arrays

    whole = Whole(stage)
    results = {value.name for op in ops for value in owners_of(op)[-1].results}
    kept = {whole.producers[name] for name in results if name in whole.producers}
    if not kept:
        raise Error("the flags pick no op but constants")
    inputs, outputs = whole.ends_of(kept)
    real = arrays.load(args.tensors) if args.tensors else {}
    types = whole.declared_types(args.shape) | types_of_arrays(
        {name: real[name] for name in inputs + outputs if name in real}
    )
    onnx.save(whole.part(kept, types), args.output, format="protobuf")
    return len(kept), {name: real.get(name) for name in inputs}, outputs


def write_text(
    stage: Stage, ops: list[Op], args: argparse.Namespace
) -> tuple[int, arrays.Tensors, list[str]]:
    part, contents = cutter_for(stage).cut(ops), Contents(stage, args.tensors)
    args.output.write_text(part.text, "utf-8")
    return part.ops, {name: contents.of(value) for name, value in part.inputs.items()}, list(part.outputs)


def main(args: argparse.Namespace) -> int:
    """A recorded stage is cut in its runnable form, which has the weights."""
    compilation = Compilation([args.path], {"graph_id": args.graph_id})
    stage = compilation.last
    protect_inputs(dict.fromkeys([args.output, Path(f"{args.output}.npz")], "-o"), [Path(stage.path)], [])
    with tempfile.TemporaryDirectory(prefix="irscope-") as scratch:
        is_recorded = recording_of(Path(stage.path).absolute().parent)[0] is not None and stage.format != "fx"
        if is_recorded and (file := StageFiles(compilation, Path(scratch)).file_of(stage, must_run=True)):
            args.path, args.graph_id = file.write(), None
        return write_part(args)


def write_part(args: argparse.Namespace) -> int:
    stage = Compilation([args.path], {"graph_id": args.graph_id, "shape": args.shape or None}).last
    inputs_file = args.output.with_name(args.output.name + ".npz")
    if args.tensors and not arrays.paths_in(args.tensors):
        raise Error(f"--tensors: {args.tensors} is no folder of npy files")
    ops = [Op(stage, index) for index in picked_ops(args)]
    count, inputs, outputs = (write_onnx if stage.format == "onnx" else write_text)(stage, ops, args)
    known = {name: array for name, array in inputs.items() if array is not None}
    if known:
        numpy.savez(inputs_file, **known)
    if args.tensors and (absent := [name for name in inputs if name not in known]):
        raise Error(
            f"--tensors: {args.tensors} lacks the part's input '{absent[0]}'; "
            "dump this model's tensors with -O0"
        )
    if args.json:
        print(json.dumps({"ops": count, "inputs": list(inputs), "outputs": outputs}))
    else:
        contents = f"; {inputs_file} has the contents of {len(known)}" if known else ""
        print_diagnostic(
            "note", f"wrote {counted(count, 'op')}, with {counted(len(inputs), 'input')}{contents}"
        )
    return 0
