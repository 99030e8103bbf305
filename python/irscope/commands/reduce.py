"""Shrink a failing ONNX model to the fewest ops and the smallest shapes that still fail.

Example: irscope reduce model.onnx -O0 --vs O3 -o fault.case
"""

import argparse
import json
import tempfile
from pathlib import Path

from ..errors import Error
from .console import counted, print_diagnostic, say
from .guard import protect_inputs
from .reducer import Reducer
from .reproducer import script_beside, write_reproducer
from .runtimes import NotInstalled, settings_of
from .trials import Runner, add_search_arguments
from .versus import other_side


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="CASE",
        help="a packed case, or with .onnx only the model",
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


def prepare(reducer: Reducer, right_model: Path, inputs: Path) -> None:
    try:
        reducer.sound.make_inputs(right_model, inputs)
        reducer.take_values(inputs)
    except Error as error:
        if not reducer.args.check or (reducer.args.data and not isinstance(error, NotInstalled)):
            raise
        print_diagnostic(
            "note", f"the model was not run, so the result will have no inputs or outputs: {error}"
        )
    reducer.types = reducer.whole.declared_types([]) | reducer.types
    if right_model != reducer.whole.path:
        reducer.compare_with(right_model, inputs)


def reduce_to_file(reducer: Reducer, target: Path, is_anonymous: bool) -> bool:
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


def main(args: argparse.Namespace) -> int:
    if bool(args.vs) == bool(args.check):
        raise Error("give either --vs or --check, to say what the failure is")
    if args.anonymise and args.vs and Path(args.vs).exists():
        raise Error(
            "--anonymise does not go with --vs MODEL: with other weights, the right results are not known"
        )
    settings = settings_of(args)
    with (
        tempfile.TemporaryDirectory(prefix="irscope-") as scratch,
        Runner(
            args.runtime or "onnxruntime", args.python, settings | {"level": settings["level"] or 0}, args
        ) as sound,
    ):
        model, name, other = (
            other_side(sound.runtime, args) if args.vs else (args.model, sound.name, settings)
        )
        protect_inputs(
            dict.fromkeys([args.output, script_beside(args.output)], "-o"),
            [args.model, model],
            map(Path, args.data),
        )
        with Runner(name, args.vs_python or args.python, other, args) as faulty:
            reducer = Reducer(model, sound, faulty, Path(scratch), args)
            prepare(reducer, args.model, Path(scratch, "inputs"))
            reduce_to_file(reducer, args.output, args.anonymise)
    if not reducer.best and not reducer.has_passed:
        raise Error(f"{model}: it could not be tried, so whether it fails is not known")
    if not reducer.best:
        raise Error(f"{model}: it does not fail, so there is nothing to reduce")
    before, after = len(reducer.whole.model.graph.node), reducer.best.model.graph.node
    if args.json:
        print(json.dumps({"ops_before": before, "ops_after": len(after), "runs": reducer.runs}))
    else:
        types = ", ".join(node.op_type for node in after[:8]) + ", …" * (len(after) > 8)
        say(f"{counted(before, 'op')} → {len(after)} ({types}) in {counted(reducer.runs, 'trial')}")
    return 0
