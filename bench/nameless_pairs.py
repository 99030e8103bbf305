"""Makes pairs of graphs with scrambled names and an answer key, to score the matcher on more models.

    nameless_pairs.py OUT_FOLDER [MODEL.onnx ...]

Each model, and two built here, is optimised by ONNX Runtime at its basic and its extended level. The key is
taken from the names before they are scrambled. Needs numpy, onnx and onnxruntime.
"""

import json
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

PLUMBING = {"Constant", "Identity", "Cast"}
COMMUTATIVE = {"Add", "Mul", "And", "Or", "Equal"}


class Net:
    """Builds a graph an op at a time."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.weights: list[Any] = []
        self.random = np.random.default_rng(0)

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}_{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(kind, inputs, [f"{name}:0"], name, **attributes))
        return f"{name}:0"

    def weight(self, *shape: int) -> str:
        values = self.random.uniform(0.5, 1.5, shape).astype(np.float32)
        self.weights.append(onnx.numpy_helper.from_array(values, f"w{len(self.weights)}"))
        return f"w{len(self.weights) - 1}"

    def constant(self, value: float | list[int]) -> str:
        array = np.array(value, np.int64 if isinstance(value, list) else np.float32)
        return self.op("Constant", value=onnx.numpy_helper.from_array(array))

    def model(self, shape: list[int], output: str) -> Any:
        ends = [
            [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)]
            for name in ("x", output)
        ]
        graph = onnx.helper.make_graph(self.nodes, "net", ends[0], ends[1], self.weights)
        return onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 14)])


def residual_cnn() -> Any:
    net = Net()

    def conv(x: str) -> str:
        x = net.op("Conv", x, net.weight(8, 8, 3, 3), pads=[1, 1, 1, 1])
        return net.op("BatchNormalization", x, *(net.weight(8) for _ in range(4)))

    x = "x"
    for _ in range(12):
        x = net.op("Relu", net.op("Add", conv(net.op("Relu", conv(x))), x))
    return net.model([1, 8, 16, 16], x)


def encoder() -> Any:
    net = Net()

    def linear(x: str, inputs: int = 16, outputs: int = 16) -> str:
        return net.op("Add", net.op("MatMul", x, net.weight(inputs, outputs)), net.weight(outputs))

    def heads(x: str, order: list[int]) -> str:
        return net.op("Transpose", net.op("Reshape", linear(x), net.constant([1, 6, 2, 8])), perm=order)

    def norm(x: str) -> str:
        centred = net.op("Sub", x, net.op("ReduceMean", x, axes=[-1]))
        variance = net.op("ReduceMean", net.op("Pow", centred, net.constant(2)), axes=[-1])
        scaled = net.op("Div", centred, net.op("Sqrt", net.op("Add", variance, net.constant(1e-5))))
        return net.op("Add", net.op("Mul", scaled, net.weight(16)), net.weight(16))

    x = "x"
    for _ in range(8):
        scores = net.op("MatMul", heads(x, [0, 2, 1, 3]), heads(x, [0, 2, 3, 1]))
        shares = net.op("Softmax", net.op("Div", scores, net.constant(8**0.5)), axis=-1)
        mixed = net.op("Transpose", net.op("MatMul", shares, heads(x, [0, 2, 1, 3])), perm=[0, 2, 1, 3])
        x = norm(net.op("Add", linear(net.op("Reshape", mixed, net.constant([1, 6, 16]))), x))
        wide = linear(x, 16, 32)
        gate = net.op("Add", net.op("Erf", net.op("Div", wide, net.constant(2**0.5))), net.constant(1))
        x = norm(net.op("Add", linear(net.op("Mul", net.op("Mul", wide, gate), net.constant(0.5)), 32), x))
    return net.model([1, 6, 16], x)


def with_weights(path: Path) -> Any:
    """Fills external weights with noise, since their files may be absent."""
    model = onnx.load(path, load_external_data=False)
    for index, tensor in enumerate(model.graph.initializer):
        if tensor.external_data:
            dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type)
            values = np.random.default_rng(index).uniform(0, 1, tuple(tensor.dims)).astype(dtype)
            tensor.CopyFrom(onnx.numpy_helper.from_array(values, tensor.name))
    return model


def optimised(model: Any, level: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = getattr(
            onnxruntime.GraphOptimizationLevel, f"ORT_ENABLE_{level.upper()}"
        )
        options.optimized_model_filepath = f"{folder}/out.onnx"
        options.log_severity_level = 3
        onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
        return onnx.load(options.optimized_model_filepath)


def twinless(graph: Any) -> Iterator[Any]:
    """The ops that no other op repeats: of several that compute the same, any is a right answer."""
    numbers: dict[str, Any] = {}
    for node in graph.node:
        inputs = [numbers.get(name, name) for name in node.input]
        attributes = [a.t.raw_data if a.name == "value" else a.SerializeToString() for a in node.attribute]
        number = inputs[0] if node.op_type == "Identity" else hash((node.op_type, *attributes, *inputs))
        numbers.update({name: (number, index) if index else number for index, name in enumerate(node.output)})
    counts = Counter((node.op_type, numbers[node.output[0]]) for node in graph.node)
    return (node for node in graph.node if counts[node.op_type, numbers[node.output[0]]] == 1)


def answer_key(before: Any, after: Any) -> tuple[list[str], dict[str, list[str]]]:
    """A new op was made of the ops between its result and its operands, where those keep their names."""
    makers = {name: node for node in before.node for name in node.output}
    kept = {(node.name, node.op_type, *node.output) for node in after.node}
    survivors = {name for node in after.node for name in node.output}
    pairs = [node.name for node in twinless(before) if (node.name, node.op_type, *node.output) in kept]
    fused = {}
    for node in after.node:
        cone, names = {}, list(node.output)
        while names:
            maker = makers.get(names.pop())
            if maker is not None and maker.name not in cone:
                cone[maker.name] = maker
                names += [name for name in maker.input if name not in survivors]
        old = [name for name, maker in cone.items() if maker.op_type not in PLUMBING]
        is_closed = all(name in makers or name == "x" for name in node.input if name in survivors)
        if len(old) > 1 and is_closed and node.op_type != makers[node.output[0]].op_type:
            fused[node.name] = old
    return pairs, fused


def scramble(graph: Any, shuffler: random.Random) -> dict[str, str]:
    """Renames everything and reorders ops and commutative operands. Returns the ops' new names."""
    values: dict[str, str] = {"": ""}

    def renamed(name: str) -> str:
        return values.setdefault(name, f"v{shuffler.getrandbits(40):x}")

    for value in (*graph.input, *graph.output, *graph.initializer, *graph.value_info):
        value.name = renamed(value.name)
    names = {}
    for node in graph.node:
        names[node.name] = f"n{shuffler.getrandbits(40):x}"
        node.name = names[node.name]
        inputs = [renamed(name) for name in node.input]
        node.input[:] = shuffler.sample(inputs, len(inputs)) if node.op_type in COMMUTATIVE else inputs
        node.output[:] = [renamed(name) for name in node.output]
    graph.node.sort(key=lambda node: node.name)
    return names


def write_pair(model: Any, level: str, folder: Path) -> None:
    before, after = onnx.ModelProto(), optimised(model, level)
    before.CopyFrom(model)
    pairs, fused = answer_key(before.graph, after.graph)
    shuffler = random.Random(0)
    old, new = scramble(before.graph, shuffler), scramble(after.graph, shuffler)
    key = {
        "pairs": {old[name]: new[name] for name in pairs},
        "fused": {new[name]: [old[source] for source in sources] for name, sources in fused.items()},
    }
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(before, folder / "before.onnx")
    onnx.save(after, folder / "after.onnx")
    (folder / "key.json").write_text(json.dumps(key))


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    models = {"cnn": residual_cnn(), "encoder": encoder()}
    models |= {Path(path).stem: with_weights(Path(path)) for path in sys.argv[2:]}
    for name, model in models.items():
        for level in ("basic", "extended"):
            write_pair(model, level, Path(sys.argv[1], f"{name}_{level}"))


if __name__ == "__main__":
    main()
