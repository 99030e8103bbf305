"""Graphs of awkward shapes, as ONNX without names. The last op of each is its output."""

import random
from collections.abc import Callable

from generate import Op, residual_blocks

UNARY = ("Relu", "Exp", "Neg", "Tanh")


def chain(count: int) -> list[Op]:
    return [Op(f"v{i}", UNARY[i % 4], (f"v{i - 1}" if i else "x",)) for i in range(count)]


def parallel(count: int) -> list[Op]:
    """Side by side, each with a source of its own, and one sum of them all."""
    sources = [Op(f"s{i}", "RandomNormal") for i in range(count)]
    ops = [Op(f"v{i}", UNARY[i % 4], (f"s{i}",)) for i in range(count)]
    return [*sources, *ops, Op("y", "Sum", tuple(op.name for op in ops))]


def users(count: int) -> list[Op]:
    """One value that every op of a wide row uses, and then every op of a long chain."""
    row = [Op(f"r{i}", UNARY[i % 4], ("x",)) for i in range(count // 2)]
    ops = [*row, Op("v0", "Sum", tuple(op.name for op in row))]
    return ops + [Op(f"v{i}", "Add", (f"v{i - 1}", "x")) for i in range(1, count // 2)]


def skips(count: int) -> list[Op]:
    """Each op takes all before it in its block of 16, and one from anywhere earlier."""
    dice = random.Random(1)
    ops = [Op("v0", "Relu", ("x",))]
    for i in range(1, count):
        ops.append(
            Op(f"v{i}", "Sum", tuple(f"v{k}" for k in (*range((i - 1) // 16 * 16, i), dice.randrange(i))))
        )
    return ops


def training(count: int) -> list[Op]:
    """Every value of the forward pass is used again by the backward pass, in reverse."""
    ops = residual_blocks(count // 2)
    for op in ops[::-1]:
        ops.append(Op(f"g{op.name}", "Mul", (ops[-1].name, op.name)))
    return ops


def nested(count: int) -> list[Op]:
    """A branch in a branch, a level for each 100 ops. Every level also uses the outermost input."""
    inner: list[Op] = []
    for level in reversed(range(count // 100)):
        start = f"n{level - 1}_97" if level else "x"
        ops = [Op(f"n{level}_{i}", "Add", (f"n{level}_{i - 1}" if i else start, "x")) for i in range(98)]
        other = (Op(f"e{level}", "Neg", ("x",)),)
        inner = [*ops, Op(f"if{level}", "If", (ops[-1].name,), arms=(tuple(inner), other))] if inner else ops
    return inner


# With the larger of the two sizes at which each is measured.
SHAPES: dict[str, tuple[Callable[[int], list[Op]], int]] = {
    "chain": (chain, 100_000),
    "parallel": (parallel, 50_000),
    "users": (users, 50_000),
    "skips": (skips, 20_000),
    "training": (training, 50_000),
    "blocks": (residual_blocks, 10_000),
    "nested": (nested, 30_000),
}
