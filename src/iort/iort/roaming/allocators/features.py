"""What the MP-DQN's networks see: a row of features for each action of each deciding robot.

A robot's actions are to stay, to stay and scan, or to roam to one of its strongest other cells. No
feature depends on the size of the fleet or the site. One that a real network does not report is 0.
"""

from typing import NamedTuple

import numpy as np

from iort.access.shared_keys import SharedScenario
from iort.access.traffic import UP
from iort.core.arrays import Bools, Floats, Ints, sum_by_index
from iort.roaming.allocators.loads import make_loads
from iort.roaming.contract import Observation

FEATURE_VERSION = 1
FEATURES = 35
STAY, SCAN, ACTIONS = 0, 1, 5
_MEMORY_S = 1.5  # of the running means
_LOOK_AHEAD_S = 3.0
_OLDEST_S = 100.0  # a real robot may never have scanned
_LIMIT = 4.0  # no feature is further from 0
_EXPONENT, _MARGIN_DB = 2.0, 2.0  # of the estimated loads
_MOST_LEAD = 3.0  # in log cost over the best other cell, and the lead where there is none


class Actions(NamedTuple):
    cell: Ints  # [robot, action]
    features: Floats  # [robot, action, feature] in float32


class Features:
    def __init__(self, scenario: SharedScenario) -> None:
        self.loads = make_loads(scenario, _EXPONENT, _MARGIN_DB)
        robots, cells = self.loads.airtime.shape
        self._step = min(1.0, scenario.slot_s / _MEMORY_S)
        # Running means, [robot] and then [cell].
        self._below, self._airtime, self._level_dbm = np.zeros((3, robots))
        self._cell_below, self._cell_load = np.zeros((2, cells))
        self._cell = np.full(robots, -1)
        self._scanned_m, self._scanned_dbm = np.zeros((robots, 3)), np.zeros(robots)
        # [robot, action] how long each action takes it away, over its deadline.
        limit_s = scenario.radio.queue.max_age_s
        deadline_s = [min(each.deadline_s or limit_s, limit_s) for each in scenario.robot_traffic()]
        away_s = np.array([0, scenario.scan_s] + [scenario.radio.roam_s] * (ACTIONS - 2))
        self._away = away_s / np.array(deadline_s)[:, None]

    def observe(self, seen: Observation, level_dbm: Floats) -> None:
        """Call it in every slot. `level_dbm` is `seen.serving_dbm`."""
        step, below = self._step, 1.0 - seen.qos_met
        self.loads.observe(seen)
        cell_below = sum_by_index(below * (level_dbm > -np.inf), seen.cell, len(seen.cell_up))
        level_dbm = np.maximum(level_dbm, self.loads.model.min_level_dbm[seen.cell])
        self._below += step * (below - self._below)
        self._cell_below += step * (cell_below - self._cell_below)
        # `fmax` turns an unknown value into 0.
        self._airtime += step * (np.fmax(seen.airtime.sum(axis=1), 0) - self._airtime)
        self._cell_load += step * (np.fmax(seen.cell_load, 0) - self._cell_load)
        self._level_dbm += step * (level_dbm - self._level_dbm)
        moved, fresh = seen.cell != self._cell, seen.scan_age_s == 0
        self._cell, self._scanned_m[fresh] = seen.cell, seen.position_m[fresh]
        np.copyto(self._level_dbm, level_dbm, where=moved)
        np.copyto(self._scanned_dbm, level_dbm, where=moved | fresh)

    def actions(self, seen: Observation, robots: Ints) -> Actions:
        loads, model, rows = self.loads, self.loads.model, np.arange(len(robots))[:, None]
        choices, own = loads.choices(seen, robots), seen.cell[robots]
        cell = self._cells(seen, robots)
        at, known = (rows, cell), cell >= 0
        level_dbm = np.where(known, seen.rssi_dbm[robots][at], -np.inf)
        heard, floor_dbm = level_dbm > -np.inf, model.min_level_dbm[cell]
        level_dbm = np.maximum(level_dbm, floor_dbm)
        snr = (level_dbm + loads.uplink_db[cell] - model.noise_dbm[cell] - 28) / 8
        airtime, cost = choices.airtime[at], np.log(choices.cost[at])
        own_load, neighbour_load = choices.own_load[at], choices.neighbour_load[at]
        count = np.bincount(seen.cell + 1, minlength=len(seen.cell_up) + 1)[1:]
        uplink_bps = loads.demand_bps[:, UP]
        sent_bps = sum_by_index(uplink_bps, seen.cell, len(count))[cell]
        price = self._cell_below / (self._cell_load + 0.2)
        other = self._best_other(np.where(heard, cost, np.inf))
        has_other = heard[rows, other]
        age_s, roams = np.fmin(seen.scan_age_s[robots, None], _OLDEST_S), np.arange(ACTIONS) > SCAN
        sent_bps += uplink_bps[robots, None] * roams
        geometry = self._geometry(seen, robots, cell, count)
        columns = (
            # The action.
            np.arange(ACTIONS) == SCAN,
            roams,
            self._away[robots],
            # Its link.
            heard,
            snr,
            np.maximum(1 - (level_dbm - floor_dbm) / 10, 0) * 2,
            np.log(airtime) + 3,
            *geometry,
            # Its cell, as estimated and as measured.
            4 * own_load - 1,
            4 * neighbour_load - 1,
            (cost + 3) / 1.5,
            np.log1p(count[cell] - ~roams * known) - 2,
            4 * self._cell_load[cell] - 1.5,
            np.log(0.1 + self._cell_below[cell]) / 1.5 + 0.5,
            np.log(0.2 + loads.at_neighbours(robots, price, cell)) / 1.5,
            np.log(0.01 + loads.at_neighbours(robots, self._cell_load**3, cell)) / 1.5 + 2,
            seen.noise_rise_db[cell] / 5,
            2 * sent_bps / np.maximum(seen.backhaul_bps[cell], 1),
            # The best other cell, which decides what a scan or a later roam is worth.
            np.where(has_other, np.minimum(cost[rows, other] - cost, _MOST_LEAD), _MOST_LEAD),
            np.where(has_other, snr[rows, other], -2.5),
            np.where(has_other, geometry[2][rows, other], 0),
            # The robot, on its present cell.
            3 * self._below[robots, None],
            ~seen.qos_met[robots, None],
            np.log(0.01 + self._airtime[robots, None]) + 3,
            snr[:, :1],
            (level_dbm[:, :1] - self._level_dbm[robots, None]) / 3,
            (level_dbm[:, :1] - self._scanned_dbm[robots, None]) / 5,
            np.log1p(age_s) - 1,
            np.log1p(age_s) * roams,
            np.isnan(seen.position_m[robots, :1]),
            not self._cell_load.any(),
            (own < 0)[:, None],
        )
        features = np.empty((FEATURES, len(robots), ACTIONS), np.float32)
        for feature, column in zip(features, columns, strict=True):
            feature[:] = column
        features[np.isnan(features)] = 0
        return Actions(cell, features.clip(-_LIMIT, _LIMIT).transpose(1, 2, 0))

    def _cells(self, seen: Observation, robots: Ints) -> Ints:
        """[robot, action]: its own cell twice, then those of most gain. -1 is none."""
        rows, own = np.arange(len(robots)), seen.cell[robots]
        level_dbm = np.where(seen.cell_up, seen.rssi_dbm[robots] + self.loads.uplink_db, -np.inf)
        level_dbm[rows[own >= 0], own[own >= 0]] = -np.inf
        others = np.argsort(-level_dbm, axis=1)[:, : ACTIONS - 2]
        cell = np.full((len(robots), ACTIONS), -1)
        cell[:, :2] = own[:, None]
        heard = level_dbm[rows[:, None], others] > -np.inf
        cell[:, 2 : 2 + others.shape[1]] = np.where(heard, others, -1)
        return cell

    @staticmethod
    def _best_other(cost: Floats) -> Ints:
        """[robot, action]: the cheapest action that has another cell."""
        slot = np.maximum(np.arange(ACTIONS), SCAN)
        return np.where(slot[:, None] == slot, np.inf, cost[:, None]).argmin(axis=2)

    def _geometry(
        self, seen: Observation, robots: Ints, cell: Ints, count: Ints
    ) -> tuple[Floats, ...]:
        """Four features [robot, action], which are NaN where a position is unknown."""
        spacing_m, position_m = self.loads.spacing_m, seen.position_m[robots]
        ahead_m = position_m + _LOOK_AHEAD_S * seen.velocity_mps[robots]
        places_m = np.array([position_m, ahead_m, self._scanned_m[robots]])
        offset_m = places_m[:, :, None] - self.loads.cell_m[cell]
        now, ahead, scanned = np.log(np.square(offset_m).sum(axis=-1) + 1) / 2
        # Robots that are far apart may not hear each other, and then their frames collide.
        place_m = seen.position_m[:, 0] + 1j * seen.position_m[:, 1]
        total_m = np.zeros(len(count) + 1, complex)
        np.add.at(total_m, seen.cell, place_m)
        middle_m = (total_m[cell] + place_m[robots, None] / 100) / (count[cell] + 0.01)
        return (
            2 * (now - np.log(spacing_m)) + 1,
            8 * (ahead - now),
            5 * (now - scanned),
            3 * np.abs(place_m[robots, None] - middle_m) / spacing_m - 1,
        )


def allowed_actions(
    seen: Observation, robots: Ints, cell: Ints, may_join: Bools, scans_s: tuple[float, float]
) -> Bools:
    """[robot, action]. `scans_s` is the least and the most time between scans."""
    rows, age_s = np.arange(len(robots))[:, None], seen.scan_age_s[robots]
    allowed = may_join[rows, cell] & (cell >= 0)
    lost = (cell[:, STAY] < 0) | (seen.rssi_dbm[robots, cell[:, STAY]] == -np.inf)
    allowed[:, STAY] = ~lost & (age_s < scans_s[1])
    allowed[:, SCAN] = (age_s >= scans_s[0]) | ~allowed.any(axis=1)
    return allowed
