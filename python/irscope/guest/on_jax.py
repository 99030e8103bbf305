"""XLA, through JAX: the text of HLO or of StableHLO. An option is one of XLA's flags, without its dashes."""

from __future__ import annotations

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import jax
import numpy
from jax._src.interpreters import mlir
from jax._src.lib import _jax, xla_client
from jax._src.lib.mlir import ir
from jaxlib import _hlo

from . import arrays, hlo_text
from .runtime import Run, Settings, Tensors, input_spec

VERSION = jax.__version__
# XLA cannot run without its other passes, which expand ops and assign layouts.
OPTIONAL_PASSES = (
    "algsimp,constant_folding,cse,fusion,reshape-mover,transpose-folding,tree_reduction_rewriter,"
    "simplify-while-loops,simplify-conditional,while-loop-constant-sinking,dot-merger,cpu-multi-output-fusion"
)
ELEMENTS = {"i1": "bool", "bf16": "bfloat16"}
jax.config.update("jax_enable_x64", True)


def dtype_of(element: Any) -> Any:
    spelling = str(element)
    if spelling.startswith("complex"):
        return numpy.dtype("complex128" if "64" in spelling else "complex64")
    kinds = {"f": "float", "i": "int", "si": "int", "ui": "uint"}
    plain = re.sub(r"^(f|i|si|ui)(?=\d)", lambda kind: kinds[kind[1]], ELEMENTS.get(spelling, spelling))
    return jax.numpy.dtype(re.sub(r"(?<=\d)E", "_e", plain).lower())


def main_of(module: Any) -> Any:
    """Returns the function `main`. In a module without one, the first function gets that name."""
    functions = [op for op in module.body.operations if op.operation.name == "func.func"]
    if not functions:
        raise ValueError("the module has no function")
    main = next((function for function in functions if function.sym_name.value == "main"), functions[0])
    main.attributes["sym_name"] = ir.StringAttr.get("main", module.context)
    return main


class Model:
    def __init__(self, path: Path, settings: Settings) -> None:
        self.path, self.settings, self.text = path, settings, path.read_text("utf-8-sig")
        self.is_hlo = re.search(r"(?m)^HloModule ", self.text) is not None
        self.device = jax.devices(settings.device_kind)[settings.device_number]
        module = self.parsed(self.text)
        kinds = [ir.RankedTensorType(argument.type) for argument in main_of(module).arguments]
        self.parameters = {
            f"input_{index}": (dtype_of(kind.element_type), kind.shape) for index, kind in enumerate(kinds)
        }
        self.executable = self.compiled(module)
        self.results: list[Any] = []

    def parsed(self, text: str) -> Any:
        source: Any = text
        if self.is_hlo:
            hlo = _hlo.hlo_module_from_text(hlo_text.portable(text))
            source = _jax.mlir.hlo_to_stablehlo(hlo.as_serialized_hlo_module_proto())
        elif "__elided__" in text:
            raise ValueError("the dump leaves out the contents of its constants")
        return ir.Module.parse(source, mlir.make_ir_context())

    def compiled(self, module: Any) -> Any:
        options = xla_client.CompileOptions()
        options.env_option_overrides = list(self.settings.options.items())
        if self.settings.level == 0:
            options.executable_build_options.debug_options.xla_disable_hlo_passes = OPTIONAL_PASSES
            options.executable_build_options.debug_options.xla_backend_optimization_level = 0
        return self.device.client.compile_and_load(module, xla_client.DeviceList((self.device,)), options)

    def inputs(self) -> list[dict[str, Any]]:
        """An input of a dtype that NumPy lacks is given as float32."""
        return [
            input_spec(name, dtype if dtype.type.__module__ == "numpy" else "float32", shape)
            for name, (dtype, shape) in self.parameters.items()
        ]

    def files(self) -> list[Path]:
        return []

    def arguments(self, feed: Tensors) -> list[Any]:
        return [
            jax.device_put(arrays.numbers_of(feed[name]).astype(dtype), self.device)
            for name, (dtype, _) in self.parameters.items()
        ]

    def prepare(self, feed: Tensors) -> Run:
        arguments = self.arguments(feed)

        def run() -> None:
            # A program may donate its arguments, and so use them up.
            if any(argument.is_deleted() for argument in arguments):
                arguments[:] = self.arguments(feed)
            self.results = jax.block_until_ready(self.executable.execute(arguments))

        return run

    def outputs(self) -> Tensors:
        return {f"output_{index}": numpy.asarray(result) for index, result in enumerate(self.results)}

    def profile(self, feed: Tensors, path: Path, count: int) -> None:
        run = self.prepare(feed)
        with tempfile.TemporaryDirectory() as scratch:
            with jax.profiler.trace(scratch):
                for _ in range(count):
                    run()
            shutil.move(next(Path(scratch).rglob("*.xplane.pb")), path)

    def with_all_values(self) -> tuple[Any, list[str]]:
        """MLIR's values have no names, so each is called after the position of its op."""
        if self.is_hlo:
            text, names = hlo_text.with_all_values(self.text)
            return self.parsed(text), names
        module = self.parsed(self.text)
        main = main_of(module)
        *ops, last = main.regions[0].blocks[0].operations
        values = {
            f"#{index}:{port}": result
            for index, op in enumerate(ops)
            for port, result in enumerate(op.results)
            if str(result.type).startswith("tensor<")
        }
        with module.context, ir.Location.unknown():
            ir.Operation.create("func.return", operands=list(values.values()), ip=ir.InsertionPoint(last))
            last.operation.erase()
            kind = ir.FunctionType.get(main.type.inputs, [value.type for value in values.values()])
            main.attributes["function_type"] = ir.TypeAttr.get(kind)
            for name in ("res_attrs", "arg_attrs"):
                if name in main.attributes:
                    del main.attributes[name]
        return module, list(values)

    def dump(self, feed: Tensors, folder: Path, graph: Path) -> Path:
        module, names = self.with_all_values()
        results = self.compiled(module).execute(self.arguments(feed))
        arrays.save({**feed, **dict(zip(names, map(numpy.asarray, results)))}, folder)
        return Path(
            shutil.copyfile(self.path, graph.with_name(graph.name + (".hlo" if self.is_hlo else ".mlir")))
        )
