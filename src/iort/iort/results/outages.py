"""The longest outages of a run, in constant memory.

An outage is an unbroken series of slots in which one robot is below QoS.
"""

from typing import NamedTuple

import numpy as np

from iort.core.arrays import Floats, Ints

MOST_OUTAGES = 10


class Outage(NamedTuple):
    robot: int
    start_s: float
    slots_by_cause: list[int]

    @property
    def slots(self) -> int:
        return sum(self.slots_by_cause)


class Outages:
    def __init__(self, robots: int, causes: int) -> None:
        self._ended: list[Outage] = []
        # Each robot's outage that is going on. It may have no slots yet.
        self._start_s = np.zeros(robots)
        self._slots = np.zeros((robots, causes), dtype=np.int64)

    def add(self, time_s: Floats, cause: Ints) -> None:
        """Takes the next slots: their times, and `cause` [slot, robot] with -1 for none."""
        below, (robots, causes) = cause >= 0, self._slots.shape
        # An outage is known by its robot and its first slot among these.
        first = np.maximum.accumulate(~below * np.arange(1, len(cause) + 1)[:, None])
        shape, robot = (len(cause) + 1, robots, causes), np.arange(robots)
        place = ((first * robots + robot) * causes + cause)[below]
        slots = np.bincount(place, minlength=np.prod(shape)).reshape(shape)
        start_s = np.repeat(np.append(time_s, np.nan)[:, None], robots, axis=1)
        start_s[0] = np.where(self._slots.any(axis=1), self._start_s, time_s[0])
        slots[0] += self._slots
        going_on = first[-1], robot
        self._start_s, self._slots = start_s[going_on], slots[going_on]
        slots[going_on] = 0
        self._ended = self._longest_with(start_s, slots)

    def longest(self) -> list[Outage]:
        """The longest first, and of equal ones the earliest. Some may still be going on."""
        return self._longest_with(self._start_s[None], self._slots[None])

    def _longest_with(self, start_s: Floats, slots: Ints) -> list[Outage]:
        """`start_s` is [any, robot], and `slots` is [any, robot, cause]."""
        length = slots.sum(axis=-1)
        row, robot = length.nonzero()
        kept = np.lexsort((start_s[row, robot], -length[row, robot]))[:MOST_OUTAGES]
        found = [
            Outage(int(at[1]), round(float(start_s[at]), 6), slots[at].tolist())
            for at in zip(row[kept], robot[kept], strict=True)
        ]
        ranked = sorted(self._ended + found, key=lambda o: (-o.slots, o.start_s, o.robot))
        return ranked[:MOST_OUTAGES]
