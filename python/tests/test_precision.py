"""The judges are ONNX Runtime's own quantiser, its converter to float16 and its debugger of QDQ."""

import json
from pathlib import Path

import numpy
import onnx
import onnxruntime
import pytest
from conftest import irscope_does, irscope_says
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization
from onnxruntime.quantization import qdq_loss_debug
from onnxruntime.transformers.float16 import convert_float_to_float16

WIDTH = 32
SAMPLES = [{"x": numpy.random.RandomState(seed).randn(16, WIDTH).astype("float32")} for seed in (1, 2)]
DATA = ["--data", "0.npz", "1.npz"]


def layers(outlier=None, gain=1.0):
    """Five layers of MatMul, Add and Relu. One weight of `outlier` is huge, and meets only zeros."""
    dice, nodes, weights, value = numpy.random.RandomState(0), [], {}, "x"
    for index in range(5):
        weight, bias = dice.randn(WIDTH, WIDTH) / 4, dice.randn(WIDTH) / 4
        bias[0] = -100
        if index == outlier:
            weight[0, 1] = 40
        scale = {2: gain, 3: 1 / gain}.get(index, 1)
        weights |= {f"w{index}": weight * scale, f"b{index}": bias * max(scale, 1)}
        weights[f"w{index}"][:, 0], weights[f"b{index}"][0] = 0, -1
        nodes += [
            helper.make_node("MatMul", [value, f"w{index}"], [f"m{index}"], f"dense{index}"),
            helper.make_node("Add", [f"m{index}", f"b{index}"], [f"a{index}"], f"bias{index}"),
            helper.make_node("Relu", [f"a{index}"], [value := f"r{index}"], f"relu{index}"),
        ]
    ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", WIDTH])] for name in ("x", value)]
    stored = [numpy_helper.from_array(array.astype("float32"), name) for name, array in weights.items()]
    graph = helper.make_graph(nodes, "net", *ends, stored)
    onnx.save(
        helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)]), "float.onnx"
    )
    for index, sample in enumerate(SAMPLES):
        numpy.savez(f"{index}.npz", **sample)


class Reader(quantization.CalibrationDataReader):
    def __init__(self):
        self.left = iter(SAMPLES)

    def get_next(self):
        return next(self.left, None)


def quantise(how, exclude=(), target="low.onnx", weights="QUInt8"):
    if how == "dynamic":
        quantization.quantize_dynamic(
            "float.onnx", target, weight_type=quantization.QuantType.QUInt8, nodes_to_exclude=list(exclude)
        )
    else:
        kinds = {
            "activation_type": quantization.QuantType.QUInt8,
            "weight_type": quantization.QuantType[weights],
        }
        form = getattr(quantization.QuantFormat, how)
        quantization.quantize_static(
            "float.onnx", target, Reader(), form, nodes_to_exclude=list(exclude), **kinds
        )


def error_of(model):
    right, actual = (
        numpy.array([onnxruntime.InferenceSession(path).run(None, sample)[0] for sample in SAMPLES])
        for path in ("float.onnx", model)
    )
    return numpy.linalg.norm(actual - right) / numpy.linalg.norm(right)


@pytest.mark.parametrize("how", ["dynamic", "QDQ", "QOperator"])
def test_the_layer_with_an_outlier_is_blamed_and_kept(how):
    layers(outlier=3)
    quantise(how)
    target = error_of("low.onnx") / 2
    report = irscope_says(
        "precision",
        "float.onnx",
        "low.onnx",
        *DATA,
        "--target",
        target,
        "-o",
        "mixed.onnx",
        "--plot",
        "p.svg",
    )
    assert report["error"] == pytest.approx(error_of("low.onnx"), rel=1e-3)
    assert [report["rows"][0][key] for key in ("name", "type", "cause")] == ["dense3", "MatMul", "weights"]
    assert report["keep"] == report["nodes_to_exclude"] == ["dense3"]
    onnx.checker.check_model("mixed.onnx", full_check=True)
    assert report["error_after"] == pytest.approx(error_of("mixed.onnx"), rel=1e-3)
    quantise(how, report["nodes_to_exclude"], "theirs.onnx")
    assert report["error_after"] == pytest.approx(error_of("theirs.onnx"), rel=0.1)
    plot = Path("p.svg").read_text()
    assert "share of the work in float" in plot
    assert plot.count("%</text>") > 3
    assert 'class="mark"' in plot


def test_ratios_equal_those_of_the_runtimes_debugger_also_from_dumps():
    layers()
    quantise("QDQ", weights="QInt8")  # The debugger misreads unsigned weights.
    rows = {row["tensor"]: row for row in irscope_says("precision", "float.onnx", "low.onnx", *DATA)["rows"]}
    values = []
    for name in ("low", "float"):
        qdq_loss_debug.modify_model_output_intermediate_tensors(f"{name}.onnx", f"{name}-all.onnx")
        values.append(qdq_loss_debug.collect_activations(f"{name}-all.onnx", Reader()))
    theirs = qdq_loss_debug.compute_activation_error(qdq_loss_debug.create_activation_matching(*values))
    shared = [name for name in theirs if name in rows and "xmodel_err" in theirs[name]]
    assert len(shared) >= 9
    assert [rows[name]["built_up_db"] for name in shared] == pytest.approx(
        [theirs[name]["xmodel_err"] for name in shared], abs=0.1
    )
    weights = qdq_loss_debug.compute_weight_error(
        qdq_loss_debug.create_weight_matching("float.onnx", "low.onnx")
    )
    assert [rows[f"m{index}"]["stored_weight_db"] for index in range(5)] == pytest.approx(
        [weights[f"w{index}"] for index in range(5)], abs=0.1
    )

    for name in ("float", "low"):
        irscope_does("run", f"{name}.onnx", "-O0", "--data", "0.npz", "--dump-tensors", name)
    dumped = irscope_says("precision", "float.onnx", "low.onnx", "--tensors", "float", "low")["rows"]
    assert {row["effect"] for row in dumped} == {None}
    assert [row["built_up_db"] for row in dumped] == pytest.approx(
        [rows[row["tensor"]]["built_up_db"] for row in dumped], abs=1
    )


