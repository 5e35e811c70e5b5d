"""A planner for any access: of the moves on a shortest path, the one that ends nearest a cell."""

import numpy as np

from iort.allocator import Allocator
from iort.warehouse.contract import Floor, Moves
from iort.warehouse.grid import grid_of
from iort.warehouse.scenario import WarehouseScenario


class NearStation(Allocator[Floor, Moves]):
    def __init__(self, scenario: WarehouseScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        grid = grid_of(scenario.site)
        cell_m = [(cell.x_m, cell.y_m) for cell in scenario.cells]
        distance_m = np.linalg.norm(grid.centre_m[:, None] - cell_m, axis=-1).min(axis=1)
        # [tile, move]. It stays under 1, so that it only breaks ties between equally short ways.
        self._remoteness = distance_m[grid.neighbour] / (1 + distance_m.max())

    def allocate(self, floor: Floor) -> Moves:
        cost = floor.steps_to_go + self._remoteness[floor.tile]
        return Moves.by_cost(np.where(floor.steps_to_go >= 0, cost, np.inf))
