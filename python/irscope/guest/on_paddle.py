"""Paddle Inference.

An option is a method of its Config, called with the value, or with nothing for `true`.
"""

from __future__ import annotations

import itertools
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import paddle
import paddle.inference
import paddle.nn.functional as F

from . import arrays
from .runtime import Array, Operator, Run, Settings, Tensors, input_spec, operator_of
from .streams import logged_by

VERSION = paddle.__version__


def config_of(path: Path, settings: Settings, is_quiet: bool = True) -> Any:
    weights = path.with_suffix(".pdiparams")
    config = paddle.inference.Config(str(path), str(weights) if weights.exists() else "")
    if is_quiet:
        config.disable_glog_info()
    for name in settings.passes_off:
        config.delete_pass(name)
    if settings.device_kind == "gpu":
        config.enable_use_gpu(256, settings.device_number)
    elif settings.device_kind != "cpu":
        config.enable_custom_device(settings.device_kind, settings.device_number)
    if settings.threads:
        config.set_cpu_math_library_num_threads(settings.threads)
    if settings.level is not None:
        config.switch_ir_optim(settings.level > 0)
        config.set_optimization_level(settings.level)
    if settings.level == 0:
        config.disable_mkldnn()
    for key, value in settings.options.items():
        if not hasattr(config, key):
            raise ValueError(f"Paddle's Config has no '{key}'")
        getattr(config, key)(*([] if value is True else [value]))
    return config


def with_true_dtype(array: Array) -> Array:
    """Relabels uint16 as bfloat16. Paddle returns bfloat16 that way, and has no other use for uint16."""
    return arrays.as_narrow_float("bfloat16", array) if array.dtype == "uint16" else array


class Model:
    def __init__(self, path: Path, settings: Settings) -> None:
        if settings.device_kind == "gpu" and not paddle.is_compiled_with_cuda():
            raise ValueError("this build of Paddle has no GPU")
        self.path, self.settings = path, settings
        self.predictor = paddle.inference.create_predictor(config_of(path, settings))

    def inputs(self) -> list[dict[str, Any]]:
        shapes = (
            self.predictor.get_input_tensor_shape()
            if hasattr(self.predictor, "get_input_tensor_shape")
            else {}
        )
        # Until it is fed, the handle of an input with a dynamic dim reports float32, whatever its dtype.
        return [input_spec(name, None, shapes.get(name)) for name in self.predictor.get_input_names()]

    def files(self) -> list[Path]:
        return [file for file in [self.path.with_suffix(".pdiparams")] if file.exists()]

    def prepare(self, feed: Tensors) -> Run:
        paddle.seed(0)
        for name, tensor in feed.items():
            self.predictor.get_input_handle(name).copy_from_cpu(tensor)

        def run() -> None:
            self.predictor.run()
            if self.settings.device_kind != "cpu":
                paddle.device.synchronize()

        return run

    def outputs(self) -> Tensors:
        return {
            name: with_true_dtype(self.predictor.get_output_handle(name).copy_to_cpu())
            for name in self.predictor.get_output_names()
        }

    def profile(self, feed: Tensors, path: Path, count: int) -> None:
        from .traces import profile_paddle

        run = self.prepare(feed)
        save = profile_paddle(paddle)
        for _ in range(count):
            run()
        save(path)

    def passes(self) -> list[str]:
        config = config_of(self.path, self.settings, is_quiet=False)
        log = logged_by(lambda: paddle.inference.create_predictor(config))
        # Two passes log an older name than the one that they are registered and deleted by.
        names = re.findall(r"Running (?:PIR|IR) pass \[(\w+)\]", log)
        names = [name.replace("activation_mkldnn", "activation_onednn") for name in dict.fromkeys(names)]
        return [name for name in names if "shadow" not in name]  # Those lead to the inputs and the outputs.

    def optimise(self, program: Any) -> None:
        """Applies the predictor's passes, up to those that only fold and clean up.

        The predictor could save that program, but Paddle cannot load one that has ops of oneDNN.
        """
        manager = paddle.pir.PassManager(self.settings.level or 2)
        for name in itertools.takewhile(lambda name: name != "constant_folding_pass", self.passes()):
            manager.add_pass(name, {"__param_scope__": paddle.static.global_scope()})
        manager.run(program)

    def executor(self) -> Any:
        return paddle.static.Executor(paddle.CPUPlace() if self.settings.device_kind == "cpu" else None)

    def dump(self, feed: Tensors, folder: Path, graph: Path, suffix: str = ".txt") -> Path:
        """Runs the optimised program on the executor, as the predictor hides its inner tensors."""
        with paddle.static.scope_guard(paddle.static.Scope()):
            if self.path.suffix == ".pdmodel":
                return self.dump_legacy_program(feed, folder, graph.with_name(graph.name + ".pdmodel"))
            return self.dump_program(feed, folder, graph.with_name(graph.name + suffix))

    def dump_exposed(self, feed: Tensors, folder: Path, graph: Path) -> Path:
        return self.dump(feed, folder, graph, ".json")

    def dump_legacy_program(self, feed: Tensors, folder: Path, graph: Path) -> Path:
        """The passes for a .pdmodel run only inside a predictor, which saves their result."""
        with tempfile.TemporaryDirectory() as scratch, paddle.pir_utils.OldIrGuard():
            model, executor = self.path, self.executor()
            if self.settings.level != 0:
                config = config_of(self.path, self.settings)
                config.enable_save_optim_model(True)
                config.set_optim_cache_dir(scratch)
                paddle.inference.create_predictor(config)
                model = next(Path(scratch).glob("*.pdmodel"))
            shutil.copyfile(model, graph)
            program = paddle.static.load_inference_model(str(model.with_suffix("")), executor)[0]
            block, dense = program.global_block(), paddle.base.core.VarDesc.VarType.DENSE_TENSOR
            made = {name for op in block.ops for name in op.output_arg_names}
            names = [
                name
                for name in dict.fromkeys(name for op in block.ops for name in op.input_arg_names)
                if name in made and block.var(name).type == dense and not block.var(name).persistable
            ]
            for index in reversed(range(len(block.ops))):
                if block.ops[index].type == "fetch":
                    block._remove_op(index)
            paddle.seed(0)
            results = executor.run(program, feed=feed, fetch_list=names)
            arrays.save(dict(zip(names, map(with_true_dtype, results))), folder)
        return graph

    def dump_program(self, feed: Tensors, folder: Path, graph: Path) -> Path:
        with paddle.pir_utils.IrGuard():
            executor = self.executor()
            program = paddle.static.load_inference_model(str(self.path.with_suffix("")), executor)[0]
            if self.settings.level != 0:
                self.optimise(program)
            if graph.suffix == ".txt":
                graph.write_text(str(program), "utf-8")
            else:
                paddle.base.core.serialize_pir_program(program, str(graph))
                if self.path.with_suffix(".pdiparams").exists():
                    shutil.copyfile(self.path.with_suffix(".pdiparams"), graph.with_suffix(".pdiparams"))
            values = {
                f"#{index}:{port}": value
                for index, op in enumerate(program.global_block().ops)
                for port, value in enumerate(op.results())
                if op.name() not in ("builtin.parameter", "pd_op.fetch")
                and value.initialized()
                and value.is_dense_tensor_type()
                and not value.use_empty()
            }
            for op in program.global_block().ops:
                if op.name() == "pd_op.fetch":  # The model's own fetch would displace one of ours.
                    program.global_block().remove_op(op)
            paddle.seed(0)
            results = executor.run(program, feed=feed, fetch_list=list(values.values()))
            arrays.save(dict(zip(values, map(with_true_dtype, results))), folder)
        return graph


