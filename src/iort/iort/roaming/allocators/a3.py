"""Roaming on event A3, as in LTE, from each robot's last scan or measurements."""

from dataclasses import dataclass

import numpy as np

from iort.access.a3 import A3Rule
from iort.access.cellular.keys import CellularScenario
from iort.access.shared_keys import SharedScenario
from iort.allocator import Allocator
from iort.allocator_settings import allocator_settings
from iort.roaming.allocators.max_sinr import ScanSettings
from iort.roaming.contract import Association, Observation
from iort.scenario.schema import key
from iort.scenario.sections import LEVEL


@dataclass(frozen=True, kw_only=True)
class A3Settings(ScanSettings):
    threshold_dbm: float = key("A robot scans while its cell is weaker than this.", -55.0, **LEVEL)
    interval_s: float = key("The time between those scans.", 3.5, minimum=0)
    hysteresis_db: float = key("A neighbour must be this much stronger.", 2.0, minimum=0)
    time_to_trigger_s: float = key("It must stay so for this long.", 0.0, minimum=0)
    max_age_s: float = key("An older scan brings no roam.", 1.0, minimum=0)


class A3(Allocator[Observation, Association]):
    observes = "scans"

    def __init__(self, scenario: SharedScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._keys = allocator_settings(scenario, A3Settings)
        self._rule = A3Rule(self._keys.hysteresis_db, self._keys.time_to_trigger_s)

    def allocate(self, seen: Observation) -> Association:
        cell = self._rule.next_cells(seen.rssi_dbm, seen.cell, seen.time_s)
        fresh = seen.scan_age_s <= self._keys.max_age_s + self._keys.time_to_trigger_s
        cell = np.where(fresh & (cell >= 0), cell, seen.cell)
        return Association(cell, scan=self._keys.due(seen))


@dataclass(frozen=True, kw_only=True)
class CellularA3Settings:
    """The defaults are ns-3's. Lower values let errors of measurement cause handovers."""

    hysteresis_db: float = key("A neighbour must be this much stronger.", 3.0, minimum=0)
    time_to_trigger_s: float = key("It must stay so for this long.", 0.256, minimum=0)


class CellularA3(Allocator[Observation, Association]):
    """A phone measures its neighbours all the time, so it needs no scans."""

    observes = "its own measurements"

    def __init__(self, scenario: CellularScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        keys = allocator_settings(scenario, CellularA3Settings)
        self._rule = A3Rule(keys.hysteresis_db, keys.time_to_trigger_s)
        self._offset_db = np.array([cell.offset_db for cell in scenario.cells])

    def allocate(self, seen: Observation) -> Association:
        cell = self._rule.next_cells(seen.rssi_dbm + self._offset_db, seen.cell, seen.time_s)
        return Association(np.where(cell >= 0, cell, seen.cell))
