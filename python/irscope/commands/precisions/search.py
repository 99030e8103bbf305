"""Searches for few layers to keep in float, so that the error stays under a target."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable

from .layers import Layer
from .simulation import Simulation, State, in_parallel

Move = frozenset[Layer]
RETRIED = 8
"""A move gains about as much in one round as in the last, so only this many of the best are tried again."""
FEW_MOVES = 24
"""With no more moves than this, each round tries them all."""
LEAST_GAIN = 0.005
"""A move that takes less than this share off the error tells nothing, since rounding moves it by as much."""
MOST_DISAGREEMENT = 0.1


class Search:
    """Greedy, by the squared error that a move takes away for each layer that it adds to the list."""

    def __init__(
        self, simulation: Simulation, effects: dict[Layer, float], real_error: Callable[[Move], float]
    ) -> None:
        """`real_error` runs the whole model, with the given layers in low precision."""
        self.simulation, self.effects, self.real_error = simulation, effects, functools.cache(real_error)
        self.state = simulation.run(effects.keys())
        self.error = self.real_error(self.state.low)
        self.is_simulated = self.is_faithful(self.state)
        """A runtime may fuse layers into kernels that lose more, and each trial then runs the whole."""
        self.kept: list[Layer] = []
        self.steps = [(0, self.error)]
        # A tensor stays rounded until all layers beside it are in float, so those are tried together too.
        owners = defaultdict(set)
        for layer in effects:
            for name in layer.roundings:
                owners[name].add(layer)
        self.moves = list(
            dict.fromkeys([*(frozenset([layer]) for layer in effects), *map(frozenset, owners.values())])
        )
        self.gains: dict[Move, float] = {}

    def is_faithful(self, state: State) -> bool:
        return math.isclose(state.error, self.real_error(state.low), rel_tol=MOST_DISAGREEMENT, abs_tol=1e-5)

    def error_of(self, low: Move) -> float:
        return self.simulation.run(low, self.state).error if self.is_simulated else self.real_error(low)

    def gain_of(self, move: Move) -> float:
        before = self.state.error if self.is_simulated else self.error
        return (min(before, 1e6) ** 2 - min(self.error_of(self.state.low - move), 1e6) ** 2) / len(move)

    def best_move(self, most: int) -> Move:
        moves = [
            move
            for move in dict.fromkeys(move & self.state.low for move in self.moves)
            if 0 < len(move) <= most
        ]
        # The effect of a layer by itself stands in for a gain that has not been measured.
        estimates = {
            move: self.gains.get(move, min(self.effects[layer] for layer in move) ** 2 / len(move))
            for move in moves
        }
        waiting = sorted(moves, key=lambda move: -estimates[move])
        fresh: dict[Move, float] = {}
        while waiting and (
            not fresh or (estimates[waiting[0]] > max(fresh.values()) and len(fresh) < 8 * RETRIED)
        ):
            count = RETRIED if len(moves) > FEW_MOVES else len(moves)
            batch, waiting = waiting[:count], waiting[count:]
            fresh |= zip(batch, in_parallel(self.gain_of, batch), strict=True)
        self.gains |= fresh
        best = max(fresh, key=lambda move: fresh[move])
        if fresh[best] > 2 * LEAST_GAIN * min(self.error, 1e6) ** 2:
            return best
        # Where several layers each ruin the result, no one of them gains anything.
        self.gains.clear()
        return frozenset([max(self.state.low, key=lambda layer: (self.effects[layer], layer.name))])

    def advance(self, most: int) -> None:
        """Adds at least one layer to the list, and at most that many."""
        move = self.best_move(most)
        state = self.simulation.run(self.state.low - move, self.state)
        if self.is_simulated and not self.is_faithful(state):
            self.is_simulated, self.gains = False, {}
            self.advance(most)
            return
        self.kept += sorted(move, key=lambda layer: (-self.effects[layer], layer.name))
        self.state, self.error = state, self.real_error(state.low)
        self.steps.append((len(self.kept), self.error))

    def pruned(self, target: float) -> tuple[list[Layer], float]:
        """Returns the list without the layers that later ones have made needless, and the error with it."""
        low = self.state.low
        for layer in self.kept[-2::-1]:
            if self.error_of(low | {layer}) <= target and self.real_error(low | {layer}) <= target:
                low |= {layer}
        return [layer for layer in self.kept if layer not in low], self.real_error(low)
