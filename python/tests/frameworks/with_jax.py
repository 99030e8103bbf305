import jax
import numpy

x = numpy.ones((8, 8), "float32")
jax.jit(lambda a, b: jax.nn.softmax(jax.numpy.tanh(a @ b) * 2 + a))(x, x)
print("compiled")
