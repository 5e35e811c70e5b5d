"""The limits on roaming among cellular cells that share a carrier.

Power control raises a robot's power to reach a weak cell, which interferes with a stronger cell on
that carrier. That cell's robots then move to the weak one too, and raise theirs. So on each carrier
a robot may use only the strongest cell that is open.
"""

import numpy as np

from iort.access.cellular.keys import CellularScenario
from iort.core.arrays import Bools, Floats, Ints
from iort.roaming.allocators.vacancies import Vacancies
from iort.roaming.contract import Observation

_HYSTERESIS_DB = 3.0


class CoChannel:
    def __init__(self, scenario: CellularScenario) -> None:
        self._vacancies = Vacancies(scenario)
        # [cell, other] added to the other's level, so that it must be the stronger both ways.
        power_dbm = scenario.cell_power_dbm()
        offset_db = np.minimum(power_dbm[:, None] - power_dbm, 0)
        self._offset_db = np.where(scenario.interfering_cells(), offset_db, -np.inf)

    def must_leave(self, seen: Observation, level_dbm: Floats, demand_bps: Floats) -> Bools:
        """[robot]. Call it in every slot. `level_dbm` is `seen.serving_dbm`."""
        self._vacancies.review(seen, demand_bps)
        best_other_dbm = (self._open_dbm(seen) + self._offset_db[seen.cell]).max(axis=1)
        return (best_other_dbm > level_dbm + _HYSTERESIS_DB) | self._vacancies.vacant[seen.cell]

    def may_join(self, seen: Observation, robots: Ints, lost: Bools) -> Bools:
        """[robot, cell]. A robot that is `lost` may join a cell that is kept empty."""
        best_other_dbm = (self._open_dbm(seen)[robots, None] + self._offset_db).max(axis=2)
        return (best_other_dbm <= seen.rssi_dbm[robots]) & (~self._vacancies.vacant | lost[:, None])

    def _open_dbm(self, seen: Observation) -> Floats:
        usable = seen.cell_up & (seen.backhaul_bps > 0) & ~self._vacancies.vacant
        return np.where(usable, seen.rssi_dbm, -np.inf)
