"""`irscope run --vs`: runs again on the same inputs, and finds the first op at which the runs differ."""

import argparse
import contextlib
import re
import shutil
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import Error
from ..guest import arrays
from .console import ask, counted, print_answer, print_diagnostic, say, time_text
from .runtimes import Runtime, runtime_for, runtime_named, second_runtime, settings_of
from .verdicts import Verdict, compare_outputs, is_part_of, worst_of


@dataclass
class Side:
    runtime: Runtime
    model: Path
    settings: dict[str, Any]
    inputs: Path
    can_expose: bool = False

    def run_unoptimised(self, outputs: Path) -> list[str]:
        """Runs the model at level 0, leaves it loaded at that level, and returns the names of its outputs."""
        self.runtime.load(self.model, self.settings | {"level": 0})
        ran = self.runtime.ask("run", inputs=self.inputs, outputs=outputs, warm_up=0, count=1)
        return list(ran["outputs"])


def other_side(first: Runtime, args: argparse.Namespace) -> tuple[Path, str, dict[str, Any]]:
    """Returns the model, the runtime and the settings that --vs selects."""
    settings = settings_of(args)
    if model := getattr(args, "vs_model", None):
        name = args.runtime or runtime_for(model)
    elif level := re.fullmatch(r"-?[Oo]?([0-3])", args.vs):
        return args.model, first.name, settings | {"level": int(level[1])}
    elif re.fullmatch(r"\w+", args.vs):
        model, name = args.model, runtime_named(args.vs)
    else:
        raise Error(f"--vs: '{args.vs}' is no file, no runtime, and no level from O0 to O3")
    return model, name, settings if name == first.name else settings | {"options": {}}


def same_inputs(wanted: list[dict[str, Any]], scratch: Path, first: list[str]) -> Path:
    """Saves the first run's inputs for the second model, matched by name or else by position."""
    feed = arrays.load(scratch / "inputs")
    if len(wanted) != len(feed):
        raise Error(f"--vs: one model has {counted(len(feed), 'input')} and the other {len(wanted)}")
    names = [spec["name"] for spec in wanted] if all(spec["name"] in feed for spec in wanted) else first
    arrays.save(
        {spec["name"]: feed[name].astype(spec["dtype"]) for spec, name in zip(wanted, names, strict=True)},
        scratch / "other-inputs",
    )
    return scratch / "other-inputs"


def copy_as(path: Path, name: str, folder: Path) -> None:
    target = folder / arrays.file_of(name)
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(path, target)


def rename_outputs(folder: Path, names: list[str], wanted: list[str], target: Path) -> None:
    """Copies outputs to `target` under the `wanted` names, matched by name or else by position.

    The parts of a sequence are renamed with it.
    """
    is_by_position = set(names) != set(wanted) and len(names) == len(wanted)
    new_names = dict(zip(names, wanted if is_by_position else names, strict=True))
    for name, path in arrays.paths_in(folder).items():
        whole = max((whole for whole in names if is_part_of(name, whole)), key=len)
        copy_as(path, new_names[whole] + name[len(whole) :], target)


def users_of_guessed_pairs(tensors: list[dict[str, Any]]) -> set[str]:
    """Returns the tensors with an input that differs and, unlike most, was paired with one of another name.

    Two optimisers may have divided the graph differently there, so the pair need not be the same value.
    """
    paired = [tensor for tensor in tensors if tensor["expected"] and tensor["actual"]]
    renamed = [pair for pair in paired if pair["expected"]["name"] != pair["actual"]["name"]]
    guessed = {pair["name"] for pair in renamed if not pair["ok"] and 2 * len(renamed) < len(paired)}
    return {user["name"] for user in tensors if any(tensors[i]["name"] in guessed for i in user["inputs"])}


def faulty_ops_by_replay(
    first: Runtime, scratch: Path, graph: str, inner: dict[str, Any], limits: dict[str, float]
) -> list[dict[str, Any]]:
    """Reruns each op of the first model on the second run's operands, and returns those that disagree."""
    pairs = {
        tensor["expected"]["name"]: tensor["actual"]["name"]
        for tensor in inner["tensors"]
        if tensor["verdict"] != "other shape" and tensor["expected"] and tensor["actual"]
    }
    uncut = first.ask(
        "replay",
        inputs=scratch / "inputs",
        other=scratch / "second",
        pairs=pairs,
        graph=graph,
        folder=scratch / "replayed",
    )
    theirs = arrays.paths_in(scratch / "second")
    for mine, name in pairs.items():
        copy_as(theirs[name], mine, scratch / "renamed")
    ops = {tensor["name"]: tensor["op"] for tensor in inner["tensors"]}
    replayed = ask("compare", expected=scratch / "replayed", actual=scratch / "renamed", **limits)["tensors"]
    found = {tensor["name"]: tensor for tensor in replayed}
    wrong = [name for name in ops if name in found and found[name]["expected"] and not found[name]["ok"]]
    doubtful = users_of_guessed_pairs(inner["tensors"]) | set(uncut)
    return [
        {**ops[name], "tensor": name, "error": found[name]["error"], "doubtful": name in doubtful}
        for name in wrong
        if ops[name]
    ]


def dump_both(action: str, first: Side, second: Side, scratch: Path) -> list[str]:
    """Dumps the tensors of both runs into the folders "first" and "second". Returns the graphs that ran."""
    graphs = []
    for name, side in (("first", first), ("second", second)):
        folder, graph = scratch / name, scratch / f"{name}-graph"
        shutil.rmtree(folder, ignore_errors=True)
        graphs.append(side.runtime.ask(action, inputs=side.inputs, folder=folder, graph=graph))
    return graphs


