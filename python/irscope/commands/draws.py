"""Random numbers for the inputs that the user gives no data for, chosen to exercise the model."""

from dataclasses import dataclass
from typing import Any

import numpy

from ..guest.arrays import Array


@dataclass(frozen=True)
class Draw:
    """Numbers that are uniform from `low` up to but not including `high`, or normal without those."""

    low: float | None = None
    high: float | None = None
    is_whole: bool = False

    def __str__(self) -> str:
        if self.low is None or self.high is None:
            return "normal numbers"
        if self.is_whole:
            return f"{self.low:g}" if self.high - self.low == 1 else f"{self.low:g} to {self.high - 1:g}"
        return f"[{self.low:g}, {self.high:g})"

    def numbers(self, dice: numpy.random.RandomState, shape: list[int]) -> Array:
        if self.low is None or self.high is None:
            return dice.standard_normal(shape)
        if not self.is_whole:
            return dice.uniform(self.low, self.high, shape)
        numbers = numpy.asarray(dice.randint(int(self.low), int(self.high), shape, "int64"))
        return mixed(numbers) if self == MASK else numbers


MASK = Draw(0, 2, True)
ONES = Draw(1, 2, True)
ZEROS = Draw(0, 1, True)
SMALL_NUMBERS = Draw(0, 8, True)
FLOAT_DRAWS = [Draw(), Draw(-1, 1), Draw(0, 1), Draw(1, 2)]


def mixed(mask: Array) -> Array:
    """Something is masked, and each row keeps its first position: a row that is all masked means nothing."""
    rows = mask.reshape(-1, mask.shape[-1]) if mask.ndim > 1 and mask.shape[-1] > 1 else mask.reshape(1, -1)
    rows[:, :1] = 1
    if rows.size > 1 and rows.all():
        rows[-1, -1] = 0
    return rows.reshape(mask.shape)


def draws_for(name: str, dtype: str, use: dict[str, Any]) -> list[Draw]:
    """From the one that exercises most to the one that most models accept.

    `use` is what `info --input-uses` says of the input.
    """
    kind = numpy.dtype(dtype).kind
    if kind == "b":
        return [MASK, ONES]
    if count := use.get("index_count"):
        largest = min(count, numpy.iinfo(dtype).max if kind in "iu" else 2 ** numpy.finfo(dtype).nmant)
        return [Draw(0, largest, True), *[MASK] * (count > 2), ZEROS]
    if kind not in "iu":
        return [MASK, *FLOAT_DRAWS] if "mask" in name.lower() else FLOAT_DRAWS
    if "mask" in name.lower():
        return [MASK, ONES, ZEROS]
    if numpy.dtype(dtype).itemsize == 1:  # These are pixels, or quantised numbers.
        return [Draw(numpy.iinfo(dtype).min, numpy.iinfo(dtype).max + 1, True), MASK, ONES, ZEROS]
    return [*[SMALL_NUMBERS] * (not use.get("converted")), MASK, ONES, ZEROS]
