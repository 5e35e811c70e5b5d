"""An LTE network, as the scheduler of a shared access."""

import numpy as np

from iort.access.cellular.carrier import Carrier
from iort.access.cellular.proportional_fair import ProportionalFair
from iort.access.packet_queues import Queues
from iort.access.shared import Service
from iort.access.shared_keys import SharedScenario
from iort.access.step_arrays import checked_arrays, checked_floats
from iort.access.traffic import UP
from iort.core.arrays import Floats, Ints


class CellularScheduler:
    def __init__(
        self, scenario: SharedScenario, carrier: Carrier, rng: np.random.Generator
    ) -> None:
        deadline_s = np.array([each.deadline_s or np.inf for each in scenario.robot_traffic()])
        robots, channel = len(deadline_s), scenario.link_model().channel
        self._shape, self._slot_s = (robots, len(channel)), scenario.slot_s
        self._buffer = np.arange(2 * robots, dtype=np.intp)  # each radio bearer has its own
        self._queues = Queues(scenario.radio.queue, deadline_s, 2 * robots, rng)
        self._air = ProportionalFair(carrier, channel, robots, self._queues)

    def step(
        self,
        position_m: Floats,
        gain: Floats,
        cell: Ints,
        power_w: Floats,
        cell_power_w: Floats,
        away: Floats,
        offered_bps: Floats,
        backhaul_bps: Floats,
    ) -> Service:
        arrays = checked_arrays(self._shape, gain, cell, power_w, cell_power_w, away, offered_bps)
        backhaul_bps = checked_floats("backhaul_bps", backhaul_bps, self._shape[1:])
        self._queues.open(arrays[-1], self._buffer, self._slot_s)
        links, load = self._air.step(*arrays[:-1], backhaul_bps, self._slot_s)
        links = links.reshape(5, -1, 2)  # unpacking it would cost more than indexing
        return Service(
            sinr=links[0],
            phy_bps=links[1],
            airtime=links[2],
            cell_load=load[0],
            delivery=self._queues.close(),
            power_w=links[3, :, UP],
            interference_w=links[4, :, UP],
            noise_rise=load[1],
        )
