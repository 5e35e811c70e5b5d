"""The situations that `iort check` puts an allocator for OFDMA in."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from iort.disaster.contract import Observation
from iort.disaster.scenario import DisasterScenario
from iort.runtime.cases import AS_GIVEN, ONE_ROBOT, Case, with_robots

_FAULT_SLOT = 2  # faults start in mid-run, so that what an allocator remembers goes stale
_UNSERVED = "A robot that is not served has cell -1, subchannel -1 and 0 W."
_DOWN = "A cell that is down has a power_budget_w of 0."
_UNHEARD = "heard_cell is padded with -1, and the gain to a cell that is not heard is 0."


def _overloaded(scenario: DisasterScenario) -> DisasterScenario:
    return with_robots(scenario, len(scenario.cells) * scenario.radio.subchannels + 2)


def _one_resource(scenario: DisasterScenario) -> DisasterScenario:
    return replace(scenario, cells=scenario.cells[:1], radio=replace(scenario.radio, subchannels=1))


def _dead_cell(seen: Observation) -> Observation:
    """The cell that serves the most, or else the first robot's nearest, goes down."""
    if seen.slot < _FAULT_SLOT:
        return seen
    served = seen.last_cell[seen.last_cell >= 0]
    dead = np.bincount(served).argmax() if len(served) else seen.heard_cell[0, 0]
    up = np.arange(len(seen.power_budget_w)) != dead
    return replace(seen, power_budget_w=seen.power_budget_w * up)


def _blackout(seen: Observation) -> Observation:
    return replace(seen, power_budget_w=seen.power_budget_w * (seen.slot < _FAULT_SLOT))


def _hearing(cells: int) -> Callable[[Observation], Observation]:
    """The first robot comes to hear only that many cells."""

    def truncate(seen: Observation) -> Observation:
        heard_cell, heard_gain = seen.heard_cell.copy(), seen.heard_gain.copy()
        if seen.slot >= _FAULT_SLOT:
            heard_cell[0, cells:], heard_gain[0, cells:] = -1, 0
        return replace(seen, heard_cell=heard_cell, heard_gain=heard_gain)

    return truncate


def _unplaced(seen: Observation) -> Observation:
    unknown = seen.position_m * np.nan
    cell_m = seen.cell_position_m * np.nan
    return replace(seen, position_m=unknown, velocity_mps=unknown, cell_position_m=cell_m)


CASES = (
    AS_GIVEN,
    ONE_ROBOT,
    Case("more robots than subchannels", _overloaded, hint=_UNSERVED, resizes=True),
    Case("one cell with one subchannel", _one_resource, hint=_UNSERVED, resizes=True),
    Case("a dead cell", observation=_dead_cell, hint=_DOWN),
    Case("every cell dead", observation=_blackout, hint=_DOWN),
    Case("a robot that hears one cell", observation=_hearing(1), hint=_UNHEARD),
    Case("a robot out of range", observation=_hearing(0), hint=_UNHEARD),
    Case(
        "no positions",
        observation=_unplaced,
        hint="Only `iort allocate` gives NaN for positions and velocities.",
        needed=False,
    ),
)
