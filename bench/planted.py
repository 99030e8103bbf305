"""Spoils each op of a model in turn, on ONNX Runtime, and counts how often `compare` blames it alone."""

import json
from collections.abc import Iterator
from pathlib import Path

import models
import numpy
import onnx
import onnxruntime
from harness import Bench, Figure
from onnx import helper, numpy_helper


def spoiled(model: onnx.ModelProto, place: int, factor: float) -> onnx.ModelProto:
    """That op's result is multiplied by the factor."""
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    result = copy.graph.node[place].output[0]
    copy.graph.node[place].output[0] = "sound"
    copy.graph.initializer.append(numpy_helper.from_array(numpy.array(factor, "float32"), "factor"))
    copy.graph.node.insert(place + 1, helper.make_node("Mul", ["sound", "factor"], [result]))
    return copy


def dump(model: onnx.ModelProto, path: Path) -> Path:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    x = numpy.random.default_rng(0).standard_normal(session.get_inputs()[0].shape, numpy.float32)
    numpy.savez(
        path, **dict(zip([it.name for it in model.graph.output], session.run(None, {"x": x}), strict=True))
    )
    return path


def faults(bench: Bench) -> Iterator[Figure]:
    paths = [models.decoder(bench.scratch / "decoder.onnx", 2)]
    paths += [models.convolutional(bench.scratch / f"{it}.onnx", it, 4) for it in models.FAMILIES]
    for path in paths:
        model = onnx.load(path)
        model.graph.output.extend(onnx.ValueInfoProto(name=it.output[0]) for it in model.graph.node[:-1])
        expected = dump(model, bench.scratch / "expected.npz")
        for what, factor in (("scaled by 1.5", 1.5), ("made NaN", numpy.nan)):
            wrong = 0
            for place, node in enumerate(model.graph.node):
                actual = dump(spoiled(model, place, factor), bench.scratch / "actual.npz")
                bench.ours(["compare", expected, actual, "--graph", path, "--json"], 1)
                roots = json.loads((bench.scratch / "out").read_text())["roots"]
                wrong += [root["name"] for root in roots] != [node.name]
            yield Figure(f"{path.stem}, each of {len(model.graph.node)} ops {what}", wrong, "wrong", 0)
