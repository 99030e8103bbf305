"""Shrinks a model that is not ONNX, by the cutter of its format."""

import argparse
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..errors import Error
from ..graph import Compilation, Op
from ..guest import arrays, hlo_text
from .console import ask, counted, print_diagnostic
from .parts import cutter_for
from .parts.cutter import Contents, working_ops
from .reproducer import Reproducer
from .searches import least_failing
from .trials import Dump, Outcome, Runner, check_with, judge_outputs, limits_of


class PartReducer:
    """`sound` gives the right results. The failure shows on `faulty`, unless --check is the judge."""

    def __init__(
        self, model: Path, sound: Runner, faulty: Runner, scratch: Path, args: argparse.Namespace
    ) -> None:
        self.model, self.sound, self.faulty, self.scratch, self.args = model, sound, faulty, scratch, args
        self.dump: Dump | None = None
        self.inputs = Path()
        self.right: dict[str, Path] | None = None
        """With two models: by the name of this one's tensor, the other's."""
        self.roots: list[str] = []
        self.best: Reproducer | None = None
        self.runs = self.op_count = 0
        self.has_passed = False

    def take_values(self, inputs: Path) -> None:
        self.inputs, self.dump = (
            inputs,
            self.sound.dump(self.model, inputs, self.scratch / "values", {"level": 0}),
        )

    def compare_with(self, right_model: Path, inputs: Path) -> None:
        assert self.dump
        right = self.sound.dump(right_model, inputs, self.scratch / "right", {"level": 0})
        graphs = [right.graph, self.dump.graph]
        found = ask(
            "compare", expected=right.folder, actual=self.dump.folder, graph=graphs, **limits_of(self.args)
        )
        files = arrays.paths_in(right.folder)
        pairs = [tensor for tensor in found["tensors"] if tensor["expected"] and tensor["actual"]]
        self.right = {pair["actual"]["name"]: files[pair["expected"]["name"]] for pair in pairs}
        self.roots = [pair["actual"]["name"] for pair in pairs if pair["verdict"] in ("root", "first seen")]

    def fails(self, found: Reproducer) -> bool:
        """Tries a candidate, and keeps it as the best so far if it fails."""
        folder = self.scratch / "trial"
        model = found.write_files(folder)
        inputs, expected, actual = (folder / "0" / name for name in ("inputs", "outputs", "actual"))
        if self.right is None and self.dump:
            is_sound = self.sound.run(model, inputs, expected).outcome is Outcome.PASSES
            if not is_sound and not self.args.check:
                return False
            found.expected = arrays.load(expected)
        self.runs += 1
        trial = check_with(self.args, model) if self.args.check else self.faulty.run(model, inputs, actual)
        if trial.outcome is Outcome.PASSES and not self.args.check:
            for name, file in arrays.paths_in(actual).items():
                if name not in found.expected:
                    file.unlink()
            trial = judge_outputs(expected, actual, self.args, trial.unsaved)
        elif trial.outcome is Outcome.SKIPPED and not self.args.check and self.right is None:
            trial.outcome = Outcome.FAILS  # The other side could load it.
        print_diagnostic("note", f"trial {self.runs}, {counted(len(found.types), 'op')}: {trial}")
        self.has_passed |= trial.outcome is Outcome.PASSES
        self.best = found if trial.outcome is Outcome.FAILS else self.best
        return trial.outcome is Outcome.FAILS

    def right_value(self, name: str | None) -> Any:
        return arrays.load_file(self.right[name]) if self.right and name in self.right else None

    def isolated(self, root: str) -> Reproducer:
        """Has the runtime itself cut out the op, where it could not load a part that is text."""
        assert self.dump
        assert self.right
        folder, values = Path(tempfile.mkdtemp(dir=self.scratch)), arrays.paths_in(self.dump.folder)
        self.sound.load(self.model)
        path, names = self.sound.runtime.ask(
            "isolate", inputs=self.inputs, result=root, given=list(self.right), folder=folder
        )
        inputs = {name: arrays.load_file(values[tensor]) for name, tensor in names.items()}
        others = [other for other in folder.iterdir() if other != Path(path)]
        return Reproducer(
            Path(path).name,
            Path(path).read_bytes(),
            [root],
            inputs,
            {"output_0": self.right_value(root)},
            others,
        )

    def remove_ops(self) -> None:
        if self.dump and self.dump.can_isolate and not self.args.check:
            if self.right is None:
                raise Error(
                    "a model of Relax or FX is reduced either with --vs MODEL, or for Relax with --check"
                )
            self.op_count = len(Compilation([self.dump.graph], {}).last.ops)
            any(self.fails(self.isolated(root)) for root in self.roots)
            return
        stage = Compilation(
            [self.dump.graph if self.dump and not self.dump.can_isolate else self.model], {}
        ).last
        cutter, ops = cutter_for(stage), working_ops(stage)
        contents = Contents(stage, self.dump.folder if self.dump else None)
        self.op_count = len(ops)
        if self.dump and self.dump.can_isolate:
            self.dump = None  # The parts are text that the runtime does not load.

        def part_fails(kept: Iterable[int]) -> bool:
            try:
                part = cutter.cut(ops[index] for index in kept)
            except Error as error:
                print_diagnostic("note", f"a part was not tried: {error}")
                return False
            inputs = {name: contents.of(value) for name, value in part.inputs.items()}
            expected = {
                name: self.right_value(contents.name_in_dump(value) if value else None)
                for name, value in part.outputs.items()
            }
            inputs, expected = (
                {name: array for name, array in side.items() if array is not None}
                for side in (inputs, expected)
            )
            text = (
                hlo_text.portable(part.text) if cutter.suffix == ".hlo" and not self.args.check else part.text
            )
            found = Reproducer(
                f"model{cutter.suffix}",
                text.encode(),
                [ops[index].type for index in sorted(kept)],
                inputs,
                expected,
            )
            return (self.right is None or bool(found.expected)) and self.fails(found)

        if any(part_fails(self.cone_of(root, ops, contents)) for root in self.roots[:1]):
            return
        if part_fails(range(len(ops))):
            least_failing(range(len(ops)), part_fails)

    def cone_of(self, root: str, ops: list[Op], contents: Contents) -> list[int]:
        """Returns the op that makes the root, with those before it whose results the other model lacks.

        A root that is a constant shows only in the op that uses it.
        """
        assert self.right
        cone: list[int] = []
        needed: set[Op | None] = set()
        for index, op in reversed(list(enumerate(ops))):
            sources = [value for value in op.inputs if value.producer and value.producer not in ops]
            if op in needed or root in map(contents.name_in_dump, op.results + sources):
                cone.append(index)
                needed.update(
                    value.producer for value in op.inputs if contents.name_in_dump(value) not in self.right
                )
        return cone
