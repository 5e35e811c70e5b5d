"""A planner made by hand, as a baseline for the learned one."""

from dataclasses import dataclass

import numpy as np

from iort.allocator import Allocator
from iort.allocator_settings import allocator_settings
from iort.core.arrays import Bools, Floats
from iort.scenario.schema import key
from iort.warehouse.contract import Floor, Moves
from iort.warehouse.grid import grid_of
from iort.warehouse.planners.conflicts import tiles_ahead
from iort.warehouse.planners.overfill import add_overfill_costs
from iort.warehouse.planners.route_search import cheapest_shortest_routes
from iort.warehouse.planners.shortest import unless_stalled
from iort.warehouse.planners.windows import Windows
from iort.warehouse.roster import first_floor
from iort.warehouse.scenario import WarehouseScenario
from iort.warehouse.uplink import Uplink


@dataclass(frozen=True, kw_only=True)
class HeuristicSettings:
    cost_per_w: float = key("The cost of a watt of expected power on a tile.", 100.0, minimum=0)
    load_exponent: float = key(
        "A tile costs its ring's load over capacity, to this power.", 4.0, minimum=0, maximum=20
    )
    load_memory: float = key(
        "The share of the smoothed load that each step keeps.", 0.9, minimum=0, maximum=1
    )
    overfill_cost: float = key("The cost of each robot too many in a ring.", 3.0, minimum=0)
    replan_steps: int = key("The steps between searches of a route.", 10, minimum=1)


class Heuristic(Allocator[Floor, Moves]):
    """Of the moves on a shortest path, the one with the least cost in power and ring load."""

    observes = "routes, ring loads"
    scenario: WarehouseScenario

    def __init__(self, scenario: WarehouseScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._settings = allocator_settings(scenario, HeuristicSettings)
        self._grid, self._uplink = grid, uplink = grid_of(scenario.site), Uplink(scenario)
        distance_m, robots = uplink.distance_m(grid.centre_m), len(scenario.fleet.members())
        self._ring = uplink.ring(distance_m)
        mean_gain = uplink.mean_gain(grid.centre_m)
        self._radio_cost = self._settings.cost_per_w * uplink.expected_power_w(
            distance_m, mean_gain
        )
        self._radio_cost += uplink.silence_chance(distance_m, mean_gain)
        self._load: Floats | None = None
        self._windows = Windows(grid, robots, self._settings.replan_steps)
        self._cost_to_go = [np.zeros(0, dtype=np.float32)] * robots
        self._steps = 0

    def warm_up(self) -> None:
        """Searches the first routes, which for a large fleet takes more than a slot."""
        floor = first_floor(self.scenario)
        self._replan(floor, self._uplink.robots_by_ring(self._ring[floor.tile]), due=False)

    def allocate(self, floor: Floor) -> Moves:
        settings, present = self._settings, self._uplink.robots_by_ring(self._ring[floor.tile])
        last = present if self._load is None else self._load
        self._load = settings.load_memory * last + (1 - settings.load_memory) * present
        due = (np.arange(len(floor.goal)) + self._steps) % settings.replan_steps == 0
        self._replan(floor, self._load, due & floor.has_task)
        self._steps += 1

        ahead = tiles_ahead(self._grid, floor)
        cost = self._windows.look_up(self._cost_to_go, ahead).astype(np.float64)
        steps = np.where(floor.steps_to_go >= 0, floor.steps_to_go, np.inf)
        spare = self._uplink.capacity_robots - present
        add_overfill_costs(cost, steps, self._ring[ahead], spare, settings.overfill_cost)
        rank = np.lexsort((cost, steps)).argsort().astype(np.float64)
        return Moves.by_cost(unless_stalled(self._grid, floor, rank))

    def _replan(self, floor: Floor, load: Floats, due: Bools | bool) -> None:
        crowding = (load / self._uplink.capacity_robots) ** self._settings.load_exponent
        floor_cost = self._radio_cost + crowding[self._ring]
        for robot, window, goal in self._windows.renew(floor, due):
            cost = window.cut(floor_cost)
            if goal >= 0:
                cost += cheapest_shortest_routes(self._grid, window, goal, cost)[0]
            self._cost_to_go[robot] = cost.astype(np.float32)
