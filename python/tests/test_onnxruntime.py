import io
import json
import pickle
import sys
import zipfile
from pathlib import Path

import numpy
import onnx
import pytest
from conftest import ROOT, irscope_does, irscope_says, net


def test_runs_profiles_and_dumps():
    report = irscope_says(
        "run", "net.onnx", "--iter", 5, "--batchsize", 4, "--profile", "p.json", "--dump-tensors", "t", "-O1"
    )
    assert (len(report["seconds"]), report["batch"], report["outputs"][0]["dims"]) == (5, 4, [4, 5])
    assert report["median_s"] <= report["p90_s"]
    profile = irscope_says(
        "profile", "p.json", "--graph", "t.graph.onnx", "--shape", "x=4x3x8x8", "--type", "Conv"
    )
    assert profile["joined"] == profile["operators"]
    assert profile["rows"][0]["computation"] == 5 * 2 * 4 * 4 * 64 * 27
    numpy.testing.assert_array_equal(numpy.load("t/r.npy"), numpy.maximum(numpy.load("t/c.npy"), 0))
    assert irscope_says("compare", "t", "t", "--graph", "t.graph.onnx")["ok"]
    irscope_does("export", "p.json", "p.json", "--to", "perfetto", "-o", "both.json")
    assert len({it["pid"] for it in json.loads(Path("both.json").read_text())["traceEvents"]}) == 2


def test_inputs_are_seeded_or_come_from_files():
    def rms(*flags):
        return irscope_says("run", "net.onnx", "--iter", 1, "--calc-output-rms", *flags)["outputs"][0]["rms"]

    assert rms("--seed", 1) == rms("--seed", 1) != rms("--seed", 2)
    assert rms("--data", "#rand(0,1)") == rms("--data", "x:#rand(0,1,1,...)")
    numpy.save("zero.npy", numpy.zeros((2, 3, 8, 8)))
    numpy.savez("zero.npz", x=numpy.zeros((1, 3, 8, 8)))
    assert (
        rms("--data", "zero.npy") == rms("--load-input-data", "zero.npz") == rms("--data", "#rand(0,0)") == 0
    )


class Bomb:
    def __reduce__(self):
        return open, ("exploded", "w")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--rng", "x:open('exploded','w')"], "#rand(min,max)"),
        (["--input-transform", "open('exploded','w')"], "save it as npy"),
        (["--load-input-data", "data.pkl"], "never loads a pickle"),
        (["--data", "objects.npy"], "never loads a pickle"),
        (["--data", "#rand(open,1)"], "is not of the form"),
        (["--data", "z:#rand(0,1)"], "names no input"),
        (["--data", "#rand(0,1,3)"], "has the shape"),
        (["--batchsize", str(10**13)], "out of memory"),
        (["--option", "colour=3"], "has no 'colour'"),
        (["--device", "abacus"], "there is no device"),
        (["--python", "/no/python"], "cannot start"),
        (["--runtime", "megengine"], "pip install megengine"),
    ],
)
def test_refuses_with_the_alternative(flags, message):
    Path("data.pkl").write_bytes(pickle.dumps(Bomb()))
    numpy.save("objects.npy", numpy.array([Bomb()]))
    assert message in irscope_does("run", "net.onnx", *flags, status=2).stderr
    assert not Path("exploded").exists()


def rewritten(case, change):
    with zipfile.ZipFile(case) as old, zipfile.ZipFile("changed.case", "w") as new:
        for name, content in change({name: old.read(name) for name in old.namelist()}).items():
            new.writestr(name, content)
    return "changed.case"


