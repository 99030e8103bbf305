import jax
import numpy

x = numpy.ones((64, 64), "float32")
weight = numpy.random.RandomState(1).randn(64, 64).astype("float32")
jax.jit(lambda a, b: jax.nn.softmax(jax.numpy.tanh(a @ b @ weight) * 2 + a))(x, x)
print("compiled")
