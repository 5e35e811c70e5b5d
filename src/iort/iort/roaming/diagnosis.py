"""Why a robot's packets were late or lost: whatever took the largest share of the slot.

    roam, scan   the share in which it was away from its cell
    slow link    the air that its own traffic needs, at the physical rate of its uplink
    busy cell    the air that other robots used

The last two count only while there is no air to spare. If nothing counts, and the robot
delivered as much as it offered, the cause is the backlog from earlier slots. To explain a loss that
must be more than half a slot's traffic. Otherwise the packets were held up with the air free, which
on Wi-Fi is done by collisions, and on cellular by the backhaul or by a link that comes and goes.
"""

import numpy as np

from iort.access.cellular.carrier import Carrier
from iort.access.cellular.keys import CellularScenario
from iort.access.shared_keys import SharedScenario
from iort.access.traffic import UP
from iort.core.arrays import Bools, Floats, Ints, take_by_index
from iort.runtime.diagnosis import Cause, Diagnosis, Slots, decisive

FULL_LOAD = 0.85  # Wi-Fi is idle for the rest even when saturated, while its stations back off

NO_CELL = Cause("no cell", "It was not associated with any cell.")
NO_LINK = Cause("lost link", "Its cell was down, or too weak for any rate.")
ROAM = Cause("roam", "It could not send while it joined another cell.")
SCAN = Cause("scan", "It was away from its channel, scanning for other cells.")
SLOW_LINK = Cause("slow link", "The air was full, and its own traffic needed the most of it.")
BUSY_CELL = Cause("busy cell", "The air was full, mostly with other robots' traffic.")
BACKLOG = Cause("backlog", "It was clearing packets that had queued in earlier slots.")
COLLISIONS = Cause("frame collisions", "There was air to spare, but its frames failed or waited.")
BACKHAUL = Cause("backhaul", "There was air to spare, which points to its cell's backhaul.")
INTERFERENCE = Cause("interference", "Its link was slow, with more interference than noise.")
UNSTEADY = Cause(
    "unsteady link", "There was air and backhaul to spare, but its link came and went."
)
UNMEASURED = Cause("not measured", "It lost packets or was late. Its radio does not report why.")

_SHARED = (NO_CELL, UNMEASURED, NO_LINK, ROAM, SCAN, SLOW_LINK, BUSY_CELL, BACKLOG)


class SharedDiagnosis(Diagnosis):
    below_qos = "one of its packets is lost or late"
    load_title = "Each cell's air in use"

    def __init__(self, scenario: SharedScenario) -> None:
        robots, slot_s = len(scenario.fleet.members()), scenario.slot_s
        self.loaded = tuple(cell.name for cell in scenario.cells)
        self._bandwidth_hz = scenario.link_model().bandwidth_hz
        self._packet_bps = 8 * scenario.radio.queue.packet_bytes / slot_s
        self._roam_slots = round(scenario.radio.roam_s / slot_s, 6)
        # [robot] of the last slot that was given.
        self._cell, self._queue_packets = np.full(robots, -1), np.zeros(robots)
        self._slots_in_cell = np.zeros(robots)

    def load(self, slots: Slots) -> Floats:
        return slots["cell_load"]

    def sizes(self, slots: Slots) -> dict[Cause, Floats]:
        cell = slots["cell"]
        away = 1 - slots["airtime"].astype(float).reshape(len(cell), -1)  # a real radio has None
        queued_bps = self._packet_bps * np.vstack([self._queue_packets, slots["queue_packets"]])
        self._queue_packets = slots["queue_packets"][-1]
        growth_bps = np.diff(queued_bps, axis=0)
        lost_bps = slots["lost_bps"].sum(axis=-1)
        offered_bps = slots["throughput_bps"] + lost_bps + growth_bps
        rate_bps = slots["rate_bps_hz"] * self._bandwidth_hz[cell]
        load, own = take_by_index(slots["cell_load"], np.maximum(cell, 0)), offered_bps / rate_bps
        full = (load >= FULL_LOAD) | (own >= FULL_LOAD)
        roaming = self._roaming(cell)
        rounding_bps = self._packet_bps / 4
        keeping_up = growth_bps + lost_bps < rounding_bps
        backlog = keeping_up & (queued_bps[:-1] > (lost_bps > 0) * offered_bps / 2 + rounding_bps)
        return {
            NO_CELL: decisive(cell < 0),
            UNMEASURED: decisive(np.isnan(load)),
            NO_LINK: decisive((rate_bps == 0) | np.isinf(slots["rssi_dbm"])),
            ROAM: np.where(roaming & (away > 0), away, np.nan),
            SCAN: np.where(~roaming & (away > 0), away, np.nan),
            SLOW_LINK: np.where(full, own, np.nan),
            BUSY_CELL: np.where(full, load - slots["throughput_bps"] / rate_bps, np.nan),
            BACKLOG: np.where(backlog, 0.0, np.nan),
        }

    def _roaming(self, cell: Ints) -> Bools:
        """[slot, robot]: whether it joined its cell less than `radio.roam_s` ago."""
        slot = np.arange(len(cell))[:, None]
        joined = cell != np.vstack([self._cell, cell[:-1]])
        in_cell = slot - np.maximum.accumulate(np.where(joined, slot, -1 - self._slots_in_cell))
        self._cell, self._slots_in_cell = cell[-1], in_cell[-1]
        return in_cell < self._roam_slots


class WifiDiagnosis(SharedDiagnosis):
    causes = (*_SHARED, COLLISIONS)

    def sizes(self, slots: Slots) -> dict[Cause, Floats]:
        return super().sizes(slots) | {COLLISIONS: np.zeros(slots["cell"].shape)}


class CellularDiagnosis(SharedDiagnosis):
    causes = (*_SHARED, BACKHAUL, INTERFERENCE, UNSTEADY)

    def __init__(self, scenario: CellularScenario) -> None:
        super().__init__(scenario)
        carrier = Carrier(scenario.radio)
        self._noise_w = carrier.noise_w[UP] * carrier.blocks
        # [cell] The rows do not hold a carried cell's limit, which may be as low as 0.
        self._backhaul_bps = np.array([cell.backhaul_bps for cell in scenario.cells], float)
        for cell in np.flatnonzero(np.isnan(self._backhaul_bps)):
            self._backhaul_bps[cell] = 0 if cell in scenario.cell_carriers else np.inf

    def sizes(self, slots: Slots) -> dict[Cause, Floats]:
        sizes, loud = super().sizes(slots), slots["interference_w"] > self._noise_w
        return sizes | {
            BACKHAUL: np.where(self._strains_backhaul(slots), 0.0, np.nan),
            INTERFERENCE: np.where(loud, sizes[SLOW_LINK], np.nan),
            SLOW_LINK: np.where(loud, np.nan, sizes[SLOW_LINK]),
            UNSTEADY: np.zeros(loud.shape),
        }

    def _strains_backhaul(self, slots: Slots) -> Bools:
        """[slot, robot]: whether its cell delivered half of its backhaul's limit, to a packet."""
        cell = slots["cell"]
        place = np.arange(len(cell))[:, None] * len(self.loaded) + np.maximum(cell, 0)
        carried_bps = np.bincount(place.ravel(), slots["throughput_bps"].ravel())[place]
        return carried_bps + self._packet_bps >= self._backhaul_bps[cell] / 2
