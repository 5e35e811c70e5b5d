"""The gains between robots, which decide who defers to whom, kept with few ray casts."""

from collections.abc import Callable

import numpy as np

from iort.access.wifi.phy import Phy
from iort.core.arrays import Floats, Ints, total

MeanGain = Callable[[Floats, Floats], Floats]  # from_m [n, 3], to_m [m, 3] -> [n, m]


class RobotGains:
    """Asks `mean_gain` only for the pairs that matter, and only when they have changed.

    A robot's gains are renewed when it has moved `refresh_m` or changed its access point. They are
    taken to the robots on an overlapping channel that reach that access point above the noise. The
    rest, which are over twice a link's range from it on open ground, count as not heard.
    """

    def __init__(self, phy: Phy, robots: int, mean_gain: MeanGain, refresh_m: float = 2.0) -> None:
        self._phy, self._mean_gain, self._refresh_m = phy, mean_gain, refresh_m
        self._gain = np.zeros((robots, robots))
        self._position_m = np.zeros((robots, 3))  # where each was last renewed,
        self._cell = np.full(robots, -1)  # and on which access point
        self._state = b""  # the last call's positions and cells

    def update(self, position_m: Floats, cell: Ints, gain: Floats, max_power_w: float) -> Floats:
        """[robot, robot], from `position_m` [robot, 3], `cell` [robot], `gain` [robot, cell].

        The next call changes the array that this one returns.
        """
        state, self._state = self._state, position_m.tobytes() + cell.tobytes()
        if state == self._state:
            return self._gain
        moved = total(np.square(position_m - self._position_m)) / self._refresh_m**2
        moved[cell != self._cell] = np.inf
        if not np.count_nonzero(moved >= 1):
            return self._gain
        served = cell >= 0
        self._cell[~served], self._position_m[~served] = -1, position_m[~served]
        for ap in np.unique(cell[served & (moved >= 1)]):
            # Those that are half way there go along, since each call has a cost of its own.
            stale = np.flatnonzero((cell == ap) & (moved >= 0.25))
            level_w = max_power_w * gain[:, ap] * self._phy.overlap[cell, ap]
            peers = np.flatnonzero(served & (level_w >= self._phy.noise_w[ap]))
            rows = np.zeros((len(stale), len(cell)))
            if len(peers):
                rows[:, peers] = self._mean_gain(position_m[stale], position_m[peers])
            self._gain[stale], self._gain[:, stale] = rows, rows.T
            self._cell[stale], self._position_m[stale] = ap, position_m[stale]
        return self._gain
