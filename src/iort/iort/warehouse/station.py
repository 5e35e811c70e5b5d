"""The warehouse's mobility, as a station runs it."""

import math
from dataclasses import replace

import numpy as np

from iort.core.slot import Links, Motion
from iort.core.state_file import StateFile
from iort.errors import InputError
from iort.warehouse.contract import Floor
from iort.warehouse.mobility import WarehouseMobility
from iort.warehouse.radio import WarehouseRadio
from iort.warehouse.reservations import Reservations
from iort.warehouse.scenario import WarehouseScenario

_PLAN_EVERY_S = 0.5
_REMEMBER_EVERY_S = 2.0


def station_radio(scenario: WarehouseScenario, measured: bool) -> WarehouseRadio:
    """The model at the real poses. No real radio reports rings."""
    return WarehouseRadio(scenario)


class StationMobility(WarehouseMobility):
    """Real robots share no clock: each takes its next move when it has finished its last."""

    def __init__(self, scenario: WarehouseScenario, file: StateFile) -> None:
        super().__init__(scenario)
        self._reservations = Reservations(scenario, self._traffic.tile)
        self._slots_per_step = max(1, round(_PLAN_EVERY_S / scenario.slot_s))
        self._step_s = self._slots_per_step * scenario.slot_s
        self._plans_per_move = np.ceil(self._reservations.move_s / self._step_s).astype(np.int64)
        self._cruise_mps = scenario.mobility.speed_mps
        self._file, self._saved_s = file, -math.inf
        self._not_driven = {each.name for each in scenario.fleet.members() if each.motion == "self"}
        self._draws_goals = scenario.mobility.tasks == "random"
        self._armed: set[str] = set()
        self._sent: dict[str, int] = {}  # each robot's count of tasks when it was given a goal
        # A robot whose node is down still stands somewhere, also after the station's restart.
        for index, robot in enumerate(scenario.fleet.members()):
            if place_m := file.values.get("last_seen_m", {}).get(robot.name, robot.start_m):
                self._reservations.recall(index, place_m)

    def set_goal(self, robot: str, x_m: float, y_m: float) -> None:
        if robot in self._not_driven:
            raise InputError(f"{robot}: it drives itself, so iort cannot send it anywhere.")
        if robot in self._names and robot not in self._armed:
            raise InputError(f"{robot}: its motion is not armed. Run `iort arm motion` first.")
        super().set_goal(robot, x_m, y_m)
        index = self._names.index(robot)
        self._sent[robot] = int(self._traffic.tasks_done[index])

    def note_armed(self, robots: set[str]) -> None:
        """A goal ends with the arming that it was given under."""
        self._armed, traffic = robots, self._traffic
        for robot in self._sent.keys() - robots:
            index = self._names.index(robot)
            if self._sent.pop(robot) == traffic.tasks_done[index]:
                traffic.has_task[index] = False
                if self._draws_goals:
                    traffic.draw_goal(index)

    def open(self, links: Links) -> Floor | None:
        assert links.pose_age_s is not None
        self._reservations.observe(links.position_m, links.pose_age_s, links.time_s)
        self._remember_places(links.time_s)
        floor = super().open(links)
        # A planner counts a stall in moves, and a move takes a real robot many plans.
        return floor and replace(floor, steps_stalled=floor.steps_stalled // self._plans_per_move)

    def close(self, action: object) -> Motion:
        links, traffic, fault = self._links, self._traffic, ""
        if self._floor is not None:
            moves, fault = self._accepted(action, self._floor)
            traffic.move(moves, self._reservations.on_plan)
            self._reservations.start(traffic.tile)
        target_m = np.column_stack([self._reservations.target_m(), np.zeros(len(links.robot))])
        offset_m = np.nan_to_num(target_m - links.position_m) * (1, 1, 0)
        distance_m = np.maximum(np.linalg.norm(offset_m, axis=1, keepdims=True), 1e-9)
        return self._motion(offset_m / distance_m * self._cruise_mps, target_m, fault)

    def _remember_places(self, now_s: float) -> None:
        if now_s > self._saved_s + _REMEMBER_EVERY_S:
            places_m = self._reservations.places_m().items()
            self._file.update(last_seen_m={self._names[robot]: place for robot, place in places_m})
            self._saved_s = now_s

    def _finish_step(self, links: Links) -> None:
        reservations, traffic = self._reservations, self._traffic
        reservations.admit_new_robots()
        traffic.tile, traffic.leaving = (
            reservations.tile,
            np.where(reservations.ready, -1, reservations.origin),
        )
        traffic.route_round(reservations.obstacles())
        traffic.finish_step()