def test_a_packed_case_passes_until_it_is_tampered_with():
    onnx.save(net(), "split.onnx", save_as_external_data=True, location="weights.bin", size_threshold=0)
    for name in ("a.case", "b.case"):
        irscope_does("pack", "split.onnx", "-d", "#rand(0,255,2,...)", "-d", "x:#rand(-1,1)", "-o", name)
    assert Path("a.case").read_bytes() == Path("b.case").read_bytes()
    Path("weights.bin").unlink()
    assert [it["ok"] for it in irscope_says("run", "a.case")["cases"]] == [True, True]

    def nudge(members):
        changed = io.BytesIO()
        numpy.save(changed, numpy.load(io.BytesIO(members["1/outputs/y.npy"])) + numpy.float32(0.01))
        return members | {"1/outputs/y.npy": changed.getvalue()}

    assert "case 1: MISMATCH" in irscope_does("run", rewritten("a.case", nudge), status=1).stdout
    irscope_does("run", "changed.case", "--maxerr", 0.02)
    assert (
        "leaves its folder"
        in irscope_does("run", rewritten("a.case", lambda it: it | {"../x": b""}), status=2).stderr
    )
    newer = rewritten(
        "a.case", lambda it: it | {"case.json": it["case.json"].replace(b'"version": 1', b'"version": 2')}
    )
    assert "upgrade irscope" in irscope_does("run", newer, status=2).stderr
    Path("cut.case").write_bytes(Path("a.case").read_bytes()[:-40])
    assert "cannot read it as a packed case" in irscope_does("run", "cut.case", status=2).stderr
    assert (
        "this is the input"
        in irscope_does("pack", "net.onnx", "-d", "#rand(0,1)", "-o", "net.onnx", status=2).stderr
    )


def test_a_case_of_version_1_still_opens():
    assert irscope_says("run", ROOT / "fixtures/cases/version-1.case")["cases"][0]["ok"] is True


def test_vs_names_the_planted_fault_and_replay_the_one_behind_it():
    onnx.save(net(("gate", "Softsign"), ("squash", "Sin")), "faulty.onnx")
    found = irscope_says("run", "net.onnx", "--vs", "faulty.onnx", "-O0", "--replay", status=1)["vs"]
    assert [op["name"] for op in found["roots"]] == ["gate"]
    assert [op["name"] for op in found["replayed"]] == ["gate", "squash"]
    assert "Root: gate" in irscope_does("run", "net.onnx", "--vs", "faulty.onnx", "-O1", status=1).stdout


GELU = """
<ir_version: 8, opset_import: ["": 17]>
gelu (float[4,8] x) => (float[4,8] y) <float root = {1.4142135}, float one = {1}, float half = {0.5}> {
  [first] a = MatMul(x, w)
  [div] b = Div(a, root)
  [erf] c = %s(b)
  [add] d = Add(c, one)
  [mul] e = Mul(a, d)
  [halve] f = Mul(e, half)
  [second] g = MatMul(f, w)
  [abs] h = Abs(g)
  [sin] y = Sin(h)
}
"""


def save_gelus(text):
    for name in ("Erf", "Tanh"):
        model = onnx.parser.parse_model(text % name)
        dice = numpy.random.RandomState(1)
        for key, shape in (("w", (8, 8)), ("bias", (8,))):
            if f"{key})" in text:
                weight = dice.randn(*shape).astype("float32")
                model.graph.initializer.append(onnx.numpy_helper.from_array(weight, key))
        onnx.save(model, name + ".onnx")


def test_replay_pairs_no_value_from_which_a_product_took_a_factor():
    """The fused result must not be paired with the other run's last product, which is not yet halved."""
    text = GELU.replace("a = MatMul(x, w)", "p = MatMul(x, w) [shift] a = Add(p, bias)")
    save_gelus(text.replace("[4,8]", "[n,s,8]"))
    words = ["run", "Erf.onnx", "--vs", "Tanh.onnx", "--replay", "-O3", "--input-desc", "x:1,4,8"]
    found = irscope_says(*words, status=1)["vs"]["replayed"]
    assert [(op["type"], op["doubtful"]) for op in found] == [("MatMul", True)]


