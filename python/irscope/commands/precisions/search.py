"""Searches for few layers to keep in float, so that the error stays under a target."""

from collections import defaultdict
from collections.abc import Callable

from .layers import Layer
from .simulation import Simulation, State, in_parallel

Move = frozenset[Layer]
RETRIED = 8
"""A move gains about as much in one round as in the last, so a round tries only this many of the best again."""
LEAST_GAIN = 0.005
"""A move that takes less than this share off the error tells nothing, since rounding moves it by as much."""


class Search:
    """Greedy, by the squared error that a move takes away for each layer that it adds to the list."""

    def __init__(
        self, simulation: Simulation, effects: dict[Layer, float], report: Callable[[int, float], None]
    ) -> None:
        self.simulation, self.effects, self.report = simulation, effects, report
        self.state = simulation.run(effects.keys())
        self.kept: list[Layer] = []
        self.steps = [(0, self.state.error)]
        # A tensor stays rounded until all layers beside it are in float, so those are tried together too.
        owners = defaultdict(set)
        for layer in effects:
            for name in layer.roundings:
                owners[name].add(layer)
        self.moves = list(
            dict.fromkeys([*(frozenset([layer]) for layer in effects), *map(frozenset, owners.values())])
        )
        self.gains: dict[Move, float] = {}

    def gain_of(self, move: Move) -> float:
        error = self.simulation.run(self.state.low - move, self.state).error
        before, after = min(self.state.error, 1e6), min(error, 1e6)
        return (before**2 - after**2) / len(move)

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
            batch, waiting = waiting[:RETRIED], waiting[RETRIED:]
            fresh |= zip(batch, in_parallel(self.gain_of, batch), strict=True)
        self.gains |= fresh
        best = max(fresh, key=lambda move: fresh[move])
        if fresh[best] > 2 * LEAST_GAIN * min(self.state.error, 1e6) ** 2:
            return best
        # Where several layers each ruin the result, no one of them gains anything.
        self.gains.clear()
        return frozenset([max(self.state.low, key=lambda layer: (self.effects[layer], layer.name))])

    def advance(self, most: int) -> None:
        """Adds at least one layer to the list, and at most that many."""
        move = self.best_move(most)
        self.kept += sorted(move, key=lambda layer: (-self.effects[layer], layer.name))
        self.state = self.simulation.run(self.state.low - move, self.state)
        self.steps.append((len(self.kept), self.state.error))
        self.report(len(self.kept), self.state.error)

    def pruned(self, target: float) -> list[Layer]:
        """Returns the list without the layers that later ones have made needless."""
        state: State = self.state
        for layer in self.kept[-2::-1]:
            trial = self.simulation.run(state.low | {layer}, state)
            state = trial if trial.error <= target else state
        return [layer for layer in self.kept if layer not in state.low]
