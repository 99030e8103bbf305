"""Plants a fault in the middle of each compiler's real pipeline, for `./dev test --frameworks`."""

import json
import math
import os
import re
import subprocess
import zipfile
from pathlib import Path

import irscope
import numpy
import pytest
from conftest import irscope_does, irscope_says
from irscope.commands.runtimes import Runtime
from test_frameworks import SCRIPTS, python_of

pytestmark = pytest.mark.skipif("IRSCOPE_FRAMEWORKS" not in os.environ, reason="see ./dev test --frameworks")
FAULTS = ("attribute", "weight", "operand")
PLANTED = {
    "relay": ("Planted", "nn.leaky_relu", "nn.dense", "subtract"),
    "relax": ("Planted", "relax.nn.leakyrelu", "relax.matmul", "relax.subtract"),
    "paddle": ("planted", "pd_op.softmax", "pd_op.matmul", "pd_op.subtract"),
    "torch": (
        "post_grad_custom_pre_pass",
        "aten.cumsum.default",
        "aten.lift_fresh_copy.default",
        "aten.atan2.default",
    ),
}


def record(environment, fault):
    irscope_does(
        "record", "--passes", "--", python_of(environment), SCRIPTS / f"plant_{environment}.py", fault
    )


def bisect(environment, path="passes"):
    """Also checks the count of runs, and that both forms of the reproducer fail."""
    python = ["--python", python_of(environment)]
    report = irscope_says("bisect", path, *python, "-o", "fault.case", "--picture", "pass.svg", status=1)
    assert report["runs"] <= math.log2(len(irscope_says("passes", path)["stages"])) + 3
    assert not report["is_rounding"]
    assert report["changes"]
    assert not irscope_says("run", "fault.case", *python, status=1)["ok"]
    assert "Not equal" in subprocess.run([python[1], "fault.case.py"], capture_output=True, text=True).stderr
    return report


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("environment", PLANTED)
def test_bisect_names_the_planted_pass_and_op(environment, fault):
    record(environment, fault)
    report = bisect(environment)
    assert report["first_bad"]["name"] == PLANTED[environment][0]
    # Paddle's rewrite also drops the op that made the right operand, so no tensor can clear that op.
    dropped = ["pd_op.sigmoid"] * ((environment, fault) == ("paddle", "operand"))
    planted = PLANTED[environment][1 + FAULTS.index(fault)]
    assert [root["type"] for root in report["roots"]] == [planted, *dropped]


@pytest.mark.parametrize(
    ("environment", "fault", "secret"),
    [
        ("relay", "attribute", "cut_"),
        ("relax", "attribute", '"lv'),
        ("relax", "tir", "fused_conv2d"),
        ("paddle", "attribute", "struct_name"),
        ("torch", "attribute", "mul_"),
    ],
)
def test_a_reproducer_is_shrunk_and_anonymised(environment, fault, secret):
    record(environment, fault)
    python = ["--python", python_of(environment)]
    bad = irscope_says("bisect", "passes", *python, status=1)["first_bad"]["index"]
    good = max(stage.index for stage in irscope.open("passes") if stage.index < bad)
    irscope_does(
        "reduce", f"passes@{good}", "--vs", f"passes@{bad}", *python, "-O0", "--anonymise", "-o", "a.case"
    )
    assert not irscope_says("run", "a.case", *python, status=1)["ok"]
    case = zipfile.ZipFile("a.case")
    assert all(secret.encode() not in case.read(name) and secret not in name for name in case.namelist())
    largest = max(numpy.load(case.open(name)).size for name in case.namelist() if "/inputs/" in name)
    assert largest <= 16 or fault == "tir"


def test_bisect_names_a_wrong_pass_on_tir():
    record("relax", "tir")
    report = bisect("relax")
    assert report["first_bad"]["name"] == "Planted"
    assert [root["name"] for root in report["roots"]] == ["fused_conv2d_leaky_relu_tir_sigmoid_subtract"]


@pytest.mark.parametrize("environment", [*PLANTED, "jax"])
def test_every_stage_of_a_sound_pipeline_that_runs_agrees_with_the_first(environment):
    """Only the last stages of TVM and of Inductor are lowered too far to run."""
    record(environment, "none")
    python = ["--python", python_of(environment)]
    is_whole = environment in ("paddle", "jax")
    report = irscope_says("bisect", "passes", *python, status=0 if is_whole else 2)
    assert report["first_bad"] is None
    unchecked = [stage["index"] for stage in report.get("unchecked", [])]
    stages = [
        stage["index"]
        for stage in irscope_says("passes", "passes")["stages"]
        if stage["changed"] and stage["index"] not in unchecked
    ]
    assert len(stages) > 1
    for index in stages[:: math.ceil(len(stages) / 3)]:
        assert irscope_says("run", "passes@0", "-O0", "--vs", f"passes@{index}", "--iter", 1, *python)["vs"][
            "ok"
        ]


