"""Load-aware association, by best response in a congestion game (Rosenthal, 1973).

Robots move one at a time, each to where it adds least to the fleet's cost, which `loads` defines.
Hysteresis and a least stay keep errors of measurement from causing ping-pong.
"""

from dataclasses import dataclass

import numpy as np

from iort.access.shared_keys import SharedScenario
from iort.allocator import Allocator
from iort.allocator_settings import allocator_settings
from iort.core.arrays import Bools, Floats, Ints
from iort.roaming.allocators.loads import make_loads
from iort.roaming.allocators.turns import Turns
from iort.roaming.contract import Association, Observation
from iort.scenario.schema import key
from iort.scenario.sections import LEVEL


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    hysteresis: float = key("A roam must cut a robot's cost by this share.", 0.2, minimum=0)
    min_stay_s: float = key("A robot with a usable link keeps a cell this long.", 1.5, minimum=0)
    exponent: float = key("The power of the load in the cost.", 1.0, minimum=0.1, maximum=10)
    margin_db: float = key("Rates are estimated this far below each level.", 3.0, minimum=0)
    threshold_dbm: float = key("Above this, a falling level brings no scan.", -65.0, **LEVEL)
    drop_db: float = key("A robot scans once its level has fallen this far.", 3.0, minimum=0)
    min_interval_s: float = key("The least time between scans.", 1.0, minimum=0)
    max_interval_s: float = key("The most time between scans.", 20.0, minimum=0)
    outage_interval_s: float = key("The time between scans while below QoS.", 8.0, minimum=0)


class Search(Allocator[Observation, Association]):
    observes = "the fleet's scans and traffic"

    def __init__(self, scenario: SharedScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        keys = self._keys = allocator_settings(scenario, SearchSettings)
        self._loads = make_loads(scenario, keys.exponent, keys.margin_db)
        self._turns, robots = Turns(scenario, keys.min_stay_s), len(scenario.fleet.members())
        self._peak_dbm = np.full(robots, -np.inf)  # its own cell's, since the last scan
        # Each robot has its own, so that they do not all scan in one slot.
        self._max_interval_s = keys.max_interval_s * rng.uniform(0.7, 1, robots)

    def allocate(self, seen: Observation) -> Association:
        cell, level_dbm = seen.cell, seen.serving_dbm
        self._loads.observe(seen)
        if len(robots := self._turns.due(seen, level_dbm, self._loads.demand_bps)):
            cell = self._respond(seen, robots, level_dbm)
        fresh = seen.scan_age_s == 0
        self._peak_dbm = np.where(fresh, level_dbm, np.maximum(self._peak_dbm, level_dbm))
        self._peak_dbm[cell != seen.cell] = -np.inf
        scan = self._scans(seen, level_dbm) & (cell == seen.cell)
        self._turns.await_scans(scan)
        return Association(cell, scan=scan)

    def _scans(self, seen: Observation, level_dbm: Floats) -> Bools:
        keys, age_s = self._keys, seen.scan_age_s
        wanted = level_dbm < np.minimum(self._peak_dbm - keys.drop_db, keys.threshold_dbm)
        wanted |= age_s >= np.where(seen.qos_met, self._max_interval_s, keys.outage_interval_s)
        return (wanted & (age_s >= keys.min_interval_s)) | (level_dbm == -np.inf)

    def _respond(self, seen: Observation, robots: Ints, level_dbm: Floats) -> Ints:
        keys, rows, own = self._keys, np.arange(len(robots)), seen.cell[robots]
        cost, lost = self._loads.choices(seen, robots).cost, level_dbm[robots] == -np.inf
        leaving = lost | self._turns.must_leave[robots]
        staying = np.where(leaving, np.inf, cost[rows, own] * (1 - keys.hysteresis))
        cost[~self._turns.may_join(seen, robots, level_dbm)] = np.inf
        best = cost.argmin(axis=1)
        roams = cost[rows, best] < staying
        gain = staying - np.where(roams, cost[rows, best], 0)
        return self._turns.granted(seen, robots, np.where(roams, best, own), gain)
