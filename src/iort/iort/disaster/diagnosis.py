"""Why a robot's downlink was below its minimum rate: the largest term of its link budget.

With the minimum rate `q`, let `needed(share) = 2^(q / share) - 1` be the SINR that a robot needs if
it keeps that share of the rate on the air. Each term is a ratio, and is compared in dB:

    weak signal    needed(1) / (power * path gain / noise)
    fade           1 / fading
    interference   1 + interference / noise
    handover       needed(the share of the slot in which it receives) / needed(1)
    backhaul       needed(the share of its rate that its cell's backhaul passes) / needed(1)
"""

import numpy as np

from iort.access.network import noise_w
from iort.access.ofdma import Interruptions
from iort.core.arrays import Floats, sum_by_index
from iort.core.units import watts_from_dbm
from iort.disaster.observation import needs_bps_hz
from iort.disaster.scenario import DisasterScenario
from iort.runtime.diagnosis import Cause, Diagnosis, Slots, decisive

OUT_OF_RANGE = Cause("out of range", "No cell could meet its need, even at full power.")
NOT_SERVED = Cause("no subchannel", "A cell was in range, but it was given no subchannel or power.")
WEAK_SIGNAL = Cause("weak signal", "The power sent to it was too little for its path loss.")
FADE = Cause("fade", "Its subchannel was in a fade.")
INTERFERENCE = Cause("interference", "Other cells sent on its subchannel.")
HANDOVER = Cause("handover", "It received nothing while it changed cell.")
BACKHAUL = Cause("backhaul", "Its cell's backhaul passed only part of its rate.")


class DownlinkDiagnosis(Diagnosis):
    below_qos = "it gets less than its minimum rate"
    causes = (OUT_OF_RANGE, NOT_SERVED, WEAK_SIGNAL, FADE, INTERFERENCE, HANDOVER, BACKHAUL)
    load_title = "Each cell's subchannels in use"

    def __init__(self, scenario: DisasterScenario) -> None:
        self.loaded = tuple(cell.name for cell in scenario.cells)
        self._need_bps_hz, self._radio = needs_bps_hz(scenario), scenario.radio
        self._most_power_w = float(watts_from_dbm(scenario.cell_power_dbm()).max())
        self._interruptions = Interruptions(self._radio, scenario.slot_s, self._need_bps_hz.shape)

    def load(self, slots: Slots) -> Floats:
        share = np.full(slots["cell"].shape, 1 / self._radio.subchannels)
        return sum_by_index(share, slots["cell"], len(self.loaded))

    def sizes(self, slots: Slots) -> dict[Cause, Floats]:
        noise, needed = noise_w(self._radio), self._needed_sinr(1.0)
        least_power_w = needed * noise / slots["path_gain"]
        unserved = (slots["cell"] < 0) | (slots["power_w"] == 0)
        airtime = self._airtime(slots)
        passed = slots["rate_bps_hz"] / airtime / np.log2(1 + slots["sinr"])
        return {
            OUT_OF_RANGE: decisive(unserved & (least_power_w > self._most_power_w)),
            NOT_SERVED: decisive(unserved),
            WEAK_SIGNAL: least_power_w / slots["power_w"],
            FADE: 1 / slots["fading"],
            INTERFERENCE: 1 + slots["interference_w"] / noise,
            HANDOVER: self._needed_sinr(airtime) / needed,
            BACKHAUL: self._needed_sinr(passed) / needed,
        }

    def _needed_sinr(self, share: Floats | float) -> Floats:
        return 2 ** (self._need_bps_hz / share) - 1

    def _airtime(self, slots: Slots) -> Floats:
        if not self._radio.handover_interruption_s:
            return np.ones(slots["cell"].shape)
        return np.array([self._interruptions.airtime(cell) for cell in slots["cell"]])
