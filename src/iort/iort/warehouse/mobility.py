"""Tasks and the shield in a run: a planner's rankings in, each robot's next position out."""

from dataclasses import replace

import numpy as np

from iort.core.arrays import Bools, Floats
from iort.core.slot import LATE, Links, Motion, SharedLinks
from iort.core.validation import InvalidActionError
from iort.errors import InputError, likely_fix
from iort.warehouse.contract import Floor, Moves, validated
from iort.warehouse.grid import grid_of
from iort.warehouse.planners.shortest import shortest_cost
from iort.warehouse.roster import first_traffic, roster
from iort.warehouse.scenario import FloorScenario
from iort.warehouse.tracking import Tracker

_REPORTED = ("cell", "qos_met", "cell_load", "cell_up")


class WarehouseMobility:
    """Steps follow the slot's number, so a late robot or planner never holds up the clock."""

    def __init__(self, scenario: FloorScenario) -> None:
        self._grid, self._names = grid_of(scenario.site), roster(scenario).start.robot
        self._slots_per_step = scenario.slots_per_step
        self._step_s = scenario.slots_per_step * scenario.slot_s
        self._stuck_after_steps = scenario.mobility.stuck_after_steps
        self._traffic = first_traffic(scenario)
        self._tracker = Tracker(scenario, self._traffic.tile)
        self._step = -1
        self._planned: Bools | None = None  # where some robots are not
        self._closed_tiles: set[int] = set()
        self._floor: Floor | None = None

    def set_goal(self, robot: str, x_m: float, y_m: float) -> None:
        """Replaces the robot's task with that tile, or raises `InputError` with the reason."""
        if robot not in self._names:
            raise InputError(f"no robot is called '{robot}'. {likely_fix(robot, self._names)}")
        if reason := self._grid.why_unreachable(x_m, y_m):
            raise InputError(f"{robot}: the goal ({x_m:g}, {y_m:g}) {reason}.")
        goal = int(self._grid.tile_at(np.array([x_m, y_m])))
        self._traffic.set_goal(self._names.index(robot), goal)

    def open(self, links: Links) -> Floor | None:
        self._links, self._floor = links, None
        step = links.slot // self._slots_per_step
        if step != self._step:
            self._finish_step(links)
            self._step = step
            floor = self._traffic.floor(links.slot, links.time_s, self._names, links.queue_packets)
            if isinstance(links, SharedLinks):
                floor = replace(floor, **{name: getattr(links, name) for name in _REPORTED})
            self._floor = floor
        return self._floor

    def close(self, action: object) -> Motion:
        links, traffic, fault = self._links, self._traffic, ""
        if self._floor is not None:
            moves, fault = self._accepted(action, self._floor)
            traffic.move(moves, self._planned)
            self._tracker.start_step(traffic.tile)
        share = (links.slot % self._slots_per_step + 1) / self._slots_per_step
        target_m = links.position_m.copy()
        target_m[:, :2] = self._tracker.target_m(links.position_m[:, :2], share)
        return self._motion(np.zeros(target_m.shape), target_m, fault)

    def _motion(self, velocity_mps: Floats, target_m: Floats, fault: str) -> Motion:
        traffic, goal_m = self._traffic, np.zeros(target_m.shape)
        goal_m[:, :2] = self._grid.centre_m[traffic.goal]
        goal_m[~traffic.has_task] = np.nan
        return Motion(
            slot=self._links.slot,
            robot=self._links.robot,
            velocity_mps=velocity_mps,
            target_m=target_m,
            tasks_done=traffic.tasks_done,
            task_time_s=traffic.finished_task_steps.astype(np.float64) * self._step_s,
            fault=fault,
            goal_m=goal_m,
        )

    def _finish_step(self, links: Links) -> None:
        traffic, tracker = self._traffic, self._tracker
        late = tracker.finish_step(links.position_m[:, :2])
        traffic.tile, traffic.leaving = tracker.tile, np.where(late, tracker.origin, -1)
        stuck = tracker.steps_late >= self._stuck_after_steps
        held = {*tracker.tile[stuck].tolist(), *tracker.origin[stuck].tolist()}
        traffic.route_round(held | self._closed_tiles)
        if self._step >= 0:
            traffic.finish_step()

    def _accepted(self, action: object, floor: Floor) -> tuple[Moves, str]:
        """Without a usable action, robots follow their shortest paths for this step."""
        fault = LATE
        if action is not None:
            try:
                return validated(action, floor), ""
            except InvalidActionError as error:
                fault = str(error)
        return Moves.by_cost(shortest_cost(self._grid, floor)), fault
