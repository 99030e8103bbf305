"""Cuts the fixtures at random. Each part must pass its own framework's checker."""

import os
import random
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import irscope
import numpy
import pytest
from conftest import ROOT, irscope_does, irscope_says
from irscope.commands.parts import cutter_for
from irscope.commands.parts.cutter import Contents, working_ops
from irscope.guest import arrays
from test_frameworks import python_of

needs_frameworks = pytest.mark.skipif(
    "IRSCOPE_FRAMEWORKS" not in os.environ, reason="see ./dev test --frameworks"
)
CHECKERS = {
    "relay": """from tvm import relay
def check(path):
    relay.transform.InferType()(relay.fromtext(open(path).read()))""",
    "relax": """import tvm
from tvm import relax
def check(path):
    module = tvm.script.from_source(open(path).read())
    assert relax.analysis.check_well_formed(module)""",
    "paddle": """import paddle
paddle.enable_static()
def check(path):
    paddle.base.core.deserialize_pir_program(path, paddle.static.Program())
    paddle.inference.create_predictor(paddle.inference.Config(path, ""))""",
    "jax": """import subprocess
def check(path):
    subprocess.run(["mlir-opt-19", "--allow-unregistered-dialect", path, "-o", "/dev/null"], check=True)""",
}


def with_jax(code, *words):
    """JAX starts threads, so it stays out of this process, which other tests fork."""
    code = f"import sys, jax, numpy\nfrom pathlib import Path\n{code}"
    done = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def random_parts(path, count):
    """Writes parts of any ops, which need not touch, and checks that irscope reads each without a fault."""
    stage, dice, paths = irscope.open(ROOT / "fixtures" / path).last, random.Random(path), []
    cutter, ops = cutter_for(stage), working_ops(stage)
    for number in range(count):
        start = dice.randrange(len(ops))
        picked = dice.sample(ops[start : start + 12], min(len(ops) - start, dice.randint(1, 8)))
        paths.append(Path(f"{number}{cutter.suffix}"))
        paths[-1].write_text(cutter.cut(picked).text)
        assert {found.rule for found in irscope.check(paths[-1]).findings} <= {"dead", "dynamic", "duplicate"}
        assert {op.type for op in picked if op.type[0] != "$"} <= irscope.info(paths[-1]).op_counts.keys()
    return paths


@pytest.mark.parametrize(
    "path", ["xla/assorted-compiled.hlo.gz", "xla/assorted-lowered.hlo.gz", "xla/cnn.hlo"]
)
def test_xla_compiles_every_part_of_hlo(path):
    code = """from irscope.guest import on_jax, runtime
for part in map(Path, sys.argv[1:]):
    assert on_jax._hlo.hlo_module_from_text(part.read_text())
    assert "{...}" in part.read_text() or on_jax.Model(part, runtime.Settings(level=0)).executable"""
    assert with_jax(code, *random_parts(path, 6)) == ""


@pytest.mark.parametrize("path", ["mlir/stablehlo/cnn.mlir", "mlir/stablehlo/forms.mlir"])
def test_mlir_verifies_every_part_of_stablehlo(path):
    code = """from jax._src.interpreters import mlir
for part in map(Path, sys.argv[1:]):
    print(mlir.ir.Module.parse(part.read_text(), mlir.make_ir_context()).operation.verify())"""
    assert with_jax(code, *random_parts(path, 20)).split() == ["True"] * 20


