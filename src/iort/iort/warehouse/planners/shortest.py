"""The paper's baseline, and what the others fall back on."""

import numpy as np

from iort.allocator import Allocator
from iort.core.arrays import Floats
from iort.warehouse.contract import Floor, Moves
from iort.warehouse.grid import Grid, grid_of
from iort.warehouse.scenario import FloorScenario

_MAX_STALLED_STEPS = 30


def shortest_cost(grid: Grid, floor: Floor) -> Floats:
    """[..., robot, move]: the steps to go, with ties broken by the straight line to the goal."""
    offset_m = grid.centre_m[grid.neighbour[floor.tile]] - grid.centre_m[floor.goal][..., None, :]
    line_m = np.hypot(offset_m[..., 0], offset_m[..., 1])
    return np.where(floor.steps_to_go >= 0, floor.steps_to_go + line_m / (1 + line_m), np.inf)


def unless_stalled(grid: Grid, floor: Floor, cost: Floats) -> Floats:
    """`cost`, but a robot that has stalled or has no task moves as under `shortest`.

    This is what guarantees that a learned planner reaches every goal, whatever it has learned.
    """
    plain = (floor.steps_stalled > _MAX_STALLED_STEPS) | ~floor.has_task
    return np.where(plain[..., None], shortest_cost(grid, floor), cost) if plain.any() else cost


class Shortest(Allocator[Floor, Moves]):
    """Of the moves on a shortest path, the one that ends nearest the goal in a straight line."""

    observes = "routes"

    def __init__(self, scenario: FloorScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._grid = grid_of(scenario.site)

    def allocate(self, floor: Floor) -> Moves:
        return Moves.by_cost(shortest_cost(self._grid, floor))
