"""One trial of a search: a run on a real runtime, or a command of the user's, each with a time limit."""

import argparse
import contextlib
import enum
import hashlib
import json
import os
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy

from ..errors import Error
from ..guest import arrays
from .feeds import save_feed
from .inputs import Feeder, add_input_arguments
from .runtimes import NotInstalled, Runtime, add_runtime_arguments
from .verdicts import Verdict, compare_outputs, tolerance_of

# As for `git bisect run`.
CANNOT_TEST_STATUS = 125
ORDER = "order.json"
"""In a folder of inputs, this lists their names as the model that they were made for takes them."""


class Outcome(enum.Enum):
    PASSES = "passes"
    FAILS = "fails"
    SKIPPED = "skipped"


@dataclass
class Trial:
    outcome: Outcome
    why: str = ""
    error: float | None = None
    """The largest error of an output, if outputs were compared."""
    outputs: list[str] = field(default_factory=list)
    unsaved: list[str] = field(default_factory=list)
    seconds: float = 0.0
    is_judged: bool = False
    """Whether it ran to its end, and its outputs were compared."""

    def __str__(self) -> str:
        return self.outcome.value + (f": {self.why}" if self.why else "")


@dataclass
class Dump:
    folder: Path
    graph: Path
    can_isolate: bool
    """Whether the runtime can cut an op out of the model by itself."""


def add_search_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--graph-id", metavar="ID", help="which graph, if the path has several")
    parser.add_argument(
        "--check",
        metavar="'COMMAND {}'",
        help="the judge: it gets a model's path for {}, and exits with 0 if all is well, or with "
        f"{CANNOT_TEST_STATUS} if it cannot tell. No shell runs it",
    )
    parser.add_argument(
        "--timeout",
        type=tolerance_of,
        default=300,
        metavar="SECONDS",
        help="for each trial (default: %(default)s)",
    )
    parser.add_argument("--maxerr", type=tolerance_of, help="the tolerance (default: that of `run --vs`)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_input_arguments(parser).add_argument(
        "--data", action="append", default=[], metavar="NAME:SOURCE;…", help="as for `run`"
    )
    add_runtime_arguments(parser)


