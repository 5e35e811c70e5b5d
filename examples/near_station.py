"""A planner for `noma`: of the moves on a shortest path, the one that ends nearest the station."""

import numpy as np

from iort.allocator import Allocator
from iort.errors import InputError
from iort.warehouse.contract import Floor, Moves
from iort.warehouse.grid import grid_of
from iort.warehouse.scenario import WarehouseScenario
from iort.warehouse.uplink import Uplink


class NearStation(Allocator[Floor, Moves]):
    def __init__(self, scenario: WarehouseScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        if scenario.radio.access != "noma":
            raise InputError("NearStation needs the one station of radio.access: noma.")
        grid = grid_of(scenario.site)
        distance_m = Uplink(scenario).distance_m(grid.centre_m)
        # [tile, move]. It stays under 1, so that it only breaks ties between equally short ways.
        self._remoteness = distance_m[grid.neighbour] / (1 + distance_m.max())

    def allocate(self, floor: Floor) -> Moves:
        cost = floor.steps_to_go + self._remoteness[floor.tile]
        return Moves.by_cost(np.where(floor.steps_to_go >= 0, cost, np.inf))
