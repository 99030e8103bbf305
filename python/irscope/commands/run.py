"""Run a model on its real runtime, check a packed case, or find where two runs part.

Example: irscope run model.onnx -O0 --vs O3 --input-desc input_ids:1,16
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy

from ..errors import Error
from ..guest import arrays
from .artifacts import Artifacts, artifact_paths, open_artifacts
from .case import is_case, unpack_case
from .check_case import run_case
from .console import counted, say, time_text
from .feeds import save_feed
from .guard import protect_inputs
from .inputs import Feeder, add_input_arguments, count_of
from .runtimes import Runtime, add_engine_switches, add_runtime_arguments, runtime_for, settings_of
from .stage_files import model_file
from .verdicts import Verdict, tolerance_of
from .versus import run_versus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a model, a packed case, or a stage as PATH@STAGE")
    parser.add_argument("--graph-id", metavar="ID", help="which graph, if the path has several")
    parser.add_argument(
        "--iter", type=count_of, default=10, metavar="N", help="timed runs (default: %(default)s)"
    )
    parser.add_argument(
        "--warm-up", type=count_of, default=2, metavar="N", help="runs before those (default: %(default)s)"
    )
    parser.add_argument("--profile", type=Path, metavar="FILE", help="write what `irscope profile` reads")
    parser.add_argument(
        "--dump-tensors",
        type=Path,
        metavar="DIR",
        help="write what `irscope compare` reads, and the graph beside it",
    )
    parser.add_argument(
        "--vs", metavar="OTHER", help="a second model, runtime or level (O0 to O3), on the same inputs"
    )
    parser.add_argument(
        "--vs-python", metavar="PATH", help="the interpreter for that (default: --python, or else this one)"
    )
    parser.add_argument(
        "--replay", action="store_true", help="ONNX: rerun each op on the second run's own inputs"
    )
    parser.add_argument(
        "--maxerr",
        type=tolerance_of,
        help="the tolerance (default: a case's own, or else 0.001, and more for narrow floats)",
    )
    parser.add_argument("--output-name", nargs="+", metavar="NAME", help="list only these outputs")
    parser.add_argument("--calc-output-rms", action="store_true", help="add each output's root mean square")
    parser.add_argument("--json", action="store_true", help="print JSON")
    group = add_input_arguments(parser)
    group.add_argument(
        "--data",
        "--input",
        "--load-input-data",
        action="append",
        default=[],
        metavar="NAME:SOURCE;…",
        help="npy files, images or #rand(min,max,dims…); or one npz file",
    )
    add_runtime_arguments(parser, "-d")
    add_engine_switches(parser)


def timing_of(seconds: list[float], feed: arrays.Tensors) -> dict[str, Any]:
    low, median, high, p90 = map(float, numpy.percentile(seconds, [25, 50, 75, 90]))
    batch = next((len(array) for array in feed.values() if array.ndim > 0), 1)
    return {
        "seconds": seconds,
        "median_s": median,
        "p90_s": p90,
        "spread": (high - low) / median,
        "batch": batch,
        "samples_per_s": batch / median,
    }


def described_outputs(runtime: Runtime, args: argparse.Namespace) -> list[dict[str, Any]]:
    outputs = {
        output["name"]: output for output in runtime.ask("describe_outputs", with_rms=args.calc_output_rms)
    }
    if unknown := set(args.output_name or []) - outputs.keys():
        raise Error(
            f"--output-name: there is no output {', '.join(sorted(unknown))}; there are {', '.join(outputs)}"
        )
    return [outputs[name] for name in args.output_name or outputs]


def print_timing(report: dict[str, Any]) -> None:
    say(f"{report['runtime']} {report['version']}, {counted(len(report['seconds']), 'run')}")
    say(
        f"median {time_text(report['median_s'])}, p90 {time_text(report['p90_s'])}, spread "
        f"{report['spread']:.0%}, "
        f"{report['samples_per_s']:,.1f} samples/s at batch {report['batch']}"
    )
    for output in report["outputs"]:
        rms = f", rms {output['rms']}" if "rms" in output else ""
        shape = "×".join(map(str, output["dims"])) or "scalar"
        say(f"output {output['name']}: {output['dtype']} {shape}{rms}")


def run_model(args: argparse.Namespace, scratch: Path, artifacts: Artifacts) -> int:
    with Runtime(args.runtime or runtime_for(args.model), args.python, args.verbose) as runtime:
        loaded = runtime.load(args.model, settings_of(args))
        feeder = Feeder({given["name"]: given for given in loaded["inputs"]}, args)
        spec = ";".join(args.data)
        protect_inputs(artifact_paths(args), [], [*map(Path, loaded["files"]), *feeder.files(spec)])
        feed = save_feed(runtime, args.model, feeder, spec, scratch / "inputs")
        ran = runtime.ask(
            "run",
            inputs=scratch / "inputs",
            outputs=scratch / "outputs",
            warm_up=args.warm_up,
            count=args.iter,
        )
        report = {"runtime": runtime.name, "version": runtime.version, **timing_of(ran["seconds"], feed)}
        report["outputs"] = described_outputs(runtime, args)
        if not args.json:
            print_timing(report)
        artifacts.write(runtime, scratch / "inputs")
        if args.vs:
            report["vs"] = run_versus(runtime, list(feed), ran, scratch, args)
    if args.json:
        print(json.dumps(report))
    return Verdict(report["vs"]["verdict"]).exit_status if args.vs else 0


def main(args: argparse.Namespace) -> int:
    if args.iter == 0 or (args.replay and not args.vs):
        raise Error("--iter must be at least 1" if args.iter == 0 else "--replay needs --vs")
    with tempfile.TemporaryDirectory(prefix="irscope-") as stages:
        args.model = model_file(args.model, args.graph_id, Path(stages))
        if args.vs and ("@" in args.vs or Path(args.vs).exists()):
            args.vs_model = model_file(Path(args.vs), args.graph_id, Path(stages))
        return run_file(args)


def run_file(args: argparse.Namespace) -> int:
    with args.model.open("rb") as file:
        is_megengine_case = file.read(8) == b"mgbtest0"
    other_models = [Path(args.vs)] if args.vs and Path(args.vs).is_file() else []
    protect_inputs(artifact_paths(args), [args.model, *other_models], [])
    with tempfile.TemporaryDirectory(prefix="irscope-") as scratch, open_artifacts(args) as artifacts:
        if is_megengine_case:
            return run_case(args, Path(scratch), None, artifacts)
        if is_case(args.model):
            return run_case(args, Path(scratch), unpack_case(args.model, Path(scratch)), artifacts)
        return run_model(args, Path(scratch), artifacts)
