"""Finds the op that goes wrong between a stage that passes and one that fails, and its change."""

import argparse
import itertools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..graph import Compilation, Op
from .console import ask, say
from .parts.cutter import owners_of
from .trials import Dump, limits_of

Row = dict[str, Any]
MOST_CHANGES = 8


@dataclass
class Blame:
    roots: list[Row] = field(default_factory=list)
    changes: list[Row] = field(default_factory=list)
    graphs: list[Path] = field(default_factory=list)
    """The graphs that ran, which the ids of the ops refer to."""


def is_edit(change: Row) -> bool:
    """Whether an op stayed, and now computes something else. One that only moved into a fusion does not."""
    aspects = {detail["aspect"] for detail in change["details"]}
    return change["kind"] == "changed" and bool(aspects - {"region", "layout", "annotation", "name", "order"})


def blame(good: Dump, bad: Dump, args: argparse.Namespace) -> Blame:
    graphs = [good.graph, bad.graph]
    compared = ask("compare", expected=good.folder, actual=bad.folder, graph=graphs, **limits_of(args))
    stage = Compilation([good.graph], {}).last
    # No op makes a wrong weight, so it shows first in those that use it.
    roots = compared["roots"] + [
        {"id": op.id, "name": op.name, "type": op.type, "tensor": value.name}
        for value in (stage.values if compared["differing_inputs"] else [])
        if value.name in compared["differing_inputs"]
        for op in value.users
    ]
    changed = [
        change for change in ask("diff", before=good.graph, after=bad.graph)["changes"] if change["before"]
    ]
    found = Blame(graphs=graphs)
    for _, group in itertools.groupby(roots, lambda root: root["tensor"]):
        span = list(group)
        ops = {Op(stage, root["id"]) for root in span}
        # A fault may lie inside a fusion, or in a constant that an op uses.
        sources = {
            value.producer for op in ops for value in op.inputs if value.role in ("constant", "weight")
        }
        own = [
            change
            for change in changed
            if any(
                (old := Op(stage, entry["id"])) in sources or ops.intersection(owners_of(old))
                for entry in change["before"]
            )
        ]
        edits = [change for change in own if is_edit(change)]
        edited = [old for change in edits for old in change["before"]]
        is_plain = len(span) == 1 and not any(
            ops.intersection(owners_of(Op(stage, old["id"]))[1:]) for old in edited
        )
        found.roots += span if is_plain or not 0 < len(edited) <= MOST_CHANGES else edited
        found.changes += [change for change in edits or own if change not in found.changes]
    return found


def ops_text(ops: list[Row]) -> str:
    return (
        " + ".join(
            f"{op['name']} ({op['type']})" if op["name"] else f"{op['type']} id:{op['id']}" for op in ops
        )
        or "nothing"
    )


def print_blame(found: Blame) -> None:
    if found.roots:
        say(f"It goes wrong at {ops_text(found.roots)}.")
    for change in found.changes[:MOST_CHANGES]:
        say(f"  {change['kind']}: {ops_text(change['before'])} → {ops_text(change['after'])}")
        for detail in change["details"]:
            before, after = (detail[side].rstrip().replace("\n", "\n      ") for side in ("before", "after"))
            say(f"    {detail['key'] or detail['where'] or detail['aspect']}: {before} → {after}")