def gist_of(error: Error) -> str:
    """Returns one line of a runtime's message. After a traceback, the cause comes last."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    return lines[-1 if any(line.startswith(("Traceback", "File ")) for line in lines) else 0][:300]


def limits_of(args: argparse.Namespace) -> dict[str, float]:
    return {} if args.maxerr is None else {"max_err": args.maxerr, "tolerance": args.maxerr}


def check_with(args: argparse.Namespace, model: Path) -> Trial:
    try:
        words = shlex.split(args.check)
    except ValueError as error:
        raise Error(f"--check: {error}") from error
    if not any("{}" in word for word in words):
        raise Error("--check: put {} where the model's path is to go")
    output = sys.stderr if args.verbose else subprocess.DEVNULL
    words = [word.replace("{}", str(model.absolute())) for word in words]
    try:
        child = subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    except OSError as error:
        raise Error(f"--check: cannot start {words[0]}: {error.strerror}") from error
    try:
        status = child.wait(args.timeout)
    except subprocess.TimeoutExpired:
        return Trial(Outcome.FAILS, f"the check took over {args.timeout:g} s")
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
    if status == 0:
        return Trial(Outcome.PASSES)
    return Trial(
        Outcome.SKIPPED if status == CANNOT_TEST_STATUS else Outcome.FAILS, f"the check exits with {status}"
    )


class Runner:
    """A runtime that is started again after a trial has crashed it, or has been stopped."""

    def __init__(self, name: str, python: str, settings: dict[str, Any], args: argparse.Namespace) -> None:
        self.name, self.python, self.settings, self.args = name, python, settings, args
        self.started: Runtime | None = None
        self.has_timed_out = False
        self.loaded: tuple[object, dict[str, Any]] = None, {}

    @property
    def runtime(self) -> Runtime:
        if self.started and self.started.has_exited():
            self.__exit__()
        self.started = self.started or Runtime(self.name, self.python, self.args.verbose)
        return self.started

    @contextlib.contextmanager
    def in_time(self) -> Iterator[Runtime]:
        runtime = self.runtime

        def stop() -> None:
            self.has_timed_out = True
            runtime.child.kill()

        self.has_timed_out = False
        timer = threading.Timer(self.args.timeout, stop)
        timer.start()
        try:
            yield runtime
        finally:
            timer.cancel()

    def load(self, model: Path, settings: dict[str, Any] | None = None) -> dict[str, Any]:
        """Some runtimes compile a model as they load it, so the one that is loaded is kept."""
        wanted = self.settings | (settings or {})
        key = self.runtime, model, hashlib.sha256(model.read_bytes()).digest(), wanted
        if self.loaded[0] != key:
            self.loaded = None, {}
            self.loaded = key, self.runtime.load(model, wanted)
        return self.loaded[1]

    def make_inputs(self, model: Path, folder: Path, settings: dict[str, Any] | None = None) -> None:
        with self.in_time() as runtime:
            feeder = Feeder(
                {given["name"]: given for given in self.load(model, settings)["inputs"]}, self.args
            )
            names = list(save_feed(runtime, model, feeder, ";".join(self.args.data), folder))
        (folder / ORDER).write_text(json.dumps(names))

    def inputs_for(self, wanted: list[dict[str, Any]], inputs: Path) -> Path:
        """A pass may drop an input that is not used, rename the inputs, or give one another dtype."""
        if not (inputs / ORDER).exists():
            return inputs
        files, order = arrays.paths_in(inputs), json.loads((inputs / ORDER).read_text())
        names = [given["name"] for given in wanted]
        sources = names if set(names) <= files.keys() else order
        if len(sources) != len(names):
            raise Error(f"it takes other inputs than the first stage: {', '.join(names)}")
        feed = {}
        for given, source in zip(wanted, sources, strict=True):
            array = arrays.load_file(files[source])
            feed[given["name"]] = (
                array.astype(given["dtype"]) if given["dtype"] in numpy.sctypeDict else array
            )
        folder = inputs.with_name(f"{inputs.name}-fitted")
        shutil.rmtree(folder, ignore_errors=True)
        arrays.save(feed, folder)
        return folder

    def dump(self, model: Path, inputs: Path, folder: Path, settings: dict[str, Any] | None = None) -> Dump:
        """Dumps every tensor. The graph that ran is written beside the folder."""
        shutil.rmtree(folder, ignore_errors=True)
        with self.in_time() as runtime:
            loaded = self.load(model, settings)
            graph = runtime.ask(
                "dump_exposed" if loaded["can_expose"] else "dump",
                inputs=self.inputs_for(loaded["inputs"], inputs),
                folder=folder,
                graph=folder.with_name(folder.name + "-graph"),
            )
        return Dump(folder, Path(graph), loaded["can_isolate"])

    def run(
        self, model: Path, inputs: Path, outputs: Path, count: int = 1, settings: dict[str, Any] | None = None
    ) -> Trial:
        """A model that the runtime refuses to load is skipped. A crash, a hang or an error in a run fails."""
        shutil.rmtree(outputs, ignore_errors=True)
        is_loaded = False
        with self.in_time() as runtime:
            try:
                fitted = self.inputs_for(self.load(model, settings)["inputs"], inputs)
                is_loaded = True
                ran = runtime.ask("run", inputs=fitted, outputs=outputs, warm_up=count // 5, count=count)
            except NotInstalled:
                raise
            except Error as error:
                why = f"it takes over {self.args.timeout:g} s" if self.has_timed_out else gist_of(error)
                return Trial(Outcome.FAILS if is_loaded or runtime.has_exited() else Outcome.SKIPPED, why)
        return Trial(
            Outcome.PASSES, "", None, ran["outputs"], ran["unsaved"], statistics.median(ran["seconds"])
        )

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *error: object) -> None:
        if self.started:
            self.started.__exit__()
        self.started = None


def judge_outputs(expected: Path, actual: Path, args: argparse.Namespace, unsaved: list[str]) -> Trial:
    verdict, tensors = compare_outputs(expected, actual, limits_of(args), unsaved)
    error = max((float(tensor["error"]) for tensor in tensors if tensor["error"] is not None), default=None)
    if verdict is Verdict.CANNOT_TELL:
        return Trial(Outcome.SKIPPED, "its outputs cannot be compared")
    why = "its outputs have other forms" if error is None else f"error {error:.3g}"
    return Trial(Outcome.PASSES if verdict is Verdict.SAME else Outcome.FAILS, why, error, is_judged=True)
