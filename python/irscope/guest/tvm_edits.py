"""Changes to a module of Relay or Relax that let TVM show what happens inside it."""

from __future__ import annotations

import importlib
from typing import Any

import tvm


def name_of(variable: Any) -> Any:
    return getattr(variable, "name_hint", None) or variable.name


def type_of(expression: Any) -> Any:
    """Returns the type, which is `struct_info` in some versions of Relax and `ty` in others."""
    return expression.struct_info if hasattr(expression, "struct_info") else expression.ty


def flat_relay(module: Any) -> Any:
    """Returns the module without fusions or `let`, so that each value is a line of the main function."""
    relay = importlib.import_module("tvm.relay")
    for step in (relay.transform.DefuseOps, relay.transform.ToGraphNormalForm):
        module = relay.transform.InferType()(step()(relay.transform.InferType()(module)))
    return module


def with_all_calls(module: Any) -> tuple[Any, list[str]]:
    """Makes a flat Relay module return every tensor. Each is named by the position of its line."""
    relay = importlib.import_module("tvm.relay")
    main, lines = module["main"], []

    def visit(node: Any) -> None:
        if isinstance(node, (relay.If, relay.Let, relay.Match, relay.Function)):
            raise ValueError("the values of a Relay graph with control flow or functions cannot be exposed")
        if isinstance(node, (relay.Call, relay.Tuple, relay.TupleGetItem)):
            lines.append(node)

    relay.analysis.post_order_visit(main.body, visit)
    tensors = {
        f"#{index}:0": node
        for index, node in enumerate(lines)
        if isinstance(node.checked_type, relay.TensorType)
    }
    return tvm.IRModule.from_expr(relay.Function(main.params, relay.Tuple(list(tensors.values())))), list(
        tensors
    )


def flat_relax(module: Any) -> Any:
    """Returns the module without dataflow blocks, whose variables could not be returned."""
    relax = importlib.import_module("tvm.relax")
    return relax.transform.ToNonDataflow()(module)


def bindings_of(module: Any) -> dict[str, Any]:
    """Returns the bindings of the main function, by the names that its script has for them.

    The printer adds a number to a name that is taken, and so does this.
    """
    taken = {name_of(param) for param in module["main"].params}
    bindings = {}
    for binding in (binding for block in module["main"].body.blocks for binding in block.bindings):
        name = stem = name_of(binding.var).replace(".", "_")
        number = 0
        while name in taken:
            number += 1
            name = f"{stem}_{number}"
        taken.add(name)
        bindings[name] = binding
    return bindings


def with_main(module: Any, params: list[Any], blocks: list[Any], results: list[Any]) -> Any:
    relax = importlib.import_module("tvm.relax")
    whole = relax.Tuple(results)
    main = relax.Function(params, relax.SeqExpr(blocks, whole), type_of(whole)).with_attr(
        "global_symbol", "main"
    )
    changed = module.clone()
    changed["main"] = main
    return relax.transform.Normalize()(changed)


def with_all_bindings(module: Any) -> tuple[Any, list[str]]:
    """Makes a flat Relax module return every tensor that it binds. Returns the module and their names."""
    tensors = {
        name: binding.var
        for name, binding in bindings_of(module).items()
        if type(type_of(binding.var)).__name__.startswith("Tensor")
    }
    return with_main(module, module["main"].params, module["main"].body.blocks, list(tensors.values())), list(
        tensors
    )


def isolated_relax(module: Any, result: str, given: list[str]) -> tuple[Any, dict[str, str]]:
    """Returns a module that computes one binding from those among `given`, and the tensor of each input."""
    relax = importlib.import_module("tvm.relax")
    bindings = bindings_of(module)
    needed, kept, inputs = {bindings[result].var}, [], {}
    for name, binding in reversed(bindings.items()):
        if binding.var in needed and name != result and name in given:
            inputs[name] = binding.var
        elif binding.var in needed:
            kept.append(binding)
            needed.update(relax.analysis.free_vars(binding.value))
    inputs.update({name_of(param): param for param in module["main"].params if param in needed})
    part = with_main(module, list(inputs.values()), [relax.BindingBlock(kept[::-1])], [bindings[result].var])
    return relax.transform.DeadCodeElimination(["main"])(part), {
        name_of(var): name for name, var in inputs.items()
    }
