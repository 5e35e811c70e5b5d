"""What an agent sees and does in the warehouse. Leading axes are batch axes."""

from typing import Any

import numpy as np
from gymnasium import spaces

from iort.arrays import row_starts, take_by_index
from iort.envs.game import Features
from iort.errors import InputError
from iort.warehouse.contract import Floor, Moves
from iort.warehouse.grid import MOVES, grid_of
from iort.warehouse.scenario import WarehouseScenario
from iort.warehouse.uplink import Uplink

FEATURES = 4 * len(MOVES) + 3
_STEPS_SCALE = 10.0
_MOVE_NUMBERS = np.arange(len(MOVES))


class WarehouseCodec:
    def __init__(self, scenario: WarehouseScenario) -> None:
        self._grid, self._uplink = grid, uplink = grid_of(scenario.site), Uplink(scenario)
        robots, distance_m = len(scenario.fleet.members()), uplink.distance_m(grid.centre_m)
        self._ring = uplink.ring(distance_m)  # [tile]
        power_w = uplink.expected_power_w(distance_m, uplink.wall_gain(grid.centre_m))
        self._power_share = power_w / (power_w + uplink.radio.circuit_power_w)  # [tile]
        self._step_packets = scenario.slots_per_step * scenario.radio.packets_per_slot
        self.observation_space: spaces.Space[Any] = spaces.Box(-1, 1, (robots, FEATURES))
        self.action_space: spaces.Space[Any] = spaces.MultiDiscrete([len(MOVES)] * robots)

    def encode(self, floor: Floor) -> Features:
        """[..., robot, feature]: four features of each move, then three of the robot."""
        grid, uplink, tile = self._grid, self._uplink, floor.tile
        possible = floor.steps_to_go >= 0
        ahead = np.where(possible, grid.neighbour.take(tile, axis=0), tile[..., None])
        first_tile = row_starts(tile.shape[:-1], grid.tiles)[..., None]
        standing = np.zeros(first_tile.size * grid.tiles, dtype=bool)
        standing[first_tile + tile] = True
        load = uplink.robots_by_ring(self._ring[tile]) / uplink.capacity_robots
        ring_ahead = self._ring[ahead].reshape(*tile.shape[:-1], -1)
        to_goal_m = grid.centre_m.take(floor.goal, axis=0) - grid.centre_m.take(tile, axis=0)
        parts = (
            np.where(possible, 1 - floor.steps_lost / 2, -1),
            standing[first_tile[..., None] + ahead] & (ahead != tile[..., None]),
            take_by_index(np.tanh(load), ring_ahead).reshape(ahead.shape),
            self._power_share[ahead],
            np.tanh(to_goal_m / (_STEPS_SCALE * grid.tile_m)),
            np.tanh(floor.queue_packets / self._step_packets)[..., None],
        )
        return np.concatenate(parts, axis=-1, dtype=np.float32)

    def decode(self, action: Any, floor: Floor) -> Moves:
        """The move asked for comes first. The shield may need the rest: the shortest next."""
        move = np.asarray(action)
        chosen = move[..., None] == _MOVE_NUMBERS
        if move.shape != floor.tile.shape or np.count_nonzero(chosen) != move.size:
            raise InputError(f"the action is not a move from 0 to {len(MOVES) - 1} for each robot.")
        return Moves.by_cost(np.where(chosen, -2, floor.steps_to_go))
