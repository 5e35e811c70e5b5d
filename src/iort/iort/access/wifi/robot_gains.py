"""The gains between robots, which decide who defers to whom, kept with few ray casts."""

from collections.abc import Callable

import numpy as np

from iort.access.wifi.phy import Phy
from iort.core.arrays import Floats, Ints, total

MeanGain = Callable[[Floats, Floats], Floats]  # from_m [n, 3], to_m [m, 3] -> [n, m]

REFRESH_M = 2.0
MOST_ROBOTS_FOR_ALL_PAIRS = 100


class RobotGains:
    """Asks `mean_gain` for a robot's gains only when it has moved `REFRESH_M`.

    In a large fleet they are taken only to the robots on an overlapping channel that reach its
    access point above the noise, and so again when it roams. The rest, which are over twice a
    link's range from that access point on open ground, count as not heard.
    """

    def __init__(self, phy: Phy, robots: int, mean_gain: MeanGain) -> None:
        self._phy, self._mean_gain = phy, mean_gain
        self._gain = np.zeros((robots, robots))
        self._position_m = np.full((robots, 3), np.inf)  # where each was last renewed,
        self._cell = np.full(robots, -1)  # and on which access point

    def update(self, position_m: Floats, cell: Ints, gain: Floats, max_power_w: float) -> Floats:
        """[robot, robot], from `position_m` [robot, 3], `cell` [robot], `gain` [robot, cell].

        The next call changes the array that this one returns.
        """
        moved_m2 = total(np.square(position_m - self._position_m))
        large = len(cell) > MOST_ROBOTS_FOR_ALL_PAIRS
        if large:
            moved_m2[cell != self._cell], self._cell = np.inf, cell.copy()
        fresh = moved_m2 < REFRESH_M**2  # and not NaN
        if np.count_nonzero(fresh) == len(fresh):
            return self._gain
        # Those that are half way there go along, since each call has a cost of its own.
        stale = ~(moved_m2 < (REFRESH_M / 2) ** 2)
        if not large:
            self._renew(stale.nonzero()[0], np.arange(len(cell)), position_m)
            return self._gain
        served = cell >= 0
        for ap in np.unique(cell[served & ~fresh]):
            level_w = max_power_w * gain[:, ap] * self._phy.overlap[cell, ap]
            peers = np.flatnonzero(served & (level_w >= self._phy.noise_w[ap]))
            self._renew(np.flatnonzero(stale & (cell == ap)), peers, position_m)
        return self._gain

    def _renew(self, robots: Ints, peers: Ints, position_m: Floats) -> None:
        rows, place_m = np.zeros((len(robots), len(position_m))), position_m[robots]
        if len(peers):
            rows[:, peers] = self._mean_gain(place_m, position_m[peers])
        self._gain[robots], self._gain[:, robots] = rows, rows.T
        self._position_m[robots] = place_m
