"""`irscope run --vs`: a second run on the same inputs, and the first op at which the two part."""

import argparse
import re
import statistics
from pathlib import Path
from typing import Any

from ..errors import Error
from ..guest import arrays
from .console import ask_native, native, remark, say, time_text
from .runtimes import Runtime, runtime_for, runtime_named, settings_of


def other_side(first: Runtime, args: argparse.Namespace) -> tuple[Path, str, dict[str, Any]]:
    """The model, the runtime and the settings that --vs means."""
    settings = settings_of(args)
    if Path(args.vs).exists():
        model, name = Path(args.vs), args.runtime or runtime_for(Path(args.vs))
    elif level := re.fullmatch(r"-?[Oo]?([0-3])", args.vs):
        return args.model, first.name, settings | {"level": int(level[1])}
    elif re.fullmatch(r"\w+", args.vs):
        model, name = args.model, runtime_named(args.vs)
    else:
        raise Error(f"--vs: '{args.vs}' is no file, no runtime, and no level from O0 to O3")
    return model, name, settings if name == first.name else settings | {"options": {}}


def same_inputs(wanted: list[dict[str, Any]], scratch: Path, first: list[str]) -> Path:
    """By name, or else in order."""
    feed = arrays.load(scratch / "inputs")
    if len(wanted) != len(feed):
        raise Error(f"--vs: one model has {len(feed)} inputs and the other {len(wanted)}")
    names = [it["name"] for it in wanted] if all(it["name"] in feed for it in wanted) else first
    arrays.save(
        {it["name"]: feed[name].astype(it["dtype"]) for it, name in zip(wanted, names, strict=True)},
        scratch / "other-inputs",
    )
    return scratch / "other-inputs"


def rename_outputs(folder: Path, names: list[str], wanted: list[str], target: Path) -> None:
    tensors = arrays.load(folder)
    if set(names) != set(wanted) and len(names) == len(wanted):
        tensors = {new: tensors[old] for old, new in zip(names, wanted, strict=True) if old in tensors}
    arrays.save(tensors, target)


def replayed_faults(
    first: Runtime, scratch: Path, graph: str, inner: dict[str, Any], maxerr: float
) -> list[dict[str, Any]]:
    """The ops whose results in the second run are not what the first model makes of their operands in that
    run.
    """
    pairs = {
        it["expected"]["name"]: it["actual"]["name"]
        for it in inner["tensors"]
        if it["verdict"] != "other shape" and it["expected"] and it["actual"]
    }
    first.ask(
        "replay",
        inputs=scratch / "inputs",
        other=scratch / "second",
        pairs=pairs,
        graph=graph,
        folder=scratch / "replayed",
    )
    theirs = arrays.load(scratch / "second")
    arrays.save({mine: theirs[name] for mine, name in pairs.items()}, scratch / "renamed")
    ops = {it["name"]: it["op"] for it in inner["tensors"]}
    found = {
        it["name"]: it
        for it in ask_native("compare", scratch / "replayed", scratch / "renamed", f"--max-err={maxerr}")[
            "tensors"
        ]
    }
    wrong = [
        found[name]
        for name in ops
        if name in found
        and found[name]["expected"]
        and (not found[name]["ok"] or float(found[name]["error"]) > maxerr)
    ]
    return [
        {**ops[it["name"]], "tensor": it["name"], "error": it["error"]} for it in wrong if ops[it["name"]]
    ]


def look_inside(
    first: Runtime, second: Runtime, inputs: Path, scratch: Path, args: argparse.Namespace, maxerr: float
) -> dict[str, Any]:
    graphs = [
        first.ask("dump", inputs=scratch / "inputs", folder=scratch / "first", graph=scratch / "first-graph"),
        second.ask("dump", inputs=inputs, folder=scratch / "second", graph=scratch / "second-graph"),
    ]
    if len({ask_native("info", it)["format"] for it in graphs}) > 1:
        remark("note", "the two graphs are of different frameworks, so only their outputs are compared")
        return {"roots": []}
    words: list[str | Path] = [
        "compare",
        scratch / "first",
        scratch / "second",
        f"--max-err={maxerr}",
        *(f"--graph={it}" for it in graphs),
    ]
    inner = ask_native(*words)
    for note in (
        inner["notes"] if args.json or inner["ok"] else []
    ):  # Otherwise they come with the text below.
        remark("note", note)
    report = {"roots": inner["roots"], "inner_ok": inner["ok"]}
    if not args.json and not inner["ok"]:
        say()
        print(native(*words)[1], end="", flush=True)
    if args.replay:
        report["replayed"] = replayed_faults(first, scratch, graphs[0], inner, maxerr)
        if not args.json:
            say(
                f"\nReplayed on the second run's own inputs, {len(report['replayed'])} went wrong by "
                "themselves:"
            )
            for it in report["replayed"]:
                say(f"  {it['name'] or it['tensor']} ({it['type']}), error {float(it['error']):.3g}")
    return report


def run_versus(
    first: Runtime, input_names: list[str], outputs: list[str], scratch: Path, args: argparse.Namespace
) -> dict[str, Any]:
    if args.replay and first.name != "onnxruntime":
        raise Error("--replay needs the first run to be on onnxruntime")
    model, name, settings = other_side(first, args)
    maxerr = 1e-3 if args.maxerr is None else args.maxerr
    with Runtime(name, args.vs_python or args.python, args.verbose) as second:
        inputs = same_inputs(second.load(model, settings)["inputs"], scratch, input_names)
        ran = second.ask(
            "run", inputs=inputs, outputs=scratch / "theirs", warm_up=args.warm_up, count=args.iter
        )
        rename_outputs(scratch / "theirs", ran["outputs"], outputs, scratch / "other-outputs")
        ends = ask_native("compare", scratch / "outputs", scratch / "other-outputs", f"--max-err={maxerr}")
        median = statistics.median(ran["seconds"])
        report = {"runtime": name, "version": second.version, "median_s": median, "outputs": ends["tensors"]}
        if not args.json:
            say(f"\nvs {args.vs}: {name} {second.version}, median {time_text(median)}")
            for it in ends["tensors"]:
                say(
                    f"output {it['name']}: {it['verdict']}"
                    + ("" if it["error"] is None else f", error {float(it['error']):.3g}")
                )
        # The element test passes any error in an output that is small.
        agree = ends["ok"] and all(float(it["error"]) <= maxerr for it in ends["tensors"])
        report |= (
            {"roots": []}
            if agree and not args.replay
            else look_inside(first, second, inputs, scratch, args, maxerr)
        )
    if not agree and report.pop("inner_ok", False):
        remark(
            "note",
            "with every tensor exposed the two runs agree, so the fault is in an optimisation that "
            "exposing them prevents",
        )
    report.pop("inner_ok", None)
    return report | {"ok": agree and not report["roots"] and not report.get("replayed")}
