"""Graphs as far as an answer key needs them, and the folder that holds a pair with its key."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

# These architectures are never looked at while the matcher is tuned.
HELD_OUT = {"convnext", "distilbert", "googlenet", "mixer", "shufflenet", "t5"}

STORED = (
    "constant|constantofshape|parameter|full|fullintarray|fulllike|scalartensor|iota|arange|empty|zeros|ones"
)
SHAPE_OF = "shape|shape64|size|symsize|dim"
MOVING = (
    "identity|dropout|clone|alias|copy|tocopy|to|contiguous|detach|assign|cast|convert|bitcast|layouttransform"
    "|(dynamic|de)?quantizelinear|reshape|view|unsafeview|flatten|unflatten|batchflatten|squeeze|unsqueeze|expanddims"
    "|expand|expandshape|collapseshape|broadcast|broadcastindim|broadcastto|transpose|permute|t|tuple|getitem"
    "|gettupleelement|combine|split|slice|select|return|yield|asserttensormetadata|fill"
)


def word_of(op_type: str) -> str:
    """Drops the dialect, the overload and the punctuation: `aten._to_copy.default` gives `tocopy`."""
    parts = op_type.split(".")
    return re.sub("[-_]", "", parts[1] if parts[0] in ("aten", "prims") else parts[-1]).lower()


@dataclass
class Op:
    name: str  # It is unique within the graph.
    type: str
    inputs: list[str]
    outputs: list[str]
    attributes: str = ""
    origin: str = ""  # What the compiler's record says that the op came from.
    region: str = ""  # The fusion that holds the op, if any.


@dataclass
class Graph:
    ops: list[Op]  # In topological order.
    weights: set[str] = field(default_factory=set)

    @cached_property
    def static(self) -> set[str]:
        """The names of the ops that depend only on weights, constants and shapes."""
        values, names = set(self.weights), set()
        for op in self.ops:
            is_source = re.fullmatch(f"{STORED}|{SHAPE_OF}", word_of(op.type)) and op.type != "parameter"
            if is_source or (op.inputs and values.issuperset(op.inputs)):
                values.update(op.outputs)
                names.add(op.name)
        return names

    @cached_property
    def compute(self) -> set[str]:
        """The names of the ops that do arithmetic on the model's data, and do not only move it."""
        idle = re.compile(f"{STORED}|{MOVING}")
        return {op.name for op in self.ops if not idle.fullmatch(word_of(op.type))} - self.static

    @cached_property
    def distinct(self) -> set[str]:
        """The names of the ops that are no constants and that no other op repeats.

        Of several ops that compute the same, any is a right answer.
        """
        numbers: dict[str, object] = {}
        by_op = {}
        for op in self.ops:
            inputs = [numbers.get(value, value) for value in op.inputs]
            by_op[op.name] = hash((op.type, op.attributes, *inputs))
            for index, value in enumerate(op.outputs):
                numbers[value] = inputs[0] if op.type == "Identity" else (by_op[op.name], index)
        counts = Counter(by_op.values())
        stored = {op.name for op in self.ops if re.fullmatch(STORED, word_of(op.type))}
        return {name for name, number in by_op.items() if counts[number] == 1} - stored


@dataclass
class Group:
    before: set[str]
    after: set[str]
    is_region: bool = False  # The ops moved into a fusion, where other fusions may have copies of them.


@dataclass
class Key:
    """What a pass did, by the names of the ops. It leaves out those of which the compiler says nothing."""

    kept: dict[str, list[str]] = field(default_factory=dict)  # An op that was unrolled has several copies.
    groups: list[Group] = field(default_factory=list)


class Sets:
    """A union-find."""

    def __init__(self) -> None:
        self.parents: dict[tuple[int, str], tuple[int, str]] = {}

    def find(self, item: tuple[int, str]) -> tuple[int, str]:
        while self.parents.setdefault(item, item) != item:
            item = self.parents[item]
        return item

    def unite(self, items: Iterable[tuple[int, str]]) -> None:
        roots = [self.find(item) for item in items]
        for root in roots:
            self.parents[root] = roots[0]

    def groups(self, first: int, last: int) -> dict[tuple[int, str], Group]:
        found: dict[tuple[int, str], Group] = {}
        for stage, name in list(self.parents):
            if stage in (first, last):
                group = found.setdefault(self.find((stage, name)), Group(set(), set()))
                (group.before if stage == first else group.after).add(name)
        return {root: group for root, group in found.items() if group.before and group.after}


