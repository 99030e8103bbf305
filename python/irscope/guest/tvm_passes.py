"""Makes TVM write what its PrintAfterAll would, without the helper modules that fold constants."""

from __future__ import annotations

import collections
import re
import sys
from typing import Any, Callable

from . import digests
from .runnable import Files

LONG_TEXT = re.compile(r'(?<=")([^"\n]{512,})(?=")')
# Once a graph manages its own memory, it can no longer be built from the start.
LOWERED_GRAPH = re.compile(r"call_lowered\(|R\.(?:builtin|memory|vm)\.|\"vm\.builtin\.")


def is_kernel(function: Any) -> bool:
    return type(function).__name__ == "PrimFunc"


def functions_of(module: Any) -> dict[str, Any]:
    return {name.name_hint: function for name, function in module.functions.items()}


class Recorder:
    def __init__(self, capture: Any, tvm: Any) -> None:
        self.capture, self.tvm, self.log = capture, tvm, capture.log("tvm")
        self.graph: Any = None
        """The last module of Relax that can be built, whose kernels the passes on TIR change."""
        self.kernels: set[str] = set()
        self.is_relay = False
        self.lowering: dict[tuple[str, int], tuple[Any, dict[str, Any]]] = {}
        """Relay lowers one kernel after another. This has them all after each pass, by its name and turn."""
        self.turns: collections.Counter[tuple[str, str]] = collections.Counter()

    def runnable(self, module: Any) -> tuple[Files, object] | None:
        if "main" not in functions_of(module):
            return None
        pieces = LONG_TEXT.split(self.tvm.ir.save_json(module))
        parts = [piece.encode() if index % 2 else piece for index, piece in enumerate(pieces)]
        # A pass that binds the weights leaves fewer parameters.
        return {"stage.json": parts}, len(module["main"].params)

    def with_kernels(self, module: Any) -> tuple[Files, object] | None:
        """A kernel that takes its arguments packed is past the point from which it can be built."""
        kernels = {name: body for name, body in functions_of(module).items() if name in self.kernels}
        if self.graph is None or any("calling_conv" in (body.attrs or {}) for body in kernels.values()):
            return None
        functions = {name: kernels.get(name.name_hint, body) for name, body in self.graph.functions.items()}
        return self.runnable(self.tvm.IRModule(functions, attrs=self.graph.attrs))

    def write_graph(self, heading: str, module: Any, info: Any) -> None:
        try:
            text = (digests.relay_text if self.is_relay else digests.relax_text)(module)
            identity = digests.digest_of("", text.encode())
        except Exception as error:  # The user's compilation must go on all the same.
            print(
                f"irscope: warning: cannot hash the constants after {info.name}: {error!r}", file=sys.stderr
            )
            text, identity = str(module), ""
        is_lowered = bool(LOWERED_GRAPH.search(text))
        if not self.is_relay:
            self.kernels = {name for name, body in functions_of(module).items() if is_kernel(body)}
            self.graph = self.graph if is_lowered else module.clone()
        self.capture.stages.write(
            self.log,
            heading,
            text + "\n",
            "tvm",
            lambda: None if is_lowered else self.runnable(module),
            identity,
        )

    def write_relay_kernels(self, info: Any, module: Any) -> None:
        log = self.log.parent / "kernels" / self.log.name
        log.parent.mkdir(exist_ok=True)
        self.capture.stages.write(log, f"After Running Pass: {info}\n", f"{module}\n", "tvm", lambda: None)

    def note_relay_kernels(self, info: Any, module: Any) -> None:
        kernels = {name: body for name, body in functions_of(module).items() if name.startswith("tvmgen_")}
        if not self.lowering and any("target" in (body.attrs or {}) for body in kernels.values()):
            self.write_relay_kernels(info, module)
            return
        for name, body in kernels.items():
            self.turns[name, info.name] += 1
            self.lowering.setdefault((info.name, self.turns[name, info.name]), (info, {}))[1][name] = body

    def write(self, when: str, module: Any, info: Any) -> None:
        if not self.capture.is_open:
            return
        kinds = {type(function).__module__.split(".")[1] for function in module.functions.values()}
        heading = f"{when} Running Pass: {info}\n"
        if kinds & {"relay", "relax"}:
            self.is_relay = "relay" in kinds
            self.write_graph(heading, module, info)
            if info.name == "LowerTE":
                for step, kernels in self.lowering.values():
                    self.write_relay_kernels(step, self.tvm.IRModule(kernels))
                self.lowering.clear()
                self.turns.clear()
        elif self.is_relay:
            self.note_relay_kernels(info, module)
        elif self.kernels & functions_of(module).keys():
            text = f"{module}\n"
            identity = digests.digest_of(str(id(self.graph)), text.encode())
            self.capture.stages.write(
                self.log, heading, text, "tvm", lambda: self.with_kernels(module), identity
            )


def hook(capture: Any, tvm: Any) -> None:
    recorder = Recorder(capture, tvm)

    class Writer:
        def run_before_pass(self, module: Any, info: Any) -> None:
            if not recorder.log.exists():
                recorder.write("Before", module, info)

        def run_after_pass(self, module: Any, info: Any) -> None:
            recorder.write("After", module, info)

    writer = tvm.ir.instrument.pass_instrument(Writer)()

    def make_context(original: Callable[..., None], *args: Any, **kwargs: Any) -> None:
        given = args[4] if len(args) > 4 else kwargs.get("instruments")
        instruments = [other for other in given or [] if other != writer] + [writer]
        if len(args) > 4:
            original(*args[:4], instruments, *args[5:], **kwargs)
        else:
            original(*args, **{**kwargs, "instruments": instruments})

    capture.replace(tvm.transform.PassContext, "__init__", make_context)
    current = tvm.transform.PassContext.current()
    before = list(current.instruments)
    current.override_instruments([*before, writer])
    capture.undo.callback(current.override_instruments, before)
