"""Run by `./dev test --frameworks`, which makes an environment for each framework in IRSCOPE_FRAMEWORKS."""

import json
import os
import subprocess
from pathlib import Path

import numpy
import onnx
import pytest
from conftest import ROOT, irscope_does, irscope_says, net

pytestmark = pytest.mark.skipif("IRSCOPE_FRAMEWORKS" not in os.environ, reason="see ./dev test --frameworks")
SCRIPTS = Path(__file__).parent / "frameworks"


def python_of(environment):
    return Path(os.environ["IRSCOPE_FRAMEWORKS"], environment, "bin/python")


def script(environment, *words):
    return [python_of(environment), SCRIPTS / f"with_{environment}.py", *words]


@pytest.mark.parametrize(
    ("environment", "suffix", "root"),
    [
        ("paddle", ".json", "pd_op.sigmoid"),
        ("relay", ".relay", "sigmoid"),
        ("relax", ".json", "relax.sigmoid"),
        ("megengine", ".mge", "Elemwise"),
    ],
)
def test_runs_packs_and_finds_a_planted_fault(environment, suffix, root):
    subprocess.run(script(environment, "save"), check=True)
    python = ["--python", python_of(environment)]
    report = irscope_says(
        "run", "good" + suffix, *python, "--iter", 3, "--profile", "p.json", "--dump-tensors", "t"
    )
    assert report["outputs"][0]["dims"] == [2, 5]
    assert irscope_says("profile", "p.json")["total_us"] > 0
    assert len(irscope_says("compare", "t", "t")["tensors"]) > 2

    irscope_does("pack", "good" + suffix, *python, "-d", "#rand(-1,1)", "-o", "a.case")
    assert irscope_says("run", "a.case", *python)["ok"]
    subprocess.run(["python3", "-m", "zipfile", "-e", "a.case", "open"], check=True)
    Path("open/model/good" + suffix).write_bytes(Path("bad" + suffix).read_bytes())
    subprocess.run(["python3", "-m", "zipfile", "-c", "b.case", *Path("open").iterdir()], check=True)
    assert not irscope_says("run", "b.case", *python, status=1)["ok"]

    found = irscope_says("run", "good" + suffix, *python, "-O0", "--vs", "bad" + suffix, status=1)["vs"]
    assert [root in op["type"] for op in found["roots"]] == [True], found["roots"]
    assert irscope_says("run", "good" + suffix, *python, "-O0", "--vs", "O2")["vs"]["ok"]


def test_paddles_open_batch_is_one():
    subprocess.run(script("paddle", "save"), check=True)
    assert irscope_says("run", "open.json", "--python", python_of("paddle"))["outputs"][0]["dims"] == [1, 5]


def test_paddle_is_fed_integers_where_the_batch_is_open():
    subprocess.run(script("paddle", "embedding"), check=True)
    irscope_does(
        "run", "embedding.json", "--python", python_of("paddle"), "--batchsize", 8, "--dump-tensors", "t"
    )
    ids = numpy.load("t/%231%3A0.npy")
    assert (ids.dtype, ids.shape) == ("int64", (8, 6))
    assert 25 < ids.max() < 50


def test_finds_a_fault_behind_megengines_batch_norm():
    subprocess.run(script("megengine", "save"), check=True)
    # Where the other model has no BatchNorm, nothing is compared between it and the gate.
    for other, span in (("normed-bad.mge", ["Elemwise"]), ("bad.mge", ["Elemwise", "BatchNorm"])):
        words = ["run", "normed.mge", "--python", python_of("megengine"), "--vs", other]
        assert [op["type"] for op in irscope_says(*words, status=1)["vs"]["roots"]] == span


def test_the_second_runtime_is_looked_for_beside_irscope_too():
    words = ["bench", "--runtime", "megengine", "--python", python_of("megengine"), "--filter", "^relu$"]
    assert len(irscope_says(*words, "--vs", "onnxruntime")["rows"]) == 2
    assert "give --vs-python" in irscope_does(*words, "--vs", "paddle", status=2).stderr


def test_checks_megengines_own_packed_models():
    python = ["--python", python_of("megengine")]
    for version in ("v1", "v2"):
        assert [
            it["ok"]
            for it in irscope_says("run", ROOT / f"fixtures/megengine/testcase_{version}.mge", *python)[
                "cases"
            ]
        ] in ([True], [True, True])
    subprocess.run(script("megengine", "save"), check=True)
    irscope_does(
        "run",
        "good.mge",
        *python,
        "--optimize-for-inference",
        "--enable-fuse-conv-bias-nonlinearity",
        "--get-static-mem-info",
        "plan",
    )
    assert not irscope_says("memory", "plan")["estimate"]


@pytest.mark.parametrize("environment", ["relay", "relax"])
def test_onnx_runtime_and_tvm_agree(environment):
    assert irscope_says("run", "net.onnx", "--vs", "tvm", "--vs-python", python_of(environment), "--replay")[
        "vs"
    ]["ok"]
    onnx.save(net(("gate", "Tanh")), "faulty.onnx")
    found = irscope_says(
        "run",
        "net.onnx",
        "--runtime",
        "tvm",
        "--python",
        python_of(environment),
        "--vs",
        "faulty.onnx",
        status=1,
    )
    assert [op["name"] for op in found["vs"]["roots"]] == ["gate"]


