import sys

import megengine
import megengine.functional as F
import numpy

dice = numpy.random.RandomState(1)
w, v = (megengine.tensor(dice.randn(*shape).astype("float32") / 3) for shape in ((4, 3, 3, 3), (144, 5)))
x = megengine.tensor(numpy.ones((2, 3, 8, 8), "float32"))


def model(gate):
    return lambda x: F.matmul(gate(F.conv2d(x, w)).reshape(2, 144), v)


if sys.argv[1] == "save":
    for name, gate in (("good", F.sigmoid), ("bad", F.tanh)):
        traced = megengine.jit.trace(model(gate), capture_as_const=True)
        traced(x)
        traced.dump(name + ".mge", arg_names=["x"], output_names=["y"], optimize_for_inference=False)
else:
    model(F.sigmoid)(x).numpy()
    print("trained")
    raise RuntimeError("the script's own crash")
