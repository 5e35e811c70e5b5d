"""Leads robots from tile to tile, by their reported positions, without contact."""

import numpy as np

from iort.core.arrays import Bools, Floats, Ints
from iort.warehouse.grid import grid_of
from iort.warehouse.scenario import FloorScenario

# How far a follower's target may be ahead of its leader's reported progress, in slots of travel.
# One keeps pace with the leader; the rest absorbs the delay of commands.
_LEAD_SLOTS = 1.2


class Tracker:
    """Each robot moves from the centre of `origin` to the centre of `tile`."""

    def __init__(self, scenario: FloorScenario, tile: Ints) -> None:
        self._grid, self._tile_m = grid_of(scenario.site), scenario.site.tile_m
        self._tolerance_m, self._clearance_m = scenario.mobility.tolerance_m, scenario.clearance_m
        self._lead_m = _LEAD_SLOTS * self._tile_m / scenario.slots_per_step
        self._reach_m = scenario.fleet.limits.max_speed_mps * scenario.slot_s
        self.steps_late: Ints = np.zeros(len(tile), dtype=np.int64)
        self.origin = self.tile = tile
        self.start_step(tile)

    def start_step(self, tile: Ints) -> None:
        """A late robot's `tile` must be the one that it was going to."""
        self.origin = np.where(self.steps_late > 0, self.origin, self.tile)
        self.tile = tile
        self._origin_m = self._grid.centre_m[self.origin]
        self._direction = (self._grid.centre_m[tile] - self._origin_m) / self._tile_m
        moving = np.flatnonzero(self.origin != tile)
        leaver = np.full(self._grid.tiles, -1)
        leaver[self.origin[moving]] = moving
        self._followers = moving[leaver[tile[moving]] >= 0]
        self._leaders = leaver[tile[self._followers]]

    def target_m(self, position_m: Floats, share: float) -> Floats:
        """[robot, 2]: where to be at the next slot, when `share` of the step has passed."""
        progress_m = ((position_m - self._origin_m) * self._direction).sum(axis=-1)
        due_m = np.where(self.steps_late > 0, 1.0, share) * self._tile_m
        allowed_m = np.minimum(due_m, progress_m + self._reach_m)
        if len(followers := self._followers):
            room_m = self._room_m(position_m[self._leaders])
            room_m = np.minimum(room_m, progress_m[self._leaders] + self._lead_m)
            allowed_m[followers] = np.minimum(allowed_m[followers], room_m)
        return self._origin_m + self._direction * np.maximum(allowed_m, 0)[:, None]

    def finish_step(self, position_m: Floats) -> Bools:
        """[robot]: who is late. Those queued behind a late robot turn back, the last one first."""
        miss_m = np.linalg.norm(position_m - self._grid.centre_m[self.tile], axis=-1)
        late = miss_m > self._tolerance_m
        self.steps_late = (self.steps_late + 1) * late
        queued = self._followers[(self.steps_late[self._followers] > 1) & late[self._leaders]]
        if len(queued):
            back = np.zeros_like(late)
            back[queued] = ~np.isin(self.origin[queued], self.tile)
            self.origin, self.tile = np.where(
                back, [self.tile, self.origin], [self.origin, self.tile]
            )
        return late

    def _room_m(self, leader_m: Floats) -> Floats:
        """How far along its move each follower can go, and still keep clear of its leader."""
        offset_m = leader_m - self._origin_m[self._followers]
        along_m = (offset_m * self._direction[self._followers]).sum(axis=-1)
        overlap_m2 = self._clearance_m**2 - ((offset_m**2).sum(axis=-1) - along_m**2)
        return np.where(overlap_m2 > 0, along_m - np.sqrt(np.abs(overlap_m2)), np.inf)
