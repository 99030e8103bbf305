"""Pairs the tensors of a float model with those of its low form, and cuts both into layers there."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...graph import Compilation, Op
from ...guest.arrays import Tensors
from ..console import ask
from ..onnx_parts import Whole
from .codings import Coding
from .low_model import LowModel

# ONNX Runtime's quantiser names a tensor after the float one.
QUANTISED_SUFFIX = re.compile(r"_(quantized|QuantizeLinear_(Input|Output)|DequantizeLinear_Output)$")
PRODUCTS = ("MatMul", "Gemm", "Conv", "ConvTranspose", "Attention", "MultiHeadAttention", "LSTM", "GRU")


@dataclass(eq=False)
class Layer:
    """The ops between paired tensors, in each model. All tensors are named as in the float model."""

    name: str
    type: str
    inputs: list[str]
    outputs: list[str]
    float_nodes: list[int]
    low_nodes: list[int]
    roundings: list[str] = field(default_factory=list)
    """The tensors that are rounded whenever this layer is in low precision."""


def cone_of(whole: Whole, results: Iterable[str], stops: Container[str]) -> tuple[list[int], list[str]]:
    """Returns the nodes that compute the results, and the tensors at which the search stopped."""
    nodes = {whole.producers[name] for name in results if name in whole.producers}
    ends: dict[str, None] = {}
    waiting = sorted(nodes)
    while waiting:
        for name in whole.operands[waiting.pop()]:
            if name in stops or (name not in whole.producers and name not in whole.weights):
                ends[name] = None
            elif name in whole.producers and whole.producers[name] not in nodes:
                nodes.add(whole.producers[name])
                waiting.append(whole.producers[name])
    return sorted(nodes), list(ends)


def pairs_by_diff(float_path: Path, low_path: Path) -> dict[str, str]:
    """Pairs the results that leave each change, where there is only one way to do so."""
    stages = [Compilation([path], {}).last for path in (float_path, low_path)]
    pairs: dict[str, str] = {}
    for change in ask("diff", before=float_path, after=low_path, all=True)["changes"]:
        sides = []
        for stage, side in zip(stages, ("before", "after"), strict=True):
            ops = [Op(stage, op["id"]) for op in change[side]]
            results = [value for op in ops for value in op.results]
            sides.append(
                [
                    value.name
                    for value in results
                    if len(ops) == 1 or not value.users or set(value.users) - set(ops)
                ]
            )
        if len(sides[0]) == len(sides[1]) and (len(sides[0]) == 1 or change["kind"] in ("same", "changed")):
            pairs |= zip(*sides, strict=True)
    return pairs


class Pairing:
    """`roots` has for each paired tensor of the float model the root of the low one that holds its value.

    The values of a run rule out a pair whose shapes differ, or whose low tensor cannot be decoded.
    """

    def __init__(self, whole: Whole, low: LowModel, values: Tensors, low_values: Tensors) -> None:
        self.whole, self.low = whole, low
        self.codings: dict[str, Coding | None] = {}
        self.roots: dict[str, str] = {}
        named = {QUANTISED_SUFFIX.sub("", name): name for name in low_values} | {
            name: name for name in low_values
        }
        ends = [
            pair
            for mine, theirs in ((whole.inputs, low.whole.inputs), (whole.outputs, low.whole.outputs))
            for pair in zip(mine, mine if set(mine) == set(theirs) else theirs, strict=False)
        ]
        taken: set[str] = set()
        by_name = [(name, named[name]) for name in values if name in named]
        # Names that only count the tensors mean nothing across two models.
        has_names = sum(self.types_agree(*pair) for pair in by_name) * 2 > len(by_name)
        for name, partner in (
            *ends,
            *(by_name * has_names),
            *pairs_by_diff(whole.path, low.whole.path).items(),
        ):
            root = low.root_of(partner)
            is_free = (
                name not in self.roots
                and root not in taken
                and (name in whole.producers) == (root in low.whole.producers)
            )
            if (
                is_free
                and name in values
                and root in low_values
                and self.fits(values[name], low_values[root], root)
            ):
                self.roots[name] = root
                taken.add(root)
        self.pass_over_activations()
        self.layers = self.settled_layers()
        self.codings = {name: low.coding_of(root) for name, root in self.roots.items()}
        self.roundings = {
            name: low.roundings[root] for name, root in self.roots.items() if root in low.roundings
        }
        self.assign_roundings(values)

    def types_agree(self, name: str, partner: str) -> bool:
        root = self.low.root_of(partner)
        if name not in self.whole.producers or root not in self.low.whole.producers:
            return True
        kind = self.low.nodes[self.low.whole.producers[root]].op_type
        return bool(
            self.whole.nodes[self.whole.producers[name]].op_type in kind
            or kind in ("Mul", "Conv", "QLinearConv")
        )

    def fits(self, value: Any, low_value: Any, root: str) -> bool:
        if getattr(value, "shape", None) != getattr(low_value, "shape", ()):
            return False
        return bool(value.dtype == low_value.dtype or (value.dtype.kind == "f" and self.low.coding_of(root)))

    def pass_over_activations(self) -> None:
        """A quantiser drops a Relu or a Clip, since the range of the tensor before it then clips the same."""
        counts = Counter(name for operands in self.whole.operands for name in operands)
        for node in self.whole.nodes:
            is_dropped = node.op_type in ("Relu", "Clip") and node.output[0] not in self.roots
            if is_dropped and node.input[0] in self.roots and counts[node.input[0]] == 1:
                root = self.roots[node.input[0]]
                users = [
                    self.low.nodes[index].op_type
                    for name, source in [(root, root), *self.low.roots.items()]
                    if source == root
                    for index in self.low.users[name]
                ]
                if node.op_type not in users and (root in self.low.roundings or self.low.coding_of(root)):
                    self.roots[node.output[0]] = self.roots.pop(node.input[0])

    def settled_layers(self) -> list[Layer]:
        """Drops each pair that the low model computes from a later tensor, or that splits an op's results."""
        while True:
            layers, dropped = self.layers_and_misfits()
            if not dropped:
                return layers
            self.roots = {name: root for name, root in self.roots.items() if name not in dropped}

    def layers_and_misfits(self) -> tuple[list[Layer], set[str]]:
        names = {root: name for name, root in self.roots.items()}
        names |= {result: names[root] for result, root in self.low.rounded.items() if root in names}
        used = {name for operands in self.whole.operands for name in operands}
        dropped: set[str] = set()
        layers, known = [], set(self.whole.inputs)
        for node in self.whole.nodes:
            outputs = [name for name in node.output if name in self.roots]
            if not outputs:
                continue
            float_nodes, inputs = cone_of(self.whole, outputs, self.roots)
            low_nodes, low_inputs = cone_of(self.low.whole, [self.roots[name] for name in outputs], names)
            later = [names[name] for name in low_inputs if name in names and names[name] not in known]
            if later or any(name in used and name not in outputs for name in node.output if name):
                dropped.update(later or outputs)
            known.update(outputs)
            inputs = list(dict.fromkeys(inputs + [names[name] for name in low_inputs if name in names]))
            cone = [self.whole.nodes[index] for index in float_nodes]
            main = next((one for one in cone if one.op_type in PRODUCTS), None) or next(
                (
                    one
                    for one in cone
                    if any(name in self.whole.producers or name in self.whole.inputs for name in one.input)
                    and one.op_type not in ("Relu", "Clip", "Cast")
                ),
                node,
            )
            layers.append(
                Layer(main.name or main.output[0], main.op_type, inputs, outputs, float_nodes, low_nodes)
            )
        return layers, dropped

    def assign_roundings(self, values: Tensors) -> None:
        """A quantiser works by type. A type is quantised if nearly all its ops have only rounded tensors."""

        def floats_of(layer: Layer) -> list[str]:
            return [
                name
                for name in layer.inputs + layer.outputs
                if getattr(values[name], "dtype", None) == "float32"
            ]

        def only_moves(layer: Layer) -> bool:
            tensors = floats_of(layer)
            is_mover = layer.type in (
                "Reshape",
                "Transpose",
                "Squeeze",
                "Unsqueeze",
                "Flatten",
                "MaxPool",
                "Split",
                "Resize",
                "Shape",
            )
            return is_mover and all(
                self.roundings.get(name) == self.roundings.get(tensors[0]) for name in tensors
            )

        layers = [layer for layer in self.layers if floats_of(layer) and not only_moves(layer)]
        wrapped = [layer for layer in layers if all(name in self.roundings for name in floats_of(layer))]
        counts, wrapped_counts = (
            Counter(layer.type for layer in layers),
            Counter(layer.type for layer in wrapped),
        )
        for layer in wrapped:
            if layer.type in PRODUCTS or wrapped_counts[layer.type] >= 0.75 * counts[layer.type]:
                layer.roundings = floats_of(layer)
        owned = {name for layer in layers for name in layer.roundings}
        neighbours = defaultdict(list)
        for layer in self.layers:
            for name in floats_of(layer):
                neighbours[name].append(layer)
        for name in self.roundings.keys() - owned:
            # What only moves a rounded tensor rounds nothing by itself.
            if not (
                neighbours[name] and name in neighbours[name][0].outputs and only_moves(neighbours[name][0])
            ):
                for layer in [one for one in neighbours[name] if one in wrapped][:1] or neighbours[name][:1]:
                    layer.roundings.append(name)