@pytest.mark.parametrize(
    ("environment", "runtime"),
    [("torch", "torch"), ("paddle", "paddle"), ("megengine", "megengine"), ("relay", "tvm")],
)
def test_every_operator_agrees_with_onnx_runtime(environment, runtime):
    rows = irscope_says("bench", "--vs", runtime, "--vs-python", python_of(environment))["rows"]
    assert len({row["operator"] for row in rows}) >= 40


@pytest.mark.parametrize("environment", ["torch", "paddle", "megengine"])
def test_records_a_script_that_crashes(environment):
    done = irscope_does("record", "--", *script(environment, "train"), status=1)
    assert "trained" in done.stdout
    assert "the script's own crash" in done.stderr
    trace = next(Path("profile").iterdir())
    assert json.loads(trace.read_text())["traceEvents"]
    assert any("conv" in row["type"].lower() for row in irscope_says("profile", trace)["rows"])


@pytest.mark.parametrize(
    ("environment", "stage"),
    [
        ("relay", "FuseOps"),
        ("relax", "FuseOps"),
        ("paddle", "constant_folding_pass"),
        ("jax", "fusion"),
        ("torch", "dynamo"),
    ],
)
def test_captures_a_whole_compilation(environment, stage):
    if environment not in ("jax", "torch"):
        subprocess.run(script(environment, "save"), check=True)
    assert irscope_does("record", "--passes", "--", *script(environment, "compile")).stdout == "compiled\n"
    stages = irscope_says("passes", "passes")["stages"]
    assert len(stages) > 8
    assert any(it["name"] == stage for it in stages)
    assert not any(it.get("partial") or it.get("error") for it in stages)
    # PyTorch's graphs take the model's two parameters as arguments, and have no contents for them.
    if environment != "paddle":
        assert max(it["unseen_weights"] for it in stages) == (2 if environment == "torch" else 0)


@pytest.mark.parametrize("environment", ["relay", "relax"])
def test_a_recorded_pass_that_transposes_a_weight_shows(environment):
    irscope_does("record", "--passes", "--", *script(environment, "transpose"))
    verdicts = {it["name"]: it["verdict"] for it in irscope_says("passes", "passes")["stages"]}
    assert verdicts["FoldConstant"] == "same"
    assert irscope_says("diff", "passes@FoldConstant", "passes@Transpose", status=1)["changes"]


def test_a_recording_has_pytorchs_kernels_origins_and_breaks(monkeypatch):
    monkeypatch.setenv("TORCHINDUCTOR_CPP_ENABLE_KERNEL_PROFILE", "1")
    irscope_does("record", "--passes", "--", *script("torch", "kernels"))
    said = json.loads((ROOT / "fixtures/torch/kernels/said.json").read_text())
    for graph, part in (("0.0", "forward"), ("0.0_backward", "backward")):
        rows = irscope_says("kernels", "passes", "--graph-id", graph, "--by", "launch")["rows"]
        wanted = [nodes for _, nodes in sorted(said[part].items(), key=lambda it: int(it[0].split(":")[-1]))]
        # An element of a tuple is syntax, and the mapping leaves out some views between a kernel's ops.
        for row, nodes in zip(rows, wanted, strict=True):
            differing = {op["name"] for op in row["ops"]} ^ set(nodes)
            assert all(name.startswith(("getitem", "view", "expand", "permute")) for name in differing), (
                differing
            )
    rows = irscope_says("profile", "profile.json", "--graph", "passes")["rows"]
    timed = [row for row in rows if "cpp_fused" in row["type"] or row["type"].endswith("mm")]
    assert len(timed) > 60
    assert all(row["source"].startswith("transformer.py:") for row in timed)
    events = irscope_says("history", "passes", "linear_2", "--stage", 0)["events"]
    split = next(event for event in events if event["kind"] == "split")
    assert "origins" in split["matched_by"]
    assert "addmm_2" in [op["name"] for op in split["after"]]
    found = irscope_says("breaks", "passes")
    assert [(row["kind"], row["source"].split("/")[-1]) for row in found["rows"]][:2] == [
        ("graph break", "transformer.py:38"),
        ("recompilation", "transformer.py:36"),
    ]


def test_captures_an_mlir_tool_and_passes_its_errors_on():
    tool = python_of("jax").with_name("iree-opt")
    words = [tool, ROOT / "fixtures/mlir/opt/cnn-named.mlir", "--linalg-generalize-named-ops", "--cse"]
    done = irscope_does("record", "--passes", "--", *words)
    assert "linalg.generic" in done.stdout
    assert done.stderr == "irscope: note: to see them: irscope passes\n"
    stages = irscope_says("passes", "passes")["stages"]
    assert [it["changed"] > 0 for it in stages if "Generalize" in it["name"]][-1]
    assert (
        "Unknown" in irscope_does("record", "--passes", "-o", "b", "--", tool, "--nonsense", status=1).stderr
    )


@pytest.mark.parametrize("environment", ["relay", "relax", "paddle"])
def test_takes_live_objects_and_captures_in_code(environment):
    subprocess.run(
        [
            python_of(environment),
            "-m",
            "pip",
            "install",
            "-q",
            "--no-deps",
            "--force-reinstall",
            os.environ["IRSCOPE_WHEEL"],
        ],
        check=True,
    )
    subprocess.run(script(environment, "save"), check=True)
    macs, stages = subprocess.run(
        script(environment, "live"), check=True, stdout=subprocess.PIPE, text=True
    ).stdout.split()
    assert int(macs) == 2 * 4 * 6 * 6 * 27 + 2 * 144 * 5
    assert int(stages) > 8
