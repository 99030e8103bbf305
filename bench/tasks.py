"""Everyday tasks on large inputs, each with a target."""

import json
import statistics
import subprocess
import sys
import timeit
from collections.abc import Iterator
from pathlib import Path

import generate
import shapes
from harness import Bench, Figure, Words


def start(bench: Bench) -> Iterator[Figure]:
    """It runs without GNU time, which would take as long to start as irscope does."""
    command: Words = [bench.build / "irscope", "--version"]
    times = timeit.repeat(
        lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), number=1, repeat=101
    )
    yield Figure("irscope --version", 1000 * statistics.median(times), "ms", 3)


def draw(bench: Bench, path: Path, ms: float, mb: float | None = None) -> Iterator[Figure]:
    if not path.exists():
        print(f"skipped: there is no {path}")
        return
    flags = ["--expand", "all", "--group", "none", "-o", str(bench.scratch / "out.svg")]
    yield from bench.measure(f"draw {path.parent.name}/{path.name}"[:43], ["draw", path, *flags], 11, ms, mb)


def chain(bench: Bench) -> Iterator[Figure]:
    (bench.scratch / "100000_ops").mkdir()
    generate.write_onnx(bench.scratch / "100000_ops/chain.onnx", shapes.chain(100_000), "v99999")
    yield from draw(bench, bench.scratch / "100000_ops/chain.onnx", 2000)


def million(bench: Bench) -> Iterator[Figure]:
    path = bench.scratch / "blocks.onnx"
    generate.write_onnx(path, generate.residual_blocks(1_000_000), "v999999")
    words: Words = ["draw", path, "--expand", "all", "--group", "none", "-o", bench.scratch / "out.svg"]
    yield from bench.measure("draw a million ops, all open", words, 3, 10_000, 2000)


def stats(bench: Bench) -> Iterator[Figure]:
    path = bench.corpus / "onnx/llama48.onnx"
    if not path.exists():
        print(f"skipped: there is no {path}")
        return
    yield from bench.measure("stats llama48.onnx, with symbols", ["stats", path], 11, 200)
    bound = ["--shape", "input_ids=1x16", "--shape", "attention_mask=1x16"]
    yield from bench.measure("stats llama48.onnx, with shapes", ["stats", path, *bound], 11, 200)


def trace(bench: Bench) -> Iterator[Figure]:
    generate.trace(bench.scratch / "trace.json", 500_000_000)
    yield from bench.measure("profile a trace of 500 MB", ["profile", bench.scratch / "trace.json"], 3, 3000)


def diff(bench: Bench) -> Iterator[Figure]:
    fused = generate.pair(bench.scratch, 100_000)
    words: list[str | Path] = [
        "diff",
        bench.scratch / "before.onnx",
        bench.scratch / "after.onnx",
        "--json",
    ]
    yield from bench.measure("diff 100,000 nameless ops", words, 5, 3000)
    summary = json.loads((bench.scratch / "out").read_text())["summary"]
    if summary != [{"count": fused, "pattern": "Sigmoid + Mul → QuickGelu"}]:
        sys.exit(f"the diff is wrong: {fused} gates were fused, but it says {summary}")


def passes(bench: Bench) -> Iterator[Figure]:
    generate.stages(bench.scratch, 125, 5000)
    size = sum(path.stat().st_size for path in bench.scratch.iterdir()) / 1e9
    yield from bench.measure(
        f"passes 125 × 5,000 ops, {size:.1f} GB", ["passes", bench.scratch], 3, 10_000, 500
    )


def proto_text(bench: Bench) -> Iterator[Figure]:
    generate.stages(bench.scratch, 1, 5000)
    flags = ["--benchmark_format=json", "--benchmark_repetitions=5"]
    report = subprocess.check_output([bench.build / "read_bench", next(bench.scratch.iterdir()), *flags])
    for run in json.loads(report)["benchmarks"]:
        if run["name"].endswith("median"):
            yield Figure(f"protobuf text, {run['run_name']}", run["bytes_per_second"] / 1e6, "MB/s", 300)
