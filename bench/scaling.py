"""How the time and the memory of each command grow when its input is ten times as large."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import generate
import shapes
from harness import Bench, Figure, Words

MOST_GROWTH = 13
RUNS = 5


def growth(bench: Bench, name: str, sizes: list[dict[str, Words]]) -> Iterator[Figure]:
    for command in sizes[0]:
        # In turns, so that a slow moment of the machine falls on both sizes.
        runs = [[bench.ours(size[command], 1) for size in sizes] for _ in range(RUNS)]
        small, large = (min(costs, key=lambda it: it.ms) for costs in zip(*runs, strict=True))
        yield Figure(f"{name}: {command}, {large.ms:,.0f} ms", large.ms / small.ms, "× time", MOST_GROWTH)
        yield Figure(f"{'':{len(name)}}  {large.mb:,.0f} MB", large.mb / small.mb, "× memory", MOST_GROWTH)


def edited(ops: list[generate.Op]) -> list[generate.Op]:
    """Every fiftieth op becomes another."""
    return [
        replace(op, type="Max")
        if i % 50 == 7
        else replace(op, arms=tuple(tuple(edited(list(it))) for it in op.arms))
        for i, op in enumerate(ops)
    ]


def graph_commands(folder: Path, ops: list[generate.Op]) -> dict[str, Words]:
    (folder / "dumps").mkdir(parents=True)
    first, second = folder / "dumps/0.onnx", folder / "dumps/1.onnx"
    generate.write_onnx(first, ops, ops[-1].name)
    generate.write_onnx(second, edited(ops), ops[-1].name)
    picture: Words = ["-o", folder / "out.svg"]
    return {
        "info": ["info", first, "--ops"],
        "check": ["check", first],
        "find": ["find", first, "* > type:Add"],
        "draw": ["draw", first, *picture],
        "draw, all open": ["draw", first, "--expand", "all", *picture],
        "diff": ["diff", first, second],
        "diff -o": ["diff", first, second, *picture],
        "passes": ["passes", folder / "dumps"],
        "history": ["history", folder / "dumps", "id:7"],
        "stats": ["stats", first],
        "memory": ["memory", first, *picture],
        "export": ["export", first, "--to", "tensorboard", "-o", folder / "logs"],
    }


def of_shape(bench: Bench, name: str) -> Iterator[Figure]:
    make, count = shapes.SHAPES[name]
    yield from growth(
        bench, name, [graph_commands(bench.scratch / str(it), make(it)) for it in (count // 10, count)]
    )


def dump_commands(folder: Path, scale: int) -> dict[str, Words]:
    folder.mkdir()
    generate.trace(folder / "trace.json", 10_000_000 * scale)
    generate.streams(folder / "streams.txt", 3000 * scale)
    return {
        "streams": ["streams", folder / "streams.txt"],
        "check, with events": ["check", folder / "streams.txt"],
        "draw --group stream": [
            "draw",
            folder / "streams.txt",
            "--group",
            "stream",
            "-o",
            folder / "out.svg",
        ],
        "profile": ["profile", folder / "trace.json"],
        "export --to perfetto": [
            "export",
            folder / "trace.json",
            "--to",
            "perfetto",
            "-o",
            folder / "out.json",
        ],
        "compare": ["compare", *generate.two_runs(folder, 500 * scale, 10_000)],
    }


def of_dumps(bench: Bench) -> Iterator[Figure]:
    yield from growth(bench, "dumps", [dump_commands(bench.scratch / str(it), it) for it in (1, 10)])
