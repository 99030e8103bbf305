"""Writes an FX graph as JSON, and runs that. Functions are looked up by name, and no text is evaluated."""

from __future__ import annotations

import functools
import io
import json
import operator
from pathlib import Path
from typing import Any, Callable

import numpy
import torch

from . import arrays
from .runnable import Files

FORMAT = "irscope-fx"
OPERATORS = (
    "add sub mul truediv floordiv mod pow matmul neg pos abs invert not_ and_ or_ xor lshift rshift "
    "eq ne lt le gt ge "
    "iadd isub imul itruediv iand ior getitem setitem"
)
FACTORIES = "arange empty empty_strided eye full linspace ones rand randint randn scalar_tensor tensor zeros"
# These ops would read or write a file that the graph names.
FILE_OPS = ("from_file", "save", "load_tensor")


def attribute_of(tensor: Any, name: str) -> Any:
    if name not in ("shape", "T", "mT", "dtype", "device", "ndim", "data", "real", "imag"):
        raise ValueError(f"irscope does not read a tensor's attribute '{name}'")
    return getattr(tensor, name)


@functools.lru_cache(maxsize=None)
def functions() -> dict[str, Any]:
    """Returns the functions on tensors that Dynamo's graph calls, before they become the ops of torch.ops."""
    listed = [
        function for group in torch.overrides.get_overridable_functions().values() for function in group
    ]
    named = {str(torch.overrides.resolve_name(function)): function for function in listed}
    known = {
        name: function for name, function in named.items() if not name.endswith(("__get__", "__reduce_ex__"))
    }
    known.update({f"torch.{name}": getattr(torch, name) for name in FACTORIES.split()})
    known.update({f"operator.{name}": getattr(operator, name) for name in OPERATORS.split()})
    known.update(
        {
            f"torch.Tensor.{name}": getattr(torch.Tensor, name)
            for name in ("new_zeros", "new_ones", "new_full", "stride")
        }
    )
    return {**known, "getattr": attribute_of}


@functools.lru_cache(maxsize=None)
def names_of_functions() -> dict[Any, str]:
    return {**{function: name for name, function in functions().items()}, getattr: "getattr"}


def name_of(function: Any) -> str:
    if isinstance(function, torch._ops.HigherOrderOperator):
        return f"torch.ops.higher_order.{function.name()}"
    if isinstance(function, (torch._ops.OpOverload, torch._ops.OpOverloadPacket)):
        return f"torch.ops.{function}"
    return names_of_functions()[function]


def function_named(name: str) -> Any:
    if not name.startswith("torch.ops."):
        if name not in functions():
            raise ValueError(f"irscope runs no function '{name}'")
        return functions()[name]
    steps = name.split(".")[2:]
    if len(steps) not in (2, 3) or steps[1] in FILE_OPS or steps[0].startswith("__"):
        raise ValueError(f"irscope runs no op '{name}'")
    if steps[0] in ("prims", "inductor", "inductor_prims"):
        __import__("torch._inductor.inductor_prims")
    found = functools.reduce(getattr, steps, torch.ops)
    if not isinstance(found, (torch._ops.OperatorBase, torch._ops.OpOverloadPacket)):
        raise ValueError(f"'{name}' is no op")
    return found


def encoded(value: Any) -> Any:
    """Raises KeyError for a value that has no form in JSON."""
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, list):
        return [encoded(item) for item in value]
    forms: list[tuple[Any, str, Callable[[], Any]]] = [
        (torch.fx.Node, "node", lambda: value.name),
        (tuple, "tuple", lambda: encoded(list(value))),
        (dict, "dict", lambda: {key: encoded(item) for key, item in value.items()}),
        (slice, "slice", lambda: encoded([value.start, value.stop, value.step])),
        (type(...), "ellipsis", lambda: None),
        (torch.device, "device", lambda: str(value)),
        ((torch.dtype, torch.layout, torch.memory_format), "torch", lambda: str(value).split(".")[-1]),
    ]
    return next(({key: form()} for kind, key, form in forms if isinstance(value, kind)), None) or {
        "function": name_of(value)
    }


def to_array(tensor: Any) -> Any:
    """Returns a copy. A float that NumPy lacks is widened to float32."""
    plain = torch.as_tensor(tensor).detach().cpu().resolve_conj().resolve_neg()
    is_narrow = plain.is_floating_point() and plain.dtype not in (torch.float16, torch.float32, torch.float64)
    return numpy.array((plain.float() if is_narrow else plain).numpy())


def npy_of(tensor: Any) -> bytes:
    out = io.BytesIO()
    with torch.utils._python_dispatch._disable_current_modes():
        numpy.save(out, to_array(tensor), allow_pickle=False)
    return out.getvalue()


def hint_of(size: Any) -> int:
    """Reads the size that a symbol had when it was traced, without making the compiler guard on it."""
    return int(size.node.hint) if isinstance(size, torch.SymInt) else int(size)


def spec_of(example: Any) -> dict[str, Any]:
    if not isinstance(example, torch.Tensor):
        return {"number": hint_of(example)}
    return {
        "dtype": str(example.dtype).split(".")[-1],
        "shape": [hint_of(dim) for dim in example.shape],
        "strides": [hint_of(step) for step in example.stride()],
    }


