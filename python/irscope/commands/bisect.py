"""Find the first stage of a compilation that gives wrong results, and the op and the change that made it so.

Example: irscope bisect dumps/ -o fault.case
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from ..errors import Error
from ..graph import Compilation, Stage
from .console import ask, counted, print_answer, print_diagnostic, say, time_text
from .guard import protect_inputs
from .runtimes import NotInstalled, runtime_for, settings_of
from .searches import first_failure
from .trials import Outcome, Runner, Trial, add_search_arguments, check_with, judge_outputs, limits_of
from .versus import rename_outputs

TIMED_RUNS = 20
SLOWER = 1.3
"""A stage is slow if it takes this many times as long as the first."""
BREAK = 10
"""An error that a pass multiplies by less than this is rounding that grows."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="+", help="a folder with a file for each stage, or those files")
    parser.add_argument("--graph-id", metavar="ID", help="which graph, if the folder has several")
    parser.add_argument(
        "--metric",
        choices=["outputs", "time"],
        default="outputs",
        help="what got worse (default: %(default)s)",
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="CASE", help="ONNX: write a reproducer, as `reduce` does"
    )
    parser.add_argument("--picture", type=Path, metavar="FILE", help="draw what the pass changed")
    add_search_arguments(parser)


class Bisection:
    def __init__(self, stages: list[Stage], runner: Runner, scratch: Path, args: argparse.Namespace) -> None:
        self.stages, self.runner, self.scratch, self.args = stages, runner, scratch, args
        self.trials: dict[int, Trial] = {}
        self.first: Trial | None = None

    def run(self, model: Path) -> Trial:
        """The first stage that runs gives the inputs, and the outputs that all others must match."""
        inputs, ran = self.scratch / "inputs", self.scratch / "ran"
        if not self.first:
            try:
                self.runner.make_inputs(model, inputs)
            except NotInstalled:
                raise
            except Error as error:
                return Trial(Outcome.SKIPPED, str(error).splitlines()[0])
        trial = self.runner.run(model, inputs, ran, TIMED_RUNS if self.args.metric == "time" else 1)
        if trial.outcome is not Outcome.PASSES:
            return trial
        if not self.first:
            self.first = trial
            ran.rename(self.scratch / "expected")
        elif self.args.metric == "time":
            is_slow = trial.seconds > SLOWER * self.first.seconds
            why = f"{time_text(trial.seconds)}, against {time_text(self.first.seconds)} at first"
            return Trial(Outcome.FAILS if is_slow else Outcome.PASSES, why)
        else:
            shutil.rmtree(self.scratch / "actual", ignore_errors=True)
            rename_outputs(ran, trial.outputs, self.first.outputs, self.scratch / "actual")
            return judge_outputs(
                self.scratch / "expected",
                self.scratch / "actual",
                self.args,
                self.first.unsaved + trial.unsaved,
            )
        return trial

    def outcome_of(self, position: int) -> Outcome:
        if position not in self.trials:
            stage = self.stages[position]
            self.trials[position] = (
                check_with(self.args, Path(stage.path)) if self.args.check else self.run(Path(stage.path))
            )
            print_diagnostic("note", f"{title_of(stage)} {self.trials[position]}")
        return self.trials[position].outcome

    def ends(self) -> tuple[int, int]:
        """Returns the first and the last stage that are not skipped."""
        positions = range(len(self.stages))
        first = next((at for at in positions if self.outcome_of(at) is not Outcome.SKIPPED), len(positions))
        last = next((at for at in positions[:first:-1] if self.outcome_of(at) is not Outcome.SKIPPED), None)
        if last is None:
            raise Error("fewer than two stages could be tried; the notes above say why")
        if self.outcome_of(first) is Outcome.FAILS:
            raise Error(f"{title_of(self.stages[first])} fails already: {self.trials[first].why}")
        return first, last

    def roots_between(self, good: Stage, bad: Stage) -> list[dict[str, Any]]:
        graphs = []
        for name, stage in (("good", good), ("bad", bad)):
            with self.runner.in_time() as runtime:
                runtime.load(Path(stage.path), self.runner.settings)
                folder, graph = self.scratch / name, self.scratch / f"{name}-graph"
                graphs.append(runtime.ask("dump", inputs=self.scratch / "inputs", folder=folder, graph=graph))
        found = ask(
            "compare",
            expected=self.scratch / "good",
            actual=self.scratch / "bad",
            graph=graphs,
            **limits_of(self.args),
        )
        return list(found["roots"])


def title_of(stage: Stage) -> str:
    return f"stage {stage.index} ({stage.name})"


