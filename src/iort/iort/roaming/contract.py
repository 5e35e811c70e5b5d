"""The observation and the action of shared access, and what makes an action valid."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from iort.core.arrays import Bools, Floats, Ints
from iort.core.validation import InvalidActionError, action_array, action_velocity, refuse_robots

_POWER_TOLERANCE = 1e-6  # relative, so that the limit in float32 still passes


@dataclass(frozen=True, kw_only=True)
class Observation:
    """Arrays are [robot] unless marked. A way is 0 for the uplink and 1 for the downlink."""

    slot: int
    time_s: float
    robot: tuple[str, ...]
    position_m: Floats  # [robot, 3]; NaN where unknown
    velocity_mps: Floats  # [robot, 3]; NaN where unknown
    cell: Ints  # the one that it has or is joining; -1 for none
    power_w: Floats  # its transmit power
    max_power_w: float
    # [robot, cell] received power: its own cell's now, and the others' as it last scanned them.
    rssi_dbm: Floats  # -inf for a cell that was not heard
    scan_age_s: Floats  # 0 in the slot in which a scan's results come
    busy: Bools  # it is scanning or roaming, so its `cell` and `scan` in this action are not read
    offered_bps: Floats  # [robot, way] in this slot
    # What the last slot gave.
    goodput_bps: Floats  # [robot, way]
    delay_s: Floats  # [robot, way]
    backlog_bits: Floats  # [robot, way]
    airtime: Floats  # [robot, way] the share of its cell's air that it used
    qos_met: Bools
    # What the network's controller reports.
    cell_m: Floats  # [cell, 3] its position; NaN where unknown
    cell_load: Floats  # [cell] the share of the last slot in which its air was in use
    cell_up: Bools  # [cell]
    backhaul_bps: Floats  # [cell] each way; inf for no limit
    noise_rise_db: Floats  # [cell] by which interference lifts its uplink's noise; 0 on Wi-Fi

    @property
    def serving_dbm(self) -> Floats:
        """[robot]: -inf for one that has no cell, or does not hear it."""
        level_dbm = self.rssi_dbm[np.arange(len(self.cell)), self.cell]
        return np.where(self.cell >= 0, level_dbm, -np.inf)


@dataclass(frozen=True)
class Association:
    """Arrays are [robot]. A robot that is told both to roam and to scan only roams."""

    cell: Ints  # its own, one that it has heard, or -1 for none
    power_w: Floats | None = None  # None is `max_power_w`
    scan: Bools | None = None  # whether it starts a scan; None is no robot
    velocity_mps: Floats | None = None  # [robot, 3] on open ground; NaN leaves a robot to wander


class ValidAssociation(NamedTuple):
    """One that is complete and valid by construction, so that the radio need not check it.

    Only an environment makes one, and it must never pass through a user's code.
    """

    cell: Ints
    power_w: Floats
    scan: Bools
    velocity_mps: Floats | None


def validated(action: Any, observation: Observation) -> Association:
    """A complete copy of `action`, or `InvalidActionError` with the rule that it breaks."""
    if not isinstance(action, Association):
        raise InvalidActionError(f"the action is a {type(action).__name__}, not an Association")
    names, (robots, cells) = observation.robot, observation.rssi_dbm.shape
    cell = action_array(action.cell, "cell", (robots,), np.int64)
    own, rssi_dbm = observation.cell.tolist(), observation.rssi_dbm
    for robot, wanted in enumerate(cell.tolist()):  # few change, so this is quicker than numpy
        if wanted != own[robot] and wanted != -1:
            if not 0 <= wanted < cells:
                raise InvalidActionError(f"{names[robot]} has a cell that does not exist")
            if rssi_dbm.item(robot, wanted) == -math.inf:
                raise InvalidActionError(f"{names[robot]} has a cell that it has not heard")
    if action.power_w is None:
        power_w = np.empty(robots)
        power_w.fill(observation.max_power_w)  # a third of the cost of np.full
    else:
        power_w = action_array(action.power_w, "power_w", (robots,), np.float64)
        refuse_robots(~(power_w >= 0), names, "has a power that is negative or not a number")
        most_w = observation.max_power_w * (1 + _POWER_TOLERANCE)
        refuse_robots(power_w > most_w, names, "has more power than max_power_w")
    if action.scan is None:
        scan = np.zeros(robots, dtype=bool)
    else:
        scan = action_array(action.scan, "scan", (robots,), np.bool_)
    return Association(cell, power_w, scan, action_velocity(action.velocity_mps, names))