def composed(steps: list[Key]) -> Key:
    """The key of several passes in a row."""
    sets, rewritten = Sets(), []
    for stage, step in enumerate(steps):
        for old, (new,) in step.kept.items():
            sets.unite([(stage, old), (stage + 1, new)])
        for group in step.groups:
            sets.unite([*((stage, old) for old in group.before), *((stage + 1, new) for new in group.after)])
            rewritten.append((stage, min(group.before)))
    roots, key = {sets.find(item) for item in rewritten}, Key()
    for root, group in sets.groups(0, len(steps)).items():
        if root in roots:
            key.groups.append(group)
        else:
            key.kept[group.before.pop()] = [*group.after]
    return key


def kept_by_origin(before: Graph, after: Graph) -> Key:
    """An op is kept if it is the only one of its origin and type on both sides."""
    by_origin: list[dict[tuple[str, str], list[str]]] = [{}, {}]
    for names, graph in zip(by_origin, (before, after), strict=True):
        for op in graph.ops:
            if op.origin:
                names.setdefault((op.origin, op.type), []).append(op.name)
    key = Key()
    for origin, old in by_origin[0].items():
        if len(old) == len(by_origin[1].get(origin, [])) == 1:
            key.kept[old[0]] = by_origin[1][origin]
    return key


def fused_regions(before: Graph, after: Graph) -> list[Group]:
    """A group for each new fusion in which every compute op has one source."""
    sources: dict[tuple[str, str], list[Op]] = {}
    for op in before.ops:
        sources.setdefault((op.origin, op.type), []).append(op)
    regions: dict[str, list[Op]] = {}
    for op in after.ops:
        if op.region and op.name in after.compute:
            regions.setdefault(op.region, []).append(op)
    groups = []
    for ops in regions.values():
        found = [sources.get((op.origin, op.type), []) for op in ops if op.origin]
        olds = [
            old[0] for old in found if len(old) == 1 and old[0].name in before.distinct and not old[0].region
        ]
        if len(olds) == len(ops):
            groups.append(Group({old.name for old in olds}, {op.name for op in ops}, is_region=True))
    return groups


@dataclass
class Stage:
    """A graph, and a function that writes it without names or origins.

    The function returns what each op is called in that file: its line, or for a binary format its new name.
    """

    graph: Graph
    write: Callable[[Path], dict[str, str]]
    suffix: str


def write_pair(out: Path, label: tuple[str, str, str], stages: tuple[Stage, Stage], key: Key) -> None:
    """`label` has the compiler, the architecture and the pass."""
    before, after = (stage.graph for stage in stages)
    folder = out / "-".join(label)
    folder.mkdir(parents=True, exist_ok=True)
    old = stages[0].write(folder / f"before{stages[0].suffix}")
    new = stages[1].write(folder / f"after{stages[1].suffix}")
    known = (
        {*key.kept}.union(*(group.before for group in key.groups)) & before.compute,
        set[str]().union(*key.kept.values(), *(group.after for group in key.groups)) & after.compute,
    )
    record = {
        "compiler": label[0],
        "architecture": label[1],
        "kept": {
            old[name]: [new[copy] for copy in copies]
            for name, copies in key.kept.items()
            if name in before.distinct and after.distinct.issuperset(copies)
        },
        "compute": [sorted(old[name] for name in known[0]), sorted(new[name] for name in known[1])],
        "groups": [
            {
                "before": sorted(old[name] for name in group.before & before.compute),
                "after": sorted(new[name] for name in group.after & after.compute),
                "is_region": group.is_region,
            }
            for group in key.groups
            if group.before & before.compute and group.after & after.compute
        ],
    }
    (folder / "key.json").write_text(json.dumps(record))


def text_stage(graph: Graph, text: str, lines: dict[str, int], suffix: str) -> Stage:
    def write(path: Path) -> dict[str, str]:
        path.write_text(text)
        return {name: str(line) for name, line in lines.items()}

    return Stage(graph, write, suffix)
