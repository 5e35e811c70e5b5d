"""An LTE carrier: its resource blocks, and the rate of each channel quality indicator (CQI).

A block is 180 kHz wide. The tables are [CQI], for CQI 1 to 15.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from iort.core.arrays import Floats
from iort.core.units import from_db, watts_from_dbm
from iort.scenario.schema import key

BLOCK_HZ = 180e3
RADIO_FRAME_S = 0.01
HEADER_BYTES = 32  # of a packet: UDP and IP, then 2 bytes each of PDCP and RLC
THERMAL_NOISE_DBM_HZ = -174.0
BLOCKS = {1.4: 6, 3: 15, 5: 25, 10: 50, 15: 75, 20: 100, 40: 200, 60: 300, 80: 400, 100: 500}
# Bits in a symbol (3GPP TS 36.213, table 7.2.3-1).
_EFFICIENCY = np.array(
    [0.15, 0.23, 0.38, 0.6, 0.88, 1.18, 1.48, 1.91, 2.41, 2.73, 3.32, 3.9, 4.52, 5.12, 5.55]
)
# fmt: off
# [way, CQI]: the bits that 50 blocks carry in 1 ms, at the CQI's modulation and coding scheme
# (tables 8.6.1-1, 7.1.7.1-1 and 7.1.7.2.1-1). Control and reference signals are taken out.
_TRANSPORT_BITS = np.array([
    [1384, 2216, 3624, 5160, 6968, 8760, 9912, 12960, 15264, 18336, 21384, 22920, 27376, 30576,
     36696],
    [1384, 2216, 3624, 5160, 6968, 7992, 9912, 12960, 15264, 16416, 19848, 22920, 27376, 30576,
     36696],
])
# The SINR from which ns-3's receiver reports each CQI, for a block error rate of 10 %.
DOWNLINK_SINR_DB = np.array(
    [-4.4, -3.45, -1.3, 0.5, 2.05, 4.35, 6.05, 7.75, 10.25, 11.5, 13.6, 15.5, 16.95, 18.9, 19.85]
)
# fmt: on
# The uplink adapts by Shannon's formula with the gap for a bit error rate of 5e-5, as ns-3's does.
_UPLINK_SINR = (2**_EFFICIENCY - 1) * -np.log(5 * 5e-5) / 1.5
_NOISE_FIGURE = {"minimum": 0, "maximum": 50}


@dataclass(frozen=True, kw_only=True)
class CarrierKeys:
    bandwidth_mhz: float = key(
        "The carrier's width. Above 20 it is several carriers, aggregated.", 10.0, enum=list(BLOCKS)
    )
    tdd_uplink_share: float | None = key(
        "With TDD, the uplink's share of the time. Null is FDD, with a carrier for each way.",
        None,
        minimum=0.05,
        maximum=0.95,
    )
    cell_noise_figure_db: float = key("The noise figure of a cell.", 5.0, **_NOISE_FIGURE)
    robot_noise_figure_db: float = key("The noise figure of a robot.", 9.0, **_NOISE_FIGURE)
    p0_dbm: float = key(
        "Uplink power control: the power in a block, before the path loss is made up for.",
        -80.0,
        minimum=-126,
        maximum=24,
    )
    alpha: float = key(
        "Uplink power control: the share of the path loss that is made up for.",
        0.8,
        minimum=0,
        maximum=1,
    )
    uplink_cqi: Literal["data", "sounding"] = key(
        "What the uplink's rate adapts to: the blocks that a robot sends in, or a sounding signal "
        "over the whole carrier, which underrates a robot that is short of power.",
        "data",
    )


class Carrier:
    """The numbers that follow from `CarrierKeys`. A way is 0 for the uplink."""

    def __init__(self, keys: CarrierKeys) -> None:
        share = keys.tdd_uplink_share
        figures_db = np.array([keys.cell_noise_figure_db, keys.robot_noise_figure_db])
        self.blocks = BLOCKS[keys.bandwidth_mhz]
        self.time_share = np.ones(2) if share is None else np.array([share, 1 - share])  # [way]
        self.noise_w = watts_from_dbm(THERMAL_NOISE_DBM_HZ + figures_db) * BLOCK_HZ  # in a block
        # With sounding, that signal picks the CQI, and the data need only be decoded.
        self.sounds, decoded = keys.uplink_cqi == "sounding", from_db(DOWNLINK_SINR_DB)
        self.sounding_sinr = _UPLINK_SINR * self.sounds  # [CQI]
        self.min_sinr = np.array([decoded if self.sounds else _UPLINK_SINR, decoded])  # [way, CQI]
        self.block_bps = _TRANSPORT_BITS / 50 * 1000 * self.time_share[:, None]  # [way, CQI]
        self.p0_w, self.alpha = float(watts_from_dbm(keys.p0_dbm)), keys.alpha

    def block_power_w(self, gain: Floats, power_w: Floats | float) -> Floats:
        """What power control sends in one block, over a path with this gain."""
        return np.minimum(self.p0_w * np.maximum(gain, 1e-30) ** -self.alpha, power_w)

    def uplink_bps(self, gain: Floats, power_w: float, noise_rise: Floats | float = 1.0) -> Floats:
        """The rate of a robot that has its cell to itself, for any shape of `gain`.

        `noise_rise` is the interference plus noise at the cell, over the noise.
        """
        return self._most_bps(gain, power_w, noise_rise).max(axis=0)

    def uplink_blocks(
        self, gain: Floats, power_w: float, wanted_bps: Floats, noise_rise: Floats
    ) -> tuple[Floats, Floats]:
        """The blocks that a robot takes for `wanted_bps`, or to come nearest; and `uplink_bps`."""
        most_bps = self._most_bps(gain, power_w, noise_rise)
        alone_bps = most_bps.max(axis=0)
        sent_bps = np.minimum(wanted_bps, alone_bps)
        block_bps = ((most_bps >= sent_bps).T * self.block_bps[0]).T.max(axis=0)
        return sent_bps / block_bps, alone_bps

    def downlink_bps(self, level_w: Floats) -> Floats:
        """The rate of a lone robot's downlink, from the power received over the whole carrier."""
        cqi = np.searchsorted(self.min_sinr[1], level_w / (self.blocks * self.noise_w[1]), "right")
        return np.append(0, self.block_bps[1])[cqi] * self.blocks

    def _most_bps(self, gain: Floats, power_w: float, noise_rise: Floats | float) -> Floats:
        """[CQI, ...]: the uplink's rate in as many blocks as the power can bring to each CQI."""
        sinr_per_w = gain / (self.noise_w[0] * noise_rise)
        by_cqi = (-1,) + (1,) * sinr_per_w.ndim  # numpy is slow along a short last axis
        min_sinr = self.min_sinr[0].reshape(by_cqi)
        reached = self.block_power_w(gain, power_w) * sinr_per_w >= min_sinr
        if self.sounds:
            sounding_w = self.block_power_w(gain, power_w / self.blocks)
            reached &= sounding_w * sinr_per_w >= self.sounding_sinr.reshape(by_cqi)
        blocks = np.minimum(power_w * sinr_per_w / min_sinr, self.blocks)
        return reached * blocks * self.block_bps[0].reshape(by_cqi)
