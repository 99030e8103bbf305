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
    is_padding: bool = False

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
        if self.is_padding:
            return padding_mask(dice, shape)
        numbers = numpy.asarray(dice.randint(int(self.low), int(self.high), shape, "int64"))
        return mixed(numbers) if self == MASK else numbers


MASK = Draw(0, 2, True)
PADDING = Draw(0, 2, True, True)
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


def padding_mask(dice: numpy.random.RandomState, shape: list[int]) -> Array:
    """Each row is ones and then zeros, since fused attention takes a mask for a length."""
    width = shape[-1] if shape else 1
    if width < 2:
        return mixed(numpy.asarray(dice.randint(0, 2, shape)))
    return numpy.arange(width) < dice.randint((width + 1) // 2, width, [*shape[:-1], 1])


def draws_for(name: str, dtype: str, use: dict[str, Any]) -> list[Draw]:
    """From the one that exercises most to the one that most models accept.

    `use` is what `info --input-uses` says of the input.
    """
    kind = numpy.dtype(dtype).kind
    is_mask = "mask" in name.lower()
    if kind == "b":
        return [PADDING if is_mask else MASK, ONES]
    if count := use.get("index_count"):
        largest = min(count, numpy.iinfo(dtype).max if kind in "iu" else 2 ** numpy.finfo(dtype).nmant)
        return [Draw(0, largest, True), *[MASK] * (count > 2), ZEROS]
    if kind not in "iu":
        return [PADDING, *FLOAT_DRAWS] if is_mask else FLOAT_DRAWS
    if is_mask:
        return [PADDING, ONES, ZEROS]
    if numpy.dtype(dtype).itemsize == 1:  # These are pixels, or quantised numbers.
        return [Draw(numpy.iinfo(dtype).min, numpy.iinfo(dtype).max + 1, True), MASK, ONES, ZEROS]
    return [PADDING, ONES, ZEROS] if use.get("converted") else [SMALL_NUMBERS, MASK, ONES, ZEROS]
