"""Shrink a failing model to the fewest ops and the smallest shapes that still fail.

Example: irscope reduce model.onnx -O0 --vs O3 -o fault.case
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import Error
from .console import counted, print_diagnostic, say
from .guard import protect_inputs
from .part_reducer import PartReducer
from .reproducer import script_beside, write_reproducer
from .runtimes import NotInstalled, runtime_for, settings_of
from .stage_files import model_file
from .trials import Runner, add_search_arguments
from .versus import other_side

if TYPE_CHECKING:
    from .reducer import Reducer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a model, or a stage as PATH@STAGE")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="CASE",
        help="a packed case, or with the model's own suffix only the model",
    )
    parser.add_argument(
        "--vs", metavar="OTHER", help="the model, runtime or level (O0 to O3) that gives wrong results"
    )
    parser.add_argument("--vs-python", metavar="PATH", help="the interpreter for that (default: --python)")
    parser.add_argument(
        "--anonymise",
        "--anonymize",
        action="store_true",
        help="replace names, weights and inputs, and check that it still fails",
    )
    add_search_arguments(parser)


def reducer_for(
    model: Path, sound: Runner, faulty: Runner, scratch: Path, args: argparse.Namespace
) -> "Reducer | PartReducer":
    if runtime_for(model) != "onnxruntime":
        return PartReducer(model, sound, faulty, scratch, args)
    from .reducer import Reducer  # It needs the package onnx, and the other formats do not.

    return Reducer(model, sound, faulty, scratch, args)


def prepare(reducer: "Reducer | PartReducer", model: Path, right_model: Path, inputs: Path) -> None:
    try:
        if not inputs.exists():
            reducer.sound.make_inputs(right_model, inputs)
        reducer.take_values(inputs)
    except Error as error:
        if not reducer.args.check or (reducer.args.data and not isinstance(error, NotInstalled)):
            raise
        print_diagnostic(
            "note", f"the model was not run, so the result will have no inputs or outputs: {error}"
        )
    if right_model != model:
        reducer.compare_with(right_model, inputs)


def reduce_to_file(reducer: "Reducer | PartReducer", target: Path, is_anonymous: bool) -> bool:
    """Returns whether there was a failure. An interrupted search writes the best that it has."""
    try:
        reducer.remove_ops()
        reducer.shrink_shapes()
    except SystemExit:
        if reducer.best and not is_anonymous:
            write_reproducer(reducer.best, target, reducer.faulty, reducer.args.maxerr)
            print_diagnostic("note", f"interrupted; {target} has the smallest failure so far")
        raise
    if reducer.best and is_anonymous:
        reducer.anonymise()
    if reducer.best:
        write_reproducer(reducer.best, target, reducer.faulty, reducer.args.maxerr)
    return reducer.best is not None


def search(args: argparse.Namespace, scratch: Path) -> "Reducer | PartReducer":
    written = dict.fromkeys([args.output, script_beside(args.output)], "-o")
    protect_inputs(written, [args.model, Path(args.vs or args.model)], map(Path, args.data))
    args.model = model_file(args.model, args.graph_id, scratch, must_run=not args.check)
    if args.vs and ("@" in args.vs or Path(args.vs).exists()):
        args.vs_model = model_file(Path(args.vs), args.graph_id, scratch)
    settings, own_runtime = settings_of(args), runtime_for(args.model)
    with Runner(
        args.runtime or own_runtime, args.python, settings | {"level": settings["level"] or 0}, args
    ) as sound:
        model, name, other = (
            other_side(sound.runtime, args) if args.vs else (args.model, sound.name, settings)
        )
        with Runner(name, args.vs_python or args.python, other, args) as faulty:
            reducer = reducer_for(model, sound, faulty, scratch, args)
            prepare(reducer, model, args.model, scratch / "inputs")
            reduce_to_file(reducer, args.output, args.anonymise)
    return reducer


def main(args: argparse.Namespace) -> int:
    if bool(args.vs) == bool(args.check):
        raise Error("give either --vs or --check, to say what the failure is")
    named = args.model
    with tempfile.TemporaryDirectory(prefix="irscope-") as scratch:
        reducer = search(args, Path(scratch))
    if not reducer.best and not reducer.has_passed:
        raise Error(f"{named}: it could not be tried, so whether it fails is not known")
    if not reducer.best:
        raise Error(f"{named}: it does not fail, so there is nothing to reduce")
    before, after = reducer.op_count, reducer.best.types
    if args.json:
        print(json.dumps({"ops_before": before, "ops_after": len(after), "runs": reducer.runs}))
    else:
        types = ", ".join(after[:8]) + ", …" * (len(after) > 8)
        say(f"{counted(before, 'op')} → {len(after)} ({types}) in {counted(reducer.runs, 'trial')}")
    return 0
