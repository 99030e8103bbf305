import sys
from pathlib import Path

import numpy
import tvm
from tvm import relax


def model(gate, order=(0, 1, 2, 3)):
    dice = numpy.random.RandomState(1)
    w = relax.const(dice.randn(4, 3, 3, 3).astype("float32").transpose(order).copy() / 3)
    v = relax.const(dice.randn(144, 5).astype("float32") / 3)
    x = relax.Var("x", relax.TensorType((2, 3, 8, 8), "float32"))
    builder = relax.BlockBuilder()
    with builder.function("main", [x]):
        with builder.dataflow():
            y = builder.emit_output(
                relax.op.matmul(relax.op.reshape(gate(relax.op.nn.conv2d(x, w)), (2, 144)), v)
            )
        builder.emit_func_output(y)
    return builder.get()


def compile_it():
    relax.build(relax.get_pipeline("zero")(model(relax.op.sigmoid)), "llvm")


if sys.argv[1] == "save":
    for name, gate in (("good", relax.op.sigmoid), ("bad", relax.op.tanh)):
        Path(name + ".json").write_text(tvm.ir.save_json(model(gate)))
elif sys.argv[1] == "transpose":
    transpose = tvm.transform.module_pass(
        lambda module, context: model(relax.op.sigmoid, (0, 1, 3, 2)), 0, "Transpose"
    )
    transpose(relax.transform.FoldConstant()(model(relax.op.sigmoid)))
elif sys.argv[1] == "compile":
    compile_it()
    print("compiled")
else:
    import irscope

    with irscope.capture("passes") as folder:
        compile_it()
    print(irscope.stats(model(relax.op.sigmoid)).macs, len(irscope.open(folder)))
