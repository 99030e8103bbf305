"""Builds ONNX models in which some layers are those of the low model, and the others are float."""

from collections.abc import Collection, Iterable
from typing import Any

import onnx
from onnx import TensorProto, helper, numpy_helper

from ...guest.onnx_edits import bodies_in
from ..onnx_parts import Whole, used_by
from .codings import NARROW, Coding, widened
from .layers import Layer, Pairing

LOW = "low/"
UNROUNDED = "unrounded/"


class Draft:
    """A list of nodes in order, with their initializers."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.weights: dict[str, Any] = {}
        self.made: set[str] = set()

    def add(self, node: Any, weights: Iterable[Any] = ()) -> None:
        if not self.made.intersection(filter(None, node.output)):
            self.nodes.append(node)
            self.made.update(node.output)
            self.weights |= {weight.name: weight for weight in weights}

    def copy(self, node: Any, whole: Whole, names: dict[str, str], prefix: str = "") -> None:
        """Adds a node of that model. A tensor that is not among `names` gets the prefix."""
        outer = {name: names.get(name, prefix + name) for name in (*used_by(node), *node.output) if name}
        weights = []
        for name in outer.keys() & whole.weights.keys():
            weights.append(whole.weights[name])
            if outer[name] != name:
                weights[-1] = TensorProto()
                weights[-1].CopyFrom(whole.weights[name])
                weights[-1].name = outer[name]
        holder = helper.make_graph([node], "holder", [], [])
        for body in bodies_in(holder):
            for member in body.node:
                for values in (member.input, member.output):
                    values[:] = [outer.get(name, name) for name in values]
        holder.node[0].name = prefix + node.name if node.name else ""
        self.add(holder.node[0], weights)

    def convert(self, coding: Coding | None, is_encoding: bool, source: str, target: str) -> None:
        self.add(
            *(
                coding.converter(is_encoding, source, target)
                if coding
                else (helper.make_node("Identity", [source], [target]), [])
            )
        )

    def round(self, coding: Coding, source: str, target: str) -> None:
        self.convert(coding, True, source, f"{target}/quantised")
        self.convert(coding, False, f"{target}/quantised", target)

    def widen(self, narrow: dict[str, int]) -> None:
        """Computes in float32, and rounds each narrow result, as hardware does.

        A runtime on a CPU would skip some of that rounding for float16, and has few ops for bfloat16.
        """
        nodes, self.nodes = self.nodes, []
        for name, weight in self.weights.items():
            if weight.data_type in NARROW:
                self.weights[name] = numpy_helper.from_array(widened(numpy_helper.to_array(weight)), name)
        for node in nodes:
            kinds = {name: narrow[name] for name in node.output if name in narrow}
            for given in node.attribute:
                if given.name in ("to", "dtype") and given.i in NARROW:
                    kinds[node.output[0]], given.i = given.i, TensorProto.FLOAT
                if given.t.data_type in NARROW:
                    given.t.CopyFrom(numpy_helper.from_array(widened(numpy_helper.to_array(given.t))))
            node.output[:] = [f"{name}/wide" if name in kinds else name for name in node.output]
            self.nodes.append(node)
            for name, kind in kinds.items():
                self.nodes.append(helper.make_node("Cast", [f"{name}/wide"], [f"{name}/narrow"], to=kind))
                self.nodes.append(helper.make_node("Cast", [f"{name}/narrow"], [name], to=TensorProto.FLOAT))

    def model(self, inputs: Iterable[Any], outputs: Iterable[Any], *sources: Any) -> Any:
        """`sources` are the models that the nodes come from. Of two opsets, the later model's is used."""
        versions = {opset.domain: opset.version for source in sources for opset in source.opset_import}
        functions = {
            (function.domain, function.name): function for source in sources for function in source.functions
        }
        return helper.make_model(
            helper.make_graph(self.nodes, "mixed", list(inputs), list(outputs), list(self.weights.values())),
            ir_version=max(4, *(source.ir_version for source in sources)),
            opset_imports=[helper.make_opsetid(*entry) for entry in versions.items()],
            functions=functions.values(),
        )


def add_low_layer(draft: Draft, pairing: Pairing, layer: Layer, results: dict[str, str]) -> None:
    """The layer takes and gives float tensors. `results` renames some of those that it gives."""
    low = pairing.low
    plain = {
        name for name in layer.inputs + layer.outputs if name in pairing.roots and not pairing.codings[name]
    }
    names = {pairing.roots[name]: results.get(name, name) for name in plain}
    inputs = {pairing.roots[name]: name for name in layer.inputs if name in pairing.roots}
    names |= {result: inputs[root] for result, root in low.rounded.items() if root in inputs}
    for root in (name for index in layer.low_nodes for name in low.whole.operands[index] if name in inputs):
        if inputs[root] not in plain:
            draft.convert(pairing.codings[inputs[root]], True, inputs[root], LOW + root)
    for index in layer.low_nodes:
        draft.copy(low.nodes[index], low.whole, names, LOW)
    for name in (name for name in layer.outputs if name not in plain):
        draft.convert(pairing.codings[name], False, LOW + pairing.roots[name], results.get(name, name))


def mixed_model(pairing: Pairing, low_layers: Collection[Layer]) -> Any:
    """Returns a model with the inputs and outputs of the float one."""
    whole, draft = pairing.whole, Draft()
    rounded = {name for layer in low_layers for name in layer.roundings}
    inputs = [value for value in whole.model.graph.input if value.name in whole.inputs]
    for name in rounded.intersection(whole.inputs):
        draft.round(pairing.roundings[name], name, f"rounded/{name}")
    start = len(draft.nodes)
    for layer in pairing.layers:
        results = {name: UNROUNDED + name for name in layer.outputs if name in rounded}
        if layer in low_layers:
            add_low_layer(draft, pairing, layer, results)
        else:
            for index in layer.float_nodes:
                draft.copy(whole.nodes[index], whole, results)
        for name, unrounded in results.items():
            draft.round(pairing.roundings[name], unrounded, name)
    for node in draft.nodes[start:]:
        node.input[:] = [
            f"rounded/{name}" if name in rounded and name in whole.inputs else name for name in node.input
        ]
    needed = set(whole.outputs)
    for node in reversed(list(draft.nodes)):
        needed.update(used_by(node) if needed.intersection(node.output) else ())
    draft.nodes = [node for node in draft.nodes if needed.intersection(node.output)]
    draft.weights = {name: weight for name, weight in draft.weights.items() if name in needed}
    return draft.model(inputs, whole.model.graph.output, whole.model, pairing.low.whole.model)


def declared(name: str, value: Any) -> Any:
    """Gives an input its dtype, and leaves its shape open."""
    array = value[0] if isinstance(value, list) else value
    make = (
        helper.make_tensor_sequence_value_info if isinstance(value, list) else helper.make_tensor_value_info
    )
    return make(name, helper.np_dtype_to_tensor_dtype(array.dtype), None)


def undeclared(names: Iterable[str]) -> list[Any]:
    return [onnx.ValueInfoProto(name=name) for name in names]