def encoded_graph(module: Any, files: Files) -> list[dict[str, Any]]:
    nodes = []
    for node in module.graph.nodes:
        entry = {"name": node.name, "op": node.op}
        if node.op == "get_attr":
            value = functools.reduce(getattr, node.target.split("."), module)
            if isinstance(value, torch.fx.GraphModule):
                entry["graph"] = encoded_graph(value, files)
            else:
                entry.update(spec_of(value), file=f"constant-{len(files)}.npy")
                files[entry["file"]] = [npy_of(value)]
        elif node.op != "placeholder":
            entry.update(args=encoded(list(node.args)), kwargs=encoded(dict(node.kwargs)))
        if node.op in ("call_function", "call_method", "call_module"):
            is_method = node.op == "call_method"
            entry["target"] = name_of(
                functions()[f"torch.Tensor.{node.target}"] if is_method else node.target
            )
        nodes.append(entry)
    return nodes


def is_random(node: dict[str, Any]) -> bool:
    return any(word in node.get("target", "") for word in ("rand", "dropout", "bernoulli"))


def runnable(
    module: Any, text: str, examples: list[tuple[dict[str, Any], bytes]]
) -> tuple[Files, object] | None:
    """`examples` are the inputs that Dynamo saw. Returns None if a node is no op, as after some lowerings."""
    files: Files = {"stage.fx.json": [], "stage.txt": [text]}
    try:
        nodes = encoded_graph(module, files)
        placeholders = [node for node in module.graph.nodes if node.op == "placeholder"]
        inputs = [
            spec_of(node.meta["val"] if "val" in node.meta else node.meta["example_value"])
            for node in placeholders
        ]
    except (KeyError, TypeError):
        return None
    for index, (spec, (example, content)) in enumerate(zip(inputs, examples)):
        if spec != example:
            break
        files[f"input-{index}.npy"] = [content]
    files["stage.fx.json"] = [json.dumps({"format": FORMAT, "inputs": inputs, "nodes": nodes})]
    outputs = len(torch.utils._pytree.tree_leaves(next(reversed(module.graph.nodes)).args))
    # A pass that replaces a random op changes the numbers that are drawn.
    draws = sorted({node["target"] for node in nodes if is_random(node)})
    return files, ([(spec.get("dtype"), spec.get("shape")) for spec in inputs], outputs, draws)


class Interpreter:
    def __init__(self, folder: Path, device: Any) -> None:
        self.folder, self.device = folder, device

    def tensor_of(self, array: Any, spec: dict[str, Any]) -> Any:
        """Views in the graph may rely on the strides. A broadcast tensor gets plain ones."""
        if "number" in spec:
            return int(array)
        tensor = torch.from_numpy(numpy.array(arrays.numbers_of(array))).to(
            self.device, self.constant_named(spec["dtype"])
        )
        if list(tensor.shape) != spec["shape"] or 0 in spec["strides"]:
            return tensor
        return tensor.new_empty_strided(spec["shape"], spec["strides"]).copy_(tensor)

    @staticmethod
    def constant_named(name: str) -> Any:
        found = vars(torch).get(name)
        if not isinstance(found, (torch.dtype, torch.layout, torch.memory_format)):
            raise ValueError(f"'{name}' is no dtype, layout or memory format")
        return found

    def decoded(self, value: Any, values: dict[str, Any]) -> Any:
        if isinstance(value, list):
            return [self.decoded(item, values) for item in value]
        if not isinstance(value, dict):
            return value
        ((key, inner),) = value.items()
        forms: dict[str, Callable[[], Any]] = {
            "node": lambda: values[inner],
            "tuple": lambda: tuple(self.decoded(inner, values)),
            "dict": lambda: {name: self.decoded(item, values) for name, item in inner.items()},
            "slice": lambda: slice(*self.decoded(inner, values)),
            "ellipsis": lambda: ...,
            "device": lambda: self.device,
            "torch": lambda: self.constant_named(inner),
            "function": lambda: function_named(inner),
        }
        return forms[key]()

    def run(
        self, nodes: list[dict[str, Any]], *inputs: Any, visit: Callable[[str, Any], None] | None = None
    ) -> Any:
        values: dict[str, Any] = {}
        given = iter(inputs)
        for node in nodes:
            if node["op"] == "output":
                return self.decoded(node["args"][0], values)
            if node["op"] == "placeholder":
                value = next(given)
            elif "graph" in node:
                value = functools.partial(self.run, node["graph"])
            elif "file" in node:
                value = self.tensor_of(
                    numpy.load(self.folder / Path(node["file"]).name, allow_pickle=False), node
                )
            else:
                function = function_named(node["target"])
                value = function(*self.decoded(node["args"], values), **self.decoded(node["kwargs"], values))
            values[node["name"]] = value
            if visit:
                visit(node["name"], value)
        raise ValueError("the graph has no output")


def nodes_used_by(value: Any) -> list[str]:
    if isinstance(value, dict) and "node" in value:
        return [value["node"]]
    items = value.values() if isinstance(value, dict) else value
    return [name for item in items for name in nodes_used_by(item)] if isinstance(value, (list, dict)) else []
