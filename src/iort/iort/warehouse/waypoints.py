"""A simulation's mobility, in which robots may follow waypoints or be left to the user's node."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from iort.core import user_code
from iort.core.slot import Links, Motion
from iort.mobility import Tasks, own_model
from iort.warehouse.mobility import WarehouseMobility
from iort.warehouse.scenario import FloorScenario

_MAX_DENIED_STEPS = 10


def simulated_mobility(scenario: FloorScenario) -> WarehouseMobility:
    guided = any(r.sim.waypoints_m or r.sim.driver != "iort" for r in scenario.fleet.members())
    tasks = own_model(scenario, Tasks)
    return GuidedMobility(scenario, tasks) if guided or tasks else WarehouseMobility(scenario)


class GuidedMobility(WarehouseMobility):
    """Waypoints are a robot's tasks. One that iort does not drive is an obstacle to the others."""

    def __init__(self, scenario: FloorScenario, tasks: Tasks | None) -> None:
        super().__init__(scenario)
        robots = scenario.fleet.members()
        self._waypoints: dict[int, Callable[[int], tuple[float, ...] | None]] = {
            index: robot.sim.waypoint_m if robot.sim.waypoints_m else partial(_goal_m, tasks, index)
            for index, robot in enumerate(robots)
            if robot.sim.waypoints_m or (tasks and robot.sim.driver == "iort")
        }
        self._external = np.array([robot.sim.driver != "iort" for robot in robots])
        self._planned = ~self._external
        # Any tile from which a robot's next move could touch it.
        self._keep_out_m = np.hypot(scenario.clearance_m, scenario.site.tile_m / 2)
        self._draws_goals = scenario.mobility.tasks == "random"
        self._steps_denied = np.zeros(len(robots), dtype=np.int64)
        self._traffic.has_task[self._external] = False
        for robot in self._waypoints:
            self._send_on(robot)

    def close(self, action: object) -> Motion:
        motion = super().close(action)
        motion.target_m[self._external] = np.nan
        return motion

    def _finish_step(self, links: Links) -> None:
        grid, external, done_before = self._grid, self._external, self._traffic.tasks_done
        self._closed_tiles = set()
        for place_m in links.position_m[external, :2]:
            near = np.linalg.norm(grid.centre_m - place_m, axis=-1) < self._keep_out_m
            self._closed_tiles |= set(np.flatnonzero(near).tolist())
        position_m = links.position_m.copy()
        # It is never late, since it has no move to finish.
        position_m[external, :2] = grid.centre_m[self._tracker.tile[external]]
        super()._finish_step(replace(links, position_m=position_m))
        for robot in self._waypoints:
            finished = self._traffic.tasks_done[robot] > done_before[robot]
            if finished or not self._traffic.has_task[robot]:
                self._send_on(robot)
        if self._draws_goals:
            self._give_up_taken_goals()

    def _give_up_taken_goals(self) -> None:
        """A robot that iort does not drive may stand on another's goal for ever."""
        traffic = self._traffic
        denied = traffic.has_task & np.isin(traffic.goal, list(self._closed_tiles))
        self._steps_denied = (self._steps_denied + 1) * denied
        for robot in np.flatnonzero(self._steps_denied > _MAX_DENIED_STEPS).tolist():
            if robot not in self._waypoints:
                traffic.draw_goal(robot)

    def _send_on(self, robot: int) -> None:
        self._traffic.has_task[robot] = False
        if waypoint_m := self._waypoints[robot](int(self._traffic.tasks_done[robot])):
            self.set_goal(self._names[robot], *waypoint_m)


def _goal_m(tasks: Any, robot: int, tasks_done: int) -> tuple[float, float] | None:
    def call() -> object:
        return (np.nan, np.nan) if (goal_m := tasks.goal_m(robot, tasks_done)) is None else goal_m

    x_m, y_m = user_code.array_from(type(tasks).__name__, (2,), call).tolist()
    return None if np.isnan(x_m) else (x_m, y_m)
