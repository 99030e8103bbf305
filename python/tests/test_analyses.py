"""Costs, profiles and comparisons of small models, with ONNX Runtime as the judge where it can be."""

import json

import numpy
import onnx
import onnx.parser
import onnxruntime
import pytest
from conftest import irscope_does, irscope_says


def save(inputs, body, weights=None, functions="", outputs="y", name="m.onnx"):
    """A weight is a shape, as a tuple, or a list of integers."""
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": 17, "l": 1]> g ({inputs}) => ({outputs}) {{{body}}} {functions}'
    )
    for key, it in (weights or {}).items():
        array = numpy.ones(it, "float32") if isinstance(it, tuple) else numpy.array(it, "int64")
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, key))
    onnx.save(model, name)
    return name


def run(path, feeds, profile=None):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_profiling, options.profile_file_prefix = bool(profile), profile or ""
    session = onnxruntime.InferenceSession(path, options)
    results = [session.run(None, feed) for feed in feeds]
    return session.end_profiling() if profile else results[-1][0]


def ones(*dims):
    return numpy.ones(dims, "float32")


def function(text):
    return '<domain: "l", opset_import: ["": 17, "l": 1]> ' + text


@pytest.mark.parametrize(
    ("body", "functions"),
    [
        ("y = l.F<s=[2,2]>(x, w)", function("F<s>(a, b) => (c) { c = Conv<strides: ints = @s>(a, b) }")),
        (
            "a = l.F<s=[2,2]>(x, w) y = l.F<s=[1,2]>(a, w)",
            function("F<s>(a, b) => (c) { c = l.G<t: ints = @s>(a, b) }")
            + function("G<t, u>(a, b) => (c) { c = Conv<strides: ints = @t, pads: ints = @u>(a, b) }"),
        ),
        (
            "y = l.F<ax=[1]>(x)",
            function(
                "F<ax, k: int = 0>(a) => (c) { c = ReduceMean<keepdims: int = @k, axes: ints = @ax>(a) }"
            ),
        ),
        ('y = MaxPool<auto_pad="VALID", ceil_mode=1, kernel_shape=[3,3], strides=[2,2]>(x)', ""),
    ],
)
def test_infers_the_shape_that_the_runtime_gives(body, functions):
    path = save("float[1,4,16,16] x", body, {"w": (4, 4, 3, 3)}, functions)
    assert irscope_says("stats", path)["outputs"][0]["dims"] == list(
        run(path, [{"x": ones(1, 4, 16, 16)}]).shape
    )


def test_an_empty_list_of_axes_is_all_of_them_in_relay(tmp_path):
    (tmp_path / "m.txt").write_text("def @main(%x: Tensor[(2, 3), float32]) { sum(%x, axis=[]) }")
    assert irscope_says("stats", "m.txt")["outputs"][0]["dims"] == []


def test_an_unshuffled_input_has_no_receptive_field():
    body = "a = Reshape(x, s) b = Transpose<perm=[0,1,3,5,2,4]>(a) c = Reshape(b, t) y = Conv(c, w)"
    weights = {"w": (4, 16, 3, 3), "s": [1, 4, 8, 2, 8, 2], "t": [1, 16, 8, 8]}
    rows = irscope_says("stats", save("float[1,4,16,16] x", body, weights))["rows"]
    assert [row["receptive_field"] for row in rows if row["type"] == "Conv"] == ["unknown"]


@pytest.mark.parametrize(("op", "shape"), [("ConvTranspose", (8, 4, 3, 3)), ("MatMul", (7, 8))])
def test_every_command_names_operands_that_do_not_fit(op, shape):
    path = save("float[1,4,16,16] x", f"y = {op}(x, w)", {"w": shape})
    assert [it["type"] for it in irscope_says("stats", path)["misfits"]] == [op]
    assert [it["rule"] for it in irscope_says("check", path)["findings"]] == ["misfit"]
    assert f" {op} " in irscope_does("memory", path).stderr


SCAN = "y = Scan<num_scan_inputs=1, body=b (float[10] r) => (float[50,10] o) { o = Add(r, w) }>(x)"


def test_what_a_loop_stacks_takes_memory():
    path = save("float[100,10] x", SCAN, {"w": (50, 10)}, outputs="float[100,50,10] y")
    assert irscope_says("memory", path)["peak_bytes"] == 4 * (1000 + 500 + 50_000)
    assert irscope_says("stats", path)["activations"] == 100 * 500 + 50_000
    assert irscope_says("memory", save("float[100,10] x", SCAN, {"w": (50, 10)}))["unknown_sizes"] == 1


BRANCH = """[pick] y = If<then_branch=a () => (float[4,8] p) { [one] p = MatMul(x, w) },
                          else_branch=b () => (float[4,8] q) { [other] q = MatMul(x, w) }>(c)"""


