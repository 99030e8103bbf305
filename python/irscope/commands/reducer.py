"""Shrinks an ONNX model for as long as a failure stays."""

import argparse
import functools
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import onnx

from ..errors import Error
from ..guest import arrays
from .console import ask, counted, print_diagnostic
from .onnx_parts import Whole, remove_names, rename_values, types_of_arrays, weights_of, with_arrays
from .reproducer import Reproducer
from .searches import least_failing
from .trials import Outcome, Runner, check_with, judge_outputs, limits_of
from .variants import NO_FAILURE, NO_RIGHT_RESULTS, Randomiser, shrunk, sizes_to_shrink


class Reducer:
    """`sound` gives the right results. The failure shows on `faulty`, unless --check is the judge."""

    def __init__(
        self, model: Path, sound: Runner, faulty: Runner, scratch: Path, args: argparse.Namespace
    ) -> None:
        self.whole, self.sound, self.faulty, self.scratch, self.args = (
            Whole(model),
            sound,
            faulty,
            scratch,
            args,
        )
        self.values: arrays.Tensors = {}
        self.types: dict[str, Any] = {}
        self.right_values: arrays.Tensors | None = None
        self.right_model: Path | None = None
        self.right_names: dict[str, str] = {}
        """By the name of this model's tensor, the other's."""
        self.right_part: Any = None
        """The part of the other model that computes what the best so far should."""
        self.roots: list[int] = []
        self.best: Reproducer | None = None
        self.op_count = len(self.whole.model.graph.node)
        self.runs = 0
        self.has_passed = False

    @property
    def best_model(self) -> Any:
        assert self.best
        return onnx.load_from_string(self.best.content)

    def take_values(self, inputs: Path) -> None:
        self.sound.dump(self.whole.path, inputs, self.scratch / "values", {"level": 0})
        self.values = arrays.load(self.scratch / "values")
        self.types = types_of_arrays(self.values)

    def compare_with(self, right_model: Path, inputs: Path) -> None:
        """Takes the right values from another model, whose tensors are paired with this one's by the diff."""
        folders = self.scratch / "right", self.scratch / "values"
        graph = self.sound.dump(right_model, inputs, folders[0], {"level": 0}).graph
        graphs = [graph, self.scratch / "values-graph.onnx"]
        found = ask("compare", expected=folders[0], actual=folders[1], graph=graphs, **limits_of(self.args))
        right = arrays.load(folders[0])
        pairs = [tensor for tensor in found["tensors"] if tensor["expected"] and tensor["actual"]]
        self.right_values = {pair["actual"]["name"]: right[pair["expected"]["name"]] for pair in pairs}
        self.right_model = right_model
        self.right_names = {pair["actual"]["name"]: pair["expected"]["name"] for pair in pairs}
        wrong = [pair["actual"]["name"] for pair in pairs if pair["verdict"] in ("root", "first seen")]
        self.roots = [self.whole.producers[name] for name in wrong if name in self.whole.producers]

    def cut_right_part(self) -> None:
        """Cuts the other model at the same tensors as the best so far, and gives those this one's names."""
        assert self.best
        assert self.right_model
        whole, names = Whole(self.right_model), {right: own for own, right in self.right_names.items()}
        given = {self.right_names.get(name) for name in self.best.inputs}
        kept, waiting = set(), [self.right_names[name] for name in self.best.expected]
        while waiting:
            name = waiting.pop()
            if name not in given and name in whole.producers and whole.producers[name] not in kept:
                kept.add(whole.producers[name])
                waiting += whole.operands[whole.producers[name]]
        if not set(whole.ends_of(kept)[0]) <= given:
            return
        part = whole.part(kept, types_of_arrays(arrays.load(self.scratch / "right")))
        del part.graph.output[:]
        part.graph.output.extend(
            onnx.ValueInfoProto(name=self.right_names[name]) for name in self.best.expected
        )
        ends = {value.name: names[value.name] for value in (*part.graph.input, *part.graph.output)}
        rename_values(part, lambda name: ends.get(name) or name)
        self.right_part = part

    def fails(
        self, model: Any, inputs: arrays.Tensors, must_run: bool = False, right_part: Any = None
    ) -> bool:
        """Tries a candidate, and keeps it as the best so far if it fails."""
        path, folders = (
            self.scratch / "trial.onnx",
            [self.scratch / name for name in ("in", "expected", "actual")],
        )
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        onnx.save(model, path)
        arrays.save(inputs, folders[0])
        if right_part is not None:
            onnx.save(right_part, self.scratch / "right.onnx")
            arrays.save(
                {value.name: inputs[value.name] for value in right_part.graph.input},
                self.scratch / "right-in",
            )
            trial = self.sound.run(self.scratch / "right.onnx", self.scratch / "right-in", folders[1])
            shutil.rmtree(self.scratch / "right-in")
            if trial.outcome is not Outcome.PASSES:
                return False
        elif self.right_values is not None:
            right = {
                value.name: self.right_values[value.name]
                for value in model.graph.output
                if value.name in self.right_values
            }
            arrays.save(right, folders[1])
            if not right:
                return False
        elif self.values:
            is_sound = self.sound.run(path, folders[0], folders[1]).outcome is Outcome.PASSES
            if not is_sound and (must_run or not self.args.check):
                return False
        self.runs += 1
        trial = (
            check_with(self.args, path) if self.args.check else self.faulty.run(path, folders[0], folders[2])
        )
        expected = arrays.load(folders[1]) if folders[1].exists() else {}
        if trial.outcome is Outcome.PASSES and not self.args.check:
            for name, file in arrays.paths_in(folders[2]).items():
                if name not in expected:
                    file.unlink()
            trial = judge_outputs(folders[1], folders[2], self.args, trial.unsaved)
        elif trial.outcome is Outcome.SKIPPED and not self.args.check:
            trial.outcome = Outcome.FAILS  # The other side could load it.
        print_diagnostic("note", f"trial {self.runs}, {counted(len(model.graph.node), 'op')}: {trial}")
        self.has_passed |= trial.outcome is Outcome.PASSES
        if trial.outcome is Outcome.FAILS:
            self.right_part = right_part
            self.best = Reproducer(
                "model.onnx", path.read_bytes(), [node.op_type for node in model.graph.node], inputs, expected
            )
        return trial.outcome is Outcome.FAILS

    def part_fails(self, kept: Iterable[int]) -> bool:
        inputs, outputs = self.whole.ends_of(kept)
        if any(name not in self.types for name in inputs + outputs):
            return False
        feed = {name: self.values[name] for name in inputs if name in self.values}
        # A part must not be blamed for operands that went wrong before it.
        right = self.right_values or {}
        feed |= {
            name: right[name]
            for name in feed
            if name in right
            and right[name].shape == feed[name].shape
            and right[name].dtype == feed[name].dtype
        }
        return self.fails(self.whole.part(kept, self.types), feed)

    def remove_ops(self) -> None:
        self.types = self.whole.declared_types([]) | self.types
        everything = range(len(self.whole.nodes))
        if any(self.part_fails([root]) for root in self.roots[:1]) or not self.part_fails(everything):
            return
        # An op that makes a wrong value which the other model lacks shows only with the ops up to the root.
        order = list(everything[self.roots[0] :: -1] if self.roots else everything)
        if self.roots and not self.part_fails(order):
            order = list(everything)
        least_failing(order, self.part_fails)

    def fails_with(self, change: Callable[[Any], Any]) -> bool:
        """Tries the best so far with each of its inputs and weights changed."""
        assert self.best
        changed = {
            name: change(array) for name, array in (self.best.inputs | weights_of(self.best_model)).items()
        }
        inputs, right = {name: changed[name] for name in self.best.inputs}, self.right_part
        if right is not None:
            right = with_arrays(
                right, inputs | {name: change(array) for name, array in weights_of(right).items()}
            )
        return self.fails(with_arrays(self.best_model, changed), inputs, must_run=True, right_part=right)

    def shrink_shapes(self) -> None:
        if self.best and self.right_values is not None:
            self.cut_right_part()
        if not self.best or not self.values or (self.right_values is not None and self.right_part is None):
            return
        for size in sizes_to_shrink((self.best.inputs | weights_of(self.best_model)).values()):
            self.fails_with(functools.partial(shrunk, size))

    def anonymise(self) -> None:
        if not self.values or (self.right_values is not None and self.right_part is None):
            raise Error(NO_RIGHT_RESULTS)
        assert self.best
        randomiser, model, right = Randomiser(self.args.seed), self.best_model, self.right_part
        inputs = {name: randomiser.replaced(array, is_input=True) for name, array in self.best.inputs.items()}
        self.best = None
        weights = {name: randomiser.replaced(array) for name, array in weights_of(model).items()}
        model = with_arrays(model, inputs | weights)
        names = remove_names(model)
        if right is not None:
            weights = {
                name: randomiser.replaced_as_before(array) for name, array in weights_of(right).items()
            }
            right = with_arrays(right, inputs | weights)
            ends = {value.name: names[value.name] for value in (*right.graph.input, *right.graph.output)}
            rename_values(right, lambda name: ends.get(name) or f"right/{name}")
        if not self.fails(model, {names[name]: array for name, array in inputs.items()}, True, right):
            raise Error(NO_FAILURE)
