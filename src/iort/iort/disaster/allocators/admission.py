"""Who is served in this slot when not everyone can be."""

from collections import Counter, deque

import numpy as np

from iort.core.arrays import Bools, Floats, Ints
from iort.disaster.contract import Observation

_WEIGHT_PER_SURPLUS = 0.82
_FIT_TOLERANCE_BPS_HZ = 1e-12  # ten needs of 0.1 fit a backhaul of 1, however they round


def serving_order(observation: Observation, strength: Floats | None = None) -> Ints:
    """The longest waiting first, so that none starves; then by priority, then the strongest."""
    keys = (-observation.priority, -observation.slots_waited)
    return np.lexsort(keys if strength is None else (-strength, *keys))


def balanced_order(observation: Observation, weight: Floats) -> Ints:
    """`serving_order` by weight, but a robot whose nearest cell would be full goes later.

    Robots that share a turn then come to suit the cells, and need fewer long links and handovers.
    """
    order, queued = serving_order(observation, weight), Counter[int]()
    surplus, subchannels = np.zeros(len(order)), observation.heard_gain.shape[2]
    for robot, cell in zip(order, observation.heard_cell[order, 0].tolist(), strict=True):
        queued[cell] += 1
        surplus[robot] = max(queued[cell] - subchannels, 0)
    return serving_order(observation, weight * _WEIGHT_PER_SURPLUS**surplus)


def admitted(observation: Observation, reachable: Bools, need_bps_hz: Floats, order: Ints) -> Ints:
    """Each robot's cell, or -1. `reachable` [robot, heard] marks the cells that could serve it."""
    choices = np.where(reachable, observation.heard_cell, -1)
    capacity_bps_hz = observation.backhaul_bps_hz + _FIT_TOLERANCE_BPS_HZ
    admission = _Admission(choices, need_bps_hz, capacity_bps_hz, observation.heard_gain.shape[2])
    for robot in order.tolist():
        admission.admit(robot)
    return admission.cell


class _Admission:
    """Gives robots a cell in turn. An earlier one may be moved to make room, but never out."""

    def __init__(
        self, choices: Ints, need_bps_hz: Floats, capacity_bps_hz: Floats, subchannels: int
    ) -> None:
        """`choices` [robot, any] are the cells that each tries in turn. -1 is passed over."""
        self._choices = choices.tolist()
        self._need_bps_hz = need_bps_hz.tolist()
        self._spare_bps_hz = capacity_bps_hz.tolist()
        self._subchannels = subchannels
        self._members: list[list[int]] = [[] for _ in self._spare_bps_hz]
        self._refused_bps_hz = [np.inf] * len(self._members)  # spares a second search for room
        self.cell = np.full(len(need_bps_hz), -1)

    def admit(self, newcomer: int) -> None:
        need_bps_hz = self._need_bps_hz
        entering: dict[int, int] = {}  # for each cell reached, the robot that would enter it
        movers = deque([newcomer])
        while movers:
            robot = movers.popleft()
            for cell in self._choices[robot]:
                if cell < 0 or cell in entering or need_bps_hz[robot] >= self._refused_bps_hz[cell]:
                    continue
                entering[cell] = robot
                lack_bps_hz = need_bps_hz[robot] - self._spare_bps_hz[cell]
                if lack_bps_hz <= 0 and len(self._members[cell]) < self._subchannels:
                    self._shift(cell, entering)
                    return
                movers.extend(m for m in self._members[cell] if need_bps_hz[m] >= lack_bps_hz)
        for cell, robot in entering.items():
            self._refused_bps_hz[cell] = need_bps_hz[robot]

    def _shift(self, cell: int, entering: dict[int, int]) -> None:
        while cell >= 0:
            robot = entering[cell]
            left, self.cell[robot] = int(self.cell[robot]), cell
            self._members[cell].append(robot)
            self._spare_bps_hz[cell] -= self._need_bps_hz[robot]
            if left >= 0:
                self._members[left].remove(robot)
                self._spare_bps_hz[left] += self._need_bps_hz[robot]
            cell = left
