"""The mean gains of one fleet as it moves, worked out only when they have changed."""

import numpy as np

from iort.channel import Channel
from iort.core.arrays import Floats, length

MOST_EXACT_LINKS = 10_000  # robots times cells
RESOLUTION_M = 0.5
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class FleetGains(Channel):
    """Keeps a channel's last gains [robot, cell]. A later call may change what it has returned.

    Beyond `MOST_EXACT_LINKS`, a robot's gains are renewed once in each `RESOLUTION_M` that it or
    the fastest cell travels. Each robot starts at another point of that distance, so that robots
    that move in step are not all renewed in one slot.
    """

    def __init__(self, channel: Channel, robots: int) -> None:
        self._channel, self._places = channel, b""
        self._since_m = np.arange(robots) * _GOLDEN_RATIO % 1 * RESOLUTION_M
        self._gain = self._robot_m = self._cell_m = np.empty(0)

    def mean_gain(self, robot_m: Floats, cell_m: Floats) -> Floats:
        places = robot_m.tobytes() + cell_m.tobytes()
        if places == self._places:
            return self._gain
        if self._gain.size > MOST_EXACT_LINKS:
            self._renew_some(robot_m, cell_m)
        else:
            self._gain = self._channel.mean_gain(robot_m, cell_m)
            self.losses_db = self._channel.losses_db
            self.line_of_sight = self._channel.line_of_sight
            if self._gain.size > MOST_EXACT_LINKS:  # the channel's own arrays stay untouched
                self._gain = self._gain.copy()
                self.losses_db = {name: db.copy() for name, db in self.losses_db.items()}
                self.line_of_sight = np.full(self._gain.shape, self.line_of_sight)
        self._places, self._robot_m, self._cell_m = places, robot_m, cell_m
        return self._gain

    def _renew_some(self, robot_m: Floats, cell_m: Floats) -> None:
        self._since_m += length(robot_m - self._robot_m) + length(cell_m - self._cell_m).max()
        due = np.flatnonzero(~(self._since_m < RESOLUTION_M))  # also after an unknown position
        if len(due):
            self._since_m = np.nan_to_num(self._since_m) % RESOLUTION_M
            self._gain[due] = self._channel.mean_gain(robot_m[due], cell_m)
            for name, loss_db in self.losses_db.items():
                loss_db[due] = self._channel.losses_db[name]
            np.asarray(self.line_of_sight)[due] = self._channel.line_of_sight