def compare_intermediates(
    first: Side, second: Side, scratch: Path, args: argparse.Namespace, limits: dict[str, float]
) -> dict[str, Any]:
    graphs = dump_both("dump", first, second, scratch)
    is_mixed = first.runtime.name == second.runtime.name and Path(graphs[0]).suffix != Path(graphs[1]).suffix
    if is_mixed and second.can_expose:
        graphs = dump_both("dump_exposed", first, second, scratch)
    if len({ask("info", path=graph)["format"] for graph in graphs}) > 1:
        print_diagnostic(
            "note", "the two graphs are of different frameworks, so only their outputs are compared"
        )
        return {"roots": []}
    runs = {"expected": scratch / "first", "actual": scratch / "second", "graph": graphs, **limits}
    inner = ask("compare", **runs)
    if args.json or inner["ok"]:  # Otherwise the notes come with the text below.
        for note in inner["notes"]:
            print_diagnostic("note", note)
    report = {"roots": inner["roots"], "inner_ok": inner["ok"]}
    dtypes = {
        side["dtype"]
        for tensor in inner["tensors"]
        for side in (tensor["expected"], tensor["actual"])
        if side
    }
    report["narrow_float"] = next((dtype for dtype in ("bfloat16", "float16") if dtype in dtypes), None)
    if not args.json and not inner["ok"]:
        say()
        print_answer("compare", **runs)
    if args.replay:
        report["replayed"] = faulty_ops_by_replay(first.runtime, scratch, graphs[0], inner, limits)
        if not args.json:
            count = len(report["replayed"])
            pronoun = "itself" if count == 1 else "themselves"
            say(f"\nReplayed on the second run's own inputs, {count} went wrong by {pronoun}:")
            for op in report["replayed"]:
                doubt = ", or just before it: the runs do not share its operands" if op["doubtful"] else ""
                say(f"  {op['name'] or op['tensor']} ({op['type']}), error {float(op['error']):.3g}{doubt}")
    return report


def turn_off_optimisers(first: Side, second: Side, scratch: Path, limits: dict[str, float]) -> None:
    """Leaves both models loaded at level 0 if they still differ there, and otherwise restores their levels.

    A fault is then found at an op of the source, and not in a fused op that the other run may lack.
    """
    with contextlib.suppress(Error):  # Some models run only once they are optimised.
        names = first.run_unoptimised(scratch / "plain")
        others = second.run_unoptimised(scratch / "their-plain")
        rename_outputs(scratch / "their-plain", others, names, scratch / "other-plain")
        if compare_outputs(scratch / "plain", scratch / "other-plain", limits, [])[0] is Verdict.DIFFERENT:
            print_diagnostic(
                "note", "they differ at -O0 too, so the ops are compared there; name a level to prevent that"
            )
            return
    for side in (first, second):
        side.runtime.load(side.model, side.settings)


def print_outputs(outputs: list[dict[str, Any]]) -> None:
    for output in outputs:
        error = "" if output["error"] is None else f", error {float(output['error']):.3g}"
        say(f"output {output['name']}: {output['verdict']}{error}")


def run_versus(
    first: Runtime, input_names: list[str], first_run: dict[str, Any], scratch: Path, args: argparse.Namespace
) -> dict[str, Any]:
    if args.replay and first.name != "onnxruntime":
        raise Error("--replay needs the first run to be on onnxruntime")
    model, name, settings = other_side(first, args)
    # A limit from the user applies unchanged, both for each element and for a tensor's relative error.
    limits = {} if args.maxerr is None else {"max_err": args.maxerr, "tolerance": args.maxerr}
    folders = (scratch / "outputs", scratch / "other-outputs")
    with second_runtime(name, args) as second:
        loaded = second.load(model, settings)
        inputs = same_inputs(loaded["inputs"], scratch, input_names)
        ran = second.ask(
            "run", inputs=inputs, outputs=scratch / "theirs", warm_up=args.warm_up, count=args.iter
        )
        rename_outputs(scratch / "theirs", ran["outputs"], first_run["outputs"], folders[1])
        unsaved = first_run["unsaved"] + ran["unsaved"]
        verdict, outputs = compare_outputs(*folders, limits, unsaved)
        median = statistics.median(ran["seconds"])
        if not args.json:
            say(f"\nvs {args.vs}: {name} {second.version}, median {time_text(median)}")
            print_outputs(outputs)
        mine = Side(first, args.model, settings_of(args), scratch / "inputs")
        theirs = Side(second, model, settings, inputs, loaded["can_expose"])
        differs = verdict is Verdict.DIFFERENT
        if differs and settings["level"] is None:  # Neither -O nor --vs names a level.
            turn_off_optimisers(mine, theirs, scratch, limits)
        inner = (
            compare_intermediates(mine, theirs, scratch, args, limits)
            if differs or args.replay
            else {"roots": []}
        )
    agrees_inside, narrow_float = inner.pop("inner_ok", False), inner.pop("narrow_float", None)
    # A model may compute in float16 and return float32, which the outputs alone do not show.
    if differs and narrow_float and not limits and not inner["roots"]:
        verdict, outputs = compare_outputs(*folders, {"computed_in": narrow_float}, unsaved)
        if not args.json:
            say(f"\nA run computes in {narrow_float}, and no op is a root. With its rounding allowed for:")
            print_outputs(outputs)
    if verdict is Verdict.DIFFERENT and agrees_inside:
        print_diagnostic(
            "note",
            "with every tensor exposed the two runs agree, so the fault is in an optimisation that "
            "exposing them prevents",
        )
    verdict = worst_of([verdict, *[Verdict.DIFFERENT] * bool(inner["roots"] or inner.get("replayed"))])
    report = {"runtime": name, "version": second.version, "median_s": median, "outputs": outputs}
    return report | inner | {"ok": verdict is Verdict.SAME, "verdict": verdict.value}
