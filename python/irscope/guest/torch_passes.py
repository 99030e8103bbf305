"""Makes torch.compile write its graph after every pass.

The files are `torch-PID/fx-NUMBER-GRAPH-PHASE-NAME.txt`. A graph has the id of Dynamo's frame, as `0.1` for
the first recompilation of frame 0, and its backward part that id with `_backward`. Its last file has the
kernels. `breaks.log` has the graph breaks and recompilations, and `fusion.log` the scheduler's nodes.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import itertools
import logging
import os
import re
import sys
import threading
from pathlib import Path
from typing import Any, Callable, Iterator

from . import digests, torch_provenance
from .imports import ImportHooks

Original = Callable[..., Any]


class ThreadState(threading.local):
    """The state of the compilation that one thread is running."""

    def __init__(self) -> None:
        self.is_backward = False
        self.is_muted = False
        self.phase = ""
        self.modules: list[Any] = []  # The modules whose passes are running, the outermost first.
        self.open_passes = 0
        self.last_text = ""
        self.examples: list[tuple[dict[str, Any], bytes]] = []  # The inputs that Dynamo saw.
        self.captured: set[int] = set()  # The ids of the graphs that have Dynamo's names.

    @contextlib.contextmanager
    def override(self, **changes: Any) -> Iterator[None]:
        before = {name: getattr(self, name) for name in changes}
        vars(self).update(changes)
        try:
            yield
        finally:
            vars(self).update(before)


def callers_of(node: Any) -> str:
    """Lists the calls that lead to the node's line, the innermost first, for the comment that FX prints."""
    frames = re.findall(r'File "([^"|\n]+)", line (\d+)', node.stack_trace or "")
    return "".join(f"|{file}:{line}" for file, line in frames[-2::-1])


def text_of(module: Any) -> str:
    wanted = {
        "include_stride": True,
        "include_device": True,
        "additional_meta": ["callers", "nn_module_stack"],
    }
    known = inspect.signature(module.print_readable).parameters
    called = [node for node in module.graph.nodes if "callers" not in node.meta and callers_of(node)]
    for node in called:
        node.meta["callers"] = callers_of(node) + "|"
    try:
        return str(
            module.print_readable(False, **{key: value for key, value in wanted.items() if key in known})
        )
    finally:
        for node in called:
            del node.meta["callers"]


@contextlib.contextmanager
def without_graph_caches() -> Iterator[None]:
    """Turns off the graph caches, since a hit would skip the passes. Compiled kernels are still cached."""
    switches = {
        "torch._inductor.config": ("fx_graph_cache", "fx_graph_remote_cache"),
        "torch._functorch.config": ("enable_autograd_cache", "enable_remote_autograd_cache"),
    }
    with contextlib.ExitStack() as stack:
        for name, keys in switches.items():
            config = __import__(name, fromlist=["patch"])
            stack.enter_context(config.patch({key: False for key in keys if hasattr(config, key)}))
        stack.enter_context(torch_provenance.tracking())
        yield


