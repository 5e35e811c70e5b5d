"""The metrics of a warehouse on NOMA."""

from typing import Any

import numpy as np

from iort.core.arrays import Floats, Ints
from iort.core.slot import Links
from iort.warehouse.rewards import distance_weight, slot_reward
from iort.warehouse.scenario import WarehouseScenario
from iort.warehouse.task_metrics import TaskMetrics
from iort.warehouse.uplink import Uplink


class WarehouseMetrics(TaskMetrics):
    def __init__(self, scenario: WarehouseScenario) -> None:
        super().__init__(scenario)
        self._uplink, self._slots, self._rows = Uplink(scenario), 0, 0
        self._queued_packets = self._power_w = self._throughput_bps = 0.0
        self._efficiency = self._reward = 0.0
        self._last_ring: Ints | None = None

    def summary(self) -> dict[str, Any]:
        tasks = super().summary()
        radio, rows = self._uplink.radio, max(1, self._rows)
        waited_slots = self._queued_packets / (rows * radio.packets_per_slot)  # Little's law
        return {
            "waiting_time_s": waited_slots * self._scenario.slot_s,
            "tx_power_w": self._power_w / rows,
            "bits_per_joule": self._throughput_bps / (self._power_w + rows * radio.circuit_power_w),
            **tasks,
            "achievable_bits_per_joule": self._efficiency / self._slots,
            "average_reward": self._reward / rows,
        }

    def _add_links(self, block: list[Links], position_m: Floats, nearest_m: Floats) -> None:
        uplink = self._uplink

        def stacked(name: str) -> Any:
            return np.array([getattr(links, name) for links in block])

        power_w, ring = stacked("power_w"), stacked("subchannel")
        self._slots += len(block)
        self._rows += int(stacked("present").sum())
        self._queued_packets += float(stacked("queue_packets").sum())
        self._power_w += float(power_w.sum())
        self._throughput_bps += float(stacked("throughput_bps").sum())
        sum_rate_bps = stacked("rate_bps_hz").sum(axis=-1) * uplink.radio.bandwidth_hz
        drawn_w = (power_w + uplink.radio.circuit_power_w).sum(axis=-1)
        self._efficiency += float((sum_rate_bps / drawn_w).sum())

        before = np.vstack([ring[0] if self._last_ring is None else self._last_ring, ring[:-1]])
        self._last_ring = ring[-1]
        reward = slot_reward(uplink, before, ring, stacked("sinr"), power_w)
        weight = distance_weight(nearest_m, uplink.distance_m(position_m))
        self._reward += float((weight * reward).sum())
