# cython: annotation_typing=False, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True
"""A robot's candidate cells and its row of features. Neither grows with the fleet or the cells."""

import math

import numpy as np

from iort.core.arrays import Bools, Floats, Floats32, Ints
from iort.roaming.contract import Observation

CANDIDATES = 4
FEATURES = 4 * CANDIDATES + 14
_NOT_HEARD = float("-inf")


def candidates(seen: Observation) -> Ints:
    """[robot, candidate]: its own cell, then the strongest that it heard and are up; -1 for none.

    For a robot with no cell, the strongest comes first.
    """
    result = np.empty((len(seen.cell), CANDIDATES), dtype=np.int64)
    listed, level_dbm, own, up = result, seen.rssi_dbm, seen.cell, seen.cell_up
    for robot in range(level_dbm.shape[0]):
        for place in range(listed.shape[1]):
            listed[robot, place] = -1 if place else own[robot]
        for cell in range(level_dbm.shape[1]):
            if cell == own[robot] or not (up[cell] and level_dbm[robot, cell] > _NOT_HEARD):
                continue
            weaker = cell  # it takes its place in the sorted list, and the rest move down
            for place in range(1 if own[robot] >= 0 else 0, listed.shape[1]):
                other = listed[robot, place]
                if other < 0 or level_dbm[robot, weaker] > level_dbm[robot, other]:
                    listed[robot, place], weaker = weaker, other
                if weaker < 0:
                    break
    return result


def chosen(listed: Ints, choice: Ints) -> tuple[Ints, Bools]:
    """Each robot's cell, and whether it scans, which is the choice after the candidates.

    A robot whose choice is no cell keeps its own, or scans if it has heard none.
    """
    robots, places = listed.shape[0], listed.shape[1]
    if len(choice) != robots:
        raise ValueError(f"there must be a choice for each of {robots} robots")
    cell = cells = np.empty(robots, dtype=np.int64)
    scan = scans = np.empty(robots, dtype=bool)
    for robot in range(robots):
        place = choice[robot]
        if not 0 <= place <= places:
            raise ValueError(f"a choice must be from 0 to {places}")
        offered = place < places and listed[robot, place] >= 0
        cell[robot] = listed[robot, place if offered else 0]
        scan[robot] = place == places or cell[robot] < 0
    return cells, scans


def features(seen: Observation, listed: Ints, noise_dbm: Floats, carries: Floats) -> Floats32:
    """[robot, feature], from -1 to 1, and 0 where unknown. `carries` [robot] is 1 with a cell."""
    result = np.zeros((len(seen.cell), FEATURES), dtype=np.float32)
    row, level_dbm, load = result, seen.rssi_dbm, seen.cell_load
    robot_m, cell_m, velocity_mps = seen.position_m, seen.cell_m, seen.velocity_mps
    offered_bps, delay_s, airtime = seen.offered_bps, seen.delay_s, seen.airtime
    qos_met, busy = seen.qos_met, seen.busy
    scan_age_s, power_w, most_w = seen.scan_age_s, seen.power_w, seen.max_power_w
    failing, east_m, north_m = 0, 0.0, 0.0
    for robot in range(row.shape[0]):
        if not (qos_met[robot] or math.isnan(robot_m[robot, 0])):
            failing += 1
            east_m, north_m = east_m + robot_m[robot, 0], north_m + robot_m[robot, 1]
    for robot in range(row.shape[0]):
        x_m, y_m = robot_m[robot, 0], robot_m[robot, 1]
        for place in range(4):
            cell, row[robot, place] = listed[robot, place], -1
            if cell >= 0:
                snr_db = level_dbm[robot, cell] - noise_dbm[cell]
                row[robot, place] = _squashed(snr_db - 20, 15)
                row[robot, 4 + place] = 0 if math.isnan(load[cell]) else min(load[cell], 1.0)
                row[robot, 8 + place] = _squashed(cell_m[cell, 0] - x_m, 100)
                row[robot, 12 + place] = _squashed(cell_m[cell, 1] - y_m, 100)
        row[robot, 16], row[robot, 17] = qos_met[robot], busy[robot]
        row[robot, 18] = _squashed(scan_age_s[robot], 5)
        row[robot, 19] = min(power_w[robot] / most_w, 1.0) if power_w[robot] > 0 else 0
        row[robot, 20] = _squashed(airtime[robot, 0] + airtime[robot, 1], 0.1)
        for way in range(2):
            row[robot, 21 + way] = _squashed(offered_bps[robot, way], 5e6)
            row[robot, 23 + way] = _squashed(delay_s[robot, way], 0.1)
            row[robot, 25 + way] = _squashed(velocity_mps[robot, way], 5)
        row[robot, 27] = carries[robot]
        if failing:
            row[robot, 28] = _squashed(east_m / failing - x_m, 100)
            row[robot, 29] = _squashed(north_m / failing - y_m, 100)
    return result


def _squashed(value: float, half: float) -> float:
    """`x / (|x| + half)`, which is a half at `half`."""
    if math.isnan(value):
        return 0.0
    return math.copysign(1.0, value) if math.isinf(value) else value / (math.fabs(value) + half)