class Recorder:
    def __init__(self, capture: Any, torch: Any) -> None:
        self.capture = capture
        self.torch = torch
        self.state = ThreadState()
        self.numbers = itertools.count()

    @property
    def programs(self) -> Any:
        """That module imports torch, which must first have finished importing itself."""
        return importlib.import_module(".fx_programs", __package__)

    def examples_of(self, graph: Any) -> list[tuple[dict[str, Any], bytes]]:
        """Without them, the stages are run on random inputs."""
        with contextlib.suppress(Exception):
            if self.capture.stages.store:
                specs = [(self.programs.spec_of(example), example) for example in graph.example_inputs()]
                return [(spec, self.programs.npy_of(spec.get("number", example))) for spec, example in specs]
        return []

    def path(self, phase: str, name: str) -> Path:
        frame = self.torch._guards.CompileContext.current_compile_id()
        graph = "main" if frame is None else str(frame).replace("/", ".")
        parts = (graph + ("_backward" if self.state.is_backward else ""), phase, name)
        stem = "-".join(re.sub(r"[^\w.]", "_", part)[:60] or "_" for part in parts)
        return self.folder() / f"fx-{next(self.numbers):05}-{stem}.txt"

    def folder(self) -> Path:
        folder: Path = self.capture.folder / f"torch-{os.getpid()}"
        folder.mkdir(exist_ok=True)
        return folder

    def write(self, module: Any, phase: str, name: str, if_changed: bool = False) -> None:
        if self.state.is_muted:
            return
        try:
            text = digests.fx_text(self.torch, module, text_of(module))
            if phase in ("dynamo", "pre_grad"):
                self.state.captured.add(id(module.graph))
            elif not self.state.is_backward:
                text += torch_provenance.origins_comment(module, self.state.captured)
            if not if_changed or text != self.state.last_text:
                examples = [] if self.state.is_backward else self.state.examples
                self.capture.stages.write(
                    self.path(phase, name),
                    "",
                    text,
                    "torch",
                    lambda: self.programs.runnable(module, text, examples),
                    f"{id(examples)} {digests.digest_of('', text.encode())}",
                )
            self.state.last_text = text
        except Exception as error:  # The user's compilation must go on all the same.
            print(f"irscope: warning: cannot record the stage {name}: {error!r}", file=sys.stderr)

    def write_kernels(self, code: str) -> None:
        """The file has the graph that was lowered too, since the kernels are told in terms of its nodes."""
        text = f"{self.state.last_text}\n{code}\n{torch_provenance.kernels_comment(code)}"
        self.path("inductor", "output_code").write_text(text, encoding="utf-8")

    def write_break(self, text: str) -> None:
        with (self.folder() / "breaks.log").open("a", encoding="utf-8") as out:
            out.write(text)

    def hook_dynamo(self, output_graph: Any) -> None:
        log = logging.getLogger("torch.__trace")
        listener = torch_provenance.TraceListener(self.write_kernels, self.write_break)
        log.addHandler(listener)
        self.capture.undo.callback(log.removeHandler, listener)

        def call_backend(original: Original, graph: Any, module: Any, *args: Any, **kwargs: Any) -> Any:
            with self.state.override(
                is_backward=False, modules=[], open_passes=0, captured=set(), examples=self.examples_of(graph)
            ), without_graph_caches():
                self.write(module, "dynamo", "dynamo")
                return original(graph, module, *args, **kwargs)

        self.capture.replace(output_graph.OutputGraph, "call_user_compiler", call_backend)

    def hook_scheduler(self, debug: Any) -> None:
        def log_nodes(heading: str, original: Original, nodes: Any) -> Any:
            with (self.folder() / "fusion.log").open("a", encoding="utf-8") as out:
                out.write(f"{heading} FUSION\n{debug.DebugFormatter._write_ir(nodes)}")
            return original(nodes)

        self.capture.replace(debug, "log_ir_pre_fusion", functools.partial(log_nodes, "BEFORE"))
        self.capture.replace(debug, "log_ir_post_fusion", functools.partial(log_nodes, "AFTER"))

    def hook_autograd(self, graph_compile: Any) -> None:
        """Mutes recording while AOTAutograd partitions each repeated region as if it were a whole graph."""

        def split_regions(original: Original, *args: Any, **kwargs: Any) -> Any:
            with self.state.override(is_muted=True):
                return original(*args, **kwargs)

        self.capture.replace(graph_compile, "run_joint_graph_passes_on_hops", split_regions)

    def hook_inductor(self, compile_fx: Any) -> None:
        def compile_part(original: Original, module: Any, *args: Any, **kwargs: Any) -> Any:
            is_backward = bool(kwargs.get("is_backward"))
            forward_name = "inference" if kwargs.get("is_inference") else "forward"
            with self.state.override(is_backward=is_backward), without_graph_caches():
                self.write(module, "aot", "backward" if is_backward else forward_name)
                return original(module, *args, **kwargs)

        self.capture.replace(compile_fx, "_compile_fx_inner", compile_part)
        for function, phase in (
            ("pre_grad", "pre_grad"),
            ("joint_graph", "joint"),
            ("post_grad", "post_grad"),
        ):
            self.capture.replace(compile_fx, f"_recursive_{function}_passes", self.phase_runner(phase))

    def phase_runner(self, phase: str) -> Callable[..., Any]:
        """Wraps a phase, so that changes outside any named pass are recorded at its start or end."""

        def run(original: Original, module: Any, *args: Any, **kwargs: Any) -> Any:
            is_outermost = not self.state.modules
            if is_outermost:
                self.write(module, phase, f"{phase}_start", if_changed=True)
            with self.state.override(phase=phase, modules=[*self.state.modules, module]):
                result = original(module, *args, **kwargs)
            if is_outermost:
                self.write(module if result is None else result, phase, f"{phase}_end", if_changed=True)
            return result

        return run

    def hook_observer(self, observer_module: Any) -> None:
        """Inductor runs each named pass inside an observer, also on graphs that are only patterns."""
        state = self.state

        def enter(original: Original, observer: Any) -> Any:
            state.open_passes += 1
            return original(observer)

        def leave(original: Original, observer: Any, *error: Any) -> Any:
            state.open_passes -= 1
            if state.open_passes == 0 and observer.gm in state.modules and error[0] is None:
                root = state.modules[0]
                self.write(root, state.phase, observer.passname, if_changed=observer.gm is not root)
            return original(observer, *error)

        self.capture.replace(observer_module.GraphTransformObserver, "__enter__", enter)
        self.capture.replace(observer_module.GraphTransformObserver, "__exit__", leave)


def hook(capture: Any, torch: Any) -> None:
    """The compiler's modules take seconds to import, so each is hooked only once torch imports it."""
    recorder = Recorder(capture, torch)
    if hasattr(sys.modules.get("torch._dynamo"), "reset"):
        torch._dynamo.reset()  # Otherwise Dynamo would not recompile what it has already compiled.
    actions = {
        "torch._dynamo.output_graph": recorder.hook_dynamo,
        "torch._functorch._aot_autograd.graph_compile": recorder.hook_autograd,
        "torch._inductor.compile_fx": recorder.hook_inductor,
        "torch._inductor.debug": recorder.hook_scheduler,
        "torch.fx.passes.graph_transform_observer": recorder.hook_observer,
    }
    capture.undo.callback(ImportHooks(dict(actions)).stop)
