"""Find the first stage of a compilation that gives wrong results, and the op and the change that made it so.

Example: irscope bisect dumps/ -o fault.case
"""

import argparse
import itertools
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from ..errors import Error
from ..graph import Compilation
from .blame import Blame, blame, print_blame
from .candidates import Candidate, stages_of, switched_passes
from .console import ask, counted, print_answer, print_diagnostic, say, time_text
from .guard import protect_inputs
from .reduce import prepare, reduce_to_file, reducer_for
from .reproducer import script_beside
from .runtimes import NotInstalled, runtime_for, settings_of
from .searches import first_failure
from .trials import Outcome, Runner, Trial, add_search_arguments, check_with, gist_of, judge_outputs
from .versus import rename_outputs

TIMED_RUNS = 20
SLOWER = 1.3
"""A stage is slow if it takes this many times as long as the first."""
BREAK = 10
"""An error that a pass multiplies by less than this is rounding that grows."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="+", help="the stages; or one model, to switch off its runtime's own passes"
    )
    parser.add_argument(
        "--metric",
        choices=["outputs", "time"],
        default="outputs",
        help="what got worse (default: %(default)s)",
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="CASE", help="write a reproducer, as `reduce` does"
    )
    parser.add_argument("--picture", type=Path, metavar="FILE", help="draw what the pass changed")
    add_search_arguments(parser)


class Bisection:
    """A search among stages that take the same inputs and give the same outputs."""

    def __init__(
        self, stages: list[Candidate], runner: Runner, scratch: Path, args: argparse.Namespace
    ) -> None:
        self.stages, self.runner, self.args = stages, runner, args
        self.scratch = Path(tempfile.mkdtemp(dir=scratch))
        self.inputs = self.scratch / "inputs"
        self.trials: dict[int, Trial] = {}
        self.first: Trial | None = None

    def run(self, stage: Candidate) -> Trial:
        """The first stage that runs gives the inputs, and the outputs that all others must match."""
        ran = self.scratch / "ran"
        if not self.first:
            try:
                with self.runner.in_time():
                    self.runner.load(stage.model, stage.settings)
            except NotInstalled:
                raise
            except Error as error:
                return Trial(Outcome.SKIPPED, gist_of(error))
            self.runner.make_inputs(stage.model, self.inputs, stage.settings)
        trial = self.runner.run(
            stage.model, self.inputs, ran, TIMED_RUNS if self.args.metric == "time" else 1, stage.settings
        )
        # A model may not run at all without some pass, which says nothing about why its results are wrong.
        if (
            stage.settings.get("passes_off")
            and trial.outcome is Outcome.FAILS
            and any(other.is_judged for other in self.trials.values())
        ):
            trial.outcome = Outcome.SKIPPED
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
            actual = self.scratch / "actual"
            shutil.rmtree(actual, ignore_errors=True)
            rename_outputs(ran, trial.outputs, self.first.outputs, actual)
            return judge_outputs(
                self.scratch / "expected", actual, self.args, self.first.unsaved + trial.unsaved
            )
        return trial

    def outcome_of(self, position: int) -> Outcome:
        if position not in self.trials:
            stage = self.stages[position]
            self.trials[position] = check_with(self.args, stage.model) if self.args.check else self.run(stage)
            print_diagnostic("note", f"{stage} {self.trials[position]}")
        return self.trials[position].outcome

    def ends(self) -> tuple[int, int] | None:
        """Returns the first and the last stage that are not skipped, if there are two."""
        positions = range(len(self.stages))
        first = next(
            (at for at in positions[:-1] if self.outcome_of(at) is not Outcome.SKIPPED), len(positions)
        )
        last = next((at for at in positions[:first:-1] if self.outcome_of(at) is not Outcome.SKIPPED), None)
        if last is not None and self.outcome_of(first) is Outcome.FAILS:
            raise Error(f"{self.stages[first]} fails already: {self.trials[first].why}")
        return None if last is None else (first, last)

    def find_blame(self, good: Candidate, bad: Candidate) -> Blame:
        try:
            dumps = [
                self.runner.dump(stage.model, self.inputs, self.scratch / name, stage.settings)
                for name, stage in (("good", good), ("bad", bad))
            ]
        except Error as error:
            print_diagnostic(
                "note", f"no op is named, since the tensors could not be dumped: {gist_of(error)}"
            )
            return Blame()
        return blame(dumps[0], dumps[1], self.args)

    def write_reproducer(self, good: Candidate, bad: Candidate) -> None:
        """A switched pass is shown on the part of the model that it gets wrong."""
        runner = self.runner
        with (
            Runner(runner.name, runner.python, runner.settings | {"level": 0}, self.args) as sound,
            Runner(runner.name, runner.python, runner.settings | bad.settings, self.args) as faulty,
        ):
            reducer = reducer_for(bad.model, sound, faulty, self.scratch, self.args)
            prepare(reducer, bad.model, bad.model if self.args.check else good.model, self.inputs)
            if not reduce_to_file(reducer, self.args.output, is_anonymous=False):
                raise Error("-o: no part of the stage fails by itself, so there is no reproducer")


def entry_of(stage: Candidate) -> dict[str, Any]:
    return {"index": stage.index, "name": stage.name}


def explain(search: Bisection, good: int, bad: int, stages: list[Candidate]) -> dict[str, Any]:
    before, after, args = search.stages[good], search.stages[bad], search.args
    errors, why = (search.trials[good].error, search.trials[bad].error), search.trials[bad].why
    has_outputs = args.metric == "outputs" and not args.check and search.trials[bad].is_judged
    found = search.find_blame(before, after) if has_outputs or not after.stage else Blame()
    suspects = [stage for stage in stages if before.index < stage.index <= after.index]
    is_rounding = bool(errors[0] and errors[1] and errors[1] < BREAK * errors[0])
    sides = [stage.stage.address for stage in (before, after) if stage.stage] or found.graphs
    graphs = dict(zip(("before", "after"), sides, strict=False)) | {"graph_id": args.graph_id}
    if not args.json:
        where = f"one of {suspects[0]} to {after}; all but the last were skipped" if suspects[1:] else after
        say(f"The first that fails is {where}: {why}")
        if is_rounding:
            say(
                "The stage before has an error of the same order, "
                "so this is rounding that grows, and no break."
            )
        print_blame(found)
        if sides and not found.changes:
            print_answer("diff", **graphs, limit=1)
    if args.picture:
        if not sides:
            raise Error("--picture: the runtime did not give the graphs")
        ask("diff", **graphs, output=args.picture)
    if args.output:
        search.write_reproducer(before, after)
    return {
        "first_bad": entry_of(after),
        "suspects": [entry_of(stage) for stage in suspects],
        "why": why,
        "is_rounding": is_rounding,
        "roots": found.roots,
        "changes": found.changes,
    }


def search_all(
    stages: list[Candidate], runner: Runner, scratch: Path, args: argparse.Namespace
) -> dict[str, Any]:
    """Searches each run of stages with one interface in turn, until one has a failure."""
    report: dict[str, Any] = {"first_bad": None, "roots": []}
    checked, runs = {stages[0].index}, 0
    for _, group in itertools.groupby(
        (stage for stage in stages if stage.write), lambda stage: stage.interface
    ):
        search = Bisection(list(group), runner, scratch, args)
        if ends := search.ends():
            first, last = (search.stages[end].index for end in ends)
            checked.update(stage.index for stage in search.stages if first < stage.index <= last)
            if search.outcome_of(ends[1]) is Outcome.FAILS:
                report = explain(search, *first_failure(*ends, search.outcome_of), stages)
        runs += sum(trial.outcome is not Outcome.SKIPPED for trial in search.trials.values())
        if report["first_bad"]:
            return {"ok": False, **report, "runs": runs}
    if len(checked) == 1 and len(stages) > 1:
        raise Error(
            "fewer than two stages could be run. "
            "A dump needs its weights for that, as `irscope record --passes` keeps them"
        )
    unchecked = [stage for stage in stages if stage.index not in checked]
    if not args.json:
        names = ", ".join(map(str, unchecked[:3])) + ", …" * (len(unchecked) > 3)
        but = f", but {counted(len(unchecked), 'stage')} could not be tried against the one before: {names}"
        say(f"No stage fails{but if unchecked else ''}.")
    return {"ok": not unchecked, **report, "runs": runs} | (
        {"unchecked": list(map(entry_of, unchecked))} if unchecked else {}
    )


def main(args: argparse.Namespace) -> int:
    compilation = Compilation(args.path, {"graph_id": args.graph_id})
    if args.output and args.metric == "time":
        raise Error("-o: a reproducer shows wrong results, and not a time")
    written = {args.picture: "--picture"} if args.picture else {}
    written |= dict.fromkeys([args.output, script_beside(args.output)] if args.output else [], "-o")
    protect_inputs(written, {Path(stage.path) for stage in compilation}, map(Path, args.data))
    if len(compilation) == 1 and args.check:
        raise Error(f"{args.path[0]}: --check needs two stages or more; `irscope reduce` takes one model")
    with tempfile.TemporaryDirectory(prefix="irscope-") as name:
        scratch = Path(name)
        stages = stages_of(compilation, scratch, must_run=not args.check)
        model = next((stage.model for stage in stages if stage.write), None)
        if model is None:
            raise Error(
                f"{args.path[0]}: no stage has what it needs to be run; "
                "record them with `irscope record --passes`"
            )
        # The runtime's own optimiser would blur what each pass did.
        settings = settings_of(args) | {"level": args.opt_level or 0}
        runtime = args.runtime or ("onnxruntime" if args.check and not args.output else runtime_for(model))
        with Runner(runtime, args.python, settings, args) as runner:
            if len(compilation) == 1:
                stages = switched_passes(model, runner, args.opt_level or (2 if runtime == "paddle" else 3))
            report = search_all(stages, runner, scratch, args)
    if args.json:
        print(json.dumps(report))
    return 1 if report["first_bad"] else (0 if report["ok"] else 2)
