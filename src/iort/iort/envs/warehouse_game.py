"""The warehouse as a game: one step is one move of every robot, with all its radio slots."""

from typing import Any

import numpy as np

from iort.arrays import Floats
from iort.envs.game import Features
from iort.envs.warehouse_codec import WarehouseCodec
from iort.warehouse.grid import grid_of
from iort.warehouse.scenario import WarehouseScenario
from iort.warehouse.training.worlds import Worlds


class WarehouseGame:
    """A robot earns 1 for a step nearer its goal, and pays for its packets' wait and its power."""

    def __init__(
        self,
        scenario: WarehouseScenario,
        batch: tuple[int, ...],
        cost_per_waiting_s: float = 0.1,
        cost_per_w: float = 10.0,
    ) -> None:
        self.codec = WarehouseCodec(scenario)
        self.steps = -(-scenario.slots // scenario.slots_per_step)
        self._scenario, self._batch, self._grid = scenario, batch, grid_of(scenario.site)
        self._cost_per_waiting_s, self._cost_per_w = cost_per_waiting_s, cost_per_w

    def start(self, seed: int | None, rng: np.random.Generator) -> Features:
        self._worlds = Worlds(self._scenario, self._batch[0] if self._batch else 1, rng)
        return self._open_step()

    def step(self, action: Any) -> tuple[Features, Any, dict[str, Any]]:
        observation, reward, figures = self.step_robots(action)
        robots = reward.shape[-1]
        means = {name: figures[name].sum(-1) / robots for name in ("waiting_time_s", "tx_power_w")}
        return (
            observation,
            reward.sum(-1) / robots,
            means | {"tasks_done": figures["tasks_done"].sum(-1)},
        )

    def step_robots(self, action: Any) -> tuple[Features, Floats, dict[str, Any]]:
        """As `step`, but the reward and the figures are each robot's own."""
        floor, scenario = self._floor, self._scenario
        moves = self.codec.decode(action if self._batch else [action], floor)
        step = self._worlds.step(moves)
        made = self._grid.neighbour.take(floor.tile, axis=0) == step.tile[..., None]
        progress = 1 - floor.steps_lost[made].reshape(step.tile.shape)
        queued_packets = step.sent.queue_packets.sum(axis=0) / scenario.slots_per_step
        # Little's law: a queue's length over the rate at which packets join it.
        waiting_s = queued_packets * (scenario.slot_s / scenario.radio.packets_per_slot)
        power_w = step.sent.power_w.sum(axis=0) / scenario.slots_per_step
        reward = progress - self._cost_per_waiting_s * waiting_s - self._cost_per_w * power_w
        figures = {
            "waiting_time_s": self._own(waiting_s),
            "tx_power_w": self._own(power_w),
            "tasks_done": self._own(step.arrived),
        }
        return self._open_step(), self._own(reward), figures

    def _open_step(self) -> Features:
        self._floor = self._worlds.floor()
        return self._own(self.codec.encode(self._floor))

    def _own(self, by_world: Any) -> Any:
        """`Worlds` has an axis of worlds even when there is one."""
        return by_world if self._batch else by_world[0]
