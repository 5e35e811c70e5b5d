"""An allocator's observation, its action, and the constraints that the action must meet.

A resource is one subchannel of one cell. A robot has at most one resource, which it must hear, no
two robots share one, and a cell's powers add up to at most its budget.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iort.access.ofdma import Assignment
from iort.core.arrays import Bools, Floats, Ints
from iort.core.validation import InvalidActionError, action_array, action_velocity, refuse_robots

_BUDGET_TOLERANCE = 1e-6  # relative, so that powers scaled to a budget in float32 still pass


@dataclass(frozen=True, kw_only=True)
class Observation:
    """One slot's network state. Arrays are [robot] unless marked. Gains are ratios, not dB."""

    slot: int
    time_s: float
    robot: tuple[str, ...]
    position_m: Floats  # [robot, 3]; NaN where unknown
    velocity_mps: Floats  # [robot, 3]; NaN where unknown
    qos_bps_hz: Floats
    priority: Ints
    slots_waited: Ints  # since it was last served
    last_cell: Ints
    last_subchannel: Ints
    last_power_w: Floats
    last_rate_bps_hz: Floats
    heard_cell: Ints  # [robot, heard], the nearest first, padded with -1
    heard_gain: Floats  # [robot, heard, subchannel]; 0 where unheard
    cell_position_m: Floats  # [cell, 3]; NaN where unknown
    power_budget_w: Floats  # [cell]; 0 when it is down
    circuit_power_w: Floats  # [cell]
    backhaul_bps_hz: Floats  # [cell]
    noise_w: float  # in one subchannel

    @cached_property
    def gain(self) -> Floats:
        """[robot, cell, subchannel]; 0 where unheard."""
        robots, _, subchannels = self.heard_gain.shape
        # The padding's -1 lands in one spare column.
        dense = np.zeros((robots, len(self.power_budget_w) + 1, subchannels))
        dense[np.arange(robots)[:, None], self.heard_cell] = self.heard_gain
        return dense[:, :-1]


@dataclass(frozen=True)
class Allocation(Assignment):
    """Each robot's `cell`, `subchannel` and `power_w`: -1, -1 and 0 W if it is not served."""

    velocity_mps: Floats | None = None  # [robot, 3], with NaN for a robot left to wander

    @classmethod
    def nobody(cls, robots: int) -> "Allocation":
        return cls(np.full(robots, -1), np.full(robots, -1), np.zeros(robots))


def validated(action: object, observation: Observation) -> Allocation:
    """A copy of `action` in proper arrays, or `InvalidActionError` with the rule it breaks."""
    robots, _, subchannels = observation.heard_gain.shape
    names, cells = observation.robot, len(observation.power_budget_w)
    if not isinstance(action, Allocation):
        raise InvalidActionError(f"the action is a {type(action).__name__}, not an Allocation")
    cell = action_array(action.cell, "cell", (robots,), np.int64)
    subchannel = action_array(action.subchannel, "subchannel", (robots,), np.int64)
    power_w = action_array(action.power_w, "power_w", (robots,), np.float64)
    velocity_mps = action_velocity(action.velocity_mps, names)

    served = cell >= 0
    refuse_robots((cell < -1) | (cell >= cells), names, "has a cell that does not exist")
    off_band = np.where(served, (subchannel < 0) | (subchannel >= subchannels), subchannel != -1)
    refuse_robots(off_band, names, "has a subchannel that does not exist, or one without a cell")
    refuse_robots(~(power_w >= 0), names, "has a power that is negative or not a number")
    refuse_robots(~served & (power_w > 0), names, "has power but no cell")
    unusable = served & ~usable_resources(cell, subchannel, observation)
    refuse_robots(unusable, names, "has a cell that is down, or that it does not hear")
    resource = np.where(served, cell * subchannels + subchannel, cells * subchannels)
    shared = served & (np.bincount(resource)[resource] > 1)
    refuse_robots(shared, names, "shares its cell's subchannel")
    sent_w = np.bincount(cell[served], power_w[served], cells)
    over = sent_w > observation.power_budget_w * (1 + _BUDGET_TOLERANCE)
    refuse_robots(served & over[cell], names, "is in a cell that exceeds its power budget")
    return Allocation(cell, subchannel, power_w, velocity_mps)


def usable_resources(cell: Ints, subchannel: Ints, observation: Observation) -> Bools:
    """[robot]: whether the robot has a cell that is up, and hears it on that subchannel."""
    audible = observation.heard_gain[np.arange(len(cell)), :, subchannel] > 0
    heard = (audible & (observation.heard_cell == cell[:, None])).any(axis=1)
    return (cell >= 0) & heard & (observation.power_budget_w[cell] > 0)


def within_reach(allocation: Allocation, observation: Observation) -> Allocation:
    """The allocation, with each robot unserved whose cell is down or unheard."""
    keep = usable_resources(allocation.cell, allocation.subchannel, observation)
    cell, subchannel = np.where(keep, [allocation.cell, allocation.subchannel], -1)
    return Allocation(cell, subchannel, allocation.power_w * keep)