def test_a_branch_that_is_taken_once_leaves_the_count_of_runs_alone():
    path = save("float[4,8] x, bool c", BRANCH, {"w": (8, 8)})
    feeds = [{"x": ones(4, 8), "c": numpy.array(turn > 0)} for turn in range(10)]
    uneven = run(path, feeds, "uneven")
    assert irscope_says("profile", run(path, feeds[1:], "even"), uneven)["runs"] == 10
    rows = irscope_says("profile", uneven, "--graph", path)["rows"]
    assert {row["name"]: bool(row["computation"]) for row in rows} == {
        "pick": False,
        "one": True,
        "other": True,
    }


def test_joins_nameless_nodes_and_takes_no_figure_from_another_batch():
    body = "k = Constant<value = float {2}>() a = MatMul(x, w) b = Mul(a, k) y = MatMul(b, w)"
    path = save("float[n,8] x", body, {"w": (8, 8)})
    profile = run(path, [{"x": ones(4, 8)}], "p")
    right = irscope_says("profile", profile, "--graph", path, "--shape", "x=4x8")
    assert right["joined"] == 3
    assert sorted(row["computation"] for row in right["rows"]) == [32, 512, 512]
    wrong = irscope_does("profile", profile, "--graph", path, "--shape", "x=2x8", "--json")
    assert not any(row["computation"] for row in json.loads(wrong.stdout)["rows"])
    assert "in 3 rows it has another shape" in wrong.stderr


def test_an_error_that_goes_round_a_loop_has_one_root():
    body = """[first] a = Relu(x)
      u, v = Loop<body=b (int64 i, bool c, float[2] p, float[2] q) => (bool d, float[2] r, float[2] s) {
        d = Identity(c) r = Add(p, a) s = Neg(p) }>(n, , x, x)
      [last] y = Abs(v)"""
    path = save("float[2] x", body, {"n": 3})
    numpy.savez("a.npz", x=ones(2), a=ones(2), y=ones(2))
    numpy.savez("b.npz", x=ones(2), a=2 * ones(2), y=3 * ones(2))
    found = irscope_says("compare", "a.npz", "b.npz", "--graph", path, status=1)
    assert [root["name"] for root in found["roots"]] == ["first"]


def test_an_integer_is_compared_exactly_with_a_float():
    numpy.savez("a.npz", t=numpy.array([100_000], "int32"))
    numpy.savez("b.npz", t=numpy.array([100_001], "float32"))
    assert not irscope_says("compare", "a.npz", "b.npz", status=1)["ok"]


def test_says_when_edges_cross_streams_with_no_event(tmp_path):
    text = """graph { name: "g"
      op { name: "a" type: "Data" stream_id: 1 output_desc {} }
      op { name: "b" type: "NetOutput" stream_id: 2 input: "a:0" input_desc {} } }"""
    for stage, rules in (("Build", ["unordered"]), ("AfterAssignLogicalStreams", [])):
        path = tmp_path / f"ge_proto_00001_{stage}.txt"
        path.write_text(text)
        assert [it["rule"] for it in irscope_says("check", path)["findings"]] == rules


def test_an_unshaped_convolution_of_ge_goes_by_its_operands_layout(tmp_path):
    def shaped(*dims):
        return f'output_desc {{ dtype: DT_FLOAT layout: "NCHW" shape {{ dim: {list(dims)} }} }}'

    convolution = """type: "Conv2D" attr { key: "data_format" value { s: "NHWC" } }
      attr { key: "strides" value { list { i: [1, 1, 1, 1] } } }
      input_desc {} input_desc {} output_desc { dtype: DT_FLOAT layout: "NCHW" }"""
    (tmp_path / "g.txt").write_text(f"""graph {{ name: "g"
      op {{ name: "x" type: "Data" {shaped(1, 4, 16, 16)} }}
      op {{ name: "w" type: "Const" {shaped(4, 4, 3, 3)} }}
      op {{ name: "a" input: "x:0" input: "w:0" {convolution} }}
      op {{ name: "b" input: "a:0" input: "w:0" {convolution} }} }}""")
    assert irscope_says("stats", "g.txt")["macs"] == (14 * 14 + 12 * 12) * 4 * 36


def test_finds_the_root_among_relaxs_counted_variables(tmp_path):
    (tmp_path / "g.txt").write_text("""@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((2,), dtype="float32")):
        lv = R.sigmoid(x)
        gv = R.exp(lv)
        return gv
""")
    numpy.savez("a.npz", x=ones(2), lv=ones(2), gv=ones(2))
    numpy.savez("b.npz", x=ones(2), lv=2 * ones(2), gv=3 * ones(2))
    roots = irscope_says("compare", "a.npz", "b.npz", "--graph", "g.txt", status=1)["roots"]
    assert [root["type"] for root in roots] == ["relax.sigmoid"]
