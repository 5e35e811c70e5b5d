"""Estimates of each link's airtime and each cell's load, from scans and offered traffic alone.

A robot on cell c takes the airtime a, which its access estimates. A cell's load L is the airtime
of its own robots, plus that of the robots on overlapping channels, weighted by how strongly they
reach it. The fleet's cost is the sum over the robots of a L^exponent.
"""

from typing import NamedTuple

import numpy as np

from iort.access.shared_keys import SharedScenario
from iort.core.arrays import Floats, Ints, sum_by_index
from iort.core.units import from_db
from iort.roaming.contract import Observation

_LEAST_DEMAND_BPS = 5e4  # each way, so that an idle robot still prefers a good link
_DEMAND_MEMORY_S = 3.0
_IDLE_LOAD = 0.1  # added to every cell, so that an empty one is not free at any distance
_UNHEARD_DB = 3.0  # a near cell that was not heard is taken to be this far below the sensitivity
_UNHEARD_SLOPE_DB = 40.0  # and to fall so, for each tenfold distance past the cells' spacing
_HALF_REACH_INR = 0.5  # the interference-to-noise ratio at which a sender counts as half
_WANTED_SIR = 10.0  # interference this much weaker than a cell's own robots costs little
_BITS_PER_SYMBOL = 3.0  # of a usual link, from which interference takes bits away


class Choices(NamedTuple):
    """[robot, cell] for some robots. Each sees the loads as they would be without it."""

    airtime: Floats
    own_load: Floats  # of the cell's robots
    neighbour_load: Floats  # of other cells' robots
    cost: Floats  # what it would add to the fleet's cost there


def reach(inr: Floats) -> Floats:
    """How much of a sender's airtime counts at another cell, from 0 to 1."""
    return inr / (inr + _HALF_REACH_INR)


def cell_spacing_m(cell_m: Floats) -> float:
    """The median distance from a cell to the nearest at another place. 1 for a single place."""
    distance_m = np.linalg.norm(cell_m[:, None, :2] - cell_m[:, :2], axis=-1)
    nearest_m = np.where(distance_m > 1, distance_m, np.inf).min(axis=1)
    return float(np.median(nearest_m)) if np.isfinite(nearest_m).all() else 1.0


