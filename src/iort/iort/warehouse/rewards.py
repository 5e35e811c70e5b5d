"""The reward of Liang et al., IEEE Internet of Things Journal 9(12), 2022.

    reward = log2(rate * switch) + 1 / log2(power)        (eq. 9 to 11)
    weight = log2(nearest robot + 1) / log2(station + 1), from distances in metres        (eq. 14)

`switch` rewards a move to a ring with more room (eq. 4), and the fleet's reward is the mean of
`weight * reward` (eq. 13). Arrays are [..., robot].
"""

import numpy as np

from iort.core.arrays import Floats, Ints
from iort.warehouse.uplink import Uplink

BEST_SWITCH = 10.0
_MAX_REWARDED_POWER_W = 0.5  # eq. 11 has a pole at 1 W


def switch_reward(spare_before: Floats, spare_after: Floats) -> Floats:
    """Eq. 4, from the room in the ring that a robot was in and in the one that it is in now.

    Of the cases that the paper leaves open, two full rings give 1, and an overfull target 0.01.
    """
    before, after = np.maximum(spare_before, 0), np.maximum(spare_after, 0)
    cases = [after == before, before == 0, after == 0, after > before]
    return np.select(cases, [1.0, BEST_SWITCH, 0.01, 5.0], 0.1)


def robot_reward(rate_bps: Floats, power_w: Floats, switch: Floats) -> Floats:
    """Eq. 9 to 11: `log2(rate * switch) + 1 / log2(power)`; 0 for a robot that sends nothing."""
    with np.errstate(divide="ignore"):
        energy = 1 / np.log2(np.minimum(power_w, _MAX_REWARDED_POWER_W))
        return np.where(rate_bps > 0, np.log2(rate_bps * switch) + energy, 0.0)


def slot_reward(
    uplink: Uplink, ring_before: Ints, ring: Ints, sinr: Floats, power_w: Floats
) -> Floats:
    """Eq. 9 for each robot of a fleet. A ring's room is judged before anyone has moved."""
    spare = uplink.capacity_robots - uplink.robots_by_ring(ring_before)
    switch = switch_reward(
        np.take_along_axis(spare, ring_before, axis=-1), np.take_along_axis(spare, ring, axis=-1)
    )
    return robot_reward(uplink.radio.bandwidth_hz * np.log2(1 + sinr), power_w, switch)


def distance_weight(nearest_robot_m: Floats, station_m: Floats) -> Floats:
    """Eq. 14, with the nearest other robot; 1 where there is none. Eq. 13 is the weighted mean."""
    weight = np.log2(nearest_robot_m + 1) / np.log2(station_m + 1)
    return np.where(np.isfinite(nearest_robot_m), weight, 1.0)
