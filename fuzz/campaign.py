"""Runs the fuzzer on each parser: campaign.py IRSCOPE FUZZER FOLDER [--seconds N] [TARGET ...]

The seeds are the fixtures and examples. FOLDER keeps each target's corpus and log, and any input that failed.
"""

import argparse
import gzip
import json
import os
import re
import resource
import subprocess
import sys
import tarfile
import zipfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LARGEST_SEED = 24_000
WRITTEN_SEEDS = {
    "query": [b"type:abs > * > add", b're:^a attr:axis=1 dtype:float32 shape:2x? scope:a/b "x"', b"x=1x16"],
    "log": [
        b"[rank0]:func.func @f() {\n[rank1]: func.func @g() {\n[rank0]:  return\n[rank0]:}\n[rank1]: }\n",
        b'V0101 00:00:00.000000 1 a.py:1] {"dynamo_output_graph": {}, "frame_id": 0, "has_payload": "0"}\n'
        b"\tclass GraphModule(torch.nn.Module):\n\t    def forward(self, x):\n\t        return (x,)\n",
    ],
    "breaks": [
        b"Graph break in user code at a.py:1\nGraph Break Reason: x\n  Explanation: y\n"
        b"Recompiling function f in a.py:2\n by\n - z\n",
        b'{"str": ["a.py", 0]}\n{"artifact": {"name": "recompile_reasons"}}\n\tz\n'
        b'{"dynamo_start": {"stack": [{"line": 1, "filename": 0}]}, "frame_id": 0}\n',
    ],
    "tensorrt": [
        b'{"Layers": [{"Name": "a + PWN(b)", "LayerType": "CaskConvolution", "Kernel": [3], "Metadata": "", '
        b'"Inputs": [{"Name": "x", "Dimensions": [1, 2, 3], "Format/Datatype": "FP16"}], '
        b'"Weights": {"Count": 4}, '
        b'"Outputs": [{"Name": "y", "Dimensions": [1, 2, 3]}]}], "Bindings": ["x", "y"]}'
    ],
    "rules": [b'expect = ["type:Add == 2"]\n[limits]\nmacs = "2G"\n[allow]\nkernels = "5%"\ncasts = 2\n'],
    "losses": [
        b'{"keep": [], "rows": [{"name": "a", "effect": "inf"}], "steps": [{"error": 1}, {"error": 0}]}'
    ],
    "profile": [b'[{"count": 2}, {"name": "a + b", "timeMs": 1, "averageMs": 0.5}]'],
    "memory": [
        b'<svg><rect tag:type="opr" tag:id="0" tag:name="a"/><rect tag:type="chunk" tag:time="[0,1)" '
        b'tag:addr="[0,8)" tag:owner_var_name="v"/></svg>',
        b'<svg><rect tag:type="tensor" tag:address="0x10" tag:size="1KB 2B " tag:produced="3us " '
        b'tag:erased="1ms 5ns "/></svg>',
    ],
}


def targets_of(irscope: str, path: Path) -> list[str]:
    def ask(*words: str | Path) -> bytes:
        done = subprocess.run([irscope, *words, "--json"], capture_output=True, check=False)
        return done.stdout if done.returncode < 2 else b""

    if answer := ask("info", path):
        return [json.loads(answer)["format"]] + (["profile"] if ask("profile", path) else [])
    tries: dict[str, list[str | Path]] = {
        "profile": ["profile", path],
        "memory": ["memory", path],
        "report": ["compare", path],
        "tensors": ["compare", path, path],
    }
    return [target for target, words in tries.items() if ask(*words)][:1]


def gather_seeds(irscope: str) -> dict[str, list[bytes]]:
    seeds = defaultdict(list, WRITTEN_SEEDS)
    for path in sorted([*ROOT.glob("fixtures/**/*"), *ROOT.glob("examples/**/*")]):
        for target in targets_of(irscope, path) if path.is_file() else []:
            content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            seeds["tvm-json" if b'"root' in content[:20] else target].append(content[:LARGEST_SEED])
    seeds["baseline"].append((ROOT / "fixtures/cases/baseline-1.json").read_bytes())
    with zipfile.ZipFile(ROOT / "fixtures/torch/kernels/model.pt2") as exported:
        seeds["pt2"] += [exported.read(name) for name in exported.namelist() if name.endswith("model.json")]
    with tarfile.open(ROOT / "fixtures/torch/kernels/debug.tar.xz") as debug:
        for member in debug:
            if member.name.endswith("output_code.py") and (file := debug.extractfile(member)):
                seeds["fx"].append(re.sub(rb"(?m)^ {12}.*\n|^.*assert_.*\n", b"", file.read())[:LARGEST_SEED])
    return seeds


def fuzz(fuzzer: Path, folder: Path, seconds: int, target: str) -> str:
    """Counts processor time, so a busy machine makes it slower and no shallower. Returns what went wrong."""
    flags = [f"-max_len={LARGEST_SEED}", "-timeout=60", "-rss_limit_mb=4000", "-malloc_limit_mb=1500"]
    environment = {**os.environ, "IRSCOPE_FUZZ_TARGET": target, "ASAN_OPTIONS": "detect_leaks=0"}
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    runs = 0
    while (spent := sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start) < seconds:
        words = [str(fuzzer), *flags, f"-max_total_time={int(seconds - spent) + 5}", "corpus"]
        done = subprocess.run(words, cwd=folder / target, env=environment, capture_output=True, check=False)
        (folder / target / "log").write_bytes(done.stderr)
        if done.returncode != 0:
            print(f"{target}: FAILED after {spent:.0f} s; see {folder / target / 'log'}", flush=True)
            return target
        runs += sum(map(int, re.findall(rb"^Done (\d+) runs", done.stderr, re.M)))
    print(f"{target}: {runs:,} inputs in {spent:.0f} s", flush=True)
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("irscope")
    parser.add_argument("fuzzer", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--seconds", type=int, default=300, help="of processor time for each target")
    args = parser.parse_intermixed_args()
    seeds = gather_seeds(args.irscope)
    if unknown := set(args.targets) - seeds.keys():
        sys.exit(f"there is no target {', '.join(unknown)}; there are {', '.join(sorted(seeds))}")
    for target, contents in seeds.items():
        (args.folder / target / "corpus").mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(contents):
            (args.folder / target / "corpus" / f"seed-{number}").write_bytes(content)
    with ProcessPoolExecutor() as pool:
        run = partial(fuzz, args.fuzzer.resolve(), args.folder, args.seconds)
        return int(any(list(pool.map(run, args.targets or sorted(seeds)))))


if __name__ == "__main__":
    sys.exit(main())
