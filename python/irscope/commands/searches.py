"""Binary searches over trials, of which some may be skipped."""

from collections.abc import Callable, Sequence

from .trials import Outcome


def first_failure(good: int, bad: int, outcome_of: Callable[[int], Outcome]) -> tuple[int, int]:
    """Narrows a range whose first end passes and whose last fails, until all between them were skipped."""
    skipped: set[int] = set()
    while left := [index for index in range(good + 1, bad) if index not in skipped]:
        middle = left[len(left) // 2]
        outcome = outcome_of(middle)
        if outcome is Outcome.SKIPPED:
            skipped.add(middle)
        good, bad = {Outcome.PASSES: (middle, bad), Outcome.FAILS: (good, middle)}.get(outcome, (good, bad))
    return good, bad


def least_failing(items: Sequence[int], fails: Callable[[frozenset[int]], bool]) -> frozenset[int]:
    """Returns a subset that still fails, given that all the items together do.

    The shortest failing prefix ends in an item that the failure needs. That item is kept, and the search
    goes on among those before it, so k items of n take about k log n trials, however far apart they are.
    """
    needed: frozenset[int] = frozenset()
    while items and not (needed and fails(needed)):
        passing, failing = 0, len(items)
        while failing - passing > 1:
            middle = (passing + failing) // 2
            passing, failing = (passing, middle) if fails(needed | set(items[:middle])) else (middle, failing)
        needed, items = needed | {items[failing - 1]}, items[: failing - 1]
    return needed
