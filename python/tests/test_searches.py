import json
import math
import random
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy
import onnx
import onnxruntime
import pytest
from conftest import irscope_does, irscope_says, net
from irscope.commands.searches import least_failing


def wrong_attribute(model):
    model.graph.node[0].attribute[0].ints[:] = [2, 2, 0, 0]


def wrong_weight(model):
    weight = model.graph.initializer[1]
    weight.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weight) * 2, weight.name))


def wrong_operand(model):
    model.graph.node[3].input[0] = "c"


def pipeline(plant, at, count=12):
    Path("dumps").mkdir()
    model = net()
    for index in range(count):
        if index == at:
            plant(model)
        model.doc_string = str(index)
        onnx.save(model, f"dumps/{index}_Pass{index}.onnx")


def check_for(*types):
    code = f"import sys; sys.exit(all(it.encode() in open(sys.argv[1], 'rb').read() for it in {types!r}))"
    Path("check.py").write_text(code)
    return f"{sys.executable} check.py {{}}"


@pytest.mark.parametrize(
    ("plant", "at", "op"),
    [(wrong_attribute, 1, "conv"), (wrong_weight, 7, "dense"), (wrong_operand, 11, "gated")],
)
def test_bisect_names_the_pass_and_the_op_and_writes_a_reproducer(plant, at, op):
    pipeline(plant, at)
    report = irscope_says("bisect", "dumps", "-o", "fault.case", "--picture", "pass.svg", status=1)
    assert report["first_bad"] == {"index": at, "name": f"Pass{at}"}
    assert [root["name"] for root in report["roots"]] == [op]
    assert report["runs"] <= math.log2(12) + 3
    assert not report["is_rounding"]
    assert op in Path("pass.svg").read_text()
    model = onnx.load_from_string(zipfile.ZipFile("fault.case").read("model/model.onnx"))
    assert [node.name for node in model.graph.node] == [op]
    irscope_does("run", "fault.case", status=1)
    assert (
        "Not equal"
        in subprocess.run([sys.executable, "fault.case.py"], capture_output=True, text=True).stderr
    )


def test_bisect_blames_nothing_in_a_sound_pipeline_unless_its_end_cannot_run():
    pipeline(None, None, 3)
    assert irscope_says("bisect", "dumps") == {"ok": True, "first_bad": None, "roots": [], "runs": 2}
    onnx.save(net(("gate", "Unheard")), "dumps/2_Pass2.onnx")
    assert not irscope_says("bisect", "dumps", status=2)["ok"]


def test_a_stage_that_cannot_run_makes_the_answer_a_range():
    pipeline(wrong_weight, 2, 5)
    onnx.save(net(("gate", "Unheard")), "dumps/2_Pass2.onnx")
    assert [stage["index"] for stage in irscope_says("bisect", "dumps", status=1)["suspects"]] == [2, 3]


def test_a_check_that_hangs_fails():
    pipeline(None, None, 3)
    Path("slow.sh").write_text('case "$1" in *0_Pass0*) ;; *) sleep 60 ;; esac')
    report = irscope_says("bisect", "dumps", "--check", "sh slow.sh {}", "--timeout", 0.5, status=1)
    assert (report["first_bad"]["index"], report["why"]) == (1, "the check took over 0.5 s")


def test_two_items_far_apart_take_few_trials():
    dice = random.Random(1)
    for _ in range(200):
        needed, trials = set(dice.sample(range(900), 2)), []
        assert (
            least_failing(
                range(900), lambda kept, needed=needed, trials=trials: trials.append(1) or needed <= kept
            )
            == needed
        )
        assert len(trials) <= 24


def test_reduce_removes_ops_in_the_middle_shrinks_shapes_and_hides_names():
    report = irscope_says(
        "reduce", "net.onnx", "--check", check_for("Conv", "MatMul"), "--anonymise", "-o", "small.onnx"
    )
    assert (report["ops_before"], report["ops_after"]) == (8, 2)
    model = onnx.load("small.onnx")
    onnx.checker.check_model(model, full_check=True)
    assert [node.name for node in model.graph.node] == ["op0", "op1"]
    kept = numpy.concatenate([onnx.numpy_helper.to_array(it).ravel() for it in model.graph.initializer])
    original = numpy.concatenate([onnx.numpy_helper.to_array(it).ravel() for it in net().graph.initializer])
    assert kept.size < original.size
    assert not numpy.isin(kept, original).any()


def test_reduce_refuses_a_model_that_does_not_fail_and_spares_its_input():
    assert (
        "does not fail" in irscope_does("reduce", "net.onnx", "--vs", "O3", "-o", "x.case", status=2).stderr
    )
    assert (
        "this is the input"
        in irscope_does("reduce", "net.onnx", "--vs", "O3", "-o", "net.onnx", status=2).stderr
    )


