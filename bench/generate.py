"""Writes huge inputs for the benchmarks.

generate.py pair OUT_FOLDER OPS
generate.py stages OUT_FOLDER STAGES OPS
"""

import random
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy

sys.setrecursionlimit(10_000)  # For deep nesting.


@dataclass(frozen=True)
class Op:
    name: str
    type: str
    inputs: tuple[str, ...] = ()
    dtype: str = "DT_FLOAT"
    offset: int = 0
    arms: tuple[tuple["Op", ...], ...] = ()


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def field(number: int, content: bytes | str) -> bytes:
    data = content.encode() if isinstance(content, str) else content
    return varint(number << 3 | 2) + varint(len(data)) + data


def onnx_graph(ops: Sequence[Op], output: str) -> bytes:
    def node(op: Op) -> bytes:
        arms = b"".join(
            field(5, field(1, key) + field(6, onnx_graph(arm, arm[-1].name)) + b"\xa0\x01\x05")
            for key, arm in zip(("then_branch", "else_branch"), op.arms, strict=False)
        )
        return b"".join(field(1, name) for name in op.inputs) + field(2, op.name) + field(4, op.type) + arms

    return b"".join([field(1, node(op)) for op in ops]) + field(12, field(1, output))


def write_onnx(path: Path, ops: list[Op], output: str) -> None:
    """The ops get no names; each result is called as its op is here. The input is x, of 8×8 floats."""
    tensor = field(1, b"\x08\x01" + field(2, 2 * field(1, b"\x08\x08")))
    graph = onnx_graph(ops, output) + field(11, field(1, "x") + field(2, tensor))
    path.write_bytes(b"\x08\x08" + field(7, graph) + field(8, b"\x10\x11"))


def residual_blocks(count: int) -> list[Op]:
    """Ten ops to a block, and every block like every other: the hard case for a matcher."""
    ops: list[Op] = []

    def add(kind: str, *inputs: str) -> str:
        ops.append(Op(f"v{len(ops)}", kind, inputs))
        return ops[-1].name

    x = "x"
    while len(ops) < count:
        normal = add("Div", x, add("Sqrt", add("ReduceMean", add("Mul", x, x))))
        scores = add("Softmax", add("MatMul", normal, add("Transpose", normal)))
        x = add("Add", x, add("Mul", scores, add("Sigmoid", scores)))
    return ops


def pair(folder: Path, count: int) -> int:
    """Two nameless graphs; the second is shuffled and renamed. Returns how many of its gates are fused."""
    before = residual_blocks(count)
    dice = random.Random(1)
    fused = {i for i, op in enumerate(before) if op.type == "Sigmoid" and dice.random() < 0.1}
    after = [
        Op(op.name, "QuickGelu", op.inputs[:1]) if i - 1 in fused else op
        for i, op in enumerate(before)
        if i not in fused
    ]
    names = {"x": "x"} | {op.name: f"t{dice.getrandbits(48):x}" for op in after}
    after = [Op(names[op.name], op.type, tuple(names[name] for name in op.inputs)) for op in after]
    dice.shuffle(after)
    write_onnx(folder / "before.onnx", before, before[-1].name)
    write_onnx(folder / "after.onnx", after, names[before[-1].name])
    return len(fused)


def message(name: str, *lines: str) -> str:
    return f"{name} {{\n" + "".join(f"  {line}\n" for text in lines for line in text.splitlines()) + "}"


def attr(key: str, *lines: str) -> str:
    return message("attr", f'key: "{key}"', message("value", *lines))


def ints(*numbers: int) -> str:
    return message("list", *(f"i: {number}" for number in numbers), "val_type: VT_LIST_INT")


def ge_text(op: Op) -> str:
    """An op as GE prints it, at about the size that real ones have."""
    dims = (1, 64, 56, 56)
    tensor = (
        f"dtype: {op.dtype}",
        message("shape", *(f"dim: {dim}" for dim in dims)),
        'layout: "NCHW"',
        attr("origin_data_type", 's: "DT_FLOAT"'),
        attr("origin_format", 's: "NCHW"'),
        attr("origin_shape", ints(*dims)),
        'real_dim_cnt: 4\ndevice_type: "NPU"',
    )
    lines = [f'name: "{op.name}"', f'type: "{op.type}"', *(f'input: "{name}:0"' for name in op.inputs)]
    lines += [attr(key, ints(1, 1, 1, 1)) for key in ("dilations", "pads", "strides") if op.type == "Conv2D"]
    lines += [attr("_input_name_idx_value", ints(*range(len(op.inputs)))), attr("imply_type", "i: 1")]
    lines += [attr("_ge_attr_op_kernel_lib_name", 's: "AIcoreEngine"'), attr("OUTPUT_IS_VAR", "b: false")]
    lines += [attr(f"_tuning_{i}", f"i: {i}") for i in range(15)]
    lines += ["has_out_attr: true", f"output_i: {op.offset}"]
    lines += [message("input_desc", *tensor) for _ in op.inputs] + [message("output_desc", *tensor)]
    return "".join(f"  {line}\n" for line in message("op", *lines).splitlines())


