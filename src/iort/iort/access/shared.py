"""Shared access, in which a cell divides its air among any number of robots.

A kind of shared access is a scenario that supplies a `LinkModel`, an `Airtime` and a `Scheduler`.
"""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from iort.access.traffic import Delivery
from iort.core.arrays import Floats, Ints


@dataclass(frozen=True, kw_only=True)
class LinkModel:
    """What a link would carry alone. Arrays are [cell] unless marked."""

    channel: Ints  # its number
    bandwidth_hz: Floats
    noise_dbm: Floats
    min_level_dbm: Floats  # below this received power there is no link
    overlap: Floats  # [cell, cell] the share of the first's power that the second contends with
    min_snr_db: Floats  # [MCS], rising. An MCS is a modulation and coding scheme
    mcs_bps: Floats  # [cell, MCS] 0 where there is no such MCS

    def rate_bps(self, level_dbm: Floats) -> Floats:
        """[..., cell]: the physical rate at these received powers [..., cell]; 0 for no link."""
        mcs = np.searchsorted(self.min_snr_db, level_dbm - self.noise_dbm, side="right") - 1
        rate_bps = np.maximum.accumulate(self.mcs_bps, axis=1)[np.arange(len(self.channel)), mcs]
        return rate_bps * ((mcs >= 0) & (level_dbm >= self.min_level_dbm))


class Airtime(Protocol):
    """Estimates the share of each cell's air that each robot would take there, [robot, cell]."""

    def __call__(
        self,
        level_dbm: Floats,  # [robot, cell] received from the cell
        demand_bps: Floats,  # [robot, way]
        noise_rise_db: Floats,  # [cell]
    ) -> Floats: ...


class Service(NamedTuple):
    """What a scheduler gave each robot in one slot."""

    sinr: Floats  # [robot, way] a ratio; 0 with no cell
    phy_bps: Floats  # [robot, way] the physical rate; 0 with no link
    airtime: Floats  # [robot, way] the share of its cell's air that it used
    cell_load: Floats  # [cell] the share of the slot in which its air was in use
    delivery: Delivery
    # Where the uplink has power control, and its interference is steady enough to report.
    power_w: Floats | None = None  # [robot] the mean that it sent
    interference_w: Floats | None = None  # [robot] at its cell
    noise_rise: Floats | None = None  # [cell] interference plus noise, over the noise


class Scheduler(Protocol):
    """Divides each cell's air, and keeps the robots' queues."""

    def step(
        self,
        position_m: Floats,  # [robot, 3]
        gain: Floats,  # [robot, cell] a ratio, the same both ways
        cell: Ints,  # [robot] -1 for none
        power_w: Floats,  # [robot]
        cell_power_w: Floats,  # [cell] 0 while it is down
        away: Floats,  # [robot] the share of the slot, from its start, spent scanning or roaming
        offered_bps: Floats,  # [robot, way]
        backhaul_bps: Floats,  # [cell] each way
    ) -> Service: ...