class Loads:
    """A robot's rows are worked out only when it decides, which keeps a large fleet cheap."""

    def __init__(self, scenario: SharedScenario, exponent: float, margin_db: float) -> None:
        """Rates are estimated `margin_db` below each level."""
        self.model = model = scenario.link_model()
        self.uplink_db = scenario.radio.max_power_dbm - scenario.cell_power_dbm()  # [cell]
        self.cell_m = np.array([(cell.x_m, cell.y_m, cell.z_m) for cell in scenario.cells], float)
        self.spacing_m = cell_spacing_m(self.cell_m)
        self.neighbours = model.overlap * (1 - np.eye(len(self.cell_m)))  # [cell, cell]
        traffic = [(each.uplink_bps, each.downlink_bps) for each in scenario.robot_traffic()]
        self.demand_bps = np.array(traffic, float)  # [robot, way]
        # [robot, cell]. `inr` is its level at full power over the cell's noise.
        self.airtime, self.inr, self.reach = np.zeros((3, len(traffic), len(self.cell_m)))
        self._exponent, self._margin_db = exponent, margin_db
        self._step = min(1.0, scenario.slot_s / _DEMAND_MEMORY_S)
        self._airtime_at = scenario.airtime()

    def observe(self, seen: Observation) -> None:
        """Call it in every slot."""
        np.copyto(self.cell_m, seen.cell_m, where=np.isfinite(seen.cell_m))
        change_bps = seen.offered_bps - self.demand_bps
        self.demand_bps += self._step * np.where(np.isfinite(change_bps), change_bps, 0)

    def choices(self, seen: Observation, robots: Ints) -> Choices:
        self._renew(seen, robots)
        cell, everyone = seen.cell, np.arange(len(seen.cell))
        used = self.airtime[everyone, cell] * (cell >= 0)
        spread = used[:, None] * self.neighbours_of(cell) * self.reach
        own = np.tile(sum_by_index(used, cell, len(self.cell_m)), (len(robots), 1))
        own[everyone[: len(robots)], cell[robots]] -= used[robots]
        neighbour, airtime = spread.sum(axis=0) - spread[robots], self.airtime[robots]
        load = _IDLE_LOAD + own + neighbour
        before = own * load**self._exponent
        cost = (own + airtime) * (load + airtime) ** self._exponent - before
        cost += airtime * self.at_neighbours(robots, self._exponent * before / load)
        return Choices(airtime, own, neighbour, cost)

    def neighbours_of(self, cell: Ints) -> Floats:
        """[robot, cell]: how much of its airtime on `cell` counts at each other cell in reach."""
        return self.neighbours[cell]

    def at_neighbours(self, robots: Ints, price: Floats, cell: Ints | None = None) -> Floats:
        """The sum of `price` [..., cell] over the other cells that a robot would load.

        It is for each of its choices in `cell` [robot, choice], which by default are all cells.
        """
        total = (price * self.reach[robots]) @ self.neighbours.T
        return total if cell is None else np.take_along_axis(total, cell, axis=1)

    def _renew(self, seen: Observation, robots: Ints) -> None:
        model, level_dbm = self.model, seen.rssi_dbm[robots]
        demand_bps = np.maximum(self.demand_bps[robots], _LEAST_DEMAND_BPS)
        airtime = self._airtime_at(level_dbm - self._margin_db, demand_bps, seen.noise_rise_db)
        of_backhaul = demand_bps.max(axis=1, keepdims=True) / np.maximum(seen.backhaul_bps, 1)
        self.airtime[robots] = np.maximum(airtime, np.minimum(of_backhaul, 1))
        # A robot of unknown position is taken to be at its strongest cell.
        position_m = seen.position_m[robots, :2]
        strongest_m = self.cell_m[level_dbm.argmax(axis=1), :2]
        position_m = np.where(np.isnan(position_m), strongest_m, position_m)
        offset_m = position_m[:, None] - self.cell_m[:, :2]
        spacings = np.maximum(np.hypot(offset_m[..., 0], offset_m[..., 1]) / self.spacing_m, 1)
        unheard_dbm = model.min_level_dbm - _UNHEARD_DB - _UNHEARD_SLOPE_DB * np.log10(spacings)
        level_dbm = np.where(level_dbm > -np.inf, level_dbm, unheard_dbm)
        self.inr[robots] = inr = from_db(level_dbm + self.uplink_db - model.noise_dbm)
        self.reach[robots] = reach(inr)


class CellularLoads(Loads):
    """Cells on one carrier do not wait for each other, but slow each other's links.

    Power control evens out the levels at a robot's own cell. So the harm that it does at another
    depends on the ratio of its gains to the two, and is worst if the other is the stronger.
    """

    def __init__(self, scenario: SharedScenario, exponent: float, margin_db: float) -> None:
        super().__init__(scenario, exponent, margin_db)
        self.neighbours = scenario.interfering_cells().astype(float)
        self.inr[:] = 1  # until a robot's first turn

    def neighbours_of(self, cell: Ints) -> Floats:
        own_inr = self.inr[np.arange(len(cell)), cell]
        return self.neighbours[cell] * _slowing(self.inr / own_inr[:, None])

    def at_neighbours(self, robots: Ints, price: Floats, cell: Ints | None = None) -> Floats:
        cell = np.arange(len(self.cell_m))[None] if cell is None else cell
        inr, chosen_inr = self.inr[robots], self.inr[robots[:, None], cell]
        weight = self.neighbours[cell] * _slowing(inr[:, None] / chosen_inr[..., None])
        return (weight @ (price * self.reach[robots])[..., None])[..., 0]


def _slowing(gain_ratio: Floats) -> Floats:
    """The airtime that another cell loses for each unit of a robot's, by Shannon's formula."""
    return np.log2(1 + _WANTED_SIR * gain_ratio) / _BITS_PER_SYMBOL


def make_loads(scenario: SharedScenario, exponent: float, margin_db: float) -> Loads:
    kind = CellularLoads if scenario.interfering_cells().any() else Loads
    return kind(scenario, exponent, margin_db)
