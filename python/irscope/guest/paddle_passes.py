"""Makes Paddle write its program around every pass."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any, Callable

from .runnable import Files
from .streams import redirected

Original = Callable[..., Any]


def runnable(paddle: Any, program: Any, scope: Any) -> tuple[Files, object] | None:
    """Returns the files of a saved model, which has its weights in the order of their names."""
    ops = program.global_block().ops
    names = {op.attrs()["parameter_name"] for op in ops if op.name() == "builtin.parameter"}
    names |= {
        op.attrs()["tensor_name"]
        for op in ops
        if op.name() == "builtin.constant" and "tensor_name" in op.attrs()
    }
    variables = [scope.find_var(name) for name in sorted(names)]
    if None in variables or not any(op.name() == "pd_op.fetch" for op in ops):
        return None
    with tempfile.TemporaryDirectory() as scratch:
        paddle.base.core.serialize_pir_program(program, str(Path(scratch, "stage.json")))
        files: Files = {"stage.json": [Path(scratch, "stage.json").read_text("utf-8")]}
    if variables:
        files["stage.pdiparams"] = [
            paddle.base.core.save_dense_tensor_to_memory(variable.get_tensor()) for variable in variables
        ]
    return files, None


class Recorder:
    def __init__(self, capture: Any, paddle: Any) -> None:
        self.capture, self.paddle = capture, paddle
        self.managers: dict[int, tuple[tuple[Any, ...], dict[str, Any], list[tuple[Any, ...]]]] = {}
        """By a manager's id, the arguments that it was made with, and its passes."""

    def printing(self, original: Original, *args: Any, **kwargs: Any) -> Any:
        """Paddle prints its passes on standard output, so that is redirected, but only while passes run."""
        before = self.paddle.get_flags("FLAGS_print_ir")
        self.paddle.set_flags({"FLAGS_print_ir": True})
        try:
            with redirected(1, self.capture.log("paddle")):
                return original(*args, **kwargs)
        finally:
            self.paddle.set_flags(before)

    def create_predictor(self, original: Original, config: Any) -> Any:
        config.switch_ir_debug(True)
        return self.printing(original, config)

    def make_manager(self, original: Original, manager: Any, *args: Any, **kwargs: Any) -> None:
        original(manager, *args, **kwargs)
        self.managers[id(manager)] = args, kwargs, []

    def add_pass(self, original: Original, manager: Any, *args: Any) -> None:
        """A pass is added either by its name and attributes, or by a name and a pattern."""
        original(manager, *args)
        self.managers.get(id(manager), ((), {}, []))[2].append((original, *args))

    def write(self, title: str, program: Any, scope: Any) -> None:
        rule = f"==={'-' * 72}===\n"
        heading = f"{rule}        IRPrinting on builtin.module {title} pass\n{rule}"
        self.capture.stages.write(
            self.capture.log("paddle"),
            heading,
            f"{program}\n\n",
            "paddle",
            lambda: runnable(self.paddle, program, scope),
        )

    def run_passes(self, original: Original, manager: Any, program: Any) -> Any:
        """Runs each pass with a manager of its own, so that the program can be saved between them."""
        args, kwargs, passes = self.managers.get(id(manager), ((), {}, []))
        if not passes or len(passes) != len(manager.passes()):
            manager.enable_ir_printing()
            return self.printing(original, manager, program)
        scopes = [
            given["__param_scope__"]
            for *_, given in passes
            if isinstance(given, dict) and "__param_scope__" in given
        ]
        scope = scopes[0] if scopes else self.paddle.static.global_scope()
        for add, name, given in passes:
            single = type(manager)(*args, **kwargs)
            add(single, name, given)
            del self.managers[id(single)]
            self.write(f"before {name}", program, scope)
            result = original(single, program)
            self.write(f"after {name}", program, scope)
            if result is False:
                break
        return result


def hook(capture: Any, paddle: Any) -> None:
    recorder = Recorder(capture, paddle)
    capture.replace(paddle.inference, "create_predictor", recorder.create_predictor)
    capture.replace(paddle.pir.PassManager, "__init__", recorder.make_manager)
    capture.replace(paddle.pir.PassManager, "add_pass", recorder.add_pass)
    capture.replace(paddle.pir.PassManager, "register_pass", recorder.add_pass)
    capture.replace(paddle.pir.PassManager, "run", recorder.run_passes)
    capture.replace(paddle.base.libpaddle.pir, "apply_cinn_pass", recorder.printing)
