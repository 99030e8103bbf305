"""Measures irscope against its targets and its peers: run.py BUILD_FOLDER CORPUS_FOLDER [NAME ...]

Each figure is of the whole process with its input in the page cache: the median wall time of several runs,
and the largest resident set. A benchmark runs if its name contains one of the NAMEs.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import logs
import peers
import planted
import python_loop
import scaling
import shapes
import tasks
from harness import Bench, Figure


def benchmarks(corpus: Path) -> dict[str, Callable[[Bench], Iterator[Figure]]]:
    return {
        "start": tasks.start,
        "draw-llama12": partial(tasks.draw, path=corpus / "onnx/llama12_passes/0_exported.onnx", ms=60),
        "draw-llama48": partial(tasks.draw, path=corpus / "onnx/llama48.onnx", ms=300, mb=150),
        "draw-deeppot": partial(tasks.draw, path=corpus / "paddle/deeppot_dpa_v0_customop.json", ms=500),
        "draw-chain": tasks.chain,
        "million": tasks.million,
        "stats": tasks.stats,
        "trace": tasks.trace,
        "diff": tasks.diff,
        "passes": tasks.passes,
        "proto-text": tasks.proto_text,
        "python-loop": python_loop.over_stages,
        "readers": logs.readers,
        "logs-repeated": logs.repeated_stages,
        "logs-functions": logs.function_passes,
        "logs-gigabyte": logs.gigabyte,
        **{f"scaling-{name}": partial(scaling.of_shape, name=name) for name in shapes.SHAPES},
        "scaling-dumps": scaling.of_dumps,
        "planted": planted.faults,
        "peers-dot": peers.dot,
        "peers-protoc": peers.protoc,
        "peers-onnx-tool": peers.onnx_tool,
        "peers-numpy": peers.isclose,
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
