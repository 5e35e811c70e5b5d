"""The metrics of a disaster on OFDMA.

Energy efficiency (see `iort.access.ofdma`) and the mean rate of the worst tenth of the robots are
averaged over slots. The QoS share is that of robot-slots in which a robot got its minimum rate.
`mean_rate_qos_share` is the share of robots whose mean rate over the run reaches that minimum.
"""

import math
from typing import Any

import numpy as np

from iort.access.network import network_of
from iort.access.ofdma import energy_efficiency, meets_qos
from iort.core.arrays import sum_by_index
from iort.core.handovers import Handovers
from iort.core.slot import Links, Motion
from iort.disaster.contract import Allocation
from iort.disaster.observation import needs_bps_hz
from iort.disaster.scenario import DisasterScenario


class DisasterMetrics:
    def __init__(self, scenario: DisasterScenario) -> None:
        self._scenario = scenario
        self._circuit_w = network_of(scenario).circuit_power_w
        self._slots = self._slots_at_qos = 0
        self._efficiency = self._worst_tenth_bps_hz = 0.0
        self._handovers = 0
        self._cell_bps = np.zeros(len(scenario.cells))
        robots = len(scenario.fleet.members())
        self._changes = Handovers(robots)
        self._rate_sum_bps_hz, self._slots_present = np.zeros((2, robots))

    def add(self, links: Links, motion: Motion) -> None:
        allocation = Allocation(links.cell, links.subchannel, links.power_w)
        rate_bps_hz = links.rate_bps_hz
        present_bps_hz = np.sort(rate_bps_hz[links.present])
        self._slots += 1
        self._efficiency += float(energy_efficiency(rate_bps_hz, allocation, self._circuit_w))
        self._slots_present += links.present
        self._rate_sum_bps_hz += rate_bps_hz * links.present
        self._slots_at_qos += int(links.qos_met[links.present].sum())
        tenth = max(1, math.ceil(len(present_bps_hz) / 10))
        self._worst_tenth_bps_hz += float(present_bps_hz[:tenth].sum()) / tenth
        self._cell_bps += sum_by_index(links.throughput_bps, links.cell, len(self._cell_bps))
        self._handovers += int((self._changes.left(links.cell) >= 0).sum())

    def summary(self) -> dict[str, Any]:
        slots, scenario = self._slots, self._scenario
        robot_slots, seen = max(1, int(self._slots_present.sum())), self._slots_present > 0
        mean_bps_hz = self._rate_sum_bps_hz[seen] / self._slots_present[seen]
        satisfied = meets_qos(mean_bps_hz, needs_bps_hz(scenario)[seen])
        robot_minutes = robot_slots * scenario.slot_s / 60
        cell_bps = zip(scenario.cells, self._cell_bps.tolist(), strict=True)
        return {
            "energy_efficiency": self._efficiency / slots,
            "qos_share": self._slots_at_qos / robot_slots,
            "worst_tenth_rate_bps_hz": self._worst_tenth_bps_hz / slots,
            "handovers_per_robot_min": self._handovers / robot_minutes,
            "mean_rate_qos_share": int(satisfied.sum()) / max(1, len(satisfied)),
            "cell_throughput_bps": {cell.name: total / slots for cell, total in cell_bps},
            "macro_power_w": scenario.radio.macro.operating_w,
        }
