"""Compiles a model, and saves its StableHLO. XLA takes no pass from Python, so the test edits the dumps."""

from pathlib import Path

import jax
import numpy

weight = numpy.random.RandomState(1).randn(64, 64).astype("float32") / 8


def model(x):
    hidden = jax.numpy.tanh(x @ weight) * 1
    return jax.nn.softmax(
        jax.numpy.arctan2(jax.lax.rev(hidden, [0]), jax.numpy.cos(hidden) + 2)
        .reshape(8, 8, 64)
        .transpose(1, 0, 2)
    )


x = numpy.ones((64, 64), "float32")
Path("model.mlir").write_text(jax.jit(model).lower(x).as_text())
jax.jit(model)(x)
