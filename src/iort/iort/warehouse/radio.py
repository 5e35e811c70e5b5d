"""The NOMA uplink in a run. Position decides ring and power, so it takes no allocator."""

import numpy as np

from iort.core.seeds import Stream, generator
from iort.core.slot import Links, Poses
from iort.warehouse.causes import link_causes
from iort.warehouse.scenario import WarehouseScenario
from iort.warehouse.uplink import Uplink

_NO_SIGNAL = 1e-100  # the fading of a real robot that is not there


class WarehouseRadio:
    def __init__(self, scenario: WarehouseScenario) -> None:
        self._uplink = Uplink(scenario)
        self._packet_bps = scenario.radio.packet_bits / scenario.slot_s
        self._rng = generator(scenario.seed, Stream.FADING)
        self._queue_packets = np.zeros(len(scenario.fleet.members()), dtype=np.int64)
        self._slot = -1

    def open(self, poses: Poses) -> None:
        self._slot += 1
        self._poses = poses

    def close(self, action: None) -> Links:
        uplink, robots = self._uplink, len(self._queue_packets)
        distance_m = uplink.distance_m(self._poses.position_m)
        mean_gain = uplink.mean_gain(self._poses.position_m)
        fading = uplink.draw_fading((robots,), self._rng)
        if self._poses.pose_age_s is not None:
            fading[~self._poses.present] = _NO_SIGNAL
        sent = uplink.transmit(distance_m, fading * mean_gain, self._queue_packets)
        self._queue_packets = sent.queue_packets * self._poses.present
        sinr = uplink.sinr(distance_m, sent.delivered_packets > 0)
        return Links(
            **vars(self._poses),
            slot=self._slot,
            cell=np.zeros(robots, dtype=np.int64),
            subchannel=uplink.ring(distance_m),
            power_w=sent.power_w,
            sinr=sinr,
            rate_bps_hz=np.log2(1 + sinr),
            throughput_bps=sent.delivered_packets.astype(np.float64) * self._packet_bps,
            qos_met=self._queue_packets == 0,
            queue_packets=self._queue_packets,
            wanted_velocity_mps=np.full((robots, 3), np.nan),
            **link_causes(uplink, distance_m, fading, sinr, mean_gain),
        )
