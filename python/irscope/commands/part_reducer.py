"""Shrinks a model that is not ONNX, by the cutter of its format."""

import argparse
import contextlib
import dataclasses
import functools
import tempfile
from collections.abc import Iterable
from pathlib import Path

from ..errors import Error
from ..graph import Compilation, Op
from ..guest import arrays, hlo_text
from .console import ask, counted, print_diagnostic
from .edits import edited, without_names
from .edits.editor import Change
from .parts import cutter_for
from .parts.cutter import Contents, Cutter, working_ops
from .reproducer import Reproducer
from .searches import least_failing
from .trials import Dump, Outcome, Runner, check_with, judge_outputs, limits_of
from .variants import NO_FAILURE, NO_RIGHT_RESULTS, Randomiser, shrunk, sizes_to_shrink


@dataclasses.dataclass
class Piece:
    """A part of a model, with the tensor of its dump that each input and each output stands for."""

    model: Reproducer
    inputs: dict[str, str | None]
    outputs: dict[str, str | None]


class PartReducer:
    """`sound` gives the right results. The failure shows on `faulty`, unless --check is the judge."""

    def __init__(
        self, model: Path, sound: Runner, faulty: Runner, scratch: Path, args: argparse.Namespace
    ) -> None:
        self.model, self.sound, self.faulty, self.scratch, self.args = model, sound, faulty, scratch, args
        self.dump: Dump | None = None
        self.inputs = Path()
        self.right: tuple[Path, Dump] | None = None
        """With two models, the other and its tensors."""
        self.right_names: dict[str, str] = {}
        """By the name of this model's tensor, the other's."""
        self.piece: Piece | None = None
        """The least part that fails, at its real size. The next is the same part of the other model."""
        self.right_piece: Piece | None = None
        self.gives_wrong_results = False
        """Whether the failure is one of wrong results, and not a crash."""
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
        pairs = [tensor for tensor in found["tensors"] if tensor["expected"] and tensor["actual"]]
        self.right = right_model, right
        self.right_names = {pair["actual"]["name"]: pair["expected"]["name"] for pair in pairs}
        self.roots = [pair["actual"]["name"] for pair in pairs if pair["verdict"] in ("root", "first seen")]

    def fails(self, found: Reproducer, is_variant: bool = False) -> bool:
        """Tries a candidate, and keeps it as the best so far if it fails.

        A variant of the best may have been made invalid, so it must run, and fail in the same way.
        """
        folder = self.scratch / "trial"
        model = found.write_files(folder)
        inputs, expected, actual = (folder / "0" / name for name in ("inputs", "outputs", "actual"))
        if self.right is None and self.dump:
            is_sound = self.sound.run(model, inputs, expected).outcome is Outcome.PASSES
            if not is_sound and (is_variant or not self.args.check):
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
        if trial.outcome is not Outcome.FAILS or (is_variant and trial.is_judged != self.gives_wrong_results):
            return False
        self.best, self.gives_wrong_results = found, trial.is_judged
        return True

    def piece_fails(self, piece: Piece) -> bool:
        if self.right:
            files = arrays.paths_in(self.right[1].folder)
            piece.model.expected = {
                name: arrays.load_file(files[self.right_names[tensor]])
                for name, tensor in piece.outputs.items()
                if tensor in self.right_names
            }
        has_failed = (not self.right or bool(piece.model.expected)) and self.fails(piece.model)
        self.piece = piece if has_failed else self.piece
        return has_failed

    def isolated(self, model: Path, dump: Dump, result: str, given: list[str]) -> Piece:
        """Has the runtime itself cut out the op, where it could not load a part that is text."""
        folder, values = Path(tempfile.mkdtemp(dir=self.scratch)), arrays.paths_in(dump.folder)
        self.sound.load(model)
        path, names = self.sound.runtime.ask(
            "isolate", inputs=self.inputs, result=result, given=given, folder=folder
        )
        inputs = {name: arrays.load_file(values[tensor]) for name, tensor in names.items()}
        files = {file.name: file.read_bytes() for file in folder.iterdir()}
        found = Reproducer(Path(path).name, files.pop(Path(path).name), [result], inputs, {}, files)
        return Piece(found, names, {"output_0": result})

    def cut(self, cutter: Cutter, contents: Contents, ops: list[Op]) -> Piece:
        part = cutter.cut(ops)
        inputs = {name: contents.of(value) for name, value in part.inputs.items()}
        text = hlo_text.portable(part.text) if cutter.suffix == ".hlo" and not self.args.check else part.text
        known = {name: array for name, array in inputs.items() if array is not None}
        tensors = [
            {name: contents.name_in_dump(value) if value else None for name, value in side.items()}
            for side in (part.inputs, part.outputs)
        ]
        found = Reproducer(f"model{cutter.suffix}", text.encode(), [op.type for op in ops], known, {})
        return Piece(found, tensors[0], tensors[1])

    def remove_ops(self) -> None:
        if self.dump and self.dump.can_isolate and not self.args.check:
            if self.right is None:
                raise Error(
                    "a model of Relax or FX is reduced either with --vs MODEL, or for Relax with --check"
                )
            self.op_count = len(Compilation([self.dump.graph], {}).last.ops)
            given = list(self.right_names)
            any(self.piece_fails(self.isolated(self.model, self.dump, root, given)) for root in self.roots)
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
                piece = self.cut(cutter, contents, [ops[index] for index in sorted(kept)])
            except Error as error:
                print_diagnostic("note", f"a part was not tried: {error}")
                return False
            return self.piece_fails(piece)

        if any(part_fails(cone_of([root], self.right_names, ops, contents)) for root in self.roots[:1]):
            return
        if part_fails(range(len(ops))):
            least_failing(range(len(ops)), part_fails)

    def cut_right_piece(self) -> Piece:
        """Cuts the other model at the same tensors as this one. Raises Error."""
        assert self.piece
        assert self.right
        (model, dump), names = self.right, self.right_names
        given, results = (
            [names[tensor] for tensor in side.values() if tensor in names]
            for side in (self.piece.inputs, self.piece.outputs)
        )
        if dump.can_isolate:
            return self.isolated(model, dump, results[0], given)
        stage = Compilation([dump.graph], {}).last
        ops, contents = working_ops(stage), Contents(stage, dump.folder)
        cone = sorted(cone_of(results, given, ops, contents))
        return self.cut(cutter_for(stage), contents, [ops[index] for index in cone])

    def right_results(self, right: Reproducer) -> arrays.Tensors:
        """Runs a variant of the other model's part, and names its outputs as this model's part does."""
        assert self.piece
        assert self.right_piece
        folder = self.scratch / "right-trial"
        trial = self.sound.run(right.write_files(folder), folder / "0/inputs", folder / "results")
        results = arrays.load(folder / "results") if trial.outcome is Outcome.PASSES else {}
        by_tensor = {self.right_piece.outputs.get(name): array for name, array in results.items()}
        return {
            name: by_tensor[self.right_names[tensor]]
            for name, tensor in self.piece.outputs.items()
            if tensor in self.right_names and self.right_names[tensor] in by_tensor
        }

    def variant_fails(
        self, variant: Reproducer, inputs: arrays.Tensors, change: Change, size: int = 0
    ) -> bool:
        """The other model's part gets these inputs, which have their old names, and `change` for the rest."""
        assert self.piece
        if not self.right_piece:
            return self.fails(variant, is_variant=True)
        shared = {
            self.right_names.get(self.piece.inputs[name] or ""): array for name, array in inputs.items()
        }
        right, tensors = edited(self.right_piece.model, change, size), self.right_piece.inputs
        right.inputs = {
            name: shared[tensors[name]] if tensors[name] and tensors[name] in shared else change(array)
            for name, array in right.inputs.items()
        }
        variant.expected = self.right_results(right)
        has_failed = bool(variant.expected) and self.fails(variant, is_variant=True)
        self.right_piece.model = right if has_failed else self.right_piece.model
        return has_failed

    def shrink_shapes(self) -> None:
        if self.best and self.right:
            with contextlib.suppress(Error):
                self.right_piece = self.cut_right_piece()
        if not self.best or not self.dump or (self.right and not self.right_piece):
            return
        for size in sizes_to_shrink(self.best.inputs.values()):
            change = functools.partial(shrunk, size)
            with contextlib.suppress(Error):
                variant = edited(self.best, change, size)
                variant.inputs = {name: change(array) for name, array in variant.inputs.items()}
                self.variant_fails(variant, variant.inputs, change, size)

    def anonymise(self) -> None:
        if not self.dump or (self.right and not self.right_piece):
            raise Error(NO_RIGHT_RESULTS)
        assert self.best
        randomiser, named, self.best = Randomiser(self.args.seed), self.best, None
        variant = edited(named, randomiser.replaced)
        inputs = {name: randomiser.replaced(array, is_input=True) for name, array in named.inputs.items()}
        variant.inputs = inputs
        if not self.variant_fails(without_names(variant), inputs, randomiser.replaced_as_before):
            raise Error(NO_FAILURE)


def cone_of(results: list[str], given: Iterable[str], ops: list[Op], contents: Contents) -> list[int]:
    """Returns the indices of the ops that make these tensors from the given ones.

    A result that is a constant shows only in the op that uses it.
    """
    cone: list[int] = []
    needed: set[Op | None] = set()
    working, known = set(ops), set(given)
    for index, op in reversed(list(enumerate(ops))):
        sources = [value for value in op.inputs if value.producer and value.producer not in working]
        if op in needed or any(contents.name_in_dump(value) in results for value in op.results + sources):
            cone.append(index)
            needed.update(value.producer for value in op.inputs if contents.name_in_dump(value) not in known)
    return cone