@pytest.mark.parametrize("keeps_ends", [True, False])
def test_float16_blames_no_layer_unless_one_overflows(keeps_ends):
    for gain in (1, 3e4):
        layers(gain=gain)
        onnx.save(
            convert_float_to_float16(onnx.load("float.onnx"), keep_io_types=keeps_ends, max_finite_val=6e4),
            "low.onnx",
        )
        report = irscope_says("precision", "float.onnx", "low.onnx", *DATA)
        blamed = [(row["name"], row["cause"]) for row in report["rows"] if row["cause"]]
        assert len(report["rows"]) == 15
        assert blamed[:1] == [("dense2", "overflow")] * (gain > 1)
        assert (float(report["error"]) < 0.005) == (gain == 1)
    report = irscope_says("precision", "float.onnx", "low.onnx", *DATA, "--target", 0.01, "-o", "mixed.onnx")
    assert set(report["node_block_list"]) == {"dense2", "bias2", "relu2", "dense3"}
    assert error_of("mixed.onnx") < 0.01


def test_bfloat16_is_measured_although_the_runtime_lacks_it():
    layers()
    model = onnx.load("float.onnx")
    for weight in model.graph.initializer:
        narrow = numpy_helper.to_array(weight).astype(helper.tensor_dtype_to_np_dtype(TensorProto.BFLOAT16))
        weight.CopyFrom(numpy_helper.from_array(narrow, weight.name))
    for value in (*model.graph.input, *model.graph.output):
        value.type.tensor_type.elem_type = TensorProto.BFLOAT16
    onnx.save(model, "low.onnx")
    report = irscope_says("precision", "float.onnx", "low.onnx", *DATA)
    assert 0.002 < report["error"] < 0.02
    # Eight bits of precision give a tensor about 55 dB.
    assert all(45 < row["sqnr_db"] < 60 and not row["cause"] for row in report["rows"])


def test_weights_of_four_bits_are_all_of_a_layers_noise_also_without_names():
    layers()
    model = onnx.load("float.onnx")
    node, weight = model.graph.node[3], model.graph.initializer[2]
    floats = numpy_helper.to_array(weight).T
    scales = abs(floats).max(1, keepdims=True) / 7 + 1e-9
    steps = (numpy.round(floats / scales) + 8).astype("uint8")
    weight.CopyFrom(
        numpy_helper.from_array((steps[:, ::2] | steps[:, 1::2] << 4).reshape(WIDTH, 1, -1), weight.name)
    )
    model.graph.initializer.append(numpy_helper.from_array(scales.ravel().astype("float32"), "s"))
    node.CopyFrom(
        helper.make_node(
            "MatMulNBits",
            [*node.input, "s"],
            node.output,
            domain="com.microsoft",
            K=WIDTH,
            N=WIDTH,
            bits=4,
            block_size=32,
        )
    )
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    for other in model.graph.node:
        other.name = ""
        for values in (other.input, other.output):
            values[:] = [
                f"t{sum(map(ord, name))}{name[1]}" if name[0] in "mar" and name != "r4" else name
                for name in values
            ]
    onnx.save(model, "low.onnx")
    (row,) = irscope_says("precision", "float.onnx", "low.onnx", *DATA)["rows"]
    assert (row["name"], row["weights_db"], row["activations_db"]) == ("dense1", row["sqnr_db"], None)


def test_a_saved_report_colours_the_graph_and_a_missed_target_fails():
    layers(outlier=3)
    quantise("dynamic")
    report = irscope_says("precision", "float.onnx", "low.onnx", *DATA, "--target", 0, "--keep", 2, status=1)
    assert len(report["keep"]) == 2
    Path("report.json").write_text(json.dumps(report))
    assert irscope_says("losses", "report.json", "--top", 1)["rows"][0]["name"] == "dense3"
    irscope_does("draw", "float.onnx", "--losses", "report.json", "--expand", "all", "-o", "p.svg")
    assert "effect: " in Path("p.svg").read_text()
    assert (
        "this is the input"
        in irscope_does("precision", "float.onnx", "low.onnx", "--keep", 1, "-o", "low.onnx", status=2).stderr
    )


@pytest.mark.parametrize("form", ["QDQ", "QOperator"])
def test_the_loss_of_a_product_is_not_charged_to_the_float_op_after_it(form):
    layers()
    quantization.quantize_static(
        "float.onnx", "low.onnx", Reader(), quantization.QuantFormat[form], ["MatMul"]
    )
    rows = irscope_says("precision", "float.onnx", "low.onnx", *DATA)["rows"]
    assert sorted(row["name"] for row in rows) == [f"dense{index}" for index in range(5)]
