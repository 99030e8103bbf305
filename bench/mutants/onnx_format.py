"""ONNX, edited with its own package. The passes are ONNX Runtime's."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import Any

import models
import numpy
import onnx
import onnx.parser
import onnxruntime
from onnx import numpy_helper

from .subject import FIXTURES, Editor, Format, Subject, in_series

COMMUTATIVE = {"Add", "Mul", "Max", "Min", "Sum", "And", "Or", "Equal"}
KINDRED = (
    ("Add", "Sub", "Mul", "Div"),
    ("Relu", "Tanh", "Sigmoid", "Neg", "Sin", "Cos"),
    ("Softmax", "LogSoftmax"),
)
WORDS = {b"Relu": b"Tanh", b"constant": b"edge", b"nearest": b"linear"}


def bodies_in(body: Any) -> Iterator[Any]:
    """A graph or a function, and the graphs inside it."""
    yield body
    for node in body.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from bodies_in(attribute.g)


def all_bodies(model: onnx.ModelProto) -> list[Any]:
    return [it for top in (model.graph, *model.functions) for it in bodies_in(top)]


def name_of(port: Any) -> str:
    return port if isinstance(port, str) else str(port.name)


def editor(edit: Callable[[onnx.ModelProto, Any, onnx.NodeProto, Random], object]) -> Editor:
    """`edit` is given a node and its body, and returns whether it did anything."""

    def run(contents: bytes, dice: Random) -> bytes | None:
        model = onnx.load_from_string(contents)
        body, node = dice.choice([(body, node) for body in all_bodies(model) for node in body.node])
        return bytes(model.SerializeToString()) if edit(model, body, node, dice) else None

    return run


def constants_of(body: Any) -> dict[str, Any]:
    stored = {it.name: it for it in getattr(body, "initializer", [])}
    return stored | {it.output[0]: it.attribute[0].t for it in body.node if it.op_type == "Constant"}


def are_equal(body: Any, a: str, b: str) -> bool:
    constants = constants_of(body)
    if a not in constants or b not in constants:
        return a == b
    return numpy.array_equal(numpy_helper.to_array(constants[a]), numpy_helper.to_array(constants[b]))


@editor
def swap_operands(model: onnx.ModelProto, body: Any, node: onnx.NodeProto, dice: Random) -> bool:
    if len(node.input) < 2 or node.op_type in COMMUTATIVE:
        return False
    i, j = dice.sample(range(len(node.input)), 2)
    node.input[i], node.input[j] = node.input[j], node.input[i]
    return not are_equal(body, node.input[i], node.input[j])


@editor
def rewire(model: onnx.ModelProto, body: Any, node: onnx.NodeProto, dice: Random) -> bool:
    earlier = list(body.node)[: list(body.node).index(node)]
    names = [*map(name_of, body.input), *(name for it in earlier for name in it.output)][-6:]
    if not node.input or not names:
        return False
    slot = dice.randrange(len(node.input))
    is_stored = node.input[slot] in constants_of(body)
    old, node.input[slot] = node.input[slot], dice.choice(list(constants_of(body)) if is_stored else names)
    return not are_equal(body, old, node.input[slot])


@editor
def move_to_empty_slot(model: onnx.ModelProto, body: Any, node: onnx.NodeProto, dice: Random) -> bool:
    if node.op_type != "Clip" or len(node.input) != 2:
        return False
    node.input.insert(1, "")
    return True


@editor
def change_type(model: onnx.ModelProto, body: Any, node: onnx.NodeProto, dice: Random) -> bool:
    groups = [*KINDRED, tuple(it.name for it in model.functions)]
    others = [it for group in groups if node.op_type in group for it in group if it != node.op_type]
    node.op_type = dice.choice(others or [node.op_type])
    return bool(others)


@editor
def change_attribute(model: onnx.ModelProto, body: Any, node: onnx.NodeProto, dice: Random) -> bool:
    if not node.attribute:
        return False
    it = dice.choice(node.attribute)
    before = it.SerializeToString()
    if it.ints:
        it.ints[dice.randrange(len(it.ints))] += 1
    elif it.HasField("i"):
        it.i = 1 - it.i if it.i in (0, 1) else it.i + 1
    elif it.HasField("f"):
        it.f = it.f * 2 + 1
    elif it.HasField("s"):
        it.s = WORDS.get(it.s, it.s)
    return bool(it.SerializeToString() != before)


@editor
def drop_attribute(model: onnx.ModelProto, body: Any, node: onnx.NodeProto, dice: Random) -> bool:
    """Only one that is known not to have its default value."""
    for i, it in enumerate(node.attribute):
        is_set = (it.name == "pads" and any(it.ints)) or (it.name == "transB" and it.i)
        if is_set or it.name in ("perm", "activation"):
            del node.attribute[i]
            return True
    return False


@editor
def change_constant(model: onnx.ModelProto, body: Any, node: onnx.NodeProto, dice: Random) -> bool:
    tensors = [constants_of(body)[it] for it in node.input if it in constants_of(body)]
    tensor = dice.choice(tensors) if tensors else None
    if tensor is None or tensor.data_type == onnx.TensorProto.UNDEFINED:
        return False
    old = numpy_helper.to_array(tensor)
    new, at = old.copy(), dice.randrange(old.size)
    if old.ndim == 2 and old.shape[0] == old.shape[1] and dice.random() < 0.5:
        new = old.T.copy()
    elif old.dtype.kind == "f":  # Zero becomes its negative, and any other number the next.
        new.flat[at] = numpy.nextafter(old.flat[at], old.dtype.type(9e9)) if old.flat[at] else -old.flat[at]
    else:
        new.flat[at] = old.flat[at] ^ 1 if old.dtype.kind != "b" else not old.flat[at]
    tensor.CopyFrom(numpy_helper.from_array(new, tensor.name))
    return bool(new.tobytes() != old.tobytes())


@editor
def change_output(model: onnx.ModelProto, body: Any, node: onnx.NodeProto, dice: Random) -> bool:
    slot = dice.randrange(len(body.output))
    if node.output[0] in map(name_of, body.output):
        return False
    if isinstance(body.output[slot], str):
        body.output[slot] = node.output[0]
    else:
        body.output[slot].CopyFrom(onnx.ValueInfoProto(name=node.output[0]))
    return True


@editor
def change_opset(model: onnx.ModelProto, body: Any, node: onnx.NodeProto, dice: Random) -> bool:
    """Only in a model that has an op whose meaning that changes."""
    standard = next(it for it in model.opset_import if not it.domain)
    has_axis = any(
        it.op_type == "Softmax" and it.attribute and it.attribute[0].i != -1 for it in model.graph.node
    )
    standard.version = 12 if standard.version > 12 else 13
    return has_axis


def rename(contents: bytes, dice: Random) -> bytes:
    model = onnx.load_from_string(contents)
    names = {it.name: it.name for it in (*model.graph.input, *model.graph.output)} | {"": ""}

    def new(name: str) -> str:
        return names.setdefault(name, f"v{dice.getrandbits(48):x}")

    for body in all_bodies(model):
        for ports in (body.input, body.output, body.value_info, getattr(body, "initializer", [])):
            for i, it in enumerate(ports):
                if isinstance(it, str):
                    ports[i] = new(it)
                else:
                    it.name = new(it.name)
        for node in body.node:
            node.name = f"n{dice.getrandbits(48):x}"
            node.input[:], node.output[:] = list(map(new, node.input)), list(map(new, node.output))
    return bytes(model.SerializeToString())


def reorder(contents: bytes, dice: Random) -> bytes:
    """Another order that the data flow allows, with commutative operands exchanged and no names."""
    model = onnx.load_from_string(rename(contents, dice))
    for body in reversed(all_bodies(model)):
        nodes = list(body.node)
        for i in (dice.randrange(len(nodes) - 1) for _ in range(20 * (len(nodes) - 1))):
            inner = [it for attribute in nodes[i + 1].attribute for it in bodies_in(attribute.g)]
            needs = {*nodes[i + 1].input, *(name for it in inner for node in it.node for name in node.input)}
            if not needs & set(nodes[i].output):
                nodes[i : i + 2] = nodes[i + 1], nodes[i]
        for node in nodes:
            node.input[:] = (
                dice.sample(node.input, len(node.input)) if node.op_type in COMMUTATIVE else list(node.input)
            )
        copies = [onnx.NodeProto.FromString(it.SerializeToString()) for it in nodes]
        del body.node[:]
        body.node.extend(copies)
    return bytes(model.SerializeToString())


def optimised(path: Path) -> list[Subject]:
    """The model, and what ONNX Runtime's basic and extended levels make of it."""
    stages = [Subject(path.name, path.read_bytes())]
    for level in ("ORT_ENABLE_BASIC", "ORT_ENABLE_EXTENDED"):
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = getattr(onnxruntime.GraphOptimizationLevel, level)
        options.optimized_model_filepath = str(path.with_suffix(".out"))
        options.log_severity_level = 3
        onnxruntime.InferenceSession(str(path), options)
        stages.append(Subject(f"{path.name} at {level}", path.with_suffix(".out").read_bytes()))
    return [stages[0], *in_series(stages)]


def subjects() -> list[Subject]:
    with tempfile.TemporaryDirectory() as scratch:
        paths = [models.decoder(Path(scratch, "decoder.onnx"), 2)]
        paths += [models.convolutional(Path(scratch, f"{it}.onnx"), it, 2) for it in ("resnet", "inception")]
        for text in sorted(FIXTURES.glob("mutants/*.onnxtxt")):
            paths.append(Path(scratch, text.stem + ".onnx"))
            onnx.save(onnx.parser.parse_model(text.read_text()), paths[-1])
        return [it for path in paths for it in optimised(path)]


FORMAT = Format(
    "onnx",
    subjects,
    {
        "swap operands": swap_operands,
        "rewire": rewire,
        "empty slot": move_to_empty_slot,
        "type or callee": change_type,
        "attribute": change_attribute,
        "dropped attribute": drop_attribute,
        "constant": change_constant,
        "output": change_output,
        "opset": change_opset,
    },
    {"rename": rename, "reorder": reorder},
    "run_onnx",
)
