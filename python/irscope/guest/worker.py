"""Serves requests about one runtime, each a line of JSON. Tensors are passed as folders of npy files."""

from __future__ import annotations

import importlib
import json
import os
import sys
import time
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable

if TYPE_CHECKING:
    from .runtime import Runtime, Tensors

BENCH_SECONDS = 0.1
BENCH_ROUNDS = 3  # In the first round, threads are starting, and the other runtime's may still spin.


def times_of(run: Callable[[], object], count: int) -> list[float]:
    times = []
    for _ in range(count):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return times


def median_time(run: Callable[[], object]) -> float:
    once = min(times_of(run, 3))
    times = sorted(times_of(run, max(5, min(2000, int(BENCH_SECONDS / max(once, 1e-7))))))
    return times[len(times) // 2]


class Worker:
    def __init__(self, name: str) -> None:
        self.adapter = importlib.import_module(f".on_{name}", __package__)
        self.arrays = importlib.import_module(".arrays", __package__)
        self.runtime: Runtime

    def version(self) -> str:
        return str(self.adapter.VERSION)

    def load(self, model: str, settings: dict[str, Any]) -> dict[str, Any]:
        from .runtime import Settings

        self.runtime = self.adapter.Model(Path(model), Settings(**settings))
        return {
            "inputs": self.runtime.inputs(),
            "files": [str(path) for path in self.runtime.files()],
            "can_expose": hasattr(self.runtime, "dump_exposed"),
            "can_isolate": getattr(self.runtime, "isolate", None) is not None,
        }

    def feed(self, folder: str) -> Tensors:
        tensors: Tensors = self.arrays.load(Path(folder))
        return tensors

    def run(self, inputs: str, outputs: str, warm_up: int, count: int) -> dict[str, Any]:
        run = self.runtime.prepare(self.feed(inputs))
        times_of(run, warm_up)
        times = times_of(run, count)
        results = self.runtime.outputs()
        return {
            "seconds": times,
            "outputs": list(results),
            "unsaved": self.arrays.save(results, Path(outputs)),
        }

    def describe_outputs(self, with_rms: bool) -> list[dict[str, Any]]:
        """Describes the outputs of the last run."""
        from .outputs import described_output

        return [described_output(name, value, with_rms) for name, value in self.runtime.outputs().items()]

    def gives_nan(self, inputs: str) -> bool:
        from .outputs import has_nan

        self.runtime.prepare(self.feed(inputs))()
        return has_nan(self.runtime.outputs())

    def profile(self, inputs: str, path: str, count: int) -> None:
        self.runtime.profile(self.feed(inputs), Path(path), count)

    def dump(self, inputs: str, folder: str, graph: str) -> str:
        Path(folder).mkdir(parents=True, exist_ok=True)
        return str(self.runtime.dump(self.feed(inputs), Path(folder), Path(graph)))

    def dump_exposed(self, inputs: str, folder: str, graph: str) -> str:
        """Dumps every value, with a graph that holds its weights, if the adapter's `dump` does not."""
        runtime: Any = self.runtime
        Path(folder).mkdir(parents=True, exist_ok=True)
        return str(runtime.dump_exposed(self.feed(inputs), Path(folder), Path(graph)))

    def passes(self) -> list[str]:
        if not hasattr(self.runtime, "passes"):
            raise ValueError("its passes cannot be switched off; record them with `irscope record --passes`")
        return list(self.runtime.passes())

    def isolate(self, inputs: str, result: str, given: list[str], folder: str) -> tuple[str, dict[str, str]]:
        runtime: Any = self.runtime
        model, tensors = runtime.isolate(self.feed(inputs), result, given, Path(folder))
        return str(model), tensors

    def replay(self, inputs: str, other: str, pairs: dict[str, str], graph: str, folder: str) -> list[str]:
        theirs = self.feed(other)
        given = {mine: theirs[name] for mine, name in pairs.items()}
        results, uncut = self.adapter.replay(Path(graph), self.feed(inputs), given)
        self.arrays.save(results, Path(folder))
        return list(uncut)

    def unpack(self, path: str, folder: str) -> Any:
        return self.adapter.unpack(Path(path), Path(folder))

    def time_operator(
        self, name: str, text: str, inputs: str, outputs: str, settings: dict[str, Any]
    ) -> float:
        from .runtime import Settings

        if not hasattr(self.adapter, "operator"):
            raise ValueError("this runtime takes no part in `irscope bench`")
        run, result = self.adapter.operator(name, text, self.feed(inputs), Settings(**settings))
        seconds = min(median_time(run) for _ in range(BENCH_ROUNDS))
        self.arrays.save({"y": result()}, Path(outputs))
        return seconds


def serve(name: str, descriptor: str) -> None:
    worker = None
    with os.fdopen(int(descriptor), "w") as replies:
        for line in sys.stdin:
            request = json.loads(line)
            try:
                worker = worker or Worker(name)
                reply = {"result": getattr(worker, request.pop("do"))(**request)}
            except ImportError as error:
                reply = {"missing": str(error)}
            except Exception as error:
                reply = {"error": str(error).strip() or repr(error), "traceback": traceback.format_exc()}
            print(json.dumps(reply), file=replies, flush=True)
