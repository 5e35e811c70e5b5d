"""SINR, rate and energy efficiency of an allocation. Leading axes are batch axes."""

import numpy as np

from iort.arrays import Bools, Floats, Ints, sum_by_index
from iort.disaster.contract import Allocation

_QOS_TOLERANCE_BPS_HZ = 1e-9  # a power solved for the QoS floor may round to just below it


def sinr(gain: Floats, allocation: Allocation, noise_w: float) -> Floats:
    """Each robot's downlink SINR, as a ratio; 0 for a robot that is not served.

    `gain` is [..., robot, cell, subchannel], with the allocation's batch axes or ones in their
    place. Only other cells interfere: a cell gives each of its robots a subchannel of its own.
    """
    cells, subchannels = gain.shape[-2:]
    cell, subchannel = allocation.cell, allocation.subchannel
    seat = np.where(cell >= 0, subchannel * cells + cell, -1)
    sent_w = sum_by_index(allocation.power_w, seat, subchannels * cells)
    sent_w = sent_w.reshape(*cell.shape[:-1], subchannels, cells)
    received_w = (  # [..., robot, cell], on each robot's own subchannel
        np.take_along_axis(sent_w, subchannel[..., None], axis=-2)
        * np.take_along_axis(gain, subchannel[..., None, None], axis=-1)[..., 0]
    )
    own = cell[..., None] == np.arange(cells)
    return received_w.sum(axis=-1, where=own) / (noise_w + received_w.sum(axis=-1, where=~own))


def rate_bps_hz(sinr: Floats, cell: Ints, backhaul_bps_hz: Floats) -> Floats:
    """`log2(1 + sinr)`, scaled down alike for all of a cell's robots to fit its backhaul."""
    air_bps_hz = np.log2(1 + sinr)
    load_bps_hz = sum_by_index(air_bps_hz, cell, backhaul_bps_hz.shape[-1])
    share = np.ones_like(load_bps_hz)
    np.divide(backhaul_bps_hz, load_bps_hz, out=share, where=load_bps_hz > backhaul_bps_hz)
    return air_bps_hz * np.take_along_axis(share, cell, axis=-1)


def energy_efficiency(rate_bps_hz: Floats, allocation: Allocation, circuit_w: Floats) -> Floats:
    """[...]: the sum of rates over the power of active cells and links, in bit/s/Hz/W.

    `circuit_w` is [..., cell]. The macro station is left out. With no active cell it is 0.
    """
    active = sum_by_index(np.ones_like(rate_bps_hz), allocation.cell, circuit_w.shape[-1]) > 0
    total_w = (active * circuit_w).sum(axis=-1) + allocation.power_w.sum(axis=-1)
    return rate_bps_hz.sum(axis=-1) / np.where(total_w > 0, total_w, np.inf)


def meets_qos(rate_bps_hz: Floats, qos_bps_hz: Floats) -> Bools:
    return rate_bps_hz >= qos_bps_hz - _QOS_TOLERANCE_BPS_HZ
