"""The share of a cell's blocks that a robot's traffic would take, for an allocator to plan with."""

import numpy as np

from iort.access.cellular.carrier import Carrier
from iort.access.shared_keys import SharedScenario
from iort.access.traffic import DOWN, UP
from iort.core.arrays import Floats
from iort.core.units import from_db, watts_from_dbm

_MOST = 3.0  # over 1, so that the best of several links that are all too weak still stands out
_NEIGHBOUR_LOAD = 0.3  # assumed of the downlink of each other cell on the carrier


class CellularAirtime:
    def __init__(self, scenario: SharedScenario, carrier: Carrier) -> None:
        self._carrier, self._power_w = carrier, scenario.max_power_w
        self._cell_dbm = scenario.cell_power_dbm()
        noise_w = carrier.noise_w[DOWN] * carrier.blocks
        self._rise_per_w = _NEIGHBOUR_LOAD * scenario.interfering_cells() / noise_w

    def __call__(self, level_dbm: Floats, demand_bps: Floats, noise_rise_db: Floats) -> Floats:
        """That of the busier way. A robot that is short of power counts as more than 1."""
        carrier, up_bps, down_bps = self._carrier, demand_bps[:, [UP]], demand_bps[:, [DOWN]]
        gain, noise_rise = from_db(level_dbm - self._cell_dbm), from_db(noise_rise_db)
        blocks, alone_bps = carrier.uplink_blocks(gain, self._power_w, up_bps, noise_rise)
        up = np.where(up_bps > alone_bps, up_bps / (alone_bps + 1), blocks / carrier.blocks)
        level_w = watts_from_dbm(level_dbm)
        down = down_bps / (carrier.downlink_bps(level_w / (1 + level_w @ self._rise_per_w)) + 1)
        return np.minimum(np.maximum(up, down), _MOST)
