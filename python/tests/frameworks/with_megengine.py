import sys

import megengine
import megengine.functional as F
import numpy

dice = numpy.random.RandomState(1)
w, v = (megengine.tensor(dice.randn(*shape).astype("float32") / 3) for shape in ((4, 3, 3, 3), (144, 5)))
x = megengine.tensor(numpy.ones((2, 3, 8, 8), "float32"))


def model(gate):
    return lambda x: F.matmul(gate(F.conv2d(x, w)).reshape(2, 144), v)


def normed(gate):
    """With a BatchNorm that changes nothing."""
    zero, one = (megengine.tensor(numpy.full((1, 4, 1, 1), it, "float32")) for it in (0, 1))
    return lambda x: gate(F.batch_norm(x, zero, one, one, zero, eps=0.0))


if sys.argv[1] == "save":
    gates = {"good": F.sigmoid, "bad": F.tanh, "normed": normed(F.sigmoid), "normed-bad": normed(F.tanh)}
    for name, gate in gates.items():
        traced = megengine.jit.trace(model(gate), capture_as_const=True)
        traced(x)
        traced.dump(name + ".mge", arg_names=["x"], output_names=["y"], optimize_for_inference=False)
else:
    model(F.sigmoid)(x).numpy()
    print("trained")
    raise RuntimeError("the script's own crash")
