"""Writes a reduced failure as a packed case, with a script that shows it without irscope."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx

from ..guest import arrays
from .case import DEFAULT_MAXERR, Case, write_case
from .trials import Runner

SCRIPT = '''"""Runs the case beside this file on ONNX Runtime, and fails if an output is not as expected."""

import io
import zipfile
from pathlib import Path
from urllib.parse import unquote

import numpy
import onnxruntime

case = zipfile.ZipFile(Path(__file__).with_suffix(""))


def tensors(folder):
    members = [name for name in case.namelist() if name.startswith(folder)]
    return {unquote(name[len(folder) : -4]): numpy.load(io.BytesIO(case.read(name))) for name in members}


options = onnxruntime.SessionOptions()
options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.LEVEL
session = onnxruntime.InferenceSession(case.read("model/model.onnx"), options)
for name, expected in tensors("0/outputs/").items():
    (actual,) = session.run([name], tensors("0/inputs/"))
    scale = min(1, abs(expected * 1.0).max())
    numpy.testing.assert_allclose(actual, expected, rtol=MAXERR, atol=MAXERR * scale, err_msg=name)
'''
LEVELS = ("ORT_DISABLE_ALL", "ORT_ENABLE_BASIC", "ORT_ENABLE_EXTENDED", "ORT_ENABLE_ALL")


@dataclass
class Reproducer:
    model: Any
    inputs: arrays.Tensors
    expected: arrays.Tensors


def script_beside(case: Path) -> Path:
    return case.with_name(case.name + ".py")


def write_reproducer(found: Reproducer, target: Path, runner: Runner, maxerr: float | None) -> None:
    """A name that ends in .onnx gets the model alone. `runner` is the runtime that the case is to run on."""
    if target.suffix == ".onnx":
        onnx.save(found.model, target)
        return
    level, limit = runner.settings["level"], DEFAULT_MAXERR if maxerr is None else maxerr
    with tempfile.TemporaryDirectory(prefix="irscope-") as name:
        folder = Path(name)
        onnx.save(found.model, folder / "model.onnx")
        arrays.save(found.inputs, folder / "0/inputs")
        arrays.save(found.expected, folder / "0/outputs")
        members = {"model/model.onnx": folder / "model.onnx"}
        members |= {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*.npy"))}
        case = Case(
            "model/model.onnx",
            runner.name,
            runner.runtime.version,
            1,
            limit,
            level,
            runner.settings["options"],
        )
        write_case(case, members, target)
    if runner.name == "onnxruntime":
        script = SCRIPT.replace("LEVEL", LEVELS[3 if level is None else level])
        script_beside(target).write_text(script.replace("MAXERR", json.dumps(limit)), encoding="utf-8")
