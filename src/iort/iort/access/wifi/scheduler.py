"""Wi-Fi on a scenario's site, as the scheduler of a shared access."""

import numpy as np

from iort.access.shared import Service
from iort.access.shared_keys import SharedScenario
from iort.access.wifi.network import Wifi
from iort.access.wifi.phy import Phy
from iort.access.wifi.robot_gains import RobotGains
from iort.channel.log_distance import LogDistance
from iort.core.arrays import Floats, Ints
from iort.core.units import from_db


class WifiScheduler:
    """A channel model gives gains to the cells alone.

    So between two robots, or two access points, the gain is that of `radio.path_loss` and the
    walls, with no shadowing. It is in the sender's band, since no radio hears another band.
    """

    def __init__(self, scenario: SharedScenario, phy: Phy, rng: np.random.Generator) -> None:
        peer_gain = LogDistance(scenario, rng).law_gain
        cell_m = np.array([(cell.x_m, cell.y_m, cell.z_m) for cell in scenario.cells])
        deadline_s = np.array([each.deadline_s or np.inf for each in scenario.robot_traffic()])
        band_gain = from_db(np.array(scenario.band_gain_db))[:, None]
        self._band_gain = band_gain if any(scenario.band_gain_db) else None
        cell_gain = peer_gain(cell_m, cell_m) * band_gain
        self._wifi = Wifi(phy, cell_gain, scenario.radio.queue, deadline_s, rng)
        self._robot_gains = RobotGains(phy, len(deadline_s), peer_gain)
        self._max_power_w, self._slot_s = scenario.max_power_w, scenario.slot_s

    def step(
        self,
        position_m: Floats,
        gain: Floats,
        cell: Ints,
        power_w: Floats,
        cell_power_w: Floats,
        away: Floats,
        offered_bps: Floats,
        backhaul_bps: Floats,  # an access point's has no limit
    ) -> Service:
        robot_gain = self._robot_gains.update(position_m, cell, gain, self._max_power_w)
        if self._band_gain is not None:
            robot_gain = robot_gain * self._band_gain[cell]
        slot = self._wifi.step(
            gain, robot_gain, cell, power_w, cell_power_w, away, offered_bps, self._slot_s
        )
        return Service(slot.sinr, slot.phy_bps, slot.airtime, slot.busy, slot.delivery)
