import os
import sys
from pathlib import Path

import numpy
import tvm
from tvm import relay

os.environ["TOPHUB_LOCATION"] = "NONE"
dice = numpy.random.RandomState(1)
weights = {
    name: dice.randn(*shape).astype("float32") / 3 for name, shape in (("w", (4, 3, 3, 3)), ("v", (5, 144)))
}


def model(gate):
    x, w, v = (
        relay.var(name, shape=shape)
        for name, shape in (("x", (2, 3, 8, 8)), ("w", (4, 3, 3, 3)), ("v", (5, 144)))
    )
    return tvm.IRModule.from_expr(
        relay.nn.dense(relay.nn.batch_flatten(gate(relay.nn.conv2d(x, w, kernel_size=(3, 3), channels=4))), v)
    )


def compile_it():
    with tvm.transform.PassContext(opt_level=3):
        relay.build(model(relay.sigmoid), "llvm", params=weights)


if sys.argv[1] == "save":
    for name, gate in (("good", relay.sigmoid), ("bad", relay.tanh)):
        Path(name + ".relay").write_text(model(gate).astext())
        Path(name + ".params").write_bytes(relay.save_param_dict(weights))
elif sys.argv[1] == "transpose":

    class Transposer(relay.ExprMutator):
        def visit_constant(self, constant):
            weight = constant.data.numpy()
            return relay.const(weight.swapaxes(2, 3).copy() if weight.ndim == 4 else weight)

    transpose = relay.transform.function_pass(
        lambda f, module, context: Transposer().visit(f), 0, "Transpose"
    )
    main = relay.build_module.bind_params_by_name(model(relay.sigmoid)["main"], weights)
    with tvm.transform.PassContext():
        steps = [relay.transform.InferType(), relay.transform.FoldConstant(), transpose]
        tvm.transform.Sequential(steps)(relay.transform.InferType()(tvm.IRModule.from_expr(main)))
elif sys.argv[1] == "compile":
    compile_it()
    print("compiled")
else:
    import irscope

    with irscope.capture("passes") as folder:
        compile_it()
    print(irscope.stats(model(relay.sigmoid)).macs, len(irscope.open(folder)))
