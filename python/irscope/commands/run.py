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
from .case import Case, is_case, unpack_case
from .console import ask_native, native, remark, say, time_text
from .inputs import Feeder, add_input_arguments, count_of
from .runtimes import (
    Runtime,
    add_engine_switches,
    add_runtime_arguments,
    runtime_for,
    runtime_named,
    settings_of,
)
from .versus import run_versus

# A case comes from somebody else, and some options make a runtime load a library or write a file.
HARMLESS_OPTIONS = (
    "enable_io",
    "enable_hwcd",
    "enable_nchw",
    "enable_chwn",
    "enable_fuse",
    "optimize_for_inference",
    "weight_preprocess",
    "fast_run",
    "reproducible",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a model, or a packed case")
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
    parser.add_argument("--maxerr", type=float, help="the tolerance (default: a case's own, or 0.001)")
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
    batch = next((len(it) for it in feed.values() if it.ndim > 0), 1)
    return {
        "seconds": seconds,
        "median_s": median,
        "p90_s": p90,
        "spread": (high - low) / median,
        "batch": batch,
        "samples_per_s": batch / median,
    }


def described_outputs(names: list[str], folder: Path, args: argparse.Namespace) -> list[dict[str, Any]]:
    if strays := set(args.output_name or []) - set(names):
        raise Error(
            f"--output-name: there is no output {', '.join(sorted(strays))}; there are {', '.join(names)}"
        )
    tensors = arrays.load(folder)
    outputs = []
    for name in filter(tensors.__contains__, args.output_name or names):
        outputs.append({"name": name, "dtype": tensors[name].dtype.name, "dims": list(tensors[name].shape)})
        if args.calc_output_rms:
            rms = float(numpy.sqrt(numpy.mean(numpy.abs(tensors[name]).astype("float64") ** 2)))
            outputs[-1]["rms"] = rms if numpy.isfinite(rms) else str(rms)
    return outputs


def print_timing(report: dict[str, Any]) -> None:
    say(f"{report['runtime']} {report['version']}, {len(report['seconds'])} runs")
    say(
        f"median {time_text(report['median_s'])}, p90 {time_text(report['p90_s'])}, spread "
        f"{report['spread']:.0%}, "
        f"{report['samples_per_s']:,.1f} samples/s at batch {report['batch']}"
    )
    for it in report["outputs"]:
        say(
            f"output {it['name']}: {it['dtype']} {'×'.join(map(str, it['dims'])) or 'scalar'}"
            + (f", rms {it['rms']}" if "rms" in it else "")
        )


def write_records(runtime: Runtime, inputs: Path, args: argparse.Namespace) -> None:
    if args.profile:
        if args.profile.exists() and args.profile.samefile(args.model):
            raise Error(f"{args.profile}: this is the input; give --profile another name")
        args.profile.parent.resolve(strict=True)
        runtime.ask("profile", inputs=inputs, path=args.profile.absolute(), count=args.iter)
        remark("note", f"to read it: irscope profile {args.profile}")
    if folder := args.dump_tensors:
        if folder.exists() and any(folder.iterdir()):
            raise Error(f"{folder}: it is not empty, and two dumps in one folder cannot be told apart")
        stem = folder.resolve().with_name(folder.resolve().name + ".graph")
        graph = runtime.ask("dump", inputs=inputs, folder=folder.absolute(), graph=stem)
        remark("note", f"to compare it: irscope compare OTHER {folder} --graph {graph}")


def run_model(args: argparse.Namespace, scratch: Path) -> int:
    with Runtime(args.runtime or runtime_for(args.model), args.python, args.verbose) as runtime:
        loaded = runtime.load(args.model, settings_of(args))
        feed = Feeder({it["name"]: it for it in loaded["inputs"]}, args).feed(";".join(args.data))
        arrays.save(feed, scratch / "inputs")
        ran = runtime.ask(
            "run",
            inputs=scratch / "inputs",
            outputs=scratch / "outputs",
            warm_up=args.warm_up,
            count=args.iter,
        )
        report = {"runtime": runtime.name, "version": runtime.version, **timing_of(ran["seconds"], feed)}
        report["outputs"] = described_outputs(ran["outputs"], scratch / "outputs", args)
        if not args.json:
            print_timing(report)
        write_records(runtime, scratch / "inputs", args)
        if args.vs:
            report["vs"] = run_versus(runtime, list(feed), ran["outputs"], scratch, args)
    if args.json:
        print(json.dumps(report))
    return int(not report.get("vs", {"ok": True})["ok"])


def check_one(runtime: Runtime, folder: Path, maxerr: float, args: argparse.Namespace) -> dict[str, Any]:
    seconds = runtime.ask("run", inputs=folder / "inputs", outputs=folder / "actual", warm_up=0, count=1)[
        "seconds"
    ][0]
    if not any((folder / "outputs").rglob("*.npy")):
        remark("warning", f"case {folder.name} has no expected outputs, so it was only run")
        return {"ok": None, "seconds": seconds}
    words: list[str | Path] = ["compare", folder / "outputs", folder / "actual", f"--max-err={maxerr}"]
    found = ask_native(*words)
    if not args.json:
        say(f"case {folder.name}: {'ok' if found['ok'] else 'MISMATCH'}, {time_text(seconds)}")
        if not found["ok"]:
            print(native(*words, quiet=True)[1], end="")
    return {"ok": found["ok"], "seconds": seconds, "tensors": found["tensors"]}


def run_case(args: argparse.Namespace, scratch: Path, case: Case | None) -> int:
    """Without a `case`, the file is one that MegEngine packed."""
    if args.vs or args.data or args.input_desc or args.batchsize:
        raise Error(
            "a packed case has its own inputs and outputs, so it takes no --vs, --data, --input-desc or "
            "--batchsize"
        )
    with Runtime(
        args.runtime or runtime_named(case.runtime if case else "megengine"), args.python, args.verbose
    ) as runtime:
        case = case or Case(
            "model.mge",
            "megengine",
            runtime.version,
            **runtime.ask("unpack", path=args.model, folder=scratch),
        )
        stored = {key: value for key, value in case.options.items() if key.startswith(HARMLESS_OPTIONS)}
        if others := case.options.keys() - stored.keys() - dict(args.option).keys():
            remark(
                "note",
                f"it was packed with the options {', '.join(sorted(others))}; give --option to use them here",
            )
        level = case.opt_level if args.opt_level is None else args.opt_level
        options = (stored if runtime.name == case.runtime else {}) | dict(args.option)
        runtime.ask(
            "load",
            model=scratch / case.model,
            settings=settings_of(args) | {"level": level, "options": options},
        )
        maxerr = case.maxerr if args.maxerr is None else args.maxerr
        results = [check_one(runtime, scratch / str(number), maxerr, args) for number in range(case.cases)]
        write_records(runtime, scratch / "0/inputs", args)
    is_ok = all(it["ok"] is not False for it in results)
    if args.json:
        print(
            json.dumps(
                {
                    "ok": is_ok,
                    "runtime": runtime.name,
                    "version": runtime.version,
                    "maxerr": maxerr,
                    "cases": results,
                }
            )
        )
    elif not is_ok:
        remark(
            "note",
            f"it was packed with {case.runtime} {case.runtime_version}, and ran on {runtime.name} "
            f"{runtime.version}",
        )
    return int(not is_ok)


def main(args: argparse.Namespace) -> int:
    if args.iter == 0 or (args.replay and not args.vs):
        raise Error("--iter must be at least 1" if args.iter == 0 else "--replay needs --vs")
    with tempfile.TemporaryDirectory(prefix="irscope-") as scratch, args.model.open("rb") as file:
        if file.read(8) == b"mgbtest0":
            return run_case(args, Path(scratch), None)
        if is_case(args.model):
            return run_case(args, Path(scratch), unpack_case(args.model, Path(scratch)))
        return run_model(args, Path(scratch))
