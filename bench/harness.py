"""Runs a command and holds its figures against their targets."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

Words = Sequence[str | Path]


@dataclass
class Figure:
    what: str
    value: float
    unit: str
    target: float | None = None

    def is_met(self) -> bool:
        more_is_better = self.unit in ("MB/s", "× faster")
        return self.target is None or (
            self.value >= self.target if more_is_better else self.value <= self.target
        )

    def __str__(self) -> str:
        target = (
            "" if self.target is None else f"target {self.target:>6,.0f}{'' if self.is_met() else '  MISSED'}"
        )
        return f"{self.what:<52}{self.value:>9,.{2 if self.value < 20 else 0}f} {self.unit:<9} {target}"


@dataclass
class Cost:
    ms: float
    mb: float


@dataclass
class Bench:
    build: Path
    corpus: Path
    scratch: Path

    def cost_of(self, command: Words, runs: int, stdin: Path = Path("/dev/null")) -> Cost:
        """Leaves the command's output in `scratch`. GNU time gives the memory, without this process's own."""
        times, peaks = [], []
        for _ in range(runs):
            with (self.scratch / "out").open("w") as out, stdin.open() as source:
                start = time.perf_counter()
                words = ["time", "-qf%M", "-o", self.scratch / "peak", *command]
                done = subprocess.run(
                    list(map(str, words)), stdin=source, stdout=out, stderr=subprocess.PIPE, text=True
                )
                times.append(1000 * (time.perf_counter() - start))
            # Only irscope means "they differ" by 1.
            if done.returncode not in ((0, 1) if self.build / "irscope" in command else (0,)):
                sys.exit(f"{' '.join(map(str, command))}: {done.stderr}")
            peaks.append(int((self.scratch / "peak").read_text()) * 1024 / 1e6)
        return Cost(statistics.median(times), max(peaks))

    def ours(self, words: Words, runs: int) -> Cost:
        return self.cost_of([self.build / "irscope", *words], runs)

    def measure(
        self, what: str, words: Words, runs: int, ms: float, mb: float | None = None
    ) -> Iterator[Figure]:
        cost = self.ours(words, runs)
        yield Figure(what, cost.ms, "ms", ms)
        yield Figure("", cost.mb, "MB", mb)
