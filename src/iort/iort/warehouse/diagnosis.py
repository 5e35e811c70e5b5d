"""Why a robot had packets left waiting.

A robot that would need more than its power limit is silent. That is put down to a fade or to the
path loss, whichever is larger in dB: the depth of the fade, or the excess over the limit without
it. A robot that can send is held up by its ring if that has more senders than it can carry, and
otherwise only by the packets of earlier slots.
"""

import numpy as np

from iort.core.arrays import Bools, Floats, sum_by_index, take_by_index
from iort.runtime.diagnosis import Cause, Diagnosis, Slots, decisive
from iort.warehouse.scenario import WarehouseScenario
from iort.warehouse.uplink import Uplink

FADE = Cause("fade", "In a fade it would have needed more power than it has, so it was silent.")
PATH_LOSS = Cause("path loss", "Its path needs more power than it has, so it was silent.")
OVERLOAD = Cause("overloaded ring", "Its ring had more robots than it can carry.")
BACKLOG = Cause("backlog", "Its ring was not overloaded, but packets from earlier slots remained.")


class UplinkDiagnosis(Diagnosis):
    below_qos = "it has packets left waiting"
    causes = (FADE, PATH_LOSS, OVERLOAD, BACKLOG)
    load_title = "Each ring's robots, of those that it can carry"

    def __init__(self, scenario: WarehouseScenario) -> None:
        self._uplink = Uplink(scenario)
        self.loaded = tuple(f"ring {ring + 1}" for ring in range(self._uplink.rings))

    def load(self, slots: Slots) -> Floats:
        return self._in_ring(slots, slots["present"]) / self._uplink.capacity_robots

    def sizes(self, slots: Slots) -> dict[Cause, Floats]:
        uplink, ring = self._uplink, slots["subchannel"]
        unfaded = uplink.level_w[ring] / slots["path_gain"] / uplink.max_power_w
        depth = 1 / slots["fading"]
        silent = (unfaded * depth > 1) & (slots["power_w"] == 0)
        senders = take_by_index(self._in_ring(slots, slots["present"] & ~silent), ring)
        return {
            FADE: decisive(silent & (depth > unfaded)),
            PATH_LOSS: decisive(silent),
            OVERLOAD: np.where(senders > uplink.capacity_robots, 1.0, np.nan),
            BACKLOG: np.zeros(ring.shape),
        }

    def _in_ring(self, slots: Slots, counted: Bools) -> Floats:
        return sum_by_index(counted.astype(float), slots["subchannel"], self._uplink.rings)
