"""Finds what the low model has made of a layer's weights, by the scales in its own graph."""

from typing import Any

import numpy
from onnx import numpy_helper

from .codings import Coding, widened
from .layers import Layer, Pairing

WEIGHT_ONLY = ("MatMulNBits", "GatherBlockQuantized", "MatMulBnb4")
# A reading that is further from the float weight than this belongs to another tensor.
MOST_NOISE = 0.6


def weights_in(whole: Any, nodes: list[int]) -> dict[str, Any]:
    names = dict.fromkeys(name for index in nodes for name in whole.operands[index] if name in whole.weights)
    return {name: numpy_helper.to_array(whole.weights[name]) for name in names}


def codings_for(stored: Any, others: list[Any]) -> list[Coding]:
    """Lists each way to pair the tensor with a scale, a zero point and an axis that the layer has."""
    if stored.dtype.name in ("float16", "bfloat16", "float32"):
        return [Coding()]
    vectors = [array for array in others if array.ndim < 2 and array is not stored]
    codings = []
    for scale in (array for array in vectors if array.dtype.name in ("float16", "bfloat16", "float32")):
        zeros = [array for array in vectors if array.dtype == stored.dtype and array.size in (1, scale.size)]
        axes = [axis for axis, dim in enumerate(stored.shape) if dim == scale.size] if scale.size > 1 else [0]
        codings += [Coding(0, scale, zero, axis) for zero in zeros or [numpy.zeros(())] for axis in axes]
    return codings


def decoded_weights(pairing: Pairing, layer: Layer) -> dict[str, Any]:
    """Returns by name each float weight as the low model holds it, apart from those that it keeps exactly.

    Operators differ in where they keep a weight's scale, and some transpose the weight. So each stored tensor
    of the right size is tried with each of the layer's scales, and the closest reading is taken.
    """
    stored = list(weights_in(pairing.low.whole, layer.low_nodes).values())
    found = {}
    for name, weight in weights_in(pairing.whole, layer.float_nodes).items():
        if weight.dtype != "float32" or weight.size == 0:
            continue
        best, least = weight, MOST_NOISE * float(numpy.linalg.norm(weight.astype("float64")))
        for array in (array for array in stored if array.size == weight.size):
            turns = (array, array.T) if array.ndim == 2 or array.shape != weight.shape else (array,)
            forms = [turn for turn in turns if turn.shape == weight.shape] or [array.reshape(weight.shape)]
            for form, coding in [(one, fit) for one in forms for fit in codings_for(one, stored)]:
                with numpy.errstate(all="ignore"):
                    reading = (
                        coding.decoded(form)
                        if form.ndim
                        else widened(coding.decoded(form.reshape(1))).reshape(())
                    )
                    distance = float(numpy.linalg.norm(reading.astype("float64") - weight))
                if distance < least:
                    best, least = reading, distance
        if not numpy.array_equal(best, weight):
            found[name] = best
    return found
