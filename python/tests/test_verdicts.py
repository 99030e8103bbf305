"""`run --vs` and packed cases pass nothing that differs, and fail nothing that is sound."""

import zipfile
from pathlib import Path

import irscope
import numpy
import onnx
import onnx.parser
import pytest
from conftest import irscope_does, irscope_says
from irscope.guest import arrays


def save(path, signature, body, **weights):
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": 17, "ai.onnx.ml": 3]> g {signature} {{ {body} }}'
    )
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(value, name) for name, value in weights.items()
    )
    onnx.save(model, path)


def versus(status, *flags):
    return irscope_says("run", "a.onnx", "--vs", "b.onnx", "--iter", 1, *flags, status=status)["vs"]


def test_indices_cover_the_table():
    table = numpy.random.RandomState(0).randn(100, 4).astype("float32")
    for path, rows in (("a.onnx", table), ("b.onnx", table * (numpy.arange(100) < 50)[:, None])):
        save(path, "(int64[8,8] ids) => (float[8,8,4] y)", "y = Gather(table, ids)", table=rows)
    assert [root["type"] for root in versus(1)["roots"]] == ["Gather"]


@pytest.mark.parametrize("dtype", ["bool", "int64", "float"])
@pytest.mark.parametrize("seed", range(3))
def test_masks_are_mixed(dtype, seed):
    save("a.onnx", f"({dtype}[2,2] mask) => (float[2,2] y)", "y = Cast <to = 1> (mask)")
    irscope_does("run", "a.onnx", "--seed", seed, "--dump-tensors", "t")
    mask = numpy.load("t/y.npy")
    assert set(mask.flat) == {0, 1}
    assert mask.any(axis=1).all()


def test_an_attention_mask_has_no_holes():
    save("a.onnx", "(int64[8,16] m) => (float[8,16] y)", "y = Cast <to = 1> (m)")
    irscope_does("run", "a.onnx", "--dump-tensors", "t")
    mask = numpy.load("t/m.npy")
    assert (numpy.diff(mask) <= 0).all()
    assert (mask[:, 0] > mask[:, -1]).all()


def test_float16_inside_is_allowed_its_rounding_and_no_more():
    signature, weight = "(float[8,64] x) => (float[8,64] y)", numpy.random.RandomState(0).randn(64, 64)
    save("a.onnx", signature, "p = MatMul(x, w) y = Identity(p)", w=weight.astype("float32"))
    narrow = "h = Cast <to = 10> (x) p = MatMul(h, w) y = Cast <to = 1> (p)"
    save("b.onnx", signature, narrow, w=weight.astype("float16"))
    assert versus(0)["ok"]
    save("b.onnx", signature, narrow, w=(weight * 1.01).astype("float16"))
    assert versus(1)["roots"][0]["type"] == "MatMul"


def test_only_the_input_that_gives_nan_is_narrowed():
    save("a.onnx", "(float[64] x, float[64] z) => (float[64] y)", "l = Log(x) y = Add(l, z)")
    done = irscope_does("run", "a.onnx", "--dump-tensors", "t")
    assert "gives NaN on normal numbers for 'x', so that input is narrowed to [0, 1)" in done.stderr
    assert numpy.load("t/z.npy").min() < 0 < numpy.load("t/x.npy").min()


def test_random_ops_give_the_same_numbers_wherever_they_stand():
    signature, noise = "(float[64] x) => (float[64] y)", "n = RandomNormalLike(x) y = Add(x, n)"
    save("a.onnx", signature, noise)
    save("b.onnx", signature, "unused = Abs(x) " + noise)
    assert versus(0)["ok"]
    irscope_does("pack", "a.onnx", "-d", "#rand(0,1)", "-d", "", "-d", "#rand(1,2)", "-o", "a.case")
    assert irscope_says("run", "a.case")["ok"]


