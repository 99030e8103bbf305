"""The two changes that `reduce` makes to the tensors of a failure: smaller dims, and random contents."""

from collections.abc import Iterable
from typing import Any

import numpy

from ..errors import Error

SMALL_DIM = 2
NO_RIGHT_RESULTS = "--anonymise: the right results for other weights cannot be known, so nothing was written"
NO_FAILURE = "--anonymise: the failure goes with the names or the weights, so nothing was written"


def sizes_to_shrink(tensors: Iterable[Any]) -> list[int]:
    """Dims of one size are shrunk together, since they often have to agree. The largest come first."""
    return sorted({dim for array in tensors for dim in array.shape if dim > SMALL_DIM}, reverse=True)


def shrunk(size: int, array: Any) -> Any:
    return numpy.array(array[tuple(slice(SMALL_DIM if dim == size else None) for dim in array.shape)])


class Randomiser:
    """Keeps wide integers in weights, and single numbers, since those are shapes, axes and the like.

    Equal tensors stay equal, so that a weight which two models have in common causes no failure.
    """

    def __init__(self, seed: int) -> None:
        self.random = numpy.random.RandomState(seed)
        self.drawn: dict[Any, Any] = {}

    def replaced(self, array: Any, is_input: bool = False) -> Any:
        key = array.dtype, array.shape, array.tobytes(), is_input and array.dtype.kind in "iub"
        if key not in self.drawn:
            self.drawn[key] = self.like(array, is_input)
        return self.drawn[key]

    def replaced_as_before(self, array: Any) -> Any:
        """Replaces a weight of the right model. Raises Error if the wrong model had no such weight."""
        count, new = len(self.drawn), self.replaced(array)
        if len(self.drawn) > count and array.size > 1 and array.dtype.kind == "f":
            raise Error(
                "--anonymise: the two models have other weights there, so random ones would prove nothing"
            )
        return new

    def like(self, array: Any, is_input: bool) -> Any:
        if array.dtype.kind in "iub" and array.size > 1 and (is_input or array.dtype.itemsize == 1):
            return self.random.randint(int(array.min()), int(array.max()) + 1, array.shape).astype(
                array.dtype
            )
        if array.dtype.kind in "iub" or array.size <= 1:
            return array
        if array.dtype.kind != "f":
            raise Error(f"--anonymise cannot replace a tensor of {array.dtype}")
        largest = float(abs(array[numpy.isfinite(array)]).max(initial=0))
        values = self.random.uniform(-1 if array.min() < 0 else 0, 1, array.shape)
        scale = min(2.0 ** numpy.ceil(numpy.log2(largest or 1)), float(numpy.finfo(array.dtype).max))
        return numpy.asarray(values * scale).astype(array.dtype)
