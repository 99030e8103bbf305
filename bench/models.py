"""Whole ONNX models with names, shapes and weights, which any peer can open: models.py OUT.onnx LAYERS"""

import sys
from pathlib import Path

import numpy
import onnx
from onnx import helper, numpy_helper

FAMILIES = ("resnet", "inception", "densenet", "unet")


class Net:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []
        self.scope = ""
        self.dice = numpy.random.default_rng(0)

    def op(self, kind: str, *inputs: str, **attrs: int | list[int] | onnx.TensorProto) -> str:
        name = f"{self.scope}/{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name + "_out"], name))
        self.nodes[-1].attribute.extend(helper.make_attribute(*it) for it in attrs.items())
        return name + "_out"

    def stored(self, array: numpy.typing.NDArray[numpy.generic]) -> str:
        self.weights.append(numpy_helper.from_array(array, f"w{len(self.weights)}"))
        return self.weights[-1].name

    def weight(self, *dims: int) -> str:
        """Random, and small enough that no value grows out of bounds. A lone number is 1."""
        noise = self.dice.standard_normal(dims) * (max(dims) / numpy.prod(dims) / 8) ** 0.5
        return self.stored((numpy.ones(1) if dims == (1,) else noise).astype("float32"))

    def ints(self, *numbers: int) -> str:
        return self.stored(numpy.array(numbers, "int64"))

    def conv(self, x: str, inputs: int, size: int = 3) -> str:
        return self.op("Relu", self.op("Conv", x, self.weight(8, inputs, size, size), pads=[size // 2] * 4))

    def save(self, path: Path, shape: list[int], output: str) -> Path:
        x, y = (helper.make_tensor_value_info(it, onnx.TensorProto.FLOAT, shape) for it in ("x", output))
        graph = helper.make_graph(self.nodes, path.stem, [x], [y], self.weights)
        onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)
        return path


def normalised(net: Net, x: str) -> str:
    mean = net.op("ReduceMean", net.op("Pow", x, net.weight(1)), axes=[-1])
    return net.op("Mul", net.op("Div", x, net.op("Sqrt", net.op("Add", mean, net.weight(1)))), net.weight(32))


def attention(net: Net, x: str, cos: str, sin: str, mask: str) -> str:
    def heads() -> str:
        split = net.op("Reshape", net.op("MatMul", x, net.weight(32, 32)), net.ints(1, 16, 4, 8))
        return net.op("Transpose", split, perm=[0, 2, 1, 3])

    def rotated(y: str) -> str:
        low, high = (net.op("Slice", y, net.ints(at), net.ints(at + 4), net.ints(3)) for at in (0, 4))
        turned = net.op("Concat", net.op("Neg", high), low, axis=3)
        return net.op("Add", net.op("Mul", y, cos), net.op("Mul", turned, sin))

    scores = net.op("MatMul", rotated(heads()), net.op("Transpose", rotated(heads()), perm=[0, 1, 3, 2]))
    shares = net.op("Softmax", net.op("Add", net.op("Mul", scores, net.weight(1)), mask), axis=-1)
    mixed = net.op("Transpose", net.op("MatMul", shares, heads()), perm=[0, 2, 1, 3])
    return net.op("MatMul", net.op("Reshape", mixed, net.ints(1, 16, 32)), net.weight(32, 32))


def decoder(path: Path, layers: int) -> Path:
    """Like Llama, with 52 ops to a layer. Every layer uses one mask and one pair of rotary tables."""
    net = Net()
    angles = net.op("MatMul", "x", net.weight(32, 8))
    shared = net.op("Cos", angles), net.op("Sin", angles), net.op("MatMul", "x", net.weight(32, 16))
    x = "x"
    for layer in range(layers):
        net.scope = f"/layers.{layer}/attention"
        x = net.op("Add", x, attention(net, normalised(net, x), *shared))
        net.scope = f"/layers.{layer}/mlp"
        normal = normalised(net, x)
        gate, up = (net.op("MatMul", normal, net.weight(32, 64)) for _ in range(2))
        gated = net.op("Mul", net.op("Mul", gate, net.op("Sigmoid", gate)), up)
        x = net.op("Add", x, net.op("MatMul", gated, net.weight(64, 32)))
    return net.save(path, [1, 16, 32], x)


def convolutional(path: Path, family: str, blocks: int) -> Path:
    net = Net()
    x, skipped = "x", []
    for block in range(blocks):
        net.scope = f"/block.{block}"
        if family == "resnet":
            x = net.op("Add", x, net.conv(net.conv(net.conv(x, 8, 1), 8), 8, 1))
        elif family == "inception":
            arms = [net.conv(x, 8, 1), *(net.conv(net.conv(x, 8, 1), 8, size) for size in (3, 5))]
            x = net.conv(net.op("Concat", x, *arms, axis=1), 32, 1)
        elif family == "densenet":
            earlier = [x]
            for _ in range(6):
                earlier.append(net.conv(net.op("Concat", *earlier, axis=1), 8 * len(earlier)))
            x = earlier[-1]
        elif block < blocks / 2:
            skipped.append(x := net.conv(net.conv(x, 8), 8))
        else:
            x = net.conv(net.conv(net.op("Concat", skipped.pop(), x, axis=1), 16), 8)
    return net.save(path, [1, 8, 16, 16], x)


if __name__ == "__main__":
    decoder(Path(sys.argv[1]), int(sys.argv[2]))
