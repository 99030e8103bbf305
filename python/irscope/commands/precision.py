"""Find the layers that lose accuracy in low precision, and the fewest to keep in float.

Example: irscope precision float.onnx int8.onnx --data a.npz --data b.npz --target 0.15 -o mixed.onnx
"""

import argparse
import json
import math
import sys
import tempfile
from pathlib import Path
from typing import Any

from ..errors import Error
from ..guest import arrays
from ..guest.runtime import Settings
from .console import ask, counted, print_answer, print_diagnostic, say
from .feeds import save_feed
from .guard import protect_inputs
from .inputs import Feeder, add_input_arguments, count_of, expand_case_lists
from .runtimes import Runtime, option_of, settings_of
from .verdicts import tolerance_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("float", type=Path, help="the model in float32")
    parser.add_argument("low", type=Path, help="the same model, quantised or in narrow floats")
    parser.add_argument(
        "--target",
        type=tolerance_of,
        metavar="ERROR",
        help="find layers to keep in float, for this relative error",
    )
    parser.add_argument("--keep", type=count_of, metavar="N", help="keep at most this many layers in float")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="MODEL", help="write the model that has them in float"
    )
    parser.add_argument(
        "--plot",
        type=Path,
        metavar="FILE",
        help="an .svg file: the error against the share of the work in float",
    )
    parser.add_argument(
        "--tensors",
        type=Path,
        nargs=2,
        metavar="DUMP",
        help="run nothing, and read the tensors of these two runs",
    )
    parser.add_argument(
        "-t",
        "--top",
        type=count_of,
        default=12,
        metavar="N",
        help="the rows to print; 0 prints all (default: %(default)s)",
    )
    parser.add_argument(
        "--json", action="store_true", help="print JSON, which `losses` and `view --losses` read"
    )
    add_input_arguments(parser).add_argument(
        "-d",
        "--data",
        action="extend",
        nargs="+",
        default=[],
        metavar="SAMPLE",
        help="as for `run`, or @FILE with one on each line; repeatable",
    )
    group = parser.add_argument_group("runtime")
    group.add_argument("--device", default="cpu", help="such as cpu or gpu:1")
    group.add_argument("--threads", type=int, default=0, metavar="N")
    group.add_argument(
        "-O",
        "--opt-level",
        type=int,
        choices=range(4),
        help="for the runs of whole models (default: the runtime's own)",
    )
    group.add_argument(
        "--option", type=option_of, action="append", default=[], metavar="KEY=VALUE", help="as for `run`"
    )


def samples_of(args: argparse.Namespace, written: dict[Path, str], scratch: Path) -> list[arrays.Tensors]:
    specs = expand_case_lists(args.data)
    if not specs:
        print_diagnostic(
            "note", "the inputs are random, and real ones may lose accuracy elsewhere; give --data"
        )
    with Runtime("onnxruntime", sys.executable) as runtime:
        feeder = Feeder(
            {
                given["name"]: given
                for given in runtime.load(args.float, settings_of(args) | {"level": 0})["inputs"]
            },
            args,
        )
        protect_inputs(written, [], [file for spec in specs for file in feeder.files(spec)])
        return [save_feed(runtime, args.float, feeder, spec, scratch / "inputs") for spec in specs or [""]]


def report_of_runs(args: argparse.Namespace, samples: list[arrays.Tensors]) -> dict[str, Any]:
    import onnx

    from .precisions.study import Study

    study = Study([args.float, args.low], samples, Settings(**settings_of(args)))
    report = {"error": study.error, "rows": list(study.rows.values()), "keep": [], "error_after": None}
    if not math.isclose(study.error, study.simulated_error, rel_tol=0.5, abs_tol=1e-3):
        print_diagnostic(
            "warning",
            f"its layers give an error of {study.simulated_error:.3g} when they are run one by one, "
            "so some of the loss comes from "
            "how the runtime fuses them; `irscope bisect` on the low model finds that",
        )
    if args.target is None and args.keep is None:
        return report
    kept, error, steps = study.search(args.target or 0, sys.maxsize if args.keep is None else args.keep)
    if args.output:
        onnx.save(study.mixed(kept), args.output, format="protobuf")
    return report | {
        "keep": [layer.name for layer in kept],
        "error_after": error,
        "steps": steps,
        **study.lists_for_tools(kept),
    }


def spelled(value: Any) -> Any:
    """JSON has no number for an infinity, so that is text, as in the other commands."""
    if isinstance(value, dict | list):
        return (
            {key: spelled(item) for key, item in value.items()}
            if isinstance(value, dict)
            else list(map(spelled, value))
        )
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def print_report(report: dict[str, Any], saved: Path, args: argparse.Namespace) -> None:
    rows = report["rows"]
    if report["error"] is not None:
        say(f"The error of the outputs is {report['error']:.3g}.")
    if args.tensors:
        say("Without a run, each layer's own noise is an estimate, and its effect is not known.\n")
    else:
        blamed = sum(bool(row["cause"]) for row in rows)
        say(
            f"Of {counted(len(rows), 'layer')} in low precision, "
            f"{blamed or 'none'} {'is' if blamed < 2 else 'are'} to blame.\n"
        )
    if rows:
        print_answer("losses", report=saved, graph=args.float, top=args.top)
    if report["error_after"] is not None:
        say(
            f"\nWith {counted(len(report['keep']), 'layer')} kept in float, "
            f"a run has the error {report['error_after']:.3g}."
        )
        for key in ("nodes_to_exclude", "node_block_list", "op_block_list"):
            if key in report:
                say(f"{key}={json.dumps(report[key], ensure_ascii=False)}")


def main(args: argparse.Namespace) -> int:
    searches = args.target is not None or args.keep is not None
    if (args.output or args.plot) and not searches:
        raise Error("-o and --plot need a --target or --keep")
    if args.tensors and (searches or args.data):
        raise Error("--tensors runs nothing, so it takes no --data, --target or --keep")
    written = {path: flag for path, flag in ((args.output, "-o"), (args.plot, "--plot")) if path}
    protect_inputs(written, [args.float, args.low], [])
    with tempfile.TemporaryDirectory(prefix="irscope-") as scratch:
        if args.tensors:
            from .precisions.dumps import rows_of_dumps

            rows, error = rows_of_dumps([args.float, args.low], args.tensors)
            report: dict[str, Any] = {"error": error, "rows": rows, "keep": [], "error_after": None}
        else:
            report = report_of_runs(args, samples_of(args, written, Path(scratch)))
        saved = Path(scratch, "report.json")
        saved.write_text(json.dumps(spelled(report)))
        if args.json:
            print(saved.read_text())
        else:
            print_report(report, saved, args)
        if args.plot and len(report["steps"]) < 2:
            print_diagnostic("note", "no layer had to be kept, so there is no search to plot")
        elif args.plot:
            ask("losses", report=saved, output=args.plot)
    return int(args.target is not None and report["error_after"] > args.target)
