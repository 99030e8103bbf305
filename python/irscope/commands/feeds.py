"""Generates the inputs that the user leaves out, from the widest ranges that the model accepts."""

import contextlib
from pathlib import Path
from typing import Any

import numpy

from ..errors import Error
from ..guest import arrays
from .console import ask, print_diagnostic
from .inputs import Feeder, read_arrays
from .runtimes import Runtime
from .samplers import samplers_for


def input_uses(model: Path, shapes: dict[str, list[int]]) -> dict[str, dict[str, Any]]:
    with contextlib.suppress(Error):  # Some files that a runtime loads are not graphs that irscope can read.
        return {
            use["name"]: use for use in ask("info", path=model, input_uses=True, shapes=shapes)["input_uses"]
        }
    return {}


class RandomInputs:
    """Searches for usable random inputs. A choice maps each input to the index of one of its samplers."""

    def __init__(
        self, runtime: Runtime, model: Path, feeder: Feeder, given: arrays.Tensors, folder: Path
    ) -> None:
        self.runtime, self.feeder, self.given, self.folder = runtime, feeder, given, folder
        self.shapes = {name: feeder.shape_of(name, []) for name in feeder.inputs if name not in given}
        dtypes = {name: feeder.dtype_of(name) for name in self.shapes}
        uses = input_uses(model, {name: list(array.shape) for name, array in given.items()} | self.shapes)
        self.samplers = {name: samplers_for(name, dtypes[name], uses.get(name, {})) for name in dtypes}
        self.seeds = {name: feeder.rng.randint(2**31) for name in self.shapes}

    def save(self, choice: dict[str, int]) -> arrays.Tensors:
        drawn = {}
        for name, samplers in self.samplers.items():
            rng = numpy.random.RandomState(self.seeds[name])
            drawn[name] = self.feeder.checked(name, samplers[choice[name]].sample(rng, self.shapes[name]))
        feed = {name: (self.given | drawn)[name] for name in self.feeder.inputs}
        arrays.save(feed, self.folder)
        return feed

    def failure_of(self, choice: dict[str, int]) -> str:
        """Runs the model and returns how it fails on these inputs, or an empty string if it accepts them."""
        self.save(choice)
        try:
            return "gives NaN" if self.runtime.ask("gives_nan", inputs=self.folder) else ""
        except Error:
            if self.runtime.has_exited():
                raise
            return "fails"

    def narrowed(self) -> dict[str, int] | None:
        """Narrows all inputs together until the model accepts them, then greedily widens each one again."""
        steps = range(1, max(map(len, self.samplers.values())))
        lasts = {name: len(samplers) - 1 for name, samplers in self.samplers.items()}
        choices = ({name: min(step, last) for name, last in lasts.items()} for step in steps)
        choice = next((choice for choice in choices if not self.failure_of(choice)), None)
        if choice and len(self.samplers) > 1:
            for name in self.samplers:
                wider = (step for step in range(choice[name]) if not self.failure_of(choice | {name: step}))
                choice[name] = next(wider, choice[name])
        return choice

    def choose(self) -> dict[str, int]:
        widest = dict.fromkeys(self.samplers, 0)
        failure = self.failure_of(widest)
        choice = self.narrowed() if failure else widest
        if choice is None:
            print_diagnostic(
                "note", f"the model {failure} on every range of random inputs that was tried; give --data"
            )
            return widest
        for name, samplers in self.samplers.items():
            if choice[name] > 0:
                print_diagnostic(
                    "note",
                    f"the model {failure} on {samplers[0]} for '{name}', "
                    f"so that input is narrowed to {samplers[choice[name]]}",
                )
        return choice


def save_feed(runtime: Runtime, model: Path, feeder: Feeder, spec: str, folder: Path) -> arrays.Tensors:
    """Saves a complete set of inputs in `folder` and returns it. `runtime` must have the model loaded."""
    given = feeder.given(spec)
    examples = {name: known["example"] for name, known in feeder.inputs.items() if known.get("example")}
    given |= {name: read_arrays(path) for name, path in examples.items() if name not in given}
    if given.keys() == feeder.inputs.keys():
        arrays.save(given, folder)
        return {name: given[name] for name in feeder.inputs}
    random_inputs = RandomInputs(runtime, model, feeder, given, folder)
    return random_inputs.save(random_inputs.choose())
