"""Holds irscope's shape inference against the node tests of the onnx package.

Each test's model loses its declared output types, and the shapes that irscope infers are compared with those
of the expected outputs. A shape that depends on an operand's contents cannot follow from shapes alone, so
each model is tried twice: as it is, and with its small inputs as initializers, which is how exporters write
such operands.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases

LEAST_SHARE = 0.8
SMALL = 64


def as_tensor(value: object, name: str) -> onnx.TensorProto | None:
    if isinstance(value, onnx.TensorProto):
        tensor = onnx.TensorProto()
        tensor.CopyFrom(value)
        tensor.name = name
        return tensor
    return (
        onnx.numpy_helper.from_array(np.asarray(value), name)
        if isinstance(value, np.ndarray | np.generic)
        else None
    )


def without_answers(model: onnx.ModelProto, inputs: list[object]) -> onnx.ModelProto:
    bare = onnx.ModelProto()
    bare.CopyFrom(model)
    del bare.graph.value_info[:]
    for output in bare.graph.output:
        output.ClearField("type")
    for declared, value in zip(bare.graph.input, inputs, strict=False):
        tensor = as_tensor(value, declared.name)
        if tensor is not None and np.prod(tensor.dims) <= SMALL:
            bare.graph.initializer.append(tensor)
    return bare


def verdict(found: dict[str, Any], expected: onnx.TensorProto | None) -> str:
    """One of "right", "unknown" and "wrong"."""
    dims = found["dims"]
    if expected is None:  # A sequence or an optional.
        return "unknown"
    dtype = (
        "string"
        if expected.data_type == onnx.TensorProto.STRING
        else np.dtype(onnx.helper.tensor_dtype_to_np_dtype(expected.data_type)).name
    )
    if found["dtype"] not in ("", dtype):
        return "wrong"
    if dims is None:
        return "unknown"
    if len(dims) != len(expected.dims) or any(
        isinstance(a, int) and a != b for a, b in zip(dims, expected.dims, strict=True)
    ):
        return "wrong"
    return "right" if dims == list(expected.dims) else "unknown"


def judge(irscope: str, path: Path, outputs: list[object]) -> tuple[str, str]:
    done = subprocess.run([irscope, "stats", str(path), "--json"], capture_output=True, text=True, check=True)
    answer = json.loads(done.stdout)
    verdicts = [
        verdict(found, as_tensor(value, "")) for found, value in zip(answer["outputs"], outputs, strict=True)
    ]
    worst = (
        "wrong"
        if "wrong" in verdicts or answer["misfits"]
        else "unknown"
        if "unknown" in verdicts
        else "right"
    )
    return worst, f"{answer['outputs']} {answer['misfits']}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("irscope")
    parser.add_argument("--unknown", action="store_true", help="list the tests whose shapes stay unknown")
    args = parser.parse_args()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = [
            (it.name, it.model, *it.data_sets[0]) for it in collect_testcases() if it.model and it.data_sets
        ]
    failed = False
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        for title, embeds in (("as they are", False), ("with small inputs as initializers", True)):
            jobs = []
            for name, model, inputs, outputs in cases:
                path = Path(folder, name + ".onnx")
                path.write_bytes(without_answers(model, list(inputs) if embeds else []).SerializeToString())
                jobs.append((name, pool.submit(judge, args.irscope, path, list(outputs))))
            counts = Counter(job.result()[0] for _, job in jobs)
            for name, job in jobs:
                if job.result()[0] == "wrong" or (args.unknown and embeds and job.result()[0] == "unknown"):
                    print(name, *job.result())
            share = counts["right"] / len(cases)
            print(
                f"onnx {onnx.__version__}, {len(cases)} node tests {title}: {share:.1%} inferred, "
                f"{counts['wrong']} wrong"
            )
            failed |= counts["wrong"] > 0 or (embeds and share < LEAST_SHARE)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
