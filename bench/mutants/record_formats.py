"""The formats that are records: JSON, protobuf and FlatBuffers."""

import json
import re
import struct
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from .subject import Editor, Format, Subject, files, in_series

COMMUTATIVE = re.compile(r"add|mul|sum|max|min|equal|logical|elemwise|dot", re.IGNORECASE)


def records_in(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
    for item in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from records_in(item)


def json_editor(
    is_op: Callable[[dict[str, Any]], object], edit: Callable[[Any, list[Any], Random], object]
) -> Editor:
    """`edit` is given an op and those before it, and returns whether it did anything."""

    def run(contents: bytes, dice: Random) -> bytes | None:
        tree = json.loads(contents)
        ops = [it for it in records_in(tree) if is_op(it)]
        index = dice.randrange(len(ops))
        return json.dumps(tree).encode() if edit(ops[index], ops[:index], dice) else None

    return run


def swap(items: list[Any], dice: Random) -> bool:
    if len(items) < 2:
        return False
    i, j = dice.sample(range(len(items)), 2)
    items[i], items[j] = items[j], items[i]
    return bool(items[i] != items[j])


def replace_one(items: list[Any], others: list[Any], dice: Random) -> bool:
    if not items or not others:
        return False
    slot = dice.randrange(len(items))
    old, items[slot] = items[slot], dice.choice(others[-6:])
    return bool(old != items[slot])


def other_value(value: Any, dice: Random) -> Any:
    if isinstance(value, list) and value:
        at = dice.randrange(len(value))
        return [other_value(it, dice) if i == at else it for i, it in enumerate(value)]
    if isinstance(value, dict) and "D" in value:
        return value | {"D": other_value(value["D"], dice)}
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return -0.0 if isinstance(value, float) and not value else value + 2
    return (
        {"NCHW": "NHWC", "float32": "float16", "EXPLICIT": "SAME"}.get(value, value)
        if isinstance(value, str)
        else value
    )


def is_pir_op(record: dict[str, Any]) -> bool:
    return "I" in record and "O" in record


def pir_attribute(op: Any, earlier: list[Any], dice: Random) -> bool:
    """An input's attributes repeat its result's type."""
    if not op["A"] or op["#"] == "1.data":
        return False
    attribute = dice.choice(op["A"])
    old, attribute["AT"] = attribute["AT"], other_value(attribute["AT"], dice)
    return repr(old) != repr(attribute["AT"]) and attribute["N"] not in ("backward_function_id", "place")


def pir_meanings(ops: list[Any]) -> dict[int, int]:
    """By value: a number that is the same for those that are computed alike from the same operands."""
    numbers: dict[int, int] = {}
    for op in ops:
        how = repr([op["#"], op["A"], [numbers.get(it["%"], it["%"]) for it in op["I"]], op.get("regions")])
        numbers |= {it["%"]: hash((how, port)) for port, it in enumerate(op["O"]) if it.get("%")}
    return numbers


def pir_editor(edit: Callable[[Any, list[int], Random], object]) -> Editor:
    """`edit` is given an op and the values before it. The op must then really read another value."""

    def run(op: Any, earlier: list[Any], dice: Random) -> bool:
        numbers = pir_meanings(earlier)
        before = [numbers.get(it["%"], it["%"]) for it in op["I"]]
        return bool(edit(op, list(numbers), dice)) and before != [
            numbers.get(it["%"], it["%"]) for it in op["I"]
        ]

    return json_editor(is_pir_op, run)


def pir_rewire(op: Any, values: list[int], dice: Random) -> bool:
    return replace_one(op["I"], [{"%": it} for it in values], dice)


def pir_swap(op: Any, values: list[int], dice: Random) -> bool:
    return not COMMUTATIVE.search(op["#"].replace("matmul", "")) and swap(op["I"], dice)


def pir_renumber(contents: bytes, dice: Random) -> bytes:
    shift = dice.randrange(1000, 2000)
    return re.sub(rb'"%":([1-9]\d*)', lambda it: b'"%%":%d' % (shift - int(it[1])), contents)


def pir_reorder(contents: bytes, dice: Random) -> bytes:
    tree = json.loads(contents)
    for ops in (it["ops"] for it in records_in(tree) if len(it.get("ops", ())) > 2):
        for i in (dice.randrange(len(ops) - 2) for _ in range(8 * len(ops))):
            a, b = ops[i : i + 2]
            made = {it["%"] for it in records_in(a["O"]) if "%" in it}
            is_plain = not any(
                "regions" in it or it["#"].endswith(("_", "fetch")) or "array" in it["#"][6:] for it in (a, b)
            )
            if is_plain and not made & {it["%"] for it in b.get("I", ())}:
                ops[i : i + 2] = b, a
    return json.dumps(tree).encode()


def is_executor_node(record: dict[str, Any]) -> bool:
    return record.get("op") == "tvm_op"


def other_kernel(op: Any, earlier: list[Any], dice: Random) -> bool:
    old, op["attrs"]["func_name"] = (
        op["attrs"]["func_name"],
        dice.choice([op, *earlier])["attrs"]["func_name"],
    )
    return bool(old != op["attrs"]["func_name"])


def is_megengine_op(record: dict[str, Any]) -> bool:
    return record.get("node_type") == "operator"


def megengine_rewire(op: Any, earlier: list[Any], dice: Random) -> bool:
    made = [
        name for it in earlier if it["input"] and int(it["id"]) < int(op["id"]) for name in it["output"][:1]
    ]
    return replace_one(op["input"], made, dice)


def text_editor(pattern: str, new: Callable[[re.Match[str], str, Random], str]) -> Editor:
    """Replaces the group "it" of one match."""

    def run(contents: bytes, dice: Random) -> bytes | None:
        text = contents.decode()
        places = list(re.finditer(pattern, text, re.MULTILINE))
        if not places:
            return None
        place = dice.choice(places)
        return (text[: place.start("it")] + new(place, text, dice) + text[place.end("it") :]).encode()

    return run


def earlier_result(place: re.Match[str], text: str, dice: Random) -> str:
    """Of the same graph."""
    start = max(text.rfind("\ngraph {", 0, place.start()), 0)
    names = re.findall(
        r'^ {4}name: "(.*)"\n {4}type: "(?!Const|NetOutput|Send|Recv)',
        text[start : place.start()],
        re.MULTILINE,
    )
    return f"{dice.choice(names[:-1])}:0" if len(names) > 1 else place["it"]


def rename_ge_ops(contents: bytes, dice: Random) -> bytes:
    names = set(re.findall(rb'^ {4}name: "(.*)"\n {4}type: "(?!Data)', contents, re.MULTILINE))
    new = {it: b"n%x" % dice.getrandbits(48) for it in sorted(names)}
    return re.sub(
        rb'(?m)^( {4}(?:name|input): ")([^":]*)', lambda it: it[1] + new.get(it[2], it[2]), contents
    )


GE_PARAMETERS = "index|strides|pads|dilations|groups|axis|transpose_x\\d|negative_slope|dst_type"
GE_MUTATORS = {
    "rewire": text_editor(r'^ {4}input: "(?P<it>[^"]*:\d+)"', earlier_result),
    "swap operands": text_editor(
        r'^ {4}type: "(?!Add|Mul).*\n(?P<it>(?P<a> {4}input: .*:\d+"\n)(?P<b> {4}input: .*:\d+"\n))',
        lambda it, text, dice: it["b"] + it["a"],
    ),
    "attribute": text_editor(
        rf'^ {{6}}key: "({GE_PARAMETERS})"\n(?: +(?:value|list) \{{\n)+ +[if]: (?P<it>\d+)',
        lambda it, text, dice: str(int(it["it"]) + 2),
    ),
    "type": text_editor(r'^ {4}type: "(?P<it>Relu|Tanh|Add|Less)"', lambda it, text, dice: "Sub"),
    "dtype": text_editor(
        r"^ {4}output_desc \{\n(?: {6}name.*\n)? {6}dtype: (?P<it>\w+)\n {6}shape \{\n +dim",
        lambda it, text, dice: "DT_INT8",
    ),
    "dim": text_editor(r"^ {8}dim: (?P<it>\d+)", lambda it, text, dice: str(int(it["it"]) + 1)),
    "stream": text_editor(r"^ {4}stream_id: (?P<it>\d+)", lambda it, text, dice: str(int(it["it"]) + 1)),
}

Message = list[list[Any]]  # Fields: a number, a wire type, and a number or bytes.


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    end = next(i for i in range(at, len(data)) if data[i] < 128) + 1
    return sum((byte & 127) << 7 * i for i, byte in enumerate(data[at:end])), end


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def decoded(data: bytes) -> Message:
    fields, at = [], 0
    while at < len(data):
        tag, at = read_varint(data, at)
        size, at = read_varint(data, at) if tag & 7 in (0, 2) else (8 if tag & 7 == 1 else 4, at)
        fields.append([tag >> 3, tag & 7, size if tag & 7 == 0 else data[at : at + size]])
        at += size if tag & 7 else 0
    return fields


def encoded(message: Message) -> bytes:
    return b"".join(
        varint(number << 3 | kind)
        + (varint(value) if kind == 0 else (varint(len(value)) if kind == 2 else b"") + value)
        for number, kind, value in message
    )


def wire_editor(path: tuple[int, ...], edit: Callable[[Message, Random], object]) -> Editor:
    """`edit` is given a message at that path of field numbers, and returns whether it did anything."""

    def run(contents: bytes, dice: Random, depth: int = 0) -> bytes | None:
        message = decoded(contents)
        if depth == len(path):
            return encoded(message) if edit(message, dice) else None
        parts = [it for it in message if it[0] == path[depth]]
        part: list[Any] = dice.choice(parts) if parts else [0, 0, None]
        part[2] = part[2] and run(part[2], dice, depth + 1)
        return encoded(message) if part[2] else None

    return run


def swap_fields(fields: Message, dice: Random) -> bool:
    values = [it[2] for it in fields]
    is_done = swap(values, dice)
    for field, value in zip(fields, values, strict=True):
        field[2] = value
    return is_done


def legacy_swap(op: Message, dice: Random) -> bool:
    """Exchanges what two of an op's named inputs hold."""
    kind = next(it[2] for it in op if it[0] == 3).decode()
    inputs = [it for it in op if it[0] == 1 and len(decoded(it[2])) == 2]
    if (
        len(inputs) < 2
        or COMMUTATIVE.search(kind.replace("matmul", ""))
        or kind in ("while", "conditional_block", "pylayer")
    ):
        return False
    chosen = dice.sample(inputs, 2)
    parts = [decoded(it[2]) for it in chosen]
    is_done = swap_fields([it[1] for it in parts], dice)
    for field, part in zip(chosen, parts, strict=True):
        field[2] = encoded(part)
    return is_done


def legacy_attribute(attribute: Message, dice: Random) -> bool:
    numbers = [it for it in attribute if it[0] in (3, 6, 10, 13, 15) and it[1] == 0 and it[2] < 1 << 31]
    if not numbers or not re.fullmatch(
        rb"axis|axes|strides|paddings|groups|trans_\w|shape|starts|ends|hidden_size|keep_dim", attribute[0][2]
    ):
        return False
    dice.choice(numbers)[2] ^= 1
    return True


def air_swap(op: Message, dice: Random) -> bool:
    kind = next(it[2] for it in op if it[0] == 2)
    return kind not in (b"Add", b"Mul") and swap_fields([it for it in op if it[0] == 5], dice)


def mge_editor(edit: Callable[[list[int], str, Random], object]) -> Editor:
    """`edit` is given the operands and the type of an operator of a model in the second format."""

    def run(contents: bytes, dice: Random) -> bytes | None:
        def number(at: int, code: str = "<I") -> int:
            return int(struct.unpack_from(code, contents, at)[0])

        def follow(table: int, slot: int) -> int:
            """Where the vector or the string in that slot starts; 0 if the table has none."""
            layout = table - number(table, "<i")
            at = number(layout + 4 + 2 * slot, "<H") if 4 + 2 * slot < number(layout, "<H") else 0
            return table + at + number(table + at) if at else 0

        ops = follow(4 + number(4), 2)
        entry = ops + 4 + 4 * dice.randrange(number(ops))
        kind, inputs = (follow(entry + number(entry), slot) for slot in (0, 7))
        operands = list(struct.unpack_from(f"<{number(inputs)}I", contents, inputs + 4)) if inputs else []
        if not edit(operands, contents[kind + 4 : kind + 4 + number(kind)].decode(), dice):
            return None
        return (
            contents[: inputs + 4]
            + struct.pack(f"<{len(operands)}I", *operands)
            + contents[inputs + 4 + 4 * len(operands) :]
        )

    return run


def mge_subjects() -> list[Subject]:
    fused = in_series(files("megengine/named_v2.mge", "megengine/fused_v2.mge"))
    return [
        *files("megengine/named_v2.mge", "megengine/zoo_v2.mge", "megengine/quantized_v2.mge"),
        *fused * 2,
    ]


FORMATS = [
    Format(
        "pir-json",
        lambda: files("paddle/pir/*.json"),
        {
            "swap operands": pir_editor(pir_swap),
            "rewire": pir_editor(pir_rewire),
            "attribute": json_editor(is_pir_op, pir_attribute),
        },
        {"rename": pir_renumber, "reorder": pir_reorder},
    ),
    Format(
        "pdmodel",
        lambda: files("paddle/legacy/*.pdmodel"),
        {
            "swap operands": wire_editor((1, 4), legacy_swap),
            "attribute": wire_editor((1, 4, 4), legacy_attribute),
        },
    ),
    Format(
        "tvm-json",
        lambda: files("tvm/relay/deploy/graph.json"),
        {
            "swap operands": json_editor(
                is_executor_node, lambda op, earlier, dice: swap(op["inputs"], dice)
            ),
            "rewire": json_editor(
                is_executor_node,
                lambda op, earlier, dice: replace_one(
                    op["inputs"], [at for it in earlier for at in it["inputs"]], dice
                ),
            ),
            "callee": json_editor(is_executor_node, other_kernel),
        },
    ),
    Format(
        "ge-proto",
        lambda: [*files("ge/control_flow.txt") * 2, *in_series(files("ge/dumps/*/ge_proto_*"))],
        GE_MUTATORS,
        {"rename": rename_ge_ops},
    ),
    Format("ge-air", lambda: files("ge/control_flow.air"), {"swap operands": wire_editor((7, 6), air_swap)}),
    Format(
        "mge-json",
        lambda: in_series(files("megengine/graphs/*")),
        {
            "swap operands": json_editor(
                is_megengine_op,
                lambda op, earlier, dice: op["type"] != "Elemwise" and swap(op["input"], dice),
            ),
            "rewire": json_editor(is_megengine_op, megengine_rewire),
        },
    ),
    Format(
        "mge",
        mge_subjects,
        {
            "swap operands": mge_editor(
                lambda operands, kind, dice: not re.search("Elemwise|Dot", kind) and swap(operands, dice)
            ),
            "rewire": mge_editor(
                lambda operands, kind, dice: replace_one(
                    operands, list(range(max(operands, default=0))), dice
                )
            ),
        },
    ),
]
