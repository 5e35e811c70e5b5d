"""How evenly and how steadily the robots were served, in either setting and in constant memory."""

from typing import Any

import numpy as np

from iort.core.slot import Links, SharedLinks


class ServiceMetrics:
    """A real robot counts only while it is present."""

    def __init__(self, robots: int, slot_s: float) -> None:
        self._slot_s = slot_s
        self._named: tuple[str, ...] = ()  # the robots whose own longest outage is given
        self._throughput_bps = np.zeros(robots)
        self._had_traffic = np.zeros(robots, dtype=bool)
        self._slots, self._outage_slots, self._longest_slots = np.zeros((3, robots), dtype=np.int64)

    def add(self, links: Links) -> None:
        present = links.present
        sending = present
        if isinstance(links, SharedLinks):
            self._named = links.robot
            sending = present & ((links.throughput_bps > 0) | ~links.qos_met)
        self._had_traffic |= sending
        self._slots += present
        self._throughput_bps += np.fmax(links.throughput_bps, 0) * present  # NaN becomes 0
        self._outage_slots = (self._outage_slots + 1) * (present & ~links.qos_met)
        self._longest_slots = np.maximum(self._longest_slots, self._outage_slots)

    def summary(self) -> dict[str, Any]:
        """Jain's index of `n` mean rates `x` is `sum(x)^2 / (n sum(x^2))`; None if all are 0."""
        mean_bps = self._throughput_bps[self._had_traffic] / self._slots[self._had_traffic]
        squares = len(mean_bps) * float(mean_bps @ mean_bps)
        each_s = dict(zip(self._named, (self._longest_slots * self._slot_s).tolist(), strict=False))
        return {
            "jain_index": float(mean_bps.sum()) ** 2 / squares if squares else None,
            "longest_outage_s": float(self._longest_slots.max() * self._slot_s),
            **({"robot_longest_outage_s": each_s} if each_s else {}),
        }