def ge_pass(ops: list[Op], turn: int, dice: random.Random) -> list[Op]:
    """In turn: nothing, new dtypes, new casts, fusions, and a sweep of offsets."""
    chosen = {op.name for op in dice.sample([op for op in ops if op.type == "Relu"], 10)}
    if turn % 5 == 1:
        return [replace(op, dtype="DT_FLOAT16") if op.name in chosen else op for op in ops]
    if turn % 5 == 2:
        casts = {op.name: Op(f"{op.name}/cast{turn}", "Cast", op.inputs) for op in ops if op.name in chosen}
        return [replace(op, inputs=(casts[op.name].name,)) if op.name in casts else op for op in ops] + [
            *casts.values()
        ]
    if turn % 5 == 3:
        gone = {op.name: op.inputs[0] for op in ops if op.name in chosen}
        names = {name: f"{maker}{relu}" for relu, maker in gone.items() for name in (relu, maker)}
        return [
            replace(
                op,
                name=names.get(op.name, op.name),
                inputs=tuple(names.get(name, name) for name in op.inputs),
            )
            for op in ops
            if op.name not in gone
        ]
    return [replace(op, offset=512 * (i + turn)) for i, op in enumerate(ops)] if turn % 25 == 24 else ops


def stages(folder: Path, count: int, op_count: int) -> None:
    ops = [Op("x", "Data")]
    while len(ops) < op_count:
        layer, x = f"net/layer{len(ops) // 4}", ops[-1].name
        ops += [Op(f"{layer}/w", "Const"), Op(f"{layer}/conv", "Conv2D", (x, f"{layer}/w"))]
        ops += [
            Op(f"{layer}/relu", "Relu", (f"{layer}/conv",)),
            Op(f"{layer}/add", "Add", (x, f"{layer}/relu")),
        ]
    dice = random.Random(1)
    texts: dict[Op, str] = {}
    for turn in range(count):
        ops = ge_pass(ops, turn, dice)
        texts = {op: texts.get(op) or ge_text(op) for op in ops}
        text = 'graph {\n  name: "net"\n' + "".join(texts.values()) + "}\n"
        (folder / f"ge_proto_{turn:08}_graph_0_Pass{turn}.txt").write_text(text)


def streams(path: Path, count: int) -> None:
    """A chain that moves to the next of eight streams after every ten ops, with an event each time."""
    lines: list[str] = []

    def add(name: str, kind: str, stream: int, more: str) -> None:
        lines.append(
            f'op {{ name: "{name}" type: "{kind}" id: {len(lines)} stream_id: {stream % 8} {more} }}'
        )

    add("v0", "Data", 0, "output_desc {}")
    for i in range(1, count):
        waits = ""
        if i % 10 == 0:
            event = attr("event_id", f"i: {i // 10}")
            add(f"send{i}", "Send", i // 10 - 1, f'input: "v{i - 1}:-1" {event}')
            add(f"recv{i}", "Recv", i // 10, event)
            waits = f'input: "recv{i}:-1"'
        add(f"v{i}", "Relu", i // 10, f'input: "v{i - 1}:0" {waits} input_desc {{}} output_desc {{}}')
    path.write_text('graph {\n  name: "net"\n' + "\n".join(lines) + "\n}\n")


def two_runs(folder: Path, count: int, elements: int) -> list[Path]:
    """Two folders of float32 tensors that differ in their last digits."""
    dice = numpy.random.default_rng(0)
    tensor = dice.standard_normal(elements, numpy.float32)
    noisy = tensor + numpy.float32(1e-6) * dice.standard_normal(elements, numpy.float32)
    for side, values in (("expect", tensor), ("actual", noisy)):
        (folder / side).mkdir()
        for number in range(count):
            numpy.save(folder / side / f"{number}.npy", values)
    return [folder / "expect", folder / "actual"]


def trace(path: Path, size: int) -> None:
    """As PyTorch writes one: each op holds another, and has its operands' shapes."""
    event = (
        '  {{\n    "ph": "X", "cat": "cpu_op", "name": "aten::{}", "pid": 7, "tid": 7,\n'
        '    "ts": {}.125, "dur": {}.5,\n    "args": {{\n      "External id": {}, "Record function id": 0, '
        '"Concrete Inputs": ["", ""], "Input type": ["float", "float"], "Input Strides": [[64, 1], [64, 1]], '
        '"Input Dims": [[{}, 64], [64, 64]], "Ev Idx": {}\n    }}\n  }},\n'
    )
    with path.open("w") as out:
        written = out.write('{"schemaVersion": 1, "traceEvents": [\n')
        step = 0
        while written < size:
            step += 1
            for name, late, length in (("linear", 0, 8), ("addmm", 1, 5)):
                written += out.write(event.format(name, 10 * step + late, length, step, step % 50 + 1, step))
        out.write('{"ph": "i", "name": "end", "ts": 0, "pid": 7, "tid": 7}]}\n')


def main() -> None:
    match sys.argv[1:]:
        case ["pair", folder, ops]:
            pair(Path(folder), int(ops))
        case ["stages", folder, count, ops]:
            stages(Path(folder), int(count), int(ops))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
