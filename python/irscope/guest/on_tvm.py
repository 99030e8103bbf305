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

from . import arrays
from .runtime import Operator, Run, Settings, Tensors, described

VERSION = tvm.__version__
HAS_RELAY = importlib.util.find_spec("tvm.relay") is not None
os.environ.setdefault("TOPHUB_LOCATION", "NONE")  # Or a build tries to download tuning logs.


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
    for it in module["main"].params:
        kind = it.type_annotation if is_relay(module) else type_of(it)
        dims = kind.shape if is_relay(module) else kind.shape.values
        name = getattr(it, "name_hint", None) or it.name
        found.append(
            described(
                name,
                kind.dtype,
                [dim.value if hasattr(dim, "value") else getattr(dim, "name", None) for dim in dims],
            )
        )
    return found


def plain_value(value: Any) -> Any:
    """A tuple or a shape becomes a list."""
    if hasattr(value, "numpy"):
        return value.numpy()
    return (
        [plain_value(item) for item in value]
        if hasattr(value, "__len__") and not isinstance(value, str)
        else value
    )


class Built:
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
            to_device({**self.weights, **feed}[it["name"]], self.device) for it in parameters_of(self.module)
        ]

    def prepare(self, feed: Tensors) -> Run:
        if is_relay(self.module):
            self.executor.set_input(**feed)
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


def type_of(expression: Any) -> Any:
    """Relax has called it by two names."""
    return expression.struct_info if hasattr(expression, "struct_info") else expression.ty


def with_all_bindings(module: Any) -> tuple[Any, list[str]]:
    """A Relax module whose main function returns every tensor that it binds, and their names."""
    relax = importlib.import_module("tvm.relax")
    module = relax.transform.ToNonDataflow()(module)
    main = module["main"]
    bound = [it.var for block in main.body.blocks for it in block.bindings]
    tensors = [it for it in bound if type(type_of(it)).__name__.startswith("Tensor")]
    whole = relax.Tuple(tensors)
    module["main"] = relax.Function(
        main.params, relax.SeqExpr(main.body.blocks, whole), type_of(whole), attrs=main.attrs
    )
    return relax.transform.Normalize()(module), [getattr(it, "name_hint", None) or it.name for it in tensors]


def relax_spans(built: Built, feed: Tensors, count: int) -> list[dict[str, Any]]:
    """A span for each kernel that the virtual machine calls."""
    events: list[dict[str, Any]] = []

    def note(function: Any, name: str, is_before: bool, *rest: Any) -> int:
        built.device.sync()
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

    built.executor.set_instrument(note)
    run = built.prepare(feed)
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
            str(name): it.numpy()
            for file in saved
            for name, it in tvm.runtime.load_param_dict(file.read_bytes()).items()
        }
        self.built: Built
        self.built_for: object = None

    def inputs(self) -> list[dict[str, Any]]:
        if self.onnx is None:
            return [it for it in parameters_of(self.module) if it["name"] not in self.weights]
        from .onnx_edits import inputs_of

        return inputs_of(self.onnx)

    def files(self) -> list[Path]:
        if self.onnx is not None:
            from .onnx_edits import external_files

            return external_files(self.path)
        return [it for it in [self.path.with_suffix(".params")] if it.exists()]

    def build(self, feed: Tensors) -> Built:
        shapes = {name: tensor.shape for name, tensor in feed.items()}
        if shapes != self.built_for:
            self.built = Built(
                self.module if self.onnx is None else from_onnx(self.onnx, feed), self.weights, self.settings
            )
            self.built_for = shapes
        return self.built

    def prepare(self, feed: Tensors) -> Run:
        return self.build(feed).prepare(feed)

    def outputs(self) -> Tensors:
        results = self.built.outputs()
        return dict(
            zip(
                [it.name for it in self.onnx.graph.output]
                if self.onnx
                else [f"output_{i}" for i in range(len(results))],
                results,
            )
        )

    def profile(self, feed: Tensors, path: Path, count: int) -> None:
        built = self.build(feed)
        if is_relay(built.module):
            path.write_text(built.debugger(feed)["profile"]([]).json())
        else:
            path.write_text(
                json.dumps(
                    {
                        "traceEvents": relax_spans(
                            Built(built.module, self.weights, self.settings), feed, count
                        )
                    }
                )
            )

    def dump(self, feed: Tensors, folder: Path, graph: Path) -> Path:
        if self.onnx is not None:
            return self.dump_onnx(feed, folder, graph.with_name(graph.name + ".onnx"))
        if is_relay(self.module):
            return self.dump_kernels(feed, folder, graph.with_name(graph.name + ".json"))
        module, names = with_all_bindings(self.module)
        arrays.save({**feed, **dict(zip(names, self.results_of(module, feed)))}, folder)
        graph = graph.with_name(graph.name + ".txt")
        graph.write_text(module.script(), "utf-8")
        return graph

    def results_of(self, module: Any, feed: Tensors) -> list[Any]:
        built = Built(module, self.weights, self.settings)
        built.prepare(feed)()
        return built.outputs()

    def dump_onnx(self, feed: Tensors, folder: Path, graph: Path) -> Path:
        """Under ONNX's own names, so that another runtime's dump can be compared with it."""
        from .onnx_edits import copy_model, expose_all

        model = importlib.import_module("onnx").load(str(self.path))
        copy_model(self.path, graph)
        names = expose_all(model)
        arrays.save({**feed, **dict(zip(names, self.results_of(from_onnx(model, feed), feed)))}, folder)
        return graph

    def dump_kernels(self, feed: Tensors, folder: Path, graph: Path) -> Path:
        built = self.build(feed)
        graph.write_text(built.library.get_graph_json())
        debugger = built.debugger(feed)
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

    built = Built(from_onnx(one_operator(text, inputs), inputs), {}, settings)
    return built.prepare(inputs), lambda: built.outputs()[0]
