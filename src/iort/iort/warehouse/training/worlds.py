"""Many warehouses stepped together, with robots that go exactly where they are sent."""

from dataclasses import dataclass

import numpy as np

from iort.arrays import Bools, Floats, Ints
from iort.warehouse.contract import Floor, Moves, stacked
from iort.warehouse.grid import grid_of
from iort.warehouse.roster import start_tiles
from iort.warehouse.scenario import WarehouseScenario
from iort.warehouse.traffic import Traffic
from iort.warehouse.uplink import Transmission, Uplink


@dataclass(frozen=True)
class Step:
    """What one step did. Arrays are [world, robot] unless marked."""

    tile: Ints
    arrived: Bools
    position_m: Floats  # [slot, world, robot, 2]
    sent: Transmission  # [slot, world, robot]

    @property
    def slots(self) -> list[Transmission]:
        return [self.sent.slot(index) for index in range(len(self.position_m))]


class Worlds:
    def __init__(self, scenario: WarehouseScenario, count: int, rng: np.random.Generator) -> None:
        self._grid, self._uplink = grid_of(scenario.site), Uplink(scenario)
        self._scenario, self._rng = scenario, rng
        self._names = tuple(robot.name for robot in scenario.fleet.members())
        self._traffic = [
            Traffic(self._grid, start_tiles(scenario, rng), [rng] * len(self._names))
            for _ in range(count)
        ]
        self._queue_packets = np.zeros((count, len(self._names)), dtype=np.int64)
        self._slot = 0

    def floor(self) -> Floor:
        """With a leading axis of worlds."""
        time_s, worlds = self._slot * self._scenario.slot_s, enumerate(self._traffic)
        return stacked(
            [t.floor(self._slot, time_s, self._names, self._queue_packets[w]) for w, t in worlds]
        )

    def step(self, moves: Moves) -> Step:
        before = np.array([(traffic.tile, traffic.tasks_done) for traffic in self._traffic])
        for traffic, ranking in zip(self._traffic, moves.ranking, strict=True):
            traffic.move(Moves(ranking))
            traffic.finish_step()
        after = np.array([(traffic.tile, traffic.tasks_done) for traffic in self._traffic])
        slots, centre_m = self._scenario.slots_per_step, self._grid.centre_m
        position_m = np.linspace(centre_m[before[:, 0]], centre_m[after[:, 0]], slots + 1)[1:]
        distance_m = self._uplink.distance_m(position_m)
        fading = self._rng.standard_exponential(distance_m.shape)
        fading *= self._uplink.wall_gain(position_m)
        sent = self._uplink.transmit_slots(distance_m, fading, self._queue_packets)
        self._queue_packets = sent.queue_packets[-1]
        self._slot += slots
        return Step(after[:, 0], after[:, 1] > before[:, 1], position_m, sent)
