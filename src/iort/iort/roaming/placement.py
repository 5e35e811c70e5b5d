"""Steers the robots that carry cells, to where the fewest robots are expected below QoS.

Every two seconds, one carried cell compares a few candidate places: where it is, its target, places
near that target, and above the robots that are worst off. A place's cost is

    sum over robots of u^4 / (1 + u^4) + (travel time / horizon) * that sum where the cell is now

with `u` each robot's `utilisation` when all take the cell of least loss, with the carried one
favoured by the best of a few offsets. Gains to standing cells are the robots' measurements. Those
to a candidate come from the channel model without its shadowing.
"""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from iort.access.cellular.carrier import Carrier
from iort.access.cellular.keys import CellularScenario
from iort.access.cellular.load import utilisation
from iort.channel.kinds import make_channel
from iort.core.arrays import Bools, Floats
from iort.core.seeds import Stream, generator
from iort.core.units import MPS_PER_KMH, from_db, watts_from_dbm
from iort.mobility.keys import PlacementKeys
from iort.roaming.contract import Observation

_PERIOD_S = 2.0
_HORIZON_S = 200.0
_TRAFFIC_MEMORY_S = 10.0
_HYSTERESIS = 0.02  # a new target must cost this share less
_ROBOT_CANDIDATES = 3
_STEPS = np.array([0.03, 0.06, 0.12])  # sigma of the moves from the target, in site radii
_OFFSETS = from_db([0, 6, 12])  # by which an allocator may favour a carried cell, to balance load
_SETTLING_S = 2.0  # it slows down this long before it would arrive
_ARRIVED_M = 1.0


