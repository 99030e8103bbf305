"""TVM: Relay through relay.build and the graph executor, and Relax through its virtual machine.

A model is Relay text, a module saved by tvm.ir.save_json, or ONNX. Weights come from a .params file of the
same stem. The option "target" is the build's; any other goes into the PassContext's config.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import time
from pathlib import Path
from typing import Any

import tvm

from . import arrays, digests, tvm_edits
from .runtime import Operator, Run, Settings, Tensors, input_spec
from .tvm_edits import name_of, type_of

VERSION = tvm.__version__
HAS_RELAY = importlib.util.find_spec("tvm.relay") is not None
os.environ.setdefault("TOPHUB_LOCATION", "NONE")  # Otherwise a build tries to download tuning logs.


def from_onnx(model: Any, feed: Tensors) -> Any:
    shapes = {name: list(tensor.shape) for name, tensor in feed.items()}
    if HAS_RELAY:
        return importlib.import_module("tvm.relay").frontend.from_onnx(model, shapes, freeze_params=True)[0]
    return importlib.import_module("tvm.relax.frontend.onnx").from_onnx(
        model, shapes, sanitize_input_names=False
    )


def read_module(path: Path) -> Any:
    text = path.read_text("utf-8")
    if text.lstrip().startswith("{"):
        importlib.import_module("tvm.relax")
        return tvm.ir.load_json(text)
    if "@R.function" in text or not HAS_RELAY:
        raise ValueError(
            "TVM evaluates TVMScript as Python, so irscope does not load it; save the module with "
            "tvm.ir.save_json"
        )
    return importlib.import_module("tvm.relay").fromtext(
        text if "#[version" in text else '#[version = "0.0.5"]\n' + text
    )


def is_relay(module: Any) -> bool:
    return type(module["main"]).__module__.startswith("tvm.relay")


def parameters_of(module: Any) -> list[dict[str, Any]]:
    found = []
    for param in module["main"].params:
        kind = param.type_annotation if is_relay(module) else type_of(param)
        dims = kind.shape if is_relay(module) else kind.shape.values
        shape = [dim.value if hasattr(dim, "value") else getattr(dim, "name", None) for dim in dims]
        found.append(input_spec(name_of(param), kind.dtype, shape))
    return found


def plain_value(value: Any) -> Any:
    """Converts a tensor to a NumPy array, and a tuple or a shape to a list."""
    if hasattr(value, "numpy"):
        return value.numpy()
    if hasattr(value, "__len__") and not isinstance(value, str):
        return [plain_value(item) for item in value]
    return value


class CompiledModule:
    """A module that is ready to run."""

    def __init__(self, module: Any, weights: Tensors, settings: Settings) -> None:
        options = dict(settings.options)
        kind = {"gpu": "cuda"}.get(settings.device_kind, settings.device_kind)
        target = tvm.target.Target(options.pop("target", "llvm" if kind == "cpu" else kind))
        self.module, self.weights, self.device = module, weights, tvm.device(kind, settings.device_number)
        if settings.threads:
            os.environ["TVM_NUM_THREADS"] = str(settings.threads)
        with tvm.transform.PassContext(
            opt_level=3 if settings.level is None else settings.level, config=options
        ):
            if is_relay(module):
                self.library = importlib.import_module("tvm.relay").build(module, target, params=weights)
                self.executor = importlib.import_module("tvm.contrib.graph_executor").GraphModule(
                    self.library["default"](self.device)
                )
            else:
                relax = importlib.import_module("tvm.relax")
                with target:
                    optimised = module if settings.level == 0 else relax.get_pipeline("zero")(module)
                self.executor = relax.VirtualMachine(relax.build(optimised, target), self.device)
        self.result: Any = None

    def arguments(self, feed: Tensors) -> list[Any]:
        to_device = tvm.nd.array if hasattr(tvm, "nd") else tvm.runtime.tensor
        return [
            to_device({**self.weights, **feed}[param["name"]], self.device)
            for param in parameters_of(self.module)
        ]

    def prepare(self, feed: Tensors) -> Run:
        if is_relay(self.module):  # The executor knows no input that the graph does not use.
            self.executor.set_input(
                **{name: value for name, value in feed.items() if self.executor.get_input_index(name) >= 0}
            )
        arguments = [] if is_relay(self.module) else self.arguments(feed)
        function = self.executor.run if is_relay(self.module) else self.executor["main"]

        def run() -> None:
            self.result = function(*arguments)
            self.device.sync()

        return run

    def outputs(self) -> list[Any]:
        if is_relay(self.module):
            return [self.executor.get_output(i).numpy() for i in range(self.executor.get_num_outputs())]
        result = plain_value(self.result)
        return result if isinstance(result, list) else [result]

    def debugger(self, feed: Tensors) -> Any:
        create = tvm.get_global_func("tvm.graph_executor_debug.create")
        debugger = create(
            self.library.get_graph_json(),
            self.library.get_lib(),
            self.device.device_type,
            self.device.device_id,
        )
        for name, tensor in {**self.library.get_params(), **feed}.items():
            if debugger["get_input_index"](name) >= 0:
                debugger["set_input"](name, tensor if hasattr(tensor, "numpy") else tvm.nd.array(tensor))
        return debugger


def relax_spans(compiled: CompiledModule, feed: Tensors, count: int) -> list[dict[str, Any]]:
    """Runs the model, and returns Chrome trace events for each kernel that the virtual machine calls."""
    events: list[dict[str, Any]] = []

    def record_event(function: Any, name: str, is_before: bool, *rest: Any) -> int:
        compiled.device.sync()
        if not name.startswith("vm.builtin."):
            events.append(
                {
                    "ph": "B" if is_before else "E",
                    "name": str(name),
                    "cat": str(name),
                    "pid": 0,
                    "tid": 0,
                    "ts": time.perf_counter() * 1e6,
                }
            )
        return 0

    compiled.executor.set_instrument(record_event)
    run = compiled.prepare(feed)
    for _ in range(count):
        run()
    return events


class Model:
    def __init__(self, path: Path, settings: Settings) -> None:
        self.path, self.settings = path, settings
        self.onnx = importlib.import_module("onnx").load(str(path)) if path.suffix == ".onnx" else None
        self.module = None if self.onnx else read_module(path)
        saved = [] if self.onnx else self.files()
        self.weights = {
            str(name): tensor.numpy()
            for file in saved
            for name, tensor in tvm.runtime.load_param_dict(file.read_bytes()).items()
        }
        self.compiled: CompiledModule
        self.compiled_shapes: object = None
        self.isolate = self.isolate_binding if self.onnx is None and not is_relay(self.module) else None
        if self.onnx is None:
            self.build({})

    def inputs(self) -> list[dict[str, Any]]:
        if self.onnx is None:
            return [param for param in parameters_of(self.module) if param["name"] not in self.weights]
        from .onnx_edits import inputs_of

        return inputs_of(self.onnx)

    def files(self) -> list[Path]:
        if self.onnx is not None:
            from .onnx_edits import external_files

            return external_files(self.path)
        return [file for file in [self.path.with_suffix(".params")] if file.exists()]

    def build(self, feed: Tensors) -> CompiledModule:
        shapes = {name: tensor.shape for name, tensor in feed.items()} if self.onnx else {}
        if shapes != self.compiled_shapes:
            self.compiled = CompiledModule(
                self.module if self.onnx is None else from_onnx(self.onnx, feed), self.weights, self.settings
            )
            self.compiled_shapes = shapes
        return self.compiled

    def prepare(self, feed: Tensors) -> Run:
        return self.build(feed).prepare(feed)

    def outputs(self) -> Tensors:
        results = self.compiled.outputs()
        if self.onnx:
            return dict(zip([output.name for output in self.onnx.graph.output], results))
        return {f"output_{i}": result for i, result in enumerate(results)}

    def profile(self, feed: Tensors, path: Path, count: int) -> None:
        compiled = self.build(feed)
        if is_relay(compiled.module):
            path.write_text(compiled.debugger(feed)["profile"]([]).json())
        else:
            events = relax_spans(CompiledModule(compiled.module, self.weights, self.settings), feed, count)
            path.write_text(json.dumps({"traceEvents": events}))

    def dump(self, feed: Tensors, folder: Path, graph: Path) -> Path:
        if self.onnx is not None:
            return self.dump_onnx(feed, folder, graph.with_name(graph.name + ".onnx"))
        if is_relay(self.module):
            return self.dump_kernels(feed, folder, graph.with_name(graph.name + ".json"))
        flat = tvm_edits.flat_relax(self.module)
        return self.dump_values(
            feed, folder, graph, tvm_edits.with_all_bindings(flat), digests.relax_text(flat)
        )

    def dump_exposed(self, feed: Tensors, folder: Path, graph: Path) -> Path:
        if self.onnx is not None or not is_relay(self.module):
            return self.dump(feed, folder, graph)
        flat = tvm_edits.flat_relay(self.module)
        return self.dump_values(
            feed, folder, graph, tvm_edits.with_all_calls(flat), flat.astext(show_meta_data=True)
        )

    def dump_values(
        self, feed: Tensors, folder: Path, graph: Path, exposed: tuple[Any, list[str]], text: str
    ) -> Path:
        module, names = exposed
        arrays.save({**self.weights, **feed, **dict(zip(names, self.results_of(module, feed)))}, folder)
        graph = graph.with_name(graph.name + ".txt")
        graph.write_text(text, "utf-8")
        return graph

    def isolate_binding(
        self, feed: Tensors, result: str, given: list[str], folder: Path
    ) -> tuple[Path, dict[str, str]]:
        part, tensors = tvm_edits.isolated_relax(tvm_edits.flat_relax(self.module), result, given)
        (folder / "model.json").write_text(tvm.ir.save_json(part))
        return folder / "model.json", tensors

    def results_of(self, module: Any, feed: Tensors) -> list[Any]:
        compiled = CompiledModule(module, self.weights, self.settings)
        compiled.prepare(feed)()
        return compiled.outputs()

    def dump_onnx(self, feed: Tensors, folder: Path, graph: Path) -> Path:
        """Saves tensors under their ONNX names, so that another runtime's dump can be compared with this."""
        from .onnx_edits import copy_model, expose_all

        model = importlib.import_module("onnx").load(str(self.path))
        copy_model(self.path, graph)
        names = expose_all(model)
        arrays.save({**feed, **dict(zip(names, self.results_of(from_onnx(model, feed), feed)))}, folder)
        return graph

    def dump_kernels(self, feed: Tensors, folder: Path, graph: Path) -> Path:
        compiled = self.build(feed)
        graph.write_text(compiled.library.get_graph_json())
        debugger = compiled.debugger(feed)
        arrays.save(feed, folder)
        for index, node in enumerate(json.loads(graph.read_text())["nodes"]):
            if node["op"] == "tvm_op":
                debugger["execute_node"](index)
                ports = range(int(node["attrs"]["num_outputs"]))
                arrays.save(
                    {
                        f"{node['name']}:{port}": debugger["get_node_output"](index, port).numpy()
                        for port in ports
                    },
                    folder,
                )
        return graph


def operator(name: str, text: str, inputs: Tensors, settings: Settings) -> Operator:
    from .onnx_edits import one_operator

    compiled = CompiledModule(from_onnx(one_operator(text, inputs), inputs), {}, settings)
    return compiled.prepare(inputs), lambda: compiled.outputs()[0]
