"""plant_paddle.py FAULT: optimises a model, with a pass named planted in the middle of the pipeline."""

import sys

import paddle

FAULT = sys.argv[1]


class Net(paddle.nn.Layer):
    def __init__(self):
        super().__init__()
        self.conv, self.norm = paddle.nn.Conv2D(3, 4, 3, bias_attr=False), paddle.nn.BatchNorm2D(4)
        self.dense = paddle.nn.Linear(144, 5)

    def forward(self, x):
        normed = paddle.scale(self.norm(self.conv(x)), 1.0)
        active = paddle.nn.functional.softmax(normed, 1)
        return self.dense(paddle.subtract(active, paddle.nn.functional.sigmoid(normed)).flatten(1))


def planted():
    """Each rewrite applies once, since it leaves a pattern that no longer matches."""
    context = paddle.pir.DrrPatternContext()
    old = context.SourcePattern()
    if FAULT == "attribute":
        old.Op("pd_op.softmax", {"axis": old.Attr("axis")})([old.Tensor("x")], [old.Tensor("y")])
        old.AddConstraint(lambda match: match.Int32Attr("axis") == 1)
        new = old.ResultPattern()
        new.Op("pd_op.softmax", {"axis": new.Int32Attr(2)})([new.Tensor("x")], [new.Tensor("y")])
    elif FAULT == "operand":
        old.Op("pd_op.sigmoid")([old.Tensor("x")], [old.Tensor("gate")])
        old.Op("pd_op.subtract")([old.Tensor("a"), old.Tensor("gate")], [old.Tensor("y")])
        new = old.ResultPattern()
        new.Op("pd_op.subtract")([new.Tensor("a"), new.Tensor("x")], [new.Tensor("y")])
    else:

        def reverse_the_weight(match):
            tensor = paddle.static.global_scope().find_var("linear_0.w_0").get_tensor()
            tensor.set(wrong, paddle.CPUPlace())
            return False

        old.Op("pd_op.sigmoid")([old.Tensor("x")], [old.Tensor("y")])
        old.AddConstraint(reverse_the_weight if FAULT == "weight" else lambda match: False)
        new = old.ResultPattern()
        new.Op("pd_op.sigmoid")([new.Tensor("x")], [new.Tensor("y")])
    return context


paddle.seed(1)
net = Net()
net.eval()
wrong = net.dense.weight.numpy()[::-1].copy()
paddle.jit.save(net, "net", [paddle.static.InputSpec([2, 3, 8, 8], name="x")])
paddle.enable_static()
program = paddle.static.load_inference_model("net", paddle.static.Executor(paddle.CPUPlace()))[0]
manager = paddle.pir.PassManager(2)
for name in ("identity_op_clean_pass", "conv2d_bn_fuse_pass"):
    manager.add_pass(name, {})
manager.register_pass("planted", planted())
for name in ("common_subexpression_elimination_pass", "dead_code_elimination_pass"):
    manager.add_pass(name, {})
manager.run(program)
