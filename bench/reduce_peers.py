"""Counts the checks that `irscope reduce` and `polygraphy debug reduce` need for five planted faults.

Usage: reduce_peers.py MODEL IRSCOPE POLYGRAPHY, where MODEL is all-MiniLM-L6-v2 in ONNX. Each fault is a
wrong pass. As a check, this script applies that pass to a model, and fails if the outputs change.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy
import onnx
import onnxruntime

INPUTS = ("input_ids", "attention_mask", "token_type_ids")
FAULTS = {
    "axis": "/encoder/layer.0/attention/self/Softmax",
    "operator": "/encoder/layer.1/intermediate/intermediate_act_fn/Erf",
    "operands": "/encoder/layer.2/output/LayerNorm/Sub",
    "permutation": "/encoder/layer.4/attention/self/Transpose_3",
    "weight": "/encoder/layer.5/output/dense/MatMul",
}


def with_fault(model: onnx.ModelProto, fault: str) -> onnx.ModelProto:
    model = onnx.load_from_string(model.SerializeToString())
    for node in (node for node in model.graph.node if node.name == FAULTS[fault]):
        if fault == "axis":
            del node.attribute[:]
            node.attribute.append(onnx.helper.make_attribute("axis", 2))
        elif fault == "operator":
            node.op_type = "Softsign"
        elif fault == "operands":
            node.input.reverse()
        elif fault == "permutation":
            node.attribute[0].ints[:] = [0, 2, 3, 1]
        else:
            for weight in (one for one in model.graph.initializer if one.name == node.input[1]):
                weight.CopyFrom(
                    onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weight) * 2, weight.name)
                )
    return model


def outputs_of(model: onnx.ModelProto) -> list[numpy.ndarray]:
    options, random = onnxruntime.SessionOptions(), numpy.random.RandomState(0)
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    feed = {}
    for value in session.get_inputs():
        shape = [dim if isinstance(dim, int) else (16 if axis else 1) for axis, dim in enumerate(value.shape)]
        is_float = "float" in value.type
        feed[value.name] = random.rand(*shape).astype("float32") if is_float else numpy.ones(shape, "int64")
    return list(session.run(None, feed))


def fails(path: str, fault: str) -> bool:
    """A part that does not run even without the fault shows nothing."""
    with Path("checks").open("a") as count:
        count.write("x")
    model = onnx.load(path)
    try:
        right, wrong = outputs_of(model), outputs_of(with_fault(model, fault))
    except Exception:
        return False
    return any(
        a.shape != b.shape or not numpy.allclose(a, b, atol=1e-4, equal_nan=True)
        for a, b in zip(right, wrong, strict=True)
    )


def reduced_by(words: list[str], folder: Path) -> tuple[int, int]:
    """Returns the ops that are left and the checks. With `--vs`, the run that finds the root is one too."""
    (folder / "checks").write_text("")
    printed = subprocess.run(words, cwd=folder, check=True, capture_output=True).stdout
    checks = json.loads(printed)["runs"] + 1 if "--vs" in words else len((folder / "checks").read_text())
    return len(onnx.load(folder / "out.onnx").graph.node), checks


def main(model: str, irscope: str, polygraphy: str) -> None:
    ours = [irscope, "reduce", model, "-o", "out.onnx", "--json"]
    ours += ["--input-desc", ";".join(f"{name}:1,16" for name in INPUTS)]
    theirs = [polygraphy, "debug", "reduce", model, "-o", "out.onnx", "--mode", "bisect"]
    theirs += ["--model-input-shapes", *(f"{name}:[1,16]" for name in INPUTS)]
    script = [sys.executable, str(Path(__file__).absolute()), "--check"]
    print("fault: (ops, checks) of irscope --vs, irscope --check, and Polygraphy")
    for fault in FAULTS:
        with tempfile.TemporaryDirectory() as folder:
            onnx.save(with_fault(onnx.load(model), fault), Path(folder, "bad.onnx"))
            commands = (
                [*ours, "--vs", "bad.onnx"],
                [*ours, "--check", " ".join([*script, "{}", fault])],
                [*theirs, "--check", *script, "polygraphy_debug.onnx", fault],
            )
            print(f"{fault}:", *(reduced_by(words, Path(folder)) for words in commands), flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "--check":
        sys.exit(fails(*sys.argv[2:]))
    main(*(str(Path(word).absolute()) for word in sys.argv[1:]))