def test_a_recording_stores_each_constant_once_or_not_at_all():
    record("relay", "none")
    weights = [path for path in Path("passes/irscope-runnable").iterdir() if path.stat().st_size == 3916]
    assert len(weights) == 1
    assert json.loads(Path("passes/irscope-recording.json").read_text())["version"] == 1
    irscope_does(
        "record",
        "--passes",
        "--no-weights",
        "-o",
        "bare",
        "--",
        python_of("relay"),
        SCRIPTS / "plant_relay.py",
        "none",
    )
    assert not Path("bare/irscope-runnable").exists()


def edit_from(paths, pattern, replacement):
    for path in paths:
        text, count = re.subn(pattern, replacement, path.read_text())
        assert count > 0, path
        path.write_text(text)


@pytest.mark.parametrize(
    ("pattern", "replacement", "op"),
    [
        (r"(reverse\(\S+\), dimensions=)\{0\}", r"\1{1}", "reverse"),
        (r"constant\(2\)", "constant(3)", "constant"),
        (r"atan2\((\S+), (\S+)\)", r"atan2(\2, \1)", "atan2"),
    ],
)
def test_bisect_names_the_pass_of_xlas_from_which_on_an_op_is_wrong(pattern, replacement, op):
    record("jax", "none")
    stages = irscope_says("passes", "passes")["stages"]
    middle = next(stage for stage in stages if stage["name"] == "fusion")
    edit_from([Path(stage["path"]) for stage in stages[middle["index"] :]], pattern, replacement)
    report = bisect("jax")
    assert report["first_bad"] == {"index": middle["index"], "name": "fusion"}
    assert {root["type"] for root in report["roots"]} == {op}


@pytest.mark.parametrize(
    ("pattern", "replacement", "op"),
    [
        (r"(stablehlo.reverse \S+ dims = )\[0\]", r"\1[1]", "stablehlo.reverse"),
        (r"dense<2.000000e\+00>", "dense<3.000000e+00>", "stablehlo.constant"),
        (r"stablehlo.atan2 (\S+), (\S+)", r"stablehlo.atan2 \2, \1", "stablehlo.atan2"),
    ],
)
def test_bisect_runs_the_stages_of_a_log_of_stablehlo(pattern, replacement, op):
    record("jax", "none")
    passes = ["--inline", "--cse", "--canonicalize", "--symbol-dce"]
    irscope_does(
        "record",
        "--passes",
        "-o",
        "mlir",
        "--",
        python_of("jax").with_name("iree-opt"),
        "model.mlir",
        *passes,
    )
    log = Path("mlir/mlir.log")
    before, heading, after = log.read_text().rpartition("IR Dump After Canonicalizer")
    log.write_text(before + heading + re.sub(pattern, replacement, after))
    report = bisect("jax", "mlir")
    assert "Canonicalizer" in report["first_bad"]["name"]
    assert [root["type"] for root in report["roots"]] == [op]


def test_paddles_own_passes_are_switched_off_and_its_tensors_are_dumped_after_them():
    record("paddle", "none")
    python = ["--python", python_of("paddle")]
    assert irscope_says("bisect", "net.json", *python)["ok"]
    # Folding the norm into the convolution is the first pass to change how the sums are rounded.
    report = irscope_says("bisect", "net.json", *python, "--maxerr", 0, status=1)
    assert report["first_bad"]["name"] == "conv2d_bn_onednn_fuse_pass"
    for level, count in ((0, 1), (2, 0)):
        irscope_does("run", "net.json", *python, f"-O{level}", "--dump-tensors", level)
        assert len(irscope_says("find", f"{level}.graph.txt", "type:batch_norm*")["ops"]) == count
    off = {"passes_off": ["conv_activation_onednn_fuse_pass"], "level": 2}
    with Runtime("paddle", python[1]) as runtime:
        runtime.load(Path("net.json"), {"level": 2})
        every = runtime.ask("passes")
        runtime.load(Path("net.json"), off)
        assert set(every) - set(runtime.ask("passes")) == set(off["passes_off"])


def test_the_tensors_of_a_pdmodel_are_dumped_before_and_after_its_passes():
    environment = os.environ | {"FLAGS_enable_pir_api": "0"}
    subprocess.run([python_of("paddle"), SCRIPTS / "with_paddle.py", "legacy"], check=True, env=environment)
    for level in "02":
        irscope_does(
            "run", "good.pdmodel", "--python", python_of("paddle"), f"-O{level}", "--dump-tensors", level
        )
    report = irscope_says("compare", "0", "2", "--graph", "0.graph.pdmodel", "--graph", "2.graph.pdmodel")
    assert report["ok"]
    assert len(report["tensors"]) > 2