def changes_of(roots: list[dict[str, Any]], good: Stage, bad: Stage) -> list[dict[str, Any]]:
    """Returns the changes of the pass that a root is in, on either side."""
    names = {root["name"] for root in roots if root["name"]}
    changes = ask("diff", before=good.path, after=bad.path)["changes"]
    return [
        change for change in changes if any(op["name"] in names for op in change["before"] + change["after"])
    ]


def ops_text(ops: list[dict[str, Any]]) -> str:
    return " + ".join(f"{op['name']} ({op['type']})".lstrip() for op in ops) or "nothing"


def print_report(report: dict[str, Any], suspects: list[Stage]) -> None:
    where = title_of(suspects[-1])
    if len(suspects) > 1:
        where = f"one of {title_of(suspects[0])} to {where}; all but the last were skipped"
    say(f"The first that fails is {where}: {report['why']}")
    if report["is_rounding"]:
        say("The stage before has an error of the same order, so this is rounding that grows, and no break.")
    if report["roots"]:
        say(f"It goes wrong at {ops_text(report['roots'])}.")
    for change in report["changes"]:
        say(f"  {change['kind']}: {ops_text(change['before'])} → {ops_text(change['after'])}")
        for detail in change["details"]:
            say(f"    {detail['key'] or detail['aspect']}: {detail['before']} → {detail['after']}")


def write_reproducer_of(search: Bisection, good: Stage, bad: Stage) -> None:
    from .reduce import reduce_to_file  # These need the package onnx, and a bisection does not.
    from .reducer import Reducer

    reducer = Reducer(Path(bad.path), search.runner, search.runner, search.scratch, search.args)
    if not search.args.check:
        reducer.take_values(search.scratch / "inputs")
        reducer.compare_with(Path(good.path), search.scratch / "inputs")
    reducer.types = reducer.whole.declared_types([]) | reducer.types
    if not reduce_to_file(reducer, search.args.output, is_anonymous=False):
        raise Error("-o: the two stages do not differ by enough to make a reproducer")


def explain(search: Bisection, good: int, bad: int) -> dict[str, Any]:
    before, after, args = search.stages[good], search.stages[bad], search.args
    errors = search.trials[good].error, search.trials[bad].error
    roots = search.roots_between(before, after) if errors[1] is not None else []
    suspects = search.stages[good + 1 : bad + 1]
    report = {
        "first_bad": {"index": after.index, "name": after.name},
        "suspects": [{"index": stage.index, "name": stage.name} for stage in suspects],
        "why": search.trials[bad].why,
        "is_rounding": bool(errors[0] and errors[1] and errors[1] < BREAK * errors[0]),
        "roots": roots,
        "changes": changes_of(roots, before, after) if roots else [],
    }
    if not args.json:
        print_report(report, suspects)
        if not report["changes"]:
            print_answer("diff", before=before.path, after=after.path, limit=1)
    if args.picture:
        ask("diff", before=before.path, after=after.path, output=args.picture)
    if args.output:
        write_reproducer_of(search, before, after)
    return report


def main(args: argparse.Namespace) -> int:
    stages = list(Compilation(args.path, {"graph_id": args.graph_id}))
    paths = [Path(stage.path) for stage in stages]
    if len(set(paths)) < max(len(paths), 2) or not all(path.is_file() for path in paths):
        raise Error(f"{args.path[0]}: bisect needs two stages or more, each in a file of its own")
    if args.output and (stages[0].format != "onnx" or args.metric == "time"):
        raise Error("-o: a reproducer can be written only for wrong results of ONNX stages")
    protect_inputs(
        {path: flag for path, flag in ((args.output, "-o"), (args.picture, "--picture")) if path}, paths, []
    )
    name = args.runtime or ("onnxruntime" if args.check else runtime_for(paths[0]))
    # The runtime's own optimiser would blur what each pass did.
    settings = settings_of(args) | {"level": args.opt_level or 0}
    with (
        tempfile.TemporaryDirectory(prefix="irscope-") as scratch,
        Runner(name, args.python, settings, args) as runner,
    ):
        search = Bisection(stages, runner, Path(scratch), args)
        first, last = search.ends()
        is_ok = search.outcome_of(last) is Outcome.PASSES
        report: dict[str, Any] = {"first_bad": None, "roots": []}
        if not is_ok:
            report = explain(search, *first_failure(first, last, search.outcome_of))
    is_whole = not is_ok or (first, last) == (0, len(stages) - 1)
    if args.json:
        print(json.dumps({"ok": is_ok and is_whole, **report, "runs": len(search.trials)}))
    elif is_ok:
        untried = (
            ""
            if is_whole
            else f", but {counted(len(stages) - 1 - last + first, 'stage')} beyond them could not be tried"
        )
        say(f"{title_of(stages[first])} and {title_of(stages[last])} both pass{untried}")
    return 1 if not is_ok else (0 if is_whole else 2)