OPERATORS: dict[str, Any] = {
    "conv1d": lambda a, b: F.conv1d(a, b, padding=1),
    "conv2d": lambda a, b: F.conv2d(a, b, padding=1),
    "conv2d_1x1": F.conv2d,
    "conv2d_strided": lambda a, b: F.conv2d(a, b, stride=2),
    "conv2d_dilated": lambda a, b: F.conv2d(a, b, dilation=2),
    "conv2d_depthwise": lambda a, b: F.conv2d(a, b, groups=32),
    "conv2d_transposed": lambda a, b: F.conv2d_transpose(a, b, stride=2),
    "conv3d": F.conv3d,
    "max_pool": lambda a: F.max_pool2d(a, 2, 2),
    "avg_pool": lambda a: F.avg_pool2d(a, 2, 2),
    "global_max_pool": lambda a: F.adaptive_max_pool2d(a, 1),
    "global_avg_pool": lambda a: F.adaptive_avg_pool2d(a, 1),
    "matmul": paddle.matmul,
    "batched_matmul": paddle.matmul,
    "linear": lambda a, b, c: paddle.matmul(a, b, transpose_y=True) + c,
    "relu": F.relu,
    "leaky_relu": lambda a: F.leaky_relu(a, 0.01),
    "sigmoid": F.sigmoid,
    "tanh": paddle.tanh,
    "hard_swish": F.hardswish,
    "silu": F.silu,
    "softplus": F.softplus,
    "softmax": F.softmax,
    "log_softmax": F.log_softmax,
    "add": paddle.add,
    "multiply": paddle.multiply,
    "maximum": paddle.maximum,
    "exp": paddle.exp,
    "abs": paddle.abs,
    "sin": paddle.sin,
    "sum": lambda a: a.sum(1),
    "mean": lambda a: a.mean(1),
    "max": lambda a: a.max(1),
    "min": lambda a: a.min(1),
    "argmax": lambda a: a.argmax(1),
    "cumsum": lambda a: a.cumsum(1),
    "top_k": lambda a: paddle.topk(a, 5)[0],
    "transpose": lambda a: a.transpose([0, 2, 3, 1]).contiguous(),
    "concat": lambda a, b: paddle.concat([a, b], 1),
    "slice": lambda a: a[:, 2:10].contiguous(),
    "gather": paddle.index_select,
    "tile": lambda a: paddle.tile(a, [2, 2]),
}


def operator(name: str, text: str, inputs: Tensors, settings: Settings) -> Operator:
    paddle.set_device(settings.device)
    paddle.base.core.set_num_threads(settings.threads)
    tensors = [paddle.to_tensor(array) for array in inputs.values()]

    def compute() -> Any:
        result = OPERATORS[name](*tensors)
        if settings.device_kind != "cpu":
            paddle.device.synchronize()
        return result

    return operator_of(compute, lambda result: result.numpy())
