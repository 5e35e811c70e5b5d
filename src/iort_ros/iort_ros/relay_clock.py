"""The relay's time between slots, and how long ago a message was published."""

import time
from collections import deque

from iort_ros.polling import PolledClock

_LINKS_LIFE_SLOTS = 3  # in an attached run, a slot's links hold this long if the next are late
_REMEMBERED_SLOTS, _REMEMBERED_MESSAGES = 10, 100


class RelayClock:
    """An attached run follows another's clock. In `iort run`, time waits for each slot's links."""

    def __init__(self, slot_s: float, followed: PolledClock | None, *, real_time: bool) -> None:
        self._slot_s, self._followed, self._real_time = slot_s, followed, real_time
        self._start_s = self._opened_wall_s = 0.0
        self._offsets_s: deque[float] = deque(maxlen=_REMEMBERED_SLOTS)
        self._offset_s = 0.0  # the clock less the run's time, by the most punctual recent slot
        self.pace = 0.0  # simulated seconds in a second of the wall clock

    def open_slot(self, start_s: float) -> None:
        wall_s = time.monotonic()
        if self._real_time or not self.pace:
            self.pace = 1.0
        else:  # smoothed over wall time, since slots that were held up come in a burst
            self.pace = 1 / (0.7 / self.pace + 0.3 * (wall_s - self._opened_wall_s) / self._slot_s)
        self._start_s, self._opened_wall_s = start_s, wall_s
        self._offsets_s.append(self.now_s() - start_s)
        self._offset_s = min(self._offsets_s)

    def now_s(self) -> float:
        """The simulation's time, by which messages age."""
        if self._followed:
            return (self._followed.read_ns() or 0) / 1e9
        elapsed_s = (time.monotonic() - self._opened_wall_s) * self.pace
        return self._start_s + min(elapsed_s, self._slot_s)

    def link_time_s(self) -> float:
        """The run's time, as far as its links are known."""
        if not self._followed:
            return self.now_s()
        if not self._offsets_s:
            return 0.0
        return min(self.now_s() - self._offset_s, self._start_s + _LINKS_LIFE_SLOTS * self._slot_s)


class PublicationAge:
    """For one topic. Its publisher's clock may be set differently, on another machine.

    So the quickest of its recent messages is taken to have reached this process in no time.
    """

    def __init__(self) -> None:
        self._transits_ns: deque[int] = deque(maxlen=_REMEMBERED_MESSAGES)

    def age_s(self, source_ns: int, received_ns: int) -> float:
        """Takes ROS's two timestamps of a message, and returns its age on the wall clock."""
        now_ns = time.time_ns()
        received_ns = received_ns or now_ns  # a middleware may leave either at zero
        source_ns = source_ns or received_ns
        self._transits_ns.append(received_ns - source_ns)
        return max(0, now_ns - source_ns - min(self._transits_ns)) / 1e9
