"""Collects what torch.compile knows of the origins and kernels of nodes, and of graph breaks."""

from __future__ import annotations

import contextlib
import importlib
import json
import logging
import sys
from typing import Any, Callable


def tracking() -> Any:
    """Returns a context in which Inductor notes the nodes of each kernel."""
    config = importlib.import_module("torch._inductor.config")
    if getattr(config.trace, "provenance_tracking_level", 1) > 0:
        return contextlib.nullcontext()
    return config.patch({"trace.provenance_tracking_level": 1})


def comment(key: str, mapping: dict[str, list[str]]) -> str:
    """The keys are those of PyTorch's own provenance mapping."""
    return f"\n# provenance: {json.dumps({key: mapping})}\n" if mapping else ""


def origins_comment(module: Any, captured: set[int]) -> str:
    """Lists the nodes of Dynamo's graph that each node was traced from. Gradients are left out."""
    mapping = {}
    for node in module.graph.nodes:
        if node.op != "call_function" or node.meta.get("partitioner_tag") == "is_backward":
            continue
        names, sources = set(), list(node.meta.get("from_node") or [])
        while sources:
            source = sources.pop()
            if getattr(source, "graph_id", None) in captured:
                names.add(source.name)
            else:
                sources += getattr(source, "from_node", [])
        if names:
            mapping[node.name] = sorted(names)
    return comment("postToPre", mapping)


def kernels_comment(code: str) -> str:
    """PyTorch has this mapping for a backward graph too, although it does not write that one out."""
    debug = sys.modules.get("torch._inductor.debug")
    known = getattr(debug, "_inductor_triton_kernel_to_post_grad_node_info", {})
    return comment("cppCodeToPost", {name: list(nodes) for name, nodes in known.items() if name in code})


class TraceListener(logging.Handler):
    """Takes Inductor's output and the graph breaks from the records that `TORCH_TRACE` would write."""

    def __init__(self, on_kernels: Callable[[str], None], on_break: Callable[[str], None]) -> None:
        super().__init__()
        self.on_kernels = on_kernels
        self.on_break = on_break

    def emit(self, record: logging.LogRecord) -> None:
        metadata, payload = getattr(record, "metadata", {}), getattr(record, "payload", None) or ""
        is_break = metadata.get("artifact", {}).get("name") in (
            "dynamo_graph_break_reason",
            "recompile_reasons",
        )
        try:
            if "inductor_output_code" in metadata:
                self.on_kernels(payload)
            elif is_break or "str" in metadata or "dynamo_start" in metadata:
                lines = [json.dumps(metadata), *(f"\t{line}" for line in payload.splitlines())]
                self.on_break("\n".join(lines) + "\n")
        except Exception as error:  # The user's compilation must go on all the same.
            print(f"irscope: warning: cannot record the kernels or a graph break: {error!r}", file=sys.stderr)
