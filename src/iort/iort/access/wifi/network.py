"""A Wi-Fi network, stepped one slot at a time."""

from typing import NamedTuple

import numpy as np

from iort.access.packet_queues import Queues
from iort.access.step_arrays import checked_arrays, checked_floats
from iort.access.traffic import Delivery, QueueKeys
from iort.access.wifi.csma import Csma
from iort.access.wifi.phy import Phy
from iort.core.arrays import Floats, Ints


class WifiSlot(NamedTuple):
    sinr: Floats  # [robot, way] as rate control last learnt it; a ratio, 0 with no access point
    mcs: Ints  # [robot, way] -1 with no link
    phy_bps: Floats  # [robot, way] 0 with no link
    airtime: Floats  # [robot, way] share of the slot, with failed frames and acknowledgements
    busy: Floats  # [cell] share of the slot in which the access point sent or heard a frame
    delivery: Delivery


class Wifi:
    """Access points on fixed channels, and the robots' queues. Gains are ratios of power."""

    def __init__(
        self,
        phy: Phy,
        cell_gain: Floats,
        queue_keys: QueueKeys,
        deadline_s: Floats,
        rng: np.random.Generator,
    ) -> None:
        """`cell_gain` is [cell, cell], and `deadline_s` [robot]."""
        robots, cells = self._shape = len(deadline_s), len(phy.group)
        # Each robot has a second buffer, where its downlink waits while it has no link.
        self._queues = Queues(queue_keys, deadline_s, 2 * robots + cells, rng)
        cell_gain = checked_floats("cell_gain", cell_gain, (cells, cells))
        self._csma = Csma(phy, robots, cell_gain, self._queues, rng)

    def step(
        self,
        gain: Floats,
        robot_gain: Floats,
        cell: Ints,
        power_w: Floats,
        cell_power_w: Floats,
        away: Floats,
        offered_bps: Floats,
        slot_s: float = 0.1,
    ) -> WifiSlot:
        """Serves the queues for one slot.

        gain:         [robot, cell] the same both ways
        robot_gain:   [robot, robot] as `RobotGains.update` gives it
        cell:         [robot] its access point, or -1
        power_w:      [robot]
        cell_power_w: [cell] 0 for an access point that has failed
        away:         [robot] the share of the slot, from its start, spent scanning or roaming
        offered_bps:  [robot, way]
        """
        robots, _ = self._shape
        arrays = checked_arrays(self._shape, gain, cell, power_w, cell_power_w, away, offered_bps)
        if not 0 < slot_s < np.inf:
            raise ValueError("slot_s must be above 0 and finite")
        robot_gain = checked_floats("robot_gain", robot_gain, (robots, robots))
        links, busy = self._csma.step(arrays[0], robot_gain, *arrays[1:], slot_s)
        links = links.reshape(4, robots, 2)
        mcs = links[1].astype(np.int64)
        return WifiSlot(links[0], mcs, links[2], links[3], busy, self._queues.close())