@needs_frameworks
@pytest.mark.parametrize(
    ("environment", "path"),
    [
        *(
            ("relay", f"tvm/{name}")
            for name in (
                "relay/resnet.txt.gz",
                "relay/lstm.txt.gz",
                "relay/aten_names.txt",
                "kernels/relay-fused.txt.gz",
                "kernels/relay.json.gz",
            )
        ),
        *(
            ("relax", f"tvm/{name}")
            for name in (
                "relax-0.27/convnet.txt",
                "relax-0.27/control.txt",
                "kernels/tir-0.27.txt.gz",
                "kernels/relax-0.27.json.gz",
            )
        ),
        *(("paddle", f"paddle/pir/{name}.json") for name in ("conv", "lstm", "if", "nested")),
        *(("jax", f"mlir/opt/{name}.mlir") for name in ("cnn-generic", "cnn-named", "cnn-tosa", "forms")),
    ],
)
def test_the_framework_accepts_every_part(environment, path):
    code = f"""{CHECKERS[environment]}
import sys
for path in sys.argv[1:]:
    print(open(path).read()[-3000:], flush=True)
    check(path)"""
    done = subprocess.run(
        [python_of(environment), "-c", code, *random_parts(path, 20)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-1500:] + done.stderr[-1500:]


@pytest.mark.parametrize("path", ["xla/cnn.hlo", "mlir/stablehlo/cnn.mlir"])
def test_an_extracted_part_gives_the_values_of_the_whole(path):
    whole, part = ROOT / "fixtures" / path, "part" + Path(path).suffix
    irscope_does("run", whole, "-O0", "--iter", 1, "--dump-tensors", "whole")
    middle = irscope_says("find", whole, "type:convolution")["ops"][-1]
    irscope_does("extract", whole, "--from", f"id:{middle['id']}", "--tensors", "whole", "-o", part)
    irscope_does("run", part, "-O0", "--iter", 1, "--data", part + ".npz", "--dump-tensors", "part")
    results = [
        numpy.load(Path(folder, arrays.file_of(name)))
        for folder, model in (("whole", whole), ("part", part))
        for stage in [irscope.open(model).last]
        for name in [Contents(stage, Path(folder)).name_in_dump(working_ops(stage)[-1].results[0])]
    ]
    numpy.testing.assert_allclose(*results, rtol=1e-5)


def test_reduce_takes_mlir_with_a_check_of_the_users():
    Path("check.sh").write_text(
        '! grep -q stablehlo.convolution "$1" || ! grep -q stablehlo.dot_general "$1"'
    )
    report = irscope_says(
        "reduce", ROOT / "fixtures/mlir/stablehlo/cnn.mlir", "--check", "sh check.sh {}", "-o", "small.mlir"
    )
    assert report["ops_after"] == 2
    assert irscope.info("small.mlir").op_counts == {
        "stablehlo.convolution": 1,
        "stablehlo.dot_general": 1,
        "func.return": 1,
    }


@pytest.mark.parametrize(
    ("dialect", "right", "wrong"),
    [
        ("hlo", r"atan2\((\S+), (\S+)\)", r"atan2(\2, \1)"),
        ("stablehlo", r"atan2 (\S+), (\S+)", r"atan2 \2, \1"),
    ],
)
def test_a_part_of_jaxs_is_shrunk_and_loses_its_names_and_weights(dialect, right, wrong):
    weight = numpy.random.RandomState(7).rand(3, 3).astype("float32")
    code = f"""weight = numpy.float32({weight.tolist()})
def secret_layer(x):
    with jax.named_scope("secret_scope"):
        return jax.numpy.tanh(jax.numpy.arctan2(jax.numpy.cos(x), weight))
print(jax.jit(secret_layer).lower(weight).as_text("{dialect}", debug_info=True))"""
    text = with_jax(code)
    good, bad = (Path(name + (".hlo" if dialect == "hlo" else ".mlir")) for name in ("good", "bad"))
    good.write_text(text)
    bad.write_text(re.sub(right, wrong, text))
    irscope_does("reduce", good, "--vs", bad, "-O0", "--anonymise", "-o", "a.case")
    assert not irscope_says("run", "a.case", status=1)["ok"]
    case = zipfile.ZipFile("a.case")
    model = case.read("model/model" + good.suffix).decode()
    assert [word for word in ("secret", "<string>", "cos") if word in model] == []
    numbers = numpy.array(re.findall(r"\d\.\d+e.\d+", model), "float32")
    assert len(numbers) == 4
    assert not numpy.isin(numbers, weight).any()


def test_a_fault_in_the_body_of_a_loop_is_found_and_cut_out():
    text = with_jax("""def model(x):
    steps = jax.lax.scan(lambda state, row: (jax.numpy.tanh(state + row),) * 2, x[0], jax.numpy.cos(x))
    return jax.numpy.exp(steps[1])
print(jax.jit(model).lower(numpy.ones((3, 4), "float32")).as_text("hlo"))""")
    Path("dumps").mkdir()
    Path("dumps/0_Imported.hlo").write_text(text)
    Path("dumps/1_Planted.hlo").write_text(text.replace(" tanh(", " sine("))
    report = irscope_says("bisect", "dumps", "-o", "a.case", status=1)
    assert [root["type"] for root in report["roots"]] == ["tanh"]
    assert not irscope_says("run", "a.case", status=1)["ok"]
    model = zipfile.ZipFile("a.case").read("model/model.hlo").decode()
    assert [f" {word}(" in model for word in ("sine", "cosine", "exponential")] == [True, False, False]
