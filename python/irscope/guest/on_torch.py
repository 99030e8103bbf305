"""PyTorch: the FX graphs of a recording, op by op. Saved models are pickles, which irscope never loads."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import Any, Callable

import torch
import torch.nn.functional as F

from . import arrays, fx_programs
from .runtime import Operator, Run, Settings, Tensors, input_spec, operator_of

VERSION = torch.__version__


def device_of(settings: Settings) -> Any:
    return torch.device(
        {"gpu": "cuda"}.get(settings.device_kind, settings.device_kind), settings.device_number
    )


class Model:
    """Inputs are named by their positions, since each phase of the compiler has other names for them."""

    def __init__(self, path: Path, settings: Settings) -> None:
        program = json.loads(path.read_bytes()) if path.name.endswith(".fx.json") else {}
        if program.get("format") != fx_programs.FORMAT:
            raise ValueError("PyTorch runs only the stages of `irscope record --passes`")
        self.path, self.nodes = path, program["nodes"]
        self.specs = {f"input_{index}": spec for index, spec in enumerate(program["inputs"])}
        self.interpreter = fx_programs.Interpreter(path.parent, device_of(settings))
        self.results: Any = None
        for node in self.nodes:
            if "target" in node:
                fx_programs.function_named(node["target"])
        if settings.threads:
            torch.set_num_threads(settings.threads)
        torch.set_grad_enabled(False)

    def inputs(self) -> list[dict[str, Any]]:
        found = []
        for index, (name, spec) in enumerate(self.specs.items()):
            if "number" not in spec:
                dtype = fx_programs.to_array(
                    torch.empty(0, dtype=self.interpreter.constant_named(spec["dtype"]))
                ).dtype
                example = self.path.with_name(f"input-{index}.npy")
                found.append(
                    {
                        **input_spec(name, dtype, spec["shape"]),
                        "example": str(example) if example.exists() else None,
                    }
                )
        return found

    def files(self) -> list[Path]:
        return sorted(self.path.parent.glob("constant-*.npy"))

    def run(self, feed: Tensors, visit: Callable[[str, Any], None] | None = None) -> None:
        """The inputs are copied for each run, since a graph may write into them."""
        torch.manual_seed(0)
        inputs = [
            self.interpreter.tensor_of(feed.get(name, spec.get("number")), spec)
            for name, spec in self.specs.items()
        ]
        self.results = self.interpreter.run(self.nodes, *inputs, visit=visit)
        if self.interpreter.device.type != "cpu":
            getattr(torch, self.interpreter.device.type).synchronize()

    def prepare(self, feed: Tensors) -> Run:
        return lambda: self.run(feed)

    def outputs(self) -> Tensors:
        results = enumerate(torch.utils._pytree.tree_leaves(self.results))
        return {
            f"output_{index}": fx_programs.to_array(result) for index, result in results if result is not None
        }

    def profile(self, feed: Tensors, path: Path, count: int) -> None:
        with torch.profiler.profile(record_shapes=True) as profiler:
            for _ in range(count):
                self.run(feed)
        profiler.export_chrome_trace(str(path))

    def dump(self, feed: Tensors, folder: Path, graph: Path) -> Path:
        """What an op such as `empty` gives is left out, since it differs from run to run."""
        unset = {node["name"] for node in self.nodes if "empty" in node.get("target", "")}

        def save(name: str, value: Any) -> None:
            if isinstance(value, torch.Tensor) and name not in unset:
                arrays.save({name: fx_programs.to_array(value)}, folder)

        self.run(feed, save)
        return Path(shutil.copyfile(self.path.with_name("stage.txt"), graph.with_name(graph.name + ".txt")))

    def isolate(
        self, feed: Tensors, result: str, given: list[str], folder: Path
    ) -> tuple[Path, dict[str, str]]:
        values: dict[str, Any] = {}
        self.run(feed, values.__setitem__)
        needed, kept, inputs = {result}, [], []
        for node in reversed(self.nodes):
            if node["name"] not in needed:
                continue
            if node["name"] != result and (node["name"] in given or node["op"] == "placeholder"):
                inputs.append(node["name"])
                continue
            kept.append(node)
            needed.update(fx_programs.nodes_used_by([node.get("args"), node.get("kwargs")]))
            if "file" in node:
                shutil.copy(self.path.with_name(node["file"]), folder)
        nodes = [{"name": name, "op": "placeholder"} for name in inputs] + kept[::-1]
        nodes.append({"name": "output", "op": "output", "args": [[{"node": result}]]})
        specs = [fx_programs.spec_of(values[name]) for name in inputs]
        model = folder / "model.fx.json"
        model.write_text(json.dumps({"format": fx_programs.FORMAT, "inputs": specs, "nodes": nodes}))
        return model, {
            f"input_{index}": name for index, name in enumerate(inputs) if "number" not in specs[index]
        }


OPERATORS: dict[str, Any] = {
    "conv1d": lambda a, b: F.conv1d(a, b, padding=1),
    "conv2d": lambda a, b: F.conv2d(a, b, padding=1),
    "conv2d_1x1": F.conv2d,
    "conv2d_strided": lambda a, b: F.conv2d(a, b, stride=2),
    "conv2d_dilated": lambda a, b: F.conv2d(a, b, dilation=2),
    "conv2d_depthwise": lambda a, b: F.conv2d(a, b, groups=32),
    "conv2d_transposed": lambda a, b: F.conv_transpose2d(a, b, stride=2),
    "conv3d": F.conv3d,
    "max_pool": lambda a: F.max_pool2d(a, 2, 2),
    "avg_pool": lambda a: F.avg_pool2d(a, 2, 2),
    "global_max_pool": lambda a: F.adaptive_max_pool2d(a, 1),
    "global_avg_pool": lambda a: F.adaptive_avg_pool2d(a, 1),
    "matmul": torch.matmul,
    "batched_matmul": torch.matmul,
    "linear": F.linear,
    "relu": F.relu,
    "leaky_relu": F.leaky_relu,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "hard_swish": F.hardswish,
    "silu": F.silu,
    "softplus": F.softplus,
    "softmax": lambda a: a.softmax(-1),
    "log_softmax": lambda a: a.log_softmax(-1),
    "add": torch.add,
    "multiply": torch.mul,
    "maximum": torch.maximum,
    "exp": torch.exp,
    "abs": torch.abs,
    "sin": torch.sin,
    "sum": lambda a: a.sum(1),
    "mean": lambda a: a.mean(1),
    "max": lambda a: a.amax(1),
    "min": lambda a: a.amin(1),
    "argmax": lambda a: a.argmax(1),
    "cumsum": lambda a: a.cumsum(1),
    "top_k": lambda a: a.topk(5)[0],
    "transpose": lambda a: a.permute(0, 2, 3, 1).contiguous(),
    "concat": lambda a, b: torch.cat([a, b], 1),
    "slice": lambda a: a[:, 2:10].contiguous(),
    "gather": lambda a, b: a.index_select(0, b),
    "tile": lambda a: a.repeat(2, 2),
}


def operator(name: str, text: str, inputs: Tensors, settings: Settings) -> Operator:
    torch.set_num_threads(settings.threads)
    torch.set_grad_enabled(False)
    device = device_of(settings)
    tensors = [torch.from_numpy(array).to(device) for array in inputs.values()]
    function, is_asynchronous = OPERATORS[name], device.type != "cpu"

    def compute() -> Any:
        result = function(*tensors)
        if is_asynchronous:
            getattr(torch, device.type).synchronize()
        return result

    return operator_of(compute, lambda result: result.cpu().numpy())
