"""irscope beside the tools that people use for the same job, on the same files in one run."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import generate
import models
import numpy
from harness import Bench, Figure

# The fields that generate.py writes, with GE's numbers.
GE_SCHEMA = """syntax = "proto3";
enum Kind { DT_UNDEFINED = 0; DT_FLOAT = 1; DT_FLOAT16 = 2; }
enum ListKind { VT_LIST_NONE = 0; VT_LIST_INT = 2; }
message List { repeated int64 i = 3; ListKind val_type = 20; }
message Attr { oneof value { List list = 1; bytes s = 2; int64 i = 3; bool b = 5; } }
message Shape { repeated int64 dim = 1; }
message Desc { Kind dtype = 2; Shape shape = 3; string layout = 4; map<string, Attr> attr = 5;
               string device_type = 14; int64 real_dim_cnt = 16; }
message Op { string name = 1; string type = 2; repeated string input = 5; map<string, Attr> attr = 10;
             bool has_out_attr = 20; repeated int64 output_i = 29;
             repeated Desc input_desc = 33; repeated Desc output_desc = 34; }
message Graph { string name = 1; repeated Op op = 6; }
message Model { repeated Graph graph = 7; }
"""


def race(what: str, peer: str, theirs: float, ours: float, target: float) -> Iterator[Figure]:
    yield Figure(f"{what}: {peer}", theirs, "ms")
    yield Figure("  irscope", ours, "ms")
    yield Figure("", theirs / ours, "× faster", target)


def graphs_for_dot(bench: Bench) -> Iterator[Path]:
    for family, blocks in zip(models.FAMILIES, (30, 12, 6, 10), strict=True):
        yield models.convolutional(bench.scratch / f"{family}.onnx", family, blocks)
    for layers in (2, 12, 35):
        yield models.decoder(bench.scratch / f"decoder{layers}.onnx", layers)
    for name in (
        "resnet50",
        "mobilenet_v2",
        "swin_t",
        "llama2_passes/0_exported",
    ):
        if (path := bench.corpus / f"onnx/{name}.onnx").exists():
            yield path


def dot(bench: Bench) -> Iterator[Figure]:
    """The scorer gives dot our boxes, and five minutes. Our time includes reading and writing."""
    scorer, geometry = bench.corpus / "../tools/score-layout", bench.scratch / "geometry.json"
    if not scorer.exists():
        print(f"skipped: there is no {scorer}")
        return
    areas, crossings = [], []
    for path in graphs_for_dot(bench):
        flags = ["--expand", "all", "--group", "none", "--edge-labels", "none"]
        cost = bench.ours(["draw", path, *flags, "-o", geometry], 9)
        boxes = sum(it["kind"] == "box" for it in json.loads(geometry.read_text())["nodes"])
        what = f"{path.parent.name if path.stem == '0_exported' else path.stem}, {boxes:,} boxes"
        done = subprocess.run([sys.executable, scorer, geometry, "--vs-dot"], capture_output=True, text=True)
        if "TimeoutExpired" in done.stderr:
            yield from race(what, "dot, stopped", 300_000, cost.ms, 1000)
            continue
        if done.returncode != 0:
            sys.exit(f"{what}: {done.stdout}{done.stderr}")
        ours, theirs = json.loads(done.stdout).values()
        yield from race(what, "dot", 1000 * theirs["seconds"], cost.ms, 1000 if boxes >= 1800 else 1)
        areas.append(ours["width"] * ours["height"] / (theirs["width"] * theirs["height"]))
        crossings.append((ours["crossings"] + 1) / (theirs["crossings"] + 1))
        yield Figure("  area", areas[-1], "of dot's")
        yield Figure(
            f"  crossings, {ours['crossings']:,} to {theirs['crossings']:,}", crossings[-1], "of dot's"
        )
    yield Figure("area, geometric mean", statistics.geometric_mean(areas), "of dot's", 1)
    yield Figure("crossings plus one, geometric mean", statistics.geometric_mean(crossings), "of dot's", 1)


def protoc(bench: Bench) -> Iterator[Figure]:
    generate.stages(bench.scratch, 1, 20_000)
    dump = next(bench.scratch.iterdir())
    (bench.scratch / "ge.proto").write_text(GE_SCHEMA)
    theirs = bench.cost_of(["protoc", "--encode=Model", "-I", bench.scratch, "ge.proto"], 3, dump)
    what = f"{dump.stat().st_size / 1e6:.0f} MB of GE's text"
    yield from race(what, "protoc --encode", theirs.ms, bench.ours(["info", dump], 5).ms, 1)


def onnx_tool(bench: Bench) -> Iterator[Figure]:
    path = models.decoder(bench.scratch / "decoder.onnx", 135)
    theirs = bench.cost_of([sys.executable, "-m", "onnx_tool", "-i", path], 3)
    yield from race("statistics of 7,000 ops", "onnx-tool", theirs.ms, bench.ours(["stats", path], 9).ms, 1)


def isclose(bench: Bench) -> Iterator[Figure]:
    """NumPy gets both cores. Our heap is held to its target by a limit that the command would die of."""
    sides = generate.two_runs(bench.scratch, 32, 16_000_000)

    def agrees(path: Path) -> bool:
        expected, actual = (numpy.load(side / path.name, mmap_mode="r") for side in sides)
        return bool(numpy.isclose(actual, expected, rtol=1e-3, atol=1e-3).all())

    times = []
    for _ in range(3):
        start = time.perf_counter()
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(agrees, sides[0].iterdir()))
        times.append(1000 * (time.perf_counter() - start))
    ours = bench.cost_of(["prlimit", "--data=200000000", bench.build / "irscope", "compare", *sides], 5)
    yield from race("2 GB a side", "NumPy's isclose", statistics.median(times), ours.ms, 5)
