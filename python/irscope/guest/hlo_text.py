"""Rewrites the text of an HLO module from any point in XLA's pipeline into one that can be compiled anew."""

from __future__ import annotations

import re

INSTRUCTION = re.compile(r"(\s*(?:ROOT )?)%?([\w.\-]+) = (\(.*?\)|\S+) ([\w\-]+)\((.*)")
ARRAY = re.compile(r"(\w+)\[([\d,]*)\](?:\{([\d,]*)(:[^}]*)?\})?")
NAME = re.compile(r"%?([\w.\-]+)\)")


def physical_form(spelling: str) -> tuple[str, list[int], list[int]]:
    """Returns an array's dtype, its dims, and its axes from the major one to the minor one."""
    found = ARRAY.fullmatch(spelling)
    if not found or "T(" in (found[4] or ""):
        raise ValueError(f"irscope cannot run a bitcast of {spelling}")
    dims = [int(dim) for dim in found[2].split(",") if dim]
    return (
        found[1],
        dims,
        [int(axis) for axis in found[3].split(",")][::-1] if found[3] else list(range(len(dims))),
    )


def listed(numbers: list[int]) -> str:
    return ",".join(map(str, numbers))


def spelled_out_bitcast(start: str, name: str, operand: str, source: str, target: str) -> list[str]:
    """A bitcast keeps the bytes, so its meaning depends on layouts, which a new compilation chooses anew."""
    dtype, dims, order = physical_form(source)
    new_dtype, new_dims, new_order = physical_form(target)
    stored = listed([new_dims[axis] for axis in new_order])
    back = listed([new_order.index(axis) for axis in range(len(new_order))])
    return [
        f"  %{name}.stored = {dtype}[{listed([dims[axis] for axis in order])}] "
        f"transpose(%{operand}), dimensions={{{listed(order)}}}",
        f"  %{name}.shaped = {dtype}[{stored}] reshape(%{name}.stored)",
        f"  %{name}.typed = {new_dtype}[{stored}] "
        f"{'copy' if dtype == new_dtype else 'bitcast-convert'}(%{name}.shaped)",
        f"{start}%{name} = {new_dtype}[{listed(new_dims)}] transpose(%{name}.typed), dimensions={{{back}}}",
    ]


def portable(text: str) -> str:
    """Makes calls of fusions, spells out bitcasts, and drops the schedule and the aliases."""
    lines, types = [], {}
    for line in text.splitlines():
        found = INSTRUCTION.match(line)
        if not found:
            lines.append("HloModule stage" if line.startswith("HloModule") else line)
            continue
        start, name, spelling, opcode, rest = found.groups()
        types[name] = spelling
        if opcode == "constant" and rest.startswith("{...}"):
            raise ValueError(
                f"the dump leaves out the contents of {name}; `irscope record --passes` keeps them"
            )
        if opcode == "bitcast" and (operand := NAME.search(rest)):
            lines += spelled_out_bitcast(start, name, operand[1], types[operand[1]], spelling)
        elif opcode == "fusion" and (callee := re.search(r"\), kind=\w+, calls=(%?[\w.\-]+)", rest)):
            lines.append(f"{start}%{name} = {spelling} call({rest[: callee.start()]}), to_apply={callee[1]}")
        else:
            lines.append(re.sub(r", control-predecessors=\{[^}]*\}", "", line))
    return "\n".join(lines) + "\n"


def elements_of(spelling: str) -> list[str]:
    """Returns the types of a tuple's elements."""
    inner = re.sub(r"/\*.*?\*/", "", spelling)[1:-1]
    elements, depth, start = [], 0, 0
    for index, letter in enumerate(inner):
        depth += (letter in "([{") - (letter in ")]}")
        if letter == "," and depth == 0:
            elements.append(inner[start:index].strip())
            start = index + 1
    return [*elements, inner[start:].strip()] if inner.strip() else []


def leaf_count(spelling: str) -> int:
    return sum(map(leaf_count, elements_of(spelling))) if spelling.startswith("(") else 1


def leaves_of(name: str, spelling: str, lines: list[str]) -> list[tuple[str, str]]:
    """Returns the name and the type of each leaf of a value, and adds the lines that take them out."""
    if not spelling.startswith("("):
        return [(name, spelling)]
    leaves = []
    for index, element in enumerate(elements_of(spelling)):
        lines.append(f"  %{name}.leaf{index} = {element} get-tuple-element(%{name}), index={index}")
        leaves += leaves_of(f"{name}.leaf{index}", element, lines)
    return leaves


def with_all_values(text: str) -> tuple[str, list[str]]:
    """Makes the entry computation return the arrays that each of its ops makes.

    Returns the text and their names. Those of an op that gives a tuple are NAME:0, NAME:1 and so on.
    """
    lines = text.splitlines()
    first = next(index for index, line in enumerate(lines) if line.startswith("ENTRY"))
    last = lines.index("}", first)
    body = [line.replace("  ROOT ", "  ", 1) for line in lines[first + 1 : last]]
    leaves = {}
    for found in [INSTRUCTION.match(line) for line in body]:
        if found and found[4] not in ("tuple", "get-tuple-element", "parameter"):
            for port, (name, spelling) in enumerate(leaves_of(found[2], found[3], body)):
                if ARRAY.fullmatch(spelling) and not spelling.startswith("token"):
                    leaves[name if name == found[2] else f"{found[2]}:{port}"] = name, spelling
    operands = ", ".join("%" + name for name, _ in leaves.values())
    root = f"  ROOT %irscope.all = ({', '.join(kind for _, kind in leaves.values())}) tuple({operands})"
    entry = ["ENTRY %irscope.main {", *body, root]
    return "\n".join([*lines[:first], *entry, *lines[last:]]) + "\n", list(leaves)
