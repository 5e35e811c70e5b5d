"""What one robot can expect of each access point, after Wi-Fi's overheads."""

import functools
from dataclasses import replace

import numpy as np

from iort.access.lone_link import CellState, SharedLink
from iort.access.traffic import UP, QueueKeys
from iort.access.wifi.keys import WifiScenario
from iort.access.wifi.network import Wifi
from iort.access.wifi.phy import MIN_SINR_DB, ChannelKeys, Phy, WifiKeys
from iort.core.arrays import Floats
from iort.core.units import from_db

_TRIAL_S = 0.5  # about a hundred of the longest frames


class WifiLink(SharedLink):
    ways_share_air = True

    def __init__(self, scenario: WifiScenario, cells: CellState) -> None:
        super().__init__(scenario, cells)
        radio = scenario.radio
        keys = WifiKeys(radio.standard, radio.streams, 30.0)  # the noise is above the sensitivity
        widths = {cell.width_mhz: cell for cell in scenario.cells}
        by_width = {
            width: _saturated_bps(keys, ChannelKeys(c.band_ghz, c.channel, width), radio.queue)
            for width, c in widths.items()
        }
        goodput_bps = np.array([by_width[cell.width_mhz] for cell in scenario.cells])
        self._model = replace(scenario.link_model(), mcs_bps=goodput_bps)
        self._sent_dbm = (radio.max_power_dbm, scenario.cell_power_dbm())  # by way

    def carried_bps(self, gain_db: Floats) -> Floats:
        return np.stack([self._model.rate_bps(gain_db + dbm) for dbm in self._sent_dbm], axis=-1)


@functools.lru_cache(maxsize=8)
def _saturated_bps(keys: WifiKeys, channel: ChannelKeys, queue: QueueKeys) -> Floats:
    """[MCS]: the goodput of a lone robot whose queue is never empty, by a short run at each."""
    phy, rng = Phy(keys, [channel]), np.random.default_rng(0)
    goodput_bps, one, none = np.zeros(len(MIN_SINR_DB)), np.ones(1), np.zeros((1, 1))
    for mcs in np.flatnonzero(phy.rate_bps[0]):
        wifi = Wifi(phy, none, queue, one * np.inf, rng)
        gain = phy.noise_w[None] * from_db(MIN_SINR_DB[mcs] + 0.01)  # at 1 W
        offered_bps = np.array([[phy.rate_bps[0, mcs], 0]])
        slot = wifi.step(gain, none, np.zeros(1, int), one, one, none[0], offered_bps, _TRIAL_S)
        goodput_bps[mcs] = slot.delivery.goodput_bps[0, UP]
    return goodput_bps
