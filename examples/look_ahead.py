"""An allocator for Wi-Fi or cellular: it roams to the cell that will be best where a robot goes."""

import numpy as np

from iort.allocator import Allocator
from iort.roaming.contract import Association, Observation
from iort.runtime.coverage import Coverage
from iort.scenario.keys import Scenario

AHEAD_S, HYSTERESIS_DB, SCAN_INTERVAL_S = 2.0, 5.0, 1.0


class LookAhead(Allocator[Observation, Association]):
    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self.coverage = Coverage(scenario)  # at a station, it follows the map that is being learned

    def allocate(self, seen: Observation) -> Association:
        ahead_m = np.nan_to_num(seen.position_m + AHEAD_S * seen.velocity_mps)
        ahead_dbm = self.coverage.rx_dbm(ahead_m)  # [robot, cell]
        ahead_dbm += HYSTERESIS_DB * (seen.cell[:, None] == np.arange(ahead_dbm.shape[1]))
        ahead_dbm[:, ~seen.cell_up] = -np.inf
        best = ahead_dbm.argmax(axis=1)
        located = np.isfinite(seen.position_m).all(axis=1)
        # A robot may join only a cell that it has heard, so it scans for one that it has not.
        heard = np.isfinite(seen.rssi_dbm[np.arange(len(best)), best])
        scan = located & ~heard & (seen.scan_age_s > SCAN_INTERVAL_S)
        return Association(np.where(located & heard, best, seen.cell), scan=scan)
