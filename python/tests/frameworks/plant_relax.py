"""plant_relax.py FAULT: compiles a model, with a pass named Planted in the middle of the pipeline."""

import sys

import numpy
import tvm
from tvm import relax, tirx

FAULT = sys.argv[1]


def model(fault):
    dice = numpy.random.RandomState(1)
    w, v = dice.randn(4, 3, 3, 3).astype("float32") / 3, dice.randn(144, 5).astype("float32") / 9
    x = relax.Var("x", relax.TensorType((2, 3, 8, 8), "float32"))
    builder = relax.BlockBuilder()
    with builder.function("main", [x]):
        with builder.dataflow():
            active = builder.emit(
                relax.op.nn.leakyrelu(
                    relax.op.nn.conv2d(x, relax.const(w)), 0.5 if fault == "attribute" else 0.1
                )
            )
            pair = [active, builder.emit(relax.op.sigmoid(active))]
            flat = relax.op.reshape(relax.op.subtract(*pair[:: -1 if fault == "operand" else 1]), (2, 144))
            product = relax.op.matmul(flat, relax.const(v[::-1].copy() if fault == "weight" else v))
            y = builder.emit_output(relax.op.nn.softmax(product))
        builder.emit_func_output(y)
    return builder.get()


@tirx.transform.prim_func_pass(opt_level=0, name="Planted")
def planted_in_tir(function, module, context):
    text = tvm.ir.save_json(function)
    return tvm.ir.load_json(text.replace("0.1", "0.5")) if "leaky" in function.script().lower() else function


steps = relax.transform
planted = tvm.transform.module_pass(lambda module, context: model(FAULT), 0, "Planted")
passes = [steps.CanonicalizeBindings(), steps.DecomposeOpsForInference(), *[planted] * (FAULT != "tir")]
passes += [
    steps.LegalizeOps(),
    steps.AnnotateTIROpPattern(),
    steps.FoldConstant(),
    steps.FuseOps(),
    steps.FuseTIR(),
]
module = tvm.transform.Sequential(passes)(model(None))
first, *rest = tirx.get_tir_pipeline("default")
tirx.register_tir_pipeline("planted", lambda: (tvm.transform.Sequential([planted_in_tir, first]), *rest))
relax.build(module, "llvm", tir_pipeline="planted" if FAULT == "tir" else "default")
