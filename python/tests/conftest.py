"""These tests run against the installed package, and the program that came with it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy
import onnx
import onnx.parser
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("IRSCOPE", str(Path(sys.executable).with_name("irscope")))

NET = """
<ir_version: 8, opset_import: ["": 17]>
net (float[batch,3,8,8] x) => (float[batch,5] y) {
  [conv] c = Conv <pads = [1,1,1,1]> (x, w)
  [relu] r = Relu(c)
  [gate] g = Sigmoid(r)
  [gated] m = Mul(r, g)
  [pool] p = GlobalAveragePool(m)
  [flat] f = Flatten(p)
  [dense] d = MatMul(f, v)
  [squash] y = Tanh(d)
}
"""


def net(*swaps):
    """With each (name, type), the op of that name is of that type."""
    model = onnx.parser.parse_model(NET)
    dice = numpy.random.RandomState(1)
    for name, shape in (("w", (4, 3, 3, 3)), ("v", (4, 5))):
        model.graph.initializer.append(
            onnx.numpy_helper.from_array(dice.randn(*shape).astype("float32") / 3, name)
        )
    for node in model.graph.node:
        node.op_type = dict(swaps).get(node.name, node.op_type)
    return model


def irscope_does(*words, status=0):
    done = subprocess.run([PROGRAM, *map(str, words)], capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def irscope_says(*words, status=0):
    return json.loads(irscope_does(*words, "--json", status=status).stdout)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(net(), "net.onnx")
