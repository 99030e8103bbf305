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


def with_all_values(text: str) -> tuple[str, list[str]]:
    """Makes the entry computation return each of its arrays. Returns the text and their names."""
    lines = text.splitlines()
    first = next(index for index, line in enumerate(lines) if line.startswith("ENTRY"))
    last = lines.index("}", first)
    found = (INSTRUCTION.match(line) for line in lines[first + 1 : last])
    types = {
        one[2]: one[3] for one in found if one and ARRAY.fullmatch(one[3]) and not one[3].startswith("token")
    }
    body = [line.replace("  ROOT ", "  ", 1) for line in lines[first + 1 : last]]
    operands = ", ".join("%" + name for name in types)
    root = f"  ROOT %irscope.all = ({', '.join(types.values())}) tuple({operands})"
    return "\n".join([*lines[:first], "ENTRY %irscope.main {", *body, root, *lines[last:]]) + "\n", list(
        types
    )