def test_vs_blames_the_op_as_written_where_the_two_models_fuse_differently():
    """One run makes a Gelu of five ops; the other folds the last of them into the product after it."""
    save_gelus(GELU)
    words = ["run", "Erf.onnx", "--vs", "Tanh.onnx", "--replay"]
    found = irscope_says(*words, status=1)["vs"]
    assert [op["name"] for op in found["roots"] + found["replayed"]] == ["erf", "erf"]
    assert not found["replayed"][0]["doubtful"]
    fused = irscope_says(*words, "-O3", status=1)["vs"]["replayed"]
    assert [(op["type"], op["doubtful"]) for op in fused] == [("MatMul", True)]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_external_weights_stay_outside_the_graph_that_is_dumped(level):
    """Or a model of over 2 GB could not be dumped."""
    for name, model in (("good", net()), ("bad", net(("squash", "Sin")))):
        weight = numpy.random.RandomState(2).randn(4, 5000).astype("float32")
        model.graph.initializer[1].CopyFrom(onnx.numpy_helper.from_array(weight, "v"))
        model.graph.output[0].type.tensor_type.shape.dim[1].dim_value = 5000
        onnx.save(model, name + ".onnx", save_as_external_data=True, location=name + ".bin")
    words = ["run", "good.onnx", level, "--vs", "bad.onnx", "--replay", "--dump-tensors", "t"]
    assert [op["name"] for op in irscope_says(*words, status=1)["vs"]["replayed"]] == ["squash"]
    assert Path("t.graph.onnx").stat().st_size < 20_000 < Path("t.graph.onnx.data").stat().st_size


def test_a_case_takes_the_external_file_of_a_constant():
    model = net()
    model.graph.node.insert(
        0, onnx.helper.make_node("Constant", [], ["v"], value=model.graph.initializer.pop())
    )
    onnx.save(
        model,
        "c.onnx",
        save_as_external_data=True,
        all_tensors_to_one_file=False,
        size_threshold=0,
        convert_attribute=True,
    )
    irscope_does("pack", "c.onnx", "-d", "#rand(0,1)", "-o", "c.case")
    assert {"model/v", "model/w"} <= set(zipfile.ZipFile("c.case").namelist())


def test_names_every_shape_that_is_left_to_give():
    text = '<ir_version: 8, opset_import: ["": 17]> g '
    text += "(float[n,s,2] a, float[3,s,2] b, float[n] c) => (float[3,s,2] y)"
    onnx.save(onnx.parser.parse_model(text + "{ y = Sum(a, b, c) }"), "open.onnx")
    assert "--input-desc 'a:1,…,2;b:3,…,2'\n" in irscope_does("run", "open.onnx", status=2).stderr


def test_vs_does_not_call_a_small_output_ok_for_being_small():
    for name, scale in (("a", "0.00001"), ("b", "0.00002")):
        text = '<ir_version: 8, opset_import: ["": 17]> g (float[4] x) => (float[4] y)'
        onnx.save(
            onnx.parser.parse_model(f"{text} <float k = {{{scale}}}> {{ y = Mul(x, k) }}"), name + ".onnx"
        )
    assert "output y: differs, error 1\n" in irscope_does("run", "a.onnx", "--vs", "b.onnx", status=1).stdout


def test_vs_finds_nothing_between_sound_levels():
    found = irscope_says("run", "net.onnx", "-O0", "--vs", "O3", "--replay")["vs"]
    assert (found["ok"], found["roots"], found["replayed"]) == (True, [], [])


def test_bench_times_what_agrees():
    rows = irscope_says("bench", "--runtime", "onnxruntime", "--vs", "ort", "--filter", "^(relu|gather)$")[
        "rows"
    ]
    assert [(it["operator"], it["size"]) for it in rows if it["ratio"] > 0] == [
        (a, b) for a in ("relu", "gather") for b in ("small", "large")
    ]


def test_record_passes_output_and_status_through():
    script = "import os, sys; print(os.environ['DUMP_GRAPH_LEVEL']);"
    script += "open(os.environ['DUMP_GRAPH_PATH'] + '/x', 'w'); sys.exit(7)"
    done = irscope_does("record", "--passes", "--", sys.executable, "-c", script, status=7)
    assert (done.stdout, Path("passes/x").exists()) == ("1\n", True)
    assert "nothing was recorded" in irscope_does("record", "--", sys.executable, "-c", "pass").stderr
