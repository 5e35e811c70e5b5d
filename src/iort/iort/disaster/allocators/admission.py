"""Who is served in this slot when not everyone can be."""

from collections import deque

import numpy as np

from iort.arrays import Bools, Floats, Ints
from iort.disaster.contract import Observation

FIT_TOLERANCE_BPS_HZ = 1e-12  # ten needs of 0.1 fit a backhaul of 1, however they round


def serving_order(observation: Observation, strength: Floats | None = None) -> Ints:
    """The longest waiting first, so that none starves; then by priority, then the strongest."""
    keys = (-observation.priority, -observation.slots_waited)
    return np.lexsort(keys if strength is None else (-strength, *keys))


class Admission:
    """Gives robots a cell in turn. An earlier one may be moved to make room, but never out."""

    def __init__(self, observation: Observation, reachable: Bools, need_bps_hz: Floats) -> None:
        """`reachable` [robot, heard] marks the cells that could serve each robot."""
        self._choices = np.where(reachable, observation.heard_cell, -1).tolist()
        self._need_bps_hz = need_bps_hz.tolist()
        self._spare_bps_hz = (observation.backhaul_bps_hz + FIT_TOLERANCE_BPS_HZ).tolist()
        self._subchannels = observation.heard_gain.shape[-1]
        self._members: list[list[int]] = [[] for _ in self._spare_bps_hz]
        self._refused_bps_hz = [np.inf] * len(self._members)  # spares a second search for room
        self.cell = np.full(len(need_bps_hz), -1)

    def admit(self, newcomer: int) -> None:
        need_bps_hz = self._need_bps_hz
        entrant: dict[int, int] = {}  # for each cell reached, the robot that would enter it
        movers = deque([newcomer])
        while movers:
            robot = movers.popleft()
            for cell in self._choices[robot]:
                if cell < 0 or cell in entrant or need_bps_hz[robot] >= self._refused_bps_hz[cell]:
                    continue
                entrant[cell] = robot
                lack_bps_hz = need_bps_hz[robot] - self._spare_bps_hz[cell]
                if lack_bps_hz <= 0 and len(self._members[cell]) < self._subchannels:
                    self._shift(cell, entrant)
                    return
                movers.extend(m for m in self._members[cell] if need_bps_hz[m] >= lack_bps_hz)
        for cell, robot in entrant.items():
            self._refused_bps_hz[cell] = need_bps_hz[robot]

    def _shift(self, cell: int, entrant: dict[int, int]) -> None:
        while cell >= 0:
            robot = entrant[cell]
            left, self.cell[robot] = int(self.cell[robot]), cell
            self._members[cell].append(robot)
            self._spare_bps_hz[cell] -= self._need_bps_hz[robot]
            if left >= 0:
                self._members[left].remove(robot)
                self._spare_bps_hz[left] += self._need_bps_hz[robot]
            cell = left
