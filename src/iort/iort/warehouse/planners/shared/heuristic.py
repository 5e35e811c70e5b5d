"""A planner made by hand, as a baseline for the learned one."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from iort.access.shared_keys import SharedScenario
from iort.allocator import Allocator
from iort.allocator_settings import allocator_settings
from iort.core.arrays import Floats
from iort.scenario.schema import key
from iort.warehouse.contract import Floor, Moves
from iort.warehouse.grid import grid_of
from iort.warehouse.planners.conflicts import tiles_ahead
from iort.warehouse.planners.shared.routes import CheapestRoutes
from iort.warehouse.planners.shared.tile_links import TileLinks
from iort.warehouse.planners.shortest import unless_stalled
from iort.warehouse.roster import first_floor
from iort.warehouse.scenario import FloorScenario

_COST = {"minimum": 0, "maximum": 1000}


@dataclass(frozen=True, kw_only=True)
class HeuristicSettings:
    """Costs are in steps lost."""

    weak_cost: float = key("The cost of a tile's squared weakness.", 0.3, **_COST)
    load_cost: float = key("The cost of the squared load of its cell.", 0.3, **_COST)
    dead_cost: float = key("The cost of a tile with no link.", 5.0, **_COST)
    load_memory: float = key(
        "The share of the smoothed load that each step keeps.", 0.9, minimum=0, maximum=1
    )
    replan_steps: int = key("The steps between searches of a route.", 10, minimum=1)


class Heuristic(Allocator[Floor, Moves]):
    """Follows the route with the least cost in steps, weak signal and the cells' reported load."""

    observes = "routes, radio map, cell loads"
    scenario: FloorScenario

    def __init__(self, scenario: FloorScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._settings = allocator_settings(scenario, HeuristicSettings)
        self._grid, robots = grid_of(scenario.site), len(scenario.fleet.members())
        self._links = TileLinks(cast(SharedScenario, scenario), self._grid)
        self._routes = CheapestRoutes(self._grid, robots, self._settings.replan_steps)
        self._load: Floats = np.zeros(len(scenario.cells))

    def warm_up(self) -> None:
        """Searches the first routes, which for a large fleet takes more than a slot."""
        self._aim(first_floor(self.scenario), due=False)

    def allocate(self, floor: Floor) -> Moves:
        self._aim(floor, due=True)
        if floor.cell_load is not None:
            change = np.nan_to_num(floor.cell_load - self._load)  # a real cell may report none
            self._load += (1 - self._settings.load_memory) * change
        ahead = tiles_ahead(self._grid, floor)
        cost = floor.steps_to_go + self._routes.tile_cost(ahead) + self._routes.cost_to_go(ahead)
        cost[floor.steps_to_go < 0] = np.inf
        return Moves.by_cost(unless_stalled(self._grid, floor, cost))

    def _aim(self, floor: Floor, *, due: bool) -> None:
        settings, links = self._settings, self._links
        links.follow(floor.cell_up)
        cost = settings.weak_cost * links.weakness**2
        cost += settings.load_cost * self._load[links.cell] ** 2
        cost = np.where(links.linked, cost, settings.dead_cost)[links.sample]
        self._routes.aim(floor, lambda window, _: window.cut(cost), due=due)