def test_every_extracted_part_is_valid_and_gives_the_values_of_the_whole():
    irscope_does("run", "net.onnx", "-O0", "--dump-tensors", "t")
    dice = random.Random(2)
    names = [node.name for node in net().graph.node]
    for _ in range(6):
        first, last = sorted(dice.choices(range(len(names)), k=2))
        cut = dice.choice(
            [["--from", names[first], "--to", names[last]], ["--around", names[last], "--radius", first % 3]]
        )
        done = irscope_does("extract", "net.onnx", *cut, "--tensors", "t", "-o", "part.onnx", "--json")
        onnx.checker.check_model("part.onnx", full_check=True)
        outputs = json.loads(done.stdout)["outputs"]
        results = onnxruntime.InferenceSession("part.onnx").run(outputs, dict(numpy.load("part.onnx.npz")))
        for name, result in zip(outputs, results, strict=True):
            numpy.testing.assert_allclose(result, numpy.load(f"t/{name}.npy"), atol=1e-5)


def test_reduce_does_not_call_a_model_sound_that_it_could_not_try():
    Path("skip.sh").write_text("exit 125")
    done = irscope_does("reduce", "net.onnx", "--check", "sh skip.sh {}", "-o", "x.case", status=2)
    assert "could not be tried" in done.stderr


def test_a_failure_of_two_ops_far_apart_in_900_takes_few_checks():
    types = [
        "Erf" if at == 101 else "Softsign" if at == 833 else ("Tanh", "Abs")[at % 2] for at in range(900)
    ]
    nodes = [onnx.helper.make_node(kind, [f"v{at}"], [f"v{at + 1}"]) for at, kind in enumerate(types)]
    save_graph("long.onnx", nodes, "v0", "v900")
    Path("check.sh").write_text('! grep -q Erf "$1" || ! grep -q Softsign "$1"')
    report = irscope_says("reduce", "long.onnx", "--check", "sh check.sh {}", "-o", "small.onnx")
    assert [node.op_type for node in onnx.load("small.onnx").graph.node] == ["Erf", "Softsign"]
    assert report["runs"] <= 30


def save_graph(path, nodes, source, result, weights=(), shape=(4, 64)):
    ends = [[onnx.helper.make_tensor_value_info(name, 1, shape)] for name in (source, result)]
    given = [
        onnx.numpy_helper.from_array(numpy.float32(array), name) for name, array in dict(weights).items()
    ]
    graph = onnx.helper.make_graph(nodes, "g", *ends, given)
    onnx.save(
        onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 17)], ir_version=8), path
    )


def test_two_models_are_shrunk_and_anonymised_together():
    node = onnx.helper.make_node
    for name, axis in (("good", 1), ("bad", 0)):
        nodes = [node("Tanh", ["secret"], ["a"]), node("Softmax", ["a"], ["b"], "hidden", axis=axis)]
        save_graph(f"{name}.onnx", [*nodes, node("Exp", ["b"], ["y"])], "secret", "y")
    irscope_does("reduce", "good.onnx", "--vs", "bad.onnx", "--anonymise", "-o", "fault.case")
    content = zipfile.ZipFile("fault.case").read("model/model.onnx")
    graph = onnx.load_from_string(content).graph
    assert [node.op_type for node in graph.node] == ["Softmax"]
    assert [dim.dim_value for dim in graph.input[0].type.tensor_type.shape.dim] == [2, 2]
    assert b"hidden" not in content
    irscope_does("run", "fault.case", status=1)


def test_rounding_that_grows_is_told_from_a_break():
    Path("dumps").mkdir()
    for index, factor in enumerate([1, 1.0004, 1.0008, 1.0016, 1.003]):
        nodes = [onnx.helper.make_node("Mul", ["x", "w"], ["y"], "scale")]
        save_graph(f"dumps/{index}_Pass{index}.onnx", nodes, "x", "y", {"w": factor})
    report = irscope_says("bisect", "dumps", "--maxerr", 0.001, status=1)
    assert (report["first_bad"]["index"], report["is_rounding"]) == (3, True)


def test_bisect_finds_the_pass_that_made_it_slower():
    Path("dumps").mkdir()
    for index, count in enumerate([1, 2000, 2001]):
        nodes = [onnx.helper.make_node("Tanh", [f"v{at}"], [f"v{at + 1}"]) for at in range(count)]
        save_graph(f"dumps/{index}_Pass{index}.onnx", nodes, "v0", f"v{count}")
    assert irscope_says("bisect", "dumps", "--metric", "time", status=1)["first_bad"]["index"] == 1


def test_onnx_runtimes_own_passes_are_switched_off():
    node = onnx.helper.make_node
    nodes = [
        node("Div", ["x", "root"], ["a"]),
        node("Erf", ["a"], ["b"]),
        node("Add", ["b", "one"], ["c"]),
        node("Mul", ["x", "c"], ["d"]),
        node("Mul", ["d", "half"], ["y"]),
    ]
    save_graph("gelu.onnx", nodes, "x", "y", {"root": 2**0.5, "one": 1, "half": 0.5})
    assert irscope_says("bisect", "gelu.onnx")["ok"]
    approximate = ["--option", "optimization.enable_gelu_approximation=1", "--maxerr", 1e-5]
    report = irscope_says("bisect", "gelu.onnx", *approximate, status=1)
    assert report["first_bad"]["name"] == "GeluApproximation"


def test_one_stage_of_a_folder_runs():
    pipeline(wrong_weight, 7)
    assert irscope_says("run", "dumps@6", "--vs", "dumps@0", "--iter", 1)["vs"]["ok"]
    assert not irscope_says("run", "dumps@7", "--vs", "dumps@0", "--iter", 1, status=1)["vs"]["ok"]
