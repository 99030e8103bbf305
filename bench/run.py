"""Measures irscope against its targets: run.py BUILD_FOLDER CORPUS_FOLDER [NAME ...]

Each figure is of the whole process with its input in the page cache: the median wall time of several runs,
and the largest resident set. A benchmark runs if its name contains one of the NAMEs.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import generate
import numpy


@dataclass
class Figure:
    what: str
    value: float
    unit: str
    target: float | None = None

    def is_met(self) -> bool:
        return self.target is None or (
            self.value >= self.target if self.unit == "MB/s" else self.value <= self.target
        )

    def __str__(self) -> str:
        target = (
            "" if self.target is None else f"target {self.target:>6,.0f}{'' if self.is_met() else '  MISSED'}"
        )
        return f"{self.what:<44}{self.value:>8,.0f} {self.unit:<5} {target}"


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


@dataclass
class Bench:
    build: Path
    corpus: Path
    scratch: Path

    def measure(
        self,
        what: str,
        words: list[str | Path],
        runs: int,
        ms: float,
        mb: float | None = None,
        prefix: Sequence[str] = (),
    ) -> Iterator[Figure]:
        """Leaves the command's output in `scratch`. GNU time gives the memory, without this process's own."""
        times, peaks = [], []
        for _ in range(runs):
            with (self.scratch / "out").open("w") as out:
                start = time.perf_counter()
                command = [
                    "time",
                    "-qf%M",
                    "-o",
                    self.scratch / "peak",
                    *prefix,
                    self.build / "irscope",
                    *words,
                ]
                done = subprocess.run(
                    [str(word) for word in command], stdout=out, stderr=subprocess.PIPE, text=True
                )
                times.append(1000 * (time.perf_counter() - start))
            if done.returncode not in (0, 1):
                sys.exit(f"{what}: {done.stderr}")
            peaks.append(int((self.scratch / "peak").read_text()) * 1024 / 1e6)
        yield Figure(what, statistics.median(times), "ms", ms)
        yield Figure("", max(peaks), "MB", mb)

    def draw(self, path: Path, ms: float, mb: float | None = None) -> Iterator[Figure]:
        if not path.exists():
            print(f"skipped: there is no {path}")
            return
        flags = ["--expand", "all", "--group", "none", "-o", str(self.scratch / "out.svg")]
        yield from self.measure(
            f"draw {path.parent.name}/{path.name}"[:43], ["draw", path, *flags], 11, ms, mb
        )

    def chain(self) -> Iterator[Figure]:
        (self.scratch / "100000_ops").mkdir()
        generate.chain(self.scratch / "100000_ops/chain.onnx", 100_000)
        yield from self.draw(self.scratch / "100000_ops/chain.onnx", 2000)

    def stats(self) -> Iterator[Figure]:
        path = self.corpus / "onnx/llama48.onnx"
        if not path.exists():
            print(f"skipped: there is no {path}")
            return
        yield from self.measure("stats llama48.onnx, with symbols", ["stats", path], 11, 200)
        shapes = ["--shape", "input_ids=1x16", "--shape", "attention_mask=1x16"]
        yield from self.measure("stats llama48.onnx, with shapes", ["stats", path, *shapes], 11, 200)

    def trace(self) -> Iterator[Figure]:
        generate.trace(self.scratch / "trace.json", 500_000_000)
        yield from self.measure(
            "profile a trace of 500 MB", ["profile", self.scratch / "trace.json"], 3, 3000
        )

    def compare(self) -> Iterator[Figure]:
        """The heap is held to its target by a limit that the command would die of."""
        sides = two_runs(self.scratch, 32, 16_000_000)
        times = []
        for _ in range(3):
            start = time.perf_counter()
            for path in sides[0].iterdir():
                expected, actual = (numpy.load(side / path.name, mmap_mode="r") for side in sides)
                numpy.isclose(actual, expected, rtol=1e-3, atol=1e-3).all()
            times.append(1000 * (time.perf_counter() - start))
        yield Figure("NumPy's isclose, 2 GB a side", statistics.median(times), "ms")
        limit = ["prlimit", "--data=200000000"]
        yield from self.measure(
            "compare the same, within 200 MB of heap",
            ["compare", *sides],
            5,
            statistics.median(times) / 5,
            prefix=limit,
        )

    def diff(self) -> Iterator[Figure]:
        fused = generate.pair(self.scratch, 100_000)
        words: list[str | Path] = [
            "diff",
            self.scratch / "before.onnx",
            self.scratch / "after.onnx",
            "--json",
        ]
        yield from self.measure("diff 100,000 nameless ops", words, 5, 3000)
        summary = json.loads((self.scratch / "out").read_text())["summary"]
        if summary != [{"count": fused, "pattern": "Sigmoid + Mul → QuickGelu"}]:
            sys.exit(f"the diff is wrong: {fused} gates were fused, but it says {summary}")

    def passes(self) -> Iterator[Figure]:
        generate.stages(self.scratch, 125, 5000)
        size = sum(path.stat().st_size for path in self.scratch.iterdir()) / 1e9
        yield from self.measure(
            f"passes 125 × 5,000 ops, {size:.1f} GB", ["passes", self.scratch], 3, 10_000, 500
        )

    def proto_text(self) -> Iterator[Figure]:
        generate.stages(self.scratch, 1, 5000)
        flags = ["--benchmark_format=json", "--benchmark_repetitions=5"]
        report = subprocess.check_output(
            [self.build / "proto_text_bench", next(self.scratch.iterdir()), *flags]
        )
        for run in json.loads(report)["benchmarks"]:
            if run["name"].endswith("median"):
                yield Figure(f"protobuf text, {run['run_name']}", run["bytes_per_second"] / 1e6, "MB/s", 300)


def benchmarks(corpus: Path) -> dict[str, Callable[[Bench], Iterator[Figure]]]:
    return {
        "draw-llama12": partial(Bench.draw, path=corpus / "onnx/llama12_passes/0_exported.onnx", ms=60),
        "draw-llama48": partial(Bench.draw, path=corpus / "onnx/llama48.onnx", ms=300, mb=150),
        "draw-deeppot": partial(Bench.draw, path=corpus / "paddle/deeppot_dpa_v0_customop.json", ms=500),
        "draw-chain": Bench.chain,
        "stats": Bench.stats,
        "trace": Bench.trace,
        "compare": Bench.compare,
        "diff": Bench.diff,
        "passes": Bench.passes,
        "proto-text": Bench.proto_text,
    }


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    build, corpus, wanted = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or [""]
    chosen = [run for name, run in benchmarks(corpus).items() if any(part in name for part in wanted)]
    if not chosen:
        sys.exit(f"there is no such benchmark; the names are {', '.join(benchmarks(corpus))}")
    misses = 0
    for run in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            for figure in run(Bench(build, corpus, Path(scratch))):
                print(figure, flush=True)
                misses += not figure.is_met()
    sys.exit(misses > 0)


if __name__ == "__main__":
    main()
