"""Finds, between a stage that passes and one that fails, the op that goes wrong and the change that it is in."""

import argparse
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


def blame(good: Dump, bad: Dump, args: argparse.Namespace) -> Blame:
    graphs = [good.graph, bad.graph]
    roots = ask("compare", expected=good.folder, actual=bad.folder, graph=graphs, **limits_of(args))["roots"]
    stage = Compilation([good.graph], {}).last
    changed = [
        change for change in ask("diff", before=good.graph, after=bad.graph)["changes"] if change["before"]
    ]
    found = Blame(graphs=graphs)
    for root in roots:
        op = Op(stage, root["id"])
        # A fault may lie inside a fusion, or in a constant that the op uses.
        sources = {value.producer for value in op.inputs if value.role in ("constant", "weight")}
        own = [
            change
            for change in changed
            if any(
                op in owners_of(Op(stage, old["id"])) or Op(stage, old["id"]) in sources
                for old in change["before"]
            )
        ]
        inner = [
            old for change in own for old in change["before"] if op in owners_of(Op(stage, old["id"]))[1:]
        ]
        found.roots += inner if 0 < len(inner) <= MOST_CHANGES else [root]
        found.changes += [change for change in own if change not in found.changes]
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
