"""Tabular Q-learning, the baseline of Liang et al. (2022). Its update is their eq. 6:

Q[tile, move] += learning_rate * (reward + gamma * max Q[next tile] - Q[tile, move])
"""

from dataclasses import dataclass

import numpy as np

from iort.allocator import Allocator
from iort.allocator_settings import allocator_settings
from iort.core.arrays import Floats, Ints
from iort.errors import InputError
from iort.scenario.schema import key
from iort.warehouse.contract import Floor, Moves
from iort.warehouse.distances import DistanceField
from iort.warehouse.grid import MOVES, grid_of
from iort.warehouse.planners.shortest import shortest_cost, unless_stalled
from iort.warehouse.rewards import BEST_SWITCH, robot_reward, switch_reward
from iort.warehouse.scenario import WarehouseScenario
from iort.warehouse.uplink import Uplink

MAX_TABLE_ROWS = 20_000_000  # robots times tiles
_TIE_BREAK = 1e-6


@dataclass(frozen=True, kw_only=True)
class QLearningSettings:
    episodes: int = key(
        "The episodes that a robot simulates before a step.", 8, minimum=1, maximum=1000
    )
    episode_steps: int = key("The length of an episode.", 10, minimum=1, maximum=1000)
    exploration: float = key("The chance of a random move.", 0.2, minimum=0, maximum=1)
    learning_rate: float = key("The learning rate, alpha.", 0.5, exclusiveMinimum=0, maximum=1)
    discount: float = key("The discount for each step, gamma.", 0.9, minimum=0, exclusiveMaximum=1)
    reward_weight: float = key("The weight of the paper's reward, in steps lost.", 0.1, minimum=0)


class QLearning(Allocator[Floor, Moves]):
    """Each robot learns a table over tiles and moves for its present task, as if it moved alone.

    It learns during the run, from short episodes that it simulates from where it stands. The
    reward is eq. 9 less its best value, so that arriving beats wandering, and less the steps lost.
    """

    observes = "routes, ring loads"

    def __init__(self, scenario: WarehouseScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._settings = allocator_settings(scenario, QLearningSettings)
        self._grid, self._uplink = grid, uplink = grid_of(scenario.site), Uplink(scenario)
        robots = len(scenario.fleet.members())
        if robots * grid.tiles > MAX_TABLE_ROWS:
            raise InputError(
                f"{scenario.name}: fleet.size: qlearning holds a table for each robot, so robots "
                f"times tiles must be at most {MAX_TABLE_ROWS:,}. Use fewer, or another allocator."
            )
        distance_m = uplink.distance_m(grid.centre_m)
        self._ring = uplink.ring(distance_m)
        lone_bps = uplink.radio.bandwidth_hz * np.log2(1 + uplink.level_w / uplink.noise_w)
        self._rate_bps = lone_bps[self._ring]
        self._power_w = uplink.unfaded_power_w(distance_m, uplink.mean_gain(grid.centre_m))
        self._best = robot_reward(self._rate_bps, self._power_w, np.array(BEST_SWITCH)).max()
        self._table = np.zeros((robots, grid.tiles, len(MOVES)), dtype=np.float32)
        self._steps = np.zeros((robots, grid.tiles), dtype=np.int32)
        self._field = DistanceField(grid, np.zeros(grid.tiles, dtype=bool))
        self._goal = np.full(robots, -1)

    def allocate(self, floor: Floor) -> Moves:
        grid = self._grid
        for robot in np.flatnonzero(floor.has_task & (floor.goal != self._goal)).tolist():
            self._start_task(robot, int(floor.goal[robot]))
        self._learn(floor)
        value = self._table[np.arange(len(floor.tile)), floor.tile].astype(np.float64)
        cost = _TIE_BREAK * shortest_cost(grid, floor) - value
        return Moves.by_cost(unless_stalled(grid, floor, cost))

    def _start_task(self, robot: int, goal: int) -> None:
        """As in the paper, learning starts from the shortest paths."""
        ahead, settings = self._grid.neighbour, self._settings
        self._goal[robot], self._steps[robot] = goal, self._field.whole_floor(goal)
        steps = self._steps[robot]
        usual = robot_reward(self._rate_bps, self._power_w, np.array(1.0)) - self._best
        horizon = (1 - settings.discount ** (steps + 1.0)) / (1 - settings.discount)
        value = (settings.reward_weight * usual * horizon)[ahead] - (
            steps[ahead] + 1 - steps[:, None]
        )
        self._table[robot] = np.where(ahead >= 0, value, -np.inf)

    def _learn(self, floor: Floor) -> None:
        settings, table, neighbour = self._settings, self._table, self._grid.neighbour
        spare = self._uplink.capacity_robots - self._uplink.robots_by_ring(self._ring[floor.tile])
        switch = switch_reward(spare[:, None], spare)  # [from ring, to ring]
        robot = np.repeat(np.flatnonzero(floor.has_task), settings.episodes)
        tile = floor.tile[robot]
        for _ in range(settings.episode_steps):
            exploring = self.rng.random((len(robot), 1)) < settings.exploration
            chance = self.rng.random((len(robot), len(MOVES))) + (neighbour[tile] >= 0)
            move = np.where(exploring, chance, table[robot, tile]).argmax(axis=-1)
            after = neighbour[tile, move]
            going = after != floor.goal[robot]
            future = settings.discount * going * table[robot, after].max(axis=-1)
            error = self._reward(robot, tile, after, switch) + future - table[robot, tile, move]
            table[robot, tile, move] += settings.learning_rate * error
            robot, tile = robot[going], after[going]

    def _reward(self, robot: Ints, tile: Ints, after: Ints, switch: Floats) -> Floats:
        crossing = switch[self._ring[tile], self._ring[after]]
        reward = robot_reward(self._rate_bps[after], self._power_w[after], crossing) - self._best
        lost = self._steps[robot, after] + 1 - self._steps[robot, tile]
        return self._settings.reward_weight * reward - lost
