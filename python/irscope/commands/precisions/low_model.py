"""Splits a low-precision ONNX model into the ops that compute and the codings of the tensors between them."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from onnx import TensorProto

from ...graph import Compilation
from ..onnx_parts import Whole
from .codings import NARROW, QUANTISERS, Coding, coding_in

FLOATS = {TensorProto.FLOAT, *NARROW}


class LowModel:
    """A tensor and its conversions stand for one value, whose *root* is the tensor that was computed.

    A Quantize and a Dequantize that all users of a tensor go through are a *rounding* of that tensor.
    It belongs to no one layer, since a quantiser keeps it as long as any layer next to it is quantised.
    """

    def __init__(self, path: Path) -> None:
        self.whole = whole = Whole(path)
        self.nodes, self.weights = whole.nodes, whole.weights
        self.users: dict[str, list[int]] = defaultdict(list)
        for index, names in enumerate(whole.operands):
            for name in names:
                self.users[name].append(index)
        self.narrow = self.narrow_tensors(path)
        self.roots: dict[str, str] = {}
        for node in self.nodes:
            if self.converts(node):
                self.roots[node.output[0]] = self.root_of(node.input[0])
        self.roundings: dict[str, Coding] = {}
        self.rounded: dict[str, str] = {}
        """By the result of a rounding, or of the decoding of a root, that root."""
        for node in self.nodes:
            is_root = self.converts(node) and node.input[0] not in self.roots
            if is_root and (
                node.op_type == QUANTISERS[1]
                or (node.input[0] in self.narrow and node.output[0] not in self.narrow)
            ):
                self.rounded[node.output[0]] = node.input[0]
        for root in set(self.roots.values()):
            self.find_rounding(root)

    def narrow_tensors(self, path: Path) -> dict[str, int]:
        """A result whose dtype cannot be inferred is taken to have that of its op's first narrow operand."""
        kinds = {name: kind for kind, name in NARROW.items()}
        dtypes = {value.name: value.dtype for value in Compilation([path], {}).last.values if value.dtype}
        narrow: dict[str, int] = {name: kinds[dtype] for name, dtype in dtypes.items() if dtype in kinds}
        for node in self.nodes:
            if kind := next((narrow[name] for name in node.input if name in narrow), 0):
                narrow |= {name: kind for name in node.output[:1] if name not in dtypes}
        self.floats = {name for name, dtype in dtypes.items() if dtype == "float32"} | narrow.keys()
        return narrow

    def converts(self, node: Any) -> bool:
        if not node.input or node.input[0] in self.weights:
            return False
        if node.op_type in QUANTISERS:
            return coding_in(node, 1, self.weights) is not None
        is_cast = (
            node.op_type == "Cast"
            and next(given.i for given in node.attribute if given.name == "to") in FLOATS
        )
        return is_cast and node.input[0] in self.floats

    def root_of(self, name: str) -> str:
        return self.roots.get(name, name)

    def find_rounding(self, root: str) -> None:
        firsts = [self.nodes[index] for index in self.users[root] if self.nodes[index].op_type != "Shape"]
        seconds = [self.nodes[index] for node in firsts for index in self.users[node.output[0]]]
        if not seconds or root in self.narrow or root in self.whole.outputs:
            return
        if {node.op_type for node in firsts} != {QUANTISERS[0]} or {node.op_type for node in seconds} != {
            QUANTISERS[1]
        }:
            return
        codings = [coding_in(node, 1, self.weights) for node in firsts + seconds]
        if codings[0] is not None and all(coding == codings[0] for coding in codings):
            self.roundings[root] = codings[0]
            self.rounded |= {node.output[0]: root for node in seconds}

    def coding_of(self, root: str) -> Coding | None:
        """Returns how the root itself is held, or None if it is a plain tensor or its scale is not known."""
        if root in self.narrow:
            return Coding(self.narrow[root])
        for node in (self.nodes[index] for index in self.users[root]):
            slot = list(node.input).index(root) if root in node.input else len(node.input)
            if node.op_type == QUANTISERS[1] or node.op_type.startswith(("QLinear", "QGemm")):
                if coding := coding_in(node, slot + 1, self.weights):
                    return coding
            elif self.moves_quantised(node, root) and (coding := self.coding_of(node.output[0])):
                return coding
        return None

    def moves_quantised(self, node: Any, root: str) -> bool:
        """Whether the op passes on a quantised tensor with its scale, as a Reshape or a MaxPool does."""
        movers = "Reshape Transpose Squeeze Unsqueeze Flatten MaxPool Resize Split Pad Gather Slice"
        return node.op_type in movers.split() and node.input[0] == root and root not in self.floats
