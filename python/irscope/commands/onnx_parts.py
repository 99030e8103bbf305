"""Cuts any set of nodes out of an ONNX model, as a valid model of its own."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from onnx import helper, numpy_helper

from ..errors import Error
from ..graph import Compilation, Stage
from ..guest.arrays import Tensors
from ..guest.onnx_edits import bodies_in


def used_by(node: Any) -> list[str]:
    """Returns the node's operands, and the outer values that its subgraphs use."""
    bodies = list(bodies_in(helper.make_graph([node], "outer", [], [])))
    inner = {value.name for body in bodies[1:] for value in (*body.input, *body.initializer)}
    inner |= {name for body in bodies[1:] for member in body.node for name in member.output}
    names = [name for body in bodies for member in body.node for name in member.input]
    names += [value.name for body in bodies for value in body.output]
    return [name for name in dict.fromkeys(names) if name and (name in node.input or name not in inner)]


def types_of_arrays(values: Tensors) -> dict[str, Any]:
    return {
        name: helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
        for name, array in values.items()
    }


class Whole:
    """A model whose constants have become initializers, so that they go with their users."""

    def __init__(self, source: Path | Stage) -> None:
        """A stage may be compressed, or in an archive."""
        self.path = Path(source.path) if isinstance(source, Stage) else source
        try:
            self.model = onnx.load_from_string(
                source._text[1] if isinstance(source, Stage) else source.read_bytes()
            )
            onnx.load_external_data_for_model(self.model, str(self.path.parent))
        except (DecodeError, onnx.checker.ValidationError) as error:
            raise Error(f"{self.path}: this takes a binary ONNX model with its weights: {error}") from error
        self.source = source
        self.weights = {tensor.name: tensor for tensor in self.model.graph.initializer}
        self.inputs = [value.name for value in self.model.graph.input if value.name not in self.weights]
        self.outputs = [value.name for value in self.model.graph.output]
        self.nodes = []
        for node in self.model.graph.node:
            if (
                node.op_type == "Constant"
                and node.attribute[0].name == "value"
                and node.output[0] not in self.outputs
            ):
                self.weights[node.output[0]] = node.attribute[0].t
                node.attribute[0].t.name = node.output[0]
            else:
                self.nodes.append(node)
        self.operands = [used_by(node) for node in self.nodes]
        self.producers = {
            name: index for index, node in enumerate(self.nodes) for name in node.output if name
        }

    def declared_types(self, shapes: list[str]) -> dict[str, Any]:
        """Returns the types that the model gives or that can be inferred, where they have a rank."""
        graph = self.model.graph
        types = {value.name: value.type for value in (*graph.value_info, *graph.output, *graph.input)}
        for value in Compilation([self.source], {"shape": shapes}).last.values:
            if value.shape is not None and value.dtype in numpy.sctypeDict:
                dtype = helper.np_dtype_to_tensor_dtype(numpy.dtype(value.dtype))
                types[value.name] = helper.make_tensor_type_proto(dtype, value.shape)
        return {
            name: kind
            for name, kind in types.items()
            if not kind.HasField("tensor_type") or kind.tensor_type.HasField("shape")
        }

    def ends_of(self, kept: Iterable[int]) -> tuple[list[str], list[str]]:
        """Returns the values that come into the part, and those that leave it or that nothing in it uses."""
        inside = set(kept)
        used = dict.fromkeys(name for index in sorted(inside) for name in self.operands[index])
        wanted = {name for index, names in enumerate(self.operands) if index not in inside for name in names}
        wanted.update(self.outputs)
        outputs = []
        for index in sorted(inside):
            results = [name for name in self.nodes[index].output if name]
            leaving = [name for name in results if name in wanted]
            outputs += leaving if leaving or any(name in used for name in results) else results[:1]
        return [
            name for name in used if name not in self.weights and self.producers.get(name) not in inside
        ], outputs

    def part(self, kept: Iterable[int], types: Mapping[str, Any]) -> Any:
        order = sorted(kept)
        ends = self.ends_of(order)
        if untyped := [name for names in ends for name in names if name not in types]:
            raise Error(
                f"{self.path}: the dtype or the rank of '{untyped[0]}' is not known, so it cannot be cut"
            )
        inputs, outputs = ([helper.make_value_info(name, types[name]) for name in names] for names in ends)
        used = dict.fromkeys(name for index in order for name in self.operands[index])
        weights = [self.weights[name] for name in used if name in self.weights]
        graph = helper.make_graph([self.nodes[index] for index in order], "part", inputs, outputs, weights)
        calls = {(node.domain, node.op_type) for body in bodies_in(graph) for node in body.node}
        has_calls = any((function.domain, function.name) in calls for function in self.model.functions)
        # Before version 4 of the format, every initializer had to be an input too.
        return helper.make_model(
            graph,
            ir_version=max(self.model.ir_version, 4),
            opset_imports=self.model.opset_import,
            functions=self.model.functions if has_calls else [],
        )


def with_arrays(model: Any, arrays: Tensors) -> Any:
    """Returns a copy whose inputs and initializers fit the arrays, and whose outputs have open dims."""
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    types = types_of_arrays(arrays)
    for value in copy.graph.input:
        value.type.CopyFrom(types[value.name])
    for tensor in copy.graph.initializer:
        tensor.CopyFrom(numpy_helper.from_array(arrays[tensor.name], tensor.name))
    for value in copy.graph.output:
        for dim in value.type.tensor_type.shape.dim:
            dim.Clear()
    return copy


def weights_of(model: Any) -> Tensors:
    return {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}


def rename_values(model: Any, new_name: Callable[[str], str]) -> None:
    """Renames the values of the main graph in place. An empty operand stays empty."""
    for node in model.graph.node:
        for values in (node.input, node.output):
            values[:] = [name and new_name(name) for name in values]
    for value in (*model.graph.input, *model.graph.output, *model.graph.initializer):
        value.name = new_name(value.name)


def remove_names(model: Any) -> dict[str, str]:
    """Numbers all names and drops all notes, in place. Returns the new name of each value."""
    if model.functions or any(body.node for body in list(bodies_in(model.graph))[1:]):
        raise Error(
            "--anonymise: the reduced model has subgraphs or functions, whose contents it cannot replace"
        )
    names: dict[str, str] = {}
    rename_values(model, lambda name: names.setdefault(name, f"v{len(names) + 1}"))
    for index, node in enumerate(model.graph.node):
        node.name = f"op{index}"
    attributes = [attribute for node in model.graph.node for attribute in node.attribute]
    for item in (*model.graph.node, *model.graph.initializer, *attributes):
        for field in {"doc_string", "metadata_props"} & set(item.DESCRIPTOR.fields_by_name):
            item.ClearField(field)
    return names
