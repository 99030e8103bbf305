"""plant_relay.py FAULT: compiles a model, with a pass named Planted in the middle of the pipeline."""

import os
import sys

import numpy
import tvm
from tvm import relay

os.environ["TOPHUB_LOCATION"] = "NONE"
dice = numpy.random.RandomState(1)


def weight(*shape):
    return relay.const(dice.rand(*shape).astype("float32") - 0.4)


x = relay.var("x", shape=(2, 3, 8, 8))
conv = relay.nn.conv2d(x, weight(4, 3, 3, 3), kernel_size=(3, 3), channels=4)
normed = relay.nn.batch_norm(conv, weight(4), weight(4), weight(4), relay.const(numpy.ones(4, "float32")))[0]
active = relay.nn.leaky_relu(normed, 0.1)
y = relay.nn.softmax(
    relay.nn.dense(relay.nn.batch_flatten(relay.subtract(active, relay.sigmoid(active))), weight(5, 144))
)


class Planter(relay.ExprMutator):
    def visit_call(self, call):
        call = super().visit_call(call)
        faults = {
            ("attribute", "nn.leaky_relu"): lambda value: relay.nn.leaky_relu(value, 0.5),
            ("weight", "nn.dense"): lambda value, w: relay.nn.dense(
                value, relay.const(w.data.numpy()[::-1].copy())
            ),
            ("operand", "subtract"): lambda first, second: relay.subtract(second, first),
        }
        plant = faults.get((sys.argv[1], call.op.name))
        return plant(*call.args) if plant else call


steps = relay.transform
planted = steps.function_pass(lambda function, module, context: Planter().visit(function), 0, "Planted")
with tvm.transform.PassContext(opt_level=3):
    passes = [steps.InferType(), steps.SimplifyInference(), steps.FoldConstant(), planted, steps.InferType()]
    relay.build(tvm.transform.Sequential(passes)(tvm.IRModule.from_expr(y)), "llvm")
