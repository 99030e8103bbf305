"""Holds `irscope precision` against a greedy search that requantises for every candidate.

Usage: precision.py IRSCOPE FOLDER

FOLDER has float.onnx, and its samples as 0.npz, 1.npz and so on. The static forms are calibrated on those.
"""

import argparse
import json
import logging
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy
import onnx
import onnxruntime
from onnxruntime import quantization

PRODUCTS = ["MatMul", "Gemm", "Conv"]


class Reader(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, samples: list[dict[str, Any]]) -> None:
        self.left = iter(samples)

    def get_next(self) -> dict[str, Any] | None:
        return next(self.left, None)


class Quantiser:
    def __init__(self, folder: Path, form: str) -> None:
        self.model, self.form, self.low = folder / "float.onnx", form, folder / f"{form}.onnx"
        self.files = sorted(folder.glob("*.npz"))
        self.samples = [dict(numpy.load(path)) for path in self.files]
        self.right = self.outputs_of(self.model)
        self.types = PRODUCTS + ["Gather"] * (form == "dynamic")

    def outputs_of(self, model: Path) -> Any:
        session = onnxruntime.InferenceSession(model)
        return numpy.concatenate([session.run(None, sample)[0].ravel() for sample in self.samples])

    def error_without(self, excluded: list[str]) -> float:
        common = {
            "nodes_to_exclude": excluded,
            "op_types_to_quantize": list(self.types),
            "weight_type": quantization.QuantType.QUInt8,
        }
        if self.form == "dynamic":
            quantization.quantize_dynamic(self.model, self.low, **common)
        else:
            quantization.quantize_static(
                self.model,
                self.low,
                Reader(self.samples),
                activation_type=quantization.QuantType.QUInt8,
                **common,
            )
        return float(
            numpy.linalg.norm(self.outputs_of(self.low) - self.right) / numpy.linalg.norm(self.right)
        )

    def greedy(self, count: int) -> float:
        """The candidates are the ops of the quantised types that have a weight, or are products."""
        graph = onnx.load(self.model).graph
        weights = {weight.name for weight in graph.initializer}
        names = [
            node.name
            for node in graph.node
            if node.op_type in PRODUCTS or (node.op_type in self.types and node.input[0] in weights)
        ]
        kept: list[str] = []
        for _ in range(count):
            error, name = min(
                (self.error_without([*kept, name, f"{name}_MatMul"]), name)
                for name in names
                if name not in kept
            )
            kept += [name, f"{name}_MatMul"]
        return error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("irscope")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--keep", type=int, default=3)
    parser.add_argument("--forms", nargs="+", default=["dynamic", "qdq"])
    parser.add_argument("--no-greedy", action="store_true")
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    for form in args.forms:
        quantiser = Quantiser(args.folder, form)
        before = quantiser.error_without([])
        start = time.perf_counter()
        words = [
            args.irscope,
            "precision",
            quantiser.model,
            quantiser.low,
            "--data",
            *quantiser.files,
            "--keep",
            str(args.keep),
            "--json",
        ]
        report = json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)
        line = f"{form}: error {before:.4f}; irscope {time.perf_counter() - start:.1f} s, "
        line += f"its list requantised {quantiser.error_without(report['nodes_to_exclude']):.4f}"
        line += f" (it said {report['error_after']:.4f})"
        if not args.no_greedy:
            start = time.perf_counter()
            line += f"; greedy {quantiser.greedy(args.keep):.4f} in {time.perf_counter() - start:.0f} s"
        print(line, report["keep"], flush=True)


if __name__ == "__main__":
    main()
