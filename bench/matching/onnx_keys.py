"""Keys for ONNX. A pass gives a fused op's result the name of the value that it replaces."""

import random
from pathlib import Path
from typing import Any

import onnx

from .keys import Graph, Key, Op, Sets, Stage

COMMUTATIVE = {"Add", "Mul", "And", "Or", "Equal"}


def live_nodes(graph: Any) -> list[Any]:
    """The nodes that the outputs need, in topological order. An optimiser at work keeps no order."""
    makers = {name: node for node in graph.node for name in node.output if name}
    nodes, seen = [], set()
    stack = [(makers[value.name], False) for value in graph.output if value.name in makers]
    while stack:
        node, is_done = stack.pop()
        if is_done:
            nodes.append(node)
        elif node.output[0] not in seen:
            seen.add(node.output[0])
            stack += [(node, True), *((makers[name], False) for name in node.input if name in makers)]
    return nodes


def graph_of(model: Any) -> Graph:
    """Each op is named after its first result."""
    ops = []
    for node in live_nodes(model.graph):
        attributes = sorted(
            a.t.raw_data if a.name == "value" else a.SerializeToString() for a in node.attribute
        )
        inputs, outputs = ([name for name in names if name] for names in (node.input, node.output))
        ops.append(Op(node.output[0], node.op_type, inputs, outputs, str(attributes)))
    return Graph(ops, {tensor.name for tensor in model.graph.initializer})


def attributes_agree(old: Op, new: Op) -> bool:
    """ONNX Runtime spells out the defaults of what it loads."""
    return (
        new.attributes == old.attributes
        or old.attributes.strip("[]") == ""
        or all(part in new.attributes for part in old.attributes.strip("[]").split(", "))
    )


def key_of(before: Graph, after: Graph) -> Key:
    """The key of one pass. A rewrite reaches from a value that both graphs name back to the next ones."""
    graphs, key, sets = (before, after), Key(), Sets()
    makers = [{value: op for op in graph.ops for value in op.outputs} for graph in graphs]
    cuts = [(value, value) for value in makers[0] if value in makers[1]]
    for old in before.ops:
        new = makers[1].get(old.name)
        if new and (new.type, new.outputs) == (old.type, old.outputs) and attributes_agree(old, new):
            key.kept[old.name] = [new.name]
            cuts += [
                (a, b)
                for a, b in zip(old.inputs, new.inputs, strict=False)
                if a not in makers[1] and b not in makers[0]
            ]
    for old in (
        before.ops
    ):  # onnx-optimizer folds a batch norm into new weights, and leaves the convolution its name.
        source = makers[0].get(old.inputs[0]) if old.inputs and old.name not in makers[1] else None
        if (
            source
            and (source.type, old.type) == ("Conv", "BatchNormalization")
            and key.kept.pop(source.name, None)
        ):
            cuts.append((old.name, source.name))
    for a, b in cuts:
        if a in makers[0] and b in makers[1] and makers[0][a].name not in key.kept:
            sets.unite([(0, makers[0][a].name), (1, makers[1][b].name)])
    for side, graph in enumerate(graphs):
        users: dict[str, list[str]] = {}
        for op in reversed(graph.ops):
            is_free = op.name not in key.kept and (side, op.name) not in sets.parents
            found = [(side, user) for value in op.outputs for user in users.get(value, [])]
            # An op that several rewrites share belongs to none of them.
            if is_free and all(user in sets.parents for user in found) and len({*map(sets.find, found)}) == 1:
                sets.unite([found[0], (side, op.name)])
            for value in op.inputs:
                users.setdefault(value, []).append(op.name)
    key.groups = list(sets.groups(0, 1).values())
    return key


def write_scrambled(original: Any, path: Path) -> dict[str, str]:
    """Renames everything, and reorders the ops, the weights and commutative operands."""
    model, shuffler, values, names = onnx.ModelProto(), random.Random(path.name), {"": ""}, {}
    model.CopyFrom(original)
    graph = model.graph

    def renamed(name: str) -> str:
        return values.setdefault(name, f"v{shuffler.getrandbits(40):x}")

    for value in (*graph.input, *graph.output, *graph.initializer, *graph.value_info):
        value.name = renamed(value.name)
    for node in graph.node:
        node.name = names[node.output[0]] = f"n{shuffler.getrandbits(40):x}"
        inputs = [renamed(name) for name in node.input]
        node.input[:] = shuffler.sample(inputs, len(inputs)) if node.op_type in COMMUTATIVE else inputs
        node.output[:] = [renamed(name) for name in node.output]
        node.ClearField("doc_string")
        node.ClearField("metadata_props")
        for attribute in node.attribute:
            if attribute.HasField("t"):
                attribute.t.ClearField("name")
    graph.node.sort(key=lambda node: node.name)
    graph.initializer.sort(key=lambda tensor: tensor.name)
    onnx.save(model, path)
    return names


def stage_of(model: Any) -> Stage:
    return Stage(graph_of(model), lambda path: write_scrambled(model, path), ".onnx")