@pytest.mark.parametrize(
    ("result", "body", "fault"),
    [
        ("seq(float[1,4])", "n = Neg(x) y = SequenceConstruct(x, n)", ("Neg", "Abs")),
        ("seq(float[1,4])", "y = SequenceConstruct(x, x)", ("x, x", "x")),
        ("string[1,4]", "n = Neg(x) y = Cast <to = 8> (n)", ("Neg", "Abs")),
        (
            "seq(map(int64, float[]))",
            "y = ai.onnx.ml.ZipMap <classlabels_int64s = [1, 2, 3, 4]> (x)",
            ("4]", "5]"),
        ),
    ],
)
def test_sequences_strings_and_maps_are_compared(result, body, fault):
    signature = f"(float[1,4] x) => ({result.replace('float[]', 'float')} y)"
    save("a.onnx", signature, body)
    save("b.onnx", signature, body)
    assert versus(0)["outputs"]
    save("b.onnx", signature, body.replace(*fault))
    assert versus(1)["verdict"] == "different"


def test_what_has_no_form_as_arrays_is_named():
    assert arrays.save({"a": [numpy.ones(1), object()], "b": None}, Path("t")) == ["a[1]"]
    assert list(arrays.paths_in(Path("t"))) == ["a[0]", "a[length]", "b[length]"]


def test_a_case_that_lacks_an_output_cannot_tell():
    save("a.onnx", "(float[4] x) => (float[4] y, seq(float[4]) s)", "y = Neg(x) s = SequenceConstruct(x)")
    irscope_does("pack", "a.onnx", "-o", "a.case")
    assert irscope_says("run", "a.case")["ok"]
    with zipfile.ZipFile("a.case") as whole, zipfile.ZipFile("b.case", "w") as part:
        for name in whole.namelist():
            if not name.startswith("0/outputs/s"):
                part.writestr(name, whole.read(name))
    assert irscope_says("run", "b.case", status=2)["verdict"] == "cannot tell"


@pytest.mark.parametrize("flags", [[], ["--maxerr", 0.01]])
def test_a_case_fails_a_small_output_of_the_wrong_sign(flags):
    for path, factor in (("a.onnx", 1e-6), ("b.onnx", -1e-6)):
        save(path, "(float[4] x) => (float[4] y)", "y = Mul(x, w)", w=numpy.array(factor, "float32"))
    irscope_does("pack", "a.onnx", "-o", "a.case", *flags)
    with zipfile.ZipFile("a.case") as good, zipfile.ZipFile("b.case", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, Path("b.onnx").read_bytes() if name == "model/a.onnx" else good.read(name))
    assert irscope_says("run", "b.case", status=1)["verdict"] == "different"


def test_a_fault_inside_a_fusion_is_not_pinned_on_its_last_op():
    signature = "(float[4,8] x) => (float[4,8] y)"
    weights = {"w": numpy.eye(8, dtype="float32"), "b": numpy.ones(8, "float32")}
    save("a.onnx", signature, "[product] p = MatMul(x, w) [bias] y = Add(p, b)", **weights)
    save("b.onnx", signature, "y = Gemm <alpha = 2.0> (x, w, b)", **weights)
    assert [(root["name"], root["certain"]) for root in versus(1)["roots"]] == [
        ("bias", False),
        ("product", False),
    ]
    text = irscope_does("run", "a.onnx", "--vs", "b.onnx", status=1).stdout
    assert "The fault is in one of these 2 ops" in text
    assert "its inputs have" not in text


def test_the_library_answers_that_it_cannot_tell():
    for folder in "ab":
        arrays.save({"x": numpy.ones(2)}, Path(folder))
        numpy.save(f"{folder}/words.npy", numpy.array([folder]))
    with pytest.warns(irscope.InputWarning):
        found = irscope.compare("a", "b")
    assert (found.ok, found.verdict) == (False, "cannot tell")


def test_a_new_fused_function_that_declares_another_type_shows():
    head = "def @main(%x: Tensor[(4), float32]) {\n"
    Path("a.relay").write_text(head + "  abs(%x)\n}")
    answers = []
    for size in (4, 5):
        fused = f"  %0 = fn (%p: Tensor[({size}), float32], Primitive=1) {{ abs(%p) }};\n  %0(%x)\n}}"
        Path("b.relay").write_text(head + fused)
        answers.append(irscope_does("diff", "a.relay", "b.relay", "--json", status=1).stdout)
    assert ["takes operand 0 as" in answer for answer in answers] == [False, True]
