"""The physical layer of IEEE 802.11-2020 (clauses 19 and 21) and 802.11ax-2021 (clause 27)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from iort.core.arrays import Floats, Ints
from iort.core.units import from_db, watts_from_dbm
from iort.scenario.schema import ImpossibleValueError, key

# By modulation and coding scheme (MCS): data bits on a subcarrier, and the SINR at which about
# one bit in a million is wrong on a channel with white noise.
BITS = np.array([0.5, 1, 1.5, 2, 3, 4, 4.5, 5, 6, 20 / 3, 7.5, 25 / 3])
MIN_SINR_DB = np.array(
    [1.46, 4.47, 6.98, 10.37, 13.46, 17.86, 19.12, 20.77, 24.52, 25.9, 33.3, 35.2]
)
# The SINR at which half the packets of 1500 bytes are lost.
LOST_SINR_DB = np.array([0.3, 3.3, 5.8, 8.9, 12, 16.2, 17.5, 18.8, 22.8, 24.3, 31.5, 33.4])
# Control frames go at 6, 12 or 24 Mbit/s. By the data's MCS: which, and where half are lost.
CONTROL_MBPS = np.array([6, 12, 12] + [24] * 9)
CONTROL_SINR_DB = np.array([-1.4, 1.7, 1.7] + [6.9] * 9)
CONTROL_BYTES = np.array([24, 14, 32])  # a request, an acknowledgement, a block acknowledgement
LONGEST_FRAME_S = 5.484e-3
HIGHEST_MCS = {"n": 7, "ac": 9, "ax": 11}
SYMBOL_S = {"n": 4e-6, "ac": 4e-6, "ax": 13.6e-6}  # with a guard interval of 0.8 us
PREAMBLE_S = {"n": 32e-6, "ac": 36e-6, "ax": 36e-6}  # without the streams' training fields
TRAINING_FIELD_S = {"n": 4e-6, "ac": 4e-6, "ax": 8e-6}
SUBCARRIERS = {
    "n": {20: 52, 40: 108},
    "ac": {20: 52, 40: 108, 80: 234, 160: 468},
    "ax": {20: 234, 40: 468, 80: 980, 160: 1960},
}
# The (width, streams, MCS) that 802.11ac leaves out.
NOT_IN_AC = {(20, 1, 9), (20, 2, 9), (20, 4, 9), (80, 3, 6), (160, 3, 9)}
BANDS_GHZ = {"n": (2.4, 5), "ac": (5,), "ax": (2.4, 5, 6)}
# Runs of adjacent 20 MHz channels. A wider channel is an aligned block of one run.
RUNS: dict[float, list[range]] = {
    5: [range(36, 65, 4), range(100, 145, 4), range(149, 178, 4)],
    6: [range(1, 234, 4)],
}
DETECTION_S = 4e-6  # a preamble is noticed this long after it starts
THERMAL_NOISE_DBM_PER_HZ = -174.0


@dataclass(frozen=True)
class WifiKeys:
    standard: Literal["n", "ac", "ax"] = key("The version of IEEE 802.11.", "ax")
    streams: int = key("Spatial streams on each link.", 1, minimum=1, maximum=4)
    noise_figure_db: float = key("Noise figure of every receiver.", 7.0, minimum=0, maximum=30)
    sensitivity_dbm: float = key(
        "A link needs this level in each 20 MHz. A sender defers to a frame with this much in all.",
        -82.0,
        minimum=-100,
        maximum=-40,
    )


@dataclass(frozen=True)
class ChannelKeys:
    band_ghz: float = key("The access point's band.", 5.0, enum=[2.4, 5, 6])
    channel: int = key("The number of its primary 20 MHz channel.", 36, minimum=1, maximum=233)
    width_mhz: int = key("The width of its channel.", 20, enum=[20, 40, 80, 160])

    def __post_init__(self) -> None:
        self.centre_mhz()

    def centre_mhz(self) -> float:
        """The middle of the whole channel. At 2.4 GHz, 40 MHz extends upwards from 1 to 7."""
        count = self.width_mhz // 20
        if self.band_ghz == 2.4 and 1 <= self.channel <= 13 and count <= 2:
            return 2407 + 5 * self.channel + (count - 1) * (10 if self.channel <= 7 else -10)
        for run in RUNS.get(self.band_ghz, []):
            if self.channel in run:
                block = run[run.index(self.channel) // count * count :][:count]
                if len(block) == count:
                    return (5000 if self.band_ghz == 5 else 5950) + 2.5 * (block[0] + block[-1])
        raise ImpossibleValueError(
            "channel",
            f"the {self.band_ghz:g} GHz band has no channel {self.channel} of {self.width_mhz} "
            f"MHz. {self._advice()}",
        )

    def _advice(self) -> str:
        if self.band_ghz == 2.4:
            return "It has channels 1 to 13, of 20 or 40 MHz."
        if self.band_ghz == 5 and self.channel <= 13:
            return "That one needs band_ghz: 2.4."
        runs = RUNS[self.band_ghz]
        if any(self.channel in run for run in runs):
            return "Lower width_mhz, or take another."
        numbers = ", ".join(f"{run[0]} to {run[-1]}" for run in runs)
        return f"Give the primary 20 MHz channel: {numbers}, in steps of 4."


@cache
def rates_bps(standard: str, width_mhz: int, streams: int) -> Floats:
    """[MCS] streams * subcarriers * bits / symbol time, and 0 for an MCS that does not exist."""
    if width_mhz not in SUBCARRIERS[standard]:
        raise ImpossibleValueError("width_mhz", f"802.11{standard} has no {width_mhz} MHz channels")
    exists = [
        mcs <= HIGHEST_MCS[standard]
        and not (standard == "ac" and (width_mhz, streams, mcs) in NOT_IN_AC)
        for mcs in range(len(BITS))
    ]
    return streams * SUBCARRIERS[standard][width_mhz] * BITS * exists / SYMBOL_S[standard]


class Phy:
    """What follows from the keys and each access point's channel, as tables."""

    def __init__(self, keys: WifiKeys, channels: Sequence[ChannelKeys]) -> None:
        standard = keys.standard
        for channel in channels:
            if channel.band_ghz not in BANDS_GHZ[standard]:
                reason = f"802.11{standard} does not use the {channel.band_ghz:g} GHz band"
                raise ImpossibleValueError("band_ghz", reason)
        width_mhz = np.array([c.width_mhz for c in channels], float)
        centre_mhz = np.array([c.centre_mhz() for c in channels])
        low_mhz, high_mhz = centre_mhz - width_mhz / 2, centre_mhz + width_mhz / 2
        shared_mhz = np.minimum.outer(high_mhz, high_mhz) - np.maximum.outer(low_mhz, low_mhz)
        shared_mhz = shared_mhz.clip(0)
        # [cell, cell] the share of the first's power that falls in the second's channel,
        self.overlap = shared_mhz / width_mhz[:, None]
        # and in 20 MHz of it, which is what a link needs to be above the sensitivity.
        self.overlap_20mhz = shared_mhz.clip(max=20) / width_mhz[:, None]
        self.group = _groups(
            low_mhz, high_mhz
        )  # those of different groups cannot affect each other
        self.rate_bps = np.array([rates_bps(standard, c.width_mhz, keys.streams) for c in channels])
        self.min_sinr, self.lost_sinr = from_db(MIN_SINR_DB), from_db(LOST_SINR_DB)
        self.control_sinr = from_db(CONTROL_SINR_DB)
        # [kind, MCS] a preamble of 20 us, then symbols of 4 us with 22 service and tail bits.
        symbols = np.ceil((8 * CONTROL_BYTES[:, None] + 22) / (4 * CONTROL_MBPS))
        self.control_s = 20e-6 + 4e-6 * symbols
        noise_w_per_hz = watts_from_dbm(THERMAL_NOISE_DBM_PER_HZ + keys.noise_figure_db)
        self.noise_w = noise_w_per_hz * width_mhz * 1e6
        self.sensitivity_w = float(watts_from_dbm(keys.sensitivity_dbm))
        self.detection_s = DETECTION_S
        training_fields = 4 if keys.streams == 3 else keys.streams
        self.preamble_s = PREAMBLE_S[standard] + training_fields * TRAINING_FIELD_S[standard]


def _groups(low_mhz: Floats, high_mhz: Floats) -> Ints:
    """[cell]: cells have the same number if a chain of overlapping channels joins them."""
    order = np.argsort(low_mhz)
    gaps = low_mhz[order[1:]] >= np.maximum.accumulate(high_mhz[order[:-1]])
    group = np.zeros(len(order), np.intp)
    group[order[1:]] = gaps.cumsum()
    return group
