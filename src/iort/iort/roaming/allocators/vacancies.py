"""Which cells to leave empty, because their carrier would serve more robots without them.

Where cells on one carrier hear each other's robots well, as in a hall, one cell with no
interference can carry more than two that slow each other. No single robot's roam leads there.
"""

import numpy as np

from iort.access.cellular.carrier import Carrier
from iort.access.cellular.keys import CellularScenario
from iort.access.cellular.load import utilisation
from iort.core.arrays import Bools, Floats
from iort.core.units import from_db, watts_from_dbm
from iort.roaming.contract import Observation

_PERIOD_S = 1.0
_MOST_TRIED = 8  # cells in one review, which bounds its time on a large site
_SAFE, _HOPELESS = 0.4, 1.3  # a robot's risk goes from 0 to 1 between these utilisations
_KEPT_SHARE, _LEAST_GAIN = 0.8, 0.5  # emptying must cut the risk to this share, and then by this


class Vacancies:
    def __init__(self, scenario: CellularScenario) -> None:
        self.vacant = np.zeros(len(scenario.cells), dtype=bool)  # [cell]
        self._carrier, self._channel = Carrier(scenario.radio), scenario.link_model().channel
        self._cell_dbm, self._power_w = scenario.cell_power_dbm(), scenario.max_power_w
        self._queue = np.flatnonzero(scenario.interfering_cells().any(axis=1))
        self._period = max(1, round(_PERIOD_S / scenario.slot_s))

    def review(self, seen: Observation, demand_bps: Floats) -> None:
        """Call it in every slot. It may switch one cell, or leave one alone on its carrier."""
        if seen.slot % self._period or np.isinf(seen.serving_dbm).all():
            return
        tried, self._queue = self._queue[:_MOST_TRIED], np.roll(self._queue, -_MOST_TRIED)
        this = tried[:, None] == np.arange(len(self.vacant))
        # Among three or more, emptying just one may gain nothing.
        alone = np.where(self._channel[tried, None] == self._channel, ~this, self.vacant)
        plans = np.vstack([self.vacant, self.vacant ^ this, alone])
        at_risk = self._at_risk(seen, demand_bps, plans)
        # A cell is emptied only for a clear gain, and opened as soon as that costs nothing.
        empties = (plans > self.vacant).any(axis=1)
        cost = np.where(empties, at_risk / _KEPT_SHARE + _LEAST_GAIN, at_risk)
        cost[0] += 1e-6
        self.vacant = plans[cost.argmin()]

    def _at_risk(self, seen: Observation, demand_bps: Floats, plans: Bools) -> Floats:
        """[plan]: the sum of the risks, if each robot takes its carrier's strongest open cell."""
        served = seen.serving_dbm > -np.inf
        level_dbm, own = seen.rssi_dbm[served], seen.cell[served]
        allowed = (self._channel[own, None] == self._channel) & ~plans[:, None] & seen.cell_up
        offered_dbm = np.where(allowed, level_dbm, -np.inf)  # [plan, robot, cell]
        stranded = offered_dbm.max(axis=-1) == -np.inf
        used = utilisation(
            self._carrier,
            self._channel,
            np.broadcast_to(from_db(level_dbm - self._cell_dbm), allowed.shape),
            np.where(stranded, own, offered_dbm.argmax(axis=-1)),
            self._power_w,
            watts_from_dbm(self._cell_dbm) * seen.cell_up,
            demand_bps[served],
            np.broadcast_to(seen.backhaul_bps, plans.shape),
        )
        risk = np.clip((used - _SAFE) / (_HOPELESS - _SAFE), 0, 1)
        return np.where(stranded, len(own), risk).sum(axis=-1)