class CellPlacement:
    def __init__(self, scenario: CellularScenario) -> None:
        self._scenario, self._keys = scenario, cast(PlacementKeys, scenario.mobility)
        self._cells, self._robots = map(list, zip(*scenario.cell_carriers.items(), strict=True))
        members = scenario.fleet.members()
        self._flies = np.array([members[robot].kind == "drone" for robot in self._robots])
        self._speed_mps = (self._keys.cell_speed_kmh or self._keys.speed_kmh) * MPS_PER_KMH
        outline_m = scenario.site.outline_m
        self._radius_m = np.ptp(outline_m, axis=0).max() / 2
        self._carrier, self._channel_number = Carrier(scenario.radio), scenario.link_model().channel
        self._power_dbm = scenario.cell_power_dbm()
        three_gpp = replace(scenario.radio.three_gpp, shadowing=False)
        unshadowed = replace(scenario.radio, shadowing_db=0.0, three_gpp=three_gpp)
        self._channel = make_channel(replace(scenario, radio=unshadowed))
        self._rng = generator(scenario.seed, Stream.PLACEMENT)
        self._target_m = np.full((len(self._cells), 3), np.nan)
        self._demand_bps = np.array(
            [(t.uplink_bps, t.downlink_bps) for t in scenario.robot_traffic()]
        )
        self._period_slots = max(1, round(_PERIOD_S / scenario.slot_s))

    def steer(self, seen: Observation, desired_mps: Floats | None) -> Floats:
        """The allocator's velocities [robot, 3], with one for each carrier that it left free."""
        shape = seen.position_m.shape
        desired_mps = np.full(shape, np.nan) if desired_mps is None else desired_mps.copy()
        if self._keys.place_cells:
            own_mps = self._velocity_mps(seen)
        else:  # a carrier does not wander, but a user's mobility may move it
            own_mps = np.full(
                (len(self._robots), 3), 0 if self._keys.model == PlacementKeys.model else np.nan
            )
        for robot, velocity_mps in zip(self._robots, own_mps, strict=True):
            if np.isnan(desired_mps[robot]).all():
                desired_mps[robot] = velocity_mps
        return desired_mps

    def _velocity_mps(self, seen: Observation) -> Floats:
        """[carrier, 3]. One whose position is unknown, or whose cell is down, stands still."""
        weight = self._scenario.slot_s / _TRAFFIC_MEMORY_S
        self._demand_bps = self._demand_bps + weight * (seen.offered_bps - self._demand_bps)
        turn, phase = divmod(seen.slot, self._period_slots)
        if phase == 0:
            self._plan(turn % len(self._cells), seen)
        velocity_mps = np.zeros((len(self._cells), 3))
        for carrier, (cell, robot) in enumerate(zip(self._cells, self._robots, strict=True)):
            to_go_m = self._target_m[carrier] - seen.cell_m[cell]
            distance_m = math.hypot(*to_go_m.tolist())
            placed = seen.cell_up[cell] and math.isfinite(seen.position_m[robot, 0])
            if placed and distance_m > _ARRIVED_M:
                velocity_mps[carrier] = to_go_m / max(distance_m / self._speed_mps, _SETTLING_S)
        return velocity_mps

    def _plan(self, carrier: int, seen: Observation) -> None:
        cell, here_m = self._cells[carrier], seen.cell_m[self._cells[carrier]]
        known = np.isfinite(seen.position_m.sum(axis=1)) & (self._demand_bps.sum(axis=1) > 0)
        if not (known.any() and seen.cell_up[cell]):
            return
        unset = np.isnan(self._target_m)
        self._target_m[unset] = seen.cell_m[self._cells][unset]
        risk = self._risk(cell, np.array([here_m, self._target_m[carrier]]), seen, known)
        places_m = self._candidates_m(carrier, seen.position_m[known], risk[1])
        cost = np.append(risk.sum(axis=1), self._risk(cell, places_m, seen, known).sum(axis=1))
        places_m = np.vstack([here_m, self._target_m[carrier], places_m])
        cost += cost[0] * np.linalg.norm(places_m - here_m, axis=1) / self._speed_mps / _HORIZON_S
        cost[1] *= 1 - _HYSTERESIS
        self._target_m[carrier] = places_m[cost.argmin()]

    def _candidates_m(self, carrier: int, robot_m: Floats, risk: Floats) -> Floats:
        """[candidate, 3]. Robots are drawn in pairs by their risk, for a place between the two."""
        rng, keys, target_m = self._rng, self._keys, self._target_m[carrier]
        weight = risk + 1e-9
        pairs = rng.choice(len(risk), (2, _ROBOT_CANDIDATES), p=weight / weight.sum())
        above_m = robot_m[pairs[0]] + rng.uniform(0, 0.5, (_ROBOT_CANDIDATES, 1)) * (
            robot_m[pairs[1]] - robot_m[pairs[0]]
        )
        near_m = target_m + self._radius_m * _STEPS[:, None] * rng.standard_normal((len(_STEPS), 3))
        places_m = np.vstack([above_m, near_m])
        places_m[:, 2] = target_m[2]
        if self._flies[carrier]:
            places_m[::2, 2] = rng.uniform(keys.min_altitude_m, keys.max_altitude_m)
        outline_m = self._scenario.site.outline_m
        places_m[:, :2] = places_m[:, :2].clip(outline_m.min(axis=0), outline_m.max(axis=0))
        return places_m

    def _risk(self, cell: int, places_m: Floats, seen: Observation, known: Bools) -> Floats:
        """[place, robot]: the chance of being below QoS, with other carriers at their targets."""
        cell_m = np.tile(seen.cell_m, (len(places_m), 1, 1))
        cell_m[:, self._cells] = self._target_m
        cell_m[:, cell] = places_m
        gain = np.tile(from_db(seen.rssi_dbm[known] - self._power_dbm), (len(places_m), 1, 1))
        for place, each_m in enumerate(cell_m):
            modelled = self._channel.mean_gain(seen.position_m[known], each_m)
            gain[place][:, self._cells] = modelled[:, self._cells]
        cell_power_w = watts_from_dbm(self._power_dbm) * seen.cell_up
        gain = np.broadcast_to(gain * seen.cell_up, (len(_OFFSETS), *gain.shape))
        favoured = np.where(np.arange(len(cell_power_w)) == cell, _OFFSETS[:, None, None, None], 1)
        backhaul_bps = self._scenario.backhaul_bps(cell_m)
        used = utilisation(
            self._carrier,
            self._channel_number,
            gain,
            (gain * favoured).argmax(axis=-1),
            seen.max_power_w,
            cell_power_w,
            self._demand_bps[known],
            np.broadcast_to(backhaul_bps, (len(_OFFSETS), *backhaul_bps.shape)),
        )
        risk = 1 - 1 / (1 + np.minimum(used, 1e3) ** 4)  # [offset, place, robot]
        return risk[risk.sum(axis=-1).argmin(axis=0), np.arange(len(places_m))]
