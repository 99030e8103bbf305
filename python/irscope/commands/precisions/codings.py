"""How a float tensor is held in low precision, and what that does to its values."""

from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy
from onnx import TensorProto, helper, numpy_helper

NARROW = {TensorProto.FLOAT16: "float16", TensorProto.BFLOAT16: "bfloat16"}
QUANTISERS = ("QuantizeLinear", "DequantizeLinear")


def widened(array: Any) -> Any:
    return numpy.asarray(array, "float32")


def noise_of(right: list[Any], actual: list[Any]) -> float:
    """Returns the difference's norm over the right values'. A lost finite number makes it infinite."""
    signal = noise = 0.0
    for one, other in zip(right, actual, strict=True):
        if numpy.shape(one) != numpy.shape(other):
            return float("inf")
        wanted, found = numpy.asarray(one, "float64").ravel(), numpy.asarray(other, "float64").ravel()
        if not numpy.isfinite(wanted).all():
            if not numpy.array_equal(
                wanted[~numpy.isfinite(wanted)], found[~numpy.isfinite(wanted)], equal_nan=True
            ):
                return float("inf")
            wanted, found = wanted[numpy.isfinite(wanted)], found[numpy.isfinite(wanted)]
        signal += float(numpy.square(wanted).sum())
        noise += float(numpy.square(wanted - found).sum())
    if not numpy.isfinite(noise):
        return float("inf")
    return (noise / signal) ** 0.5 if signal else float(noise > 0)


def decibels(noise: float | None) -> float | None:
    """Returns the ratio of signal to noise, which is infinite if there is no noise."""
    if noise is None:
        return None
    return float(-20 * numpy.log10(noise)) if noise > 0 else float("inf")


@dataclass
class Coding:
    """A tensor is either a narrow float, or quantised with a scale and a zero point."""

    narrow: int = 0
    scale: Any = None
    zero: Any = None
    axis: int = 1

    def along(self, numbers: Any, rank: int) -> Any:
        return widened(numbers).reshape(
            [-1 if axis == self.axis % rank else 1 for axis in range(rank)] if numbers.size > 1 else []
        )

    def decoded(self, stored: Any) -> Any:
        if self.scale is None:
            return widened(stored)
        return (widened(stored) - self.along(self.zero, stored.ndim)) * self.along(self.scale, stored.ndim)

    def clipped(self, values: Any) -> int:
        """Counts the finite values that lie outside the range by more than rounding."""
        finite = numpy.isfinite(values)
        if self.scale is None:
            largest = float(ml_dtypes.finfo(self.dtype).max)  # type: ignore[no-untyped-call]
            return int((finite & (abs(values) > largest)).sum())
        limits = (ml_dtypes.finfo if "float" in self.zero.dtype.name else ml_dtypes.iinfo)(self.zero.dtype)
        with numpy.errstate(all="ignore"):
            steps = values / self.along(self.scale, values.ndim) + self.along(self.zero, values.ndim)
        return int((finite & ((steps < float(limits.min) - 0.5) | (steps > float(limits.max) + 0.5))).sum())

    @property
    def dtype(self) -> Any:
        return helper.tensor_dtype_to_np_dtype(self.narrow)

    def converter(self, is_encoding: bool, source: str, target: str) -> tuple[Any, list[Any]]:
        """Returns a node that converts to this coding or from it, with its initializers."""
        if self.scale is None:
            return helper.make_node(
                "Cast", [source], [target], to=self.narrow if is_encoding else TensorProto.FLOAT
            ), []
        given = [
            numpy_helper.from_array(array, f"{target}/{name}")
            for name, array in (("scale", widened(self.scale)), ("zero", self.zero))
        ]
        axis: dict[str, Any] = {"axis": self.axis} if self.scale.size > 1 else {}
        return helper.make_node(
            QUANTISERS[not is_encoding], [source, *(one.name for one in given)], [target], **axis
        ), given

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Coding)
            and self.narrow == other.narrow
            and all(
                numpy.array_equal(one, two)
                for one, two in ((self.scale, other.scale), (self.zero, other.zero))
            )
        )


def coding_in(node: Any, slot: int, weights: dict[str, Any]) -> Coding | None:
    """Reads the scale in that operand and the zero point after it, if they are constants."""
    names = [*node.input[slot : slot + 2], "", ""][:2]
    if names[0] not in weights or (names[1] and names[1] not in weights):
        return None
    scale = numpy_helper.to_array(weights[names[0]])
    zero = numpy_helper.to_array(weights[names[1]]) if names[1] else numpy.zeros(scale.shape, "uint8")
    axis = next((given.i for given in node.attribute if given.name == "axis"), 1)
    return (
        Coding(0, scale, zero, axis if node.op_type in QUANTISERS else 1)
        if scale.ndim < 2 and "float" in scale.dtype.name
        else None
    )
