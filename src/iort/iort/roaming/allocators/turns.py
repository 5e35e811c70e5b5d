"""When each robot decides, and the limits on roaming that `search` and `mpdqn` both keep."""

import numpy as np

from iort.access.cellular.keys import CellularScenario
from iort.access.shared_keys import SharedScenario
from iort.core.arrays import Bools, Floats, Ints
from iort.roaming.allocators.co_channel import CoChannel
from iort.roaming.contract import Observation

_PERIOD_S = 1.0
_DROP_DB = 5.0  # a level that falls this far brings a turn at once
_WEAK_DB = 5.0  # a link this close to the sensitivity may always be left
_RETURN_STAYS = 2.0  # a cell that was left is barred for this many least stays


class Turns:
    """Robots take turns, so that they do not all rush to the same quiet cell."""

    def __init__(self, scenario: SharedScenario, min_stay_s: float) -> None:
        robots = len(scenario.fleet.members())
        self._period = max(1, round(_PERIOD_S / scenario.slot_s))
        self._phase, self._min_stay_s = np.arange(robots) % self._period, min_stay_s
        self._weak_dbm = scenario.link_model().min_level_dbm + _WEAK_DB
        self._level_dbm = np.full(robots, -np.inf)  # at its last turn
        self._waiting = np.ones(robots, dtype=bool)  # it has a turn as soon as it is not busy
        self._joined_s, self._left_cell = np.full(robots, -np.inf), np.full(robots, -1)
        self.must_leave = np.zeros(robots, dtype=bool)  # if it may join any other cell
        self._co_channel = None
        if isinstance(scenario, CellularScenario) and scenario.interfering_cells().any():
            self._co_channel = CoChannel(scenario)

    def due(self, seen: Observation, level_dbm: Floats, demand_bps: Floats) -> Ints:
        """The robots that decide in this slot. `level_dbm` is `seen.serving_dbm`."""
        wanted = self._waiting | (self._phase == seen.slot % self._period)
        wanted |= level_dbm <= self._level_dbm - _DROP_DB  # a lost cell is at -inf
        wanted |= level_dbm == -np.inf
        if self._co_channel:
            self.must_leave = self._co_channel.must_leave(seen, level_dbm, demand_bps)
            wanted |= self.must_leave
        self._waiting = wanted & seen.busy
        robots = (wanted > seen.busy).nonzero()[0]
        self._level_dbm[robots] = level_dbm[robots]
        return robots

    def may_join(self, seen: Observation, robots: Ints, level_dbm: Floats) -> Bools:
        """[robot, cell]: the other cells that each of these robots may roam to."""
        cell, rows = seen.cell[robots], np.arange(len(robots))
        stayed_s = seen.time_s - self._joined_s[robots]
        weak = level_dbm[robots] < self._weak_dbm[cell]
        lost = level_dbm[robots] == -np.inf
        allowed = (seen.rssi_dbm[robots] > -np.inf) & seen.cell_up
        # Within the least stay a weak link is left only for one that is not weak.
        escape = weak[:, None] & (seen.rssi_dbm[robots] >= self._weak_dbm + _WEAK_DB)
        free = np.repeat((stayed_s >= self._min_stay_s)[:, None], allowed.shape[1], axis=1)
        left = self._left_cell[robots]
        free[rows, left] &= (left < 0) | (stayed_s >= _RETURN_STAYS * self._min_stay_s)
        allowed &= free | escape | (lost | self.must_leave[robots])[:, None]
        if self._co_channel:
            allowed &= self._co_channel.may_join(seen, robots, lost)
        allowed[rows, cell] &= cell < 0
        return allowed

    def granted(self, seen: Observation, robots: Ints, wanted: Ints, gain: Floats) -> Ints:
        """[robot]: the fleet's cells, after these robots have asked for the cells `wanted`.

        Each chose as if it alone moved. So a cell takes part in one roam a slot, the one with the
        most `gain`, and the others choose again in the next. A robot with no link never waits.
        """
        cell, changed = seen.cell.copy(), set[int]()
        movers = (wanted != cell[robots]).nonzero()[0]
        for row in movers[np.argsort(-gain[movers], kind="stable")].tolist():
            robot, old, new = robots[row], int(cell[robots[row]]), int(wanted[row])
            if self._level_dbm[robot] > -np.inf and changed & {old, new}:
                self._waiting[robot] = True
                continue
            changed |= {old, new}
            cell[robot], self._level_dbm[robot] = new, seen.rssi_dbm[robot, new]
            if old >= 0:
                self._joined_s[robot], self._left_cell[robot] = seen.time_s, old
        return cell

    def await_scans(self, scan: Bools) -> None:
        """These robots decide again as soon as their scans end."""
        self._waiting |= scan
