"""A simulation's mobility, in which robots may follow waypoints or be left to the user's node."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from iort.core.arrays import Floats
from iort.core.seeds import Stream, generator
from iort.core.slot import Links
from iort.mobility.gauss_markov import SteeredMobility
from iort.mobility.keys import OpenGroundScenario

if TYPE_CHECKING:
    from iort.mobility.map_routes import MapRoutes

_PATIENCE_S = (3.0, 7.0)  # without progress; drawn anew, so that two robots do not mirror
_GIVING_WAY_S = (3.0, 9.0)
_OPEN_GROUND_REACH_M = 5.0  # steering keeps this far from some places
_ALTITUDE_REACH_M = 0.5


def simulated_mobility(scenario: OpenGroundScenario) -> SteeredMobility:
    guided = any(r.sim.waypoints_m or r.sim.driver != "iort" for r in scenario.fleet.members())
    return (GuidedMobility if guided else SteeredMobility)(scenario)


class GuidedMobility(SteeredMobility):
    """A robot's waypoints replace the allocator's desired velocity, and are steered alike."""

    def __init__(self, scenario: OpenGroundScenario) -> None:
        super().__init__(scenario)
        robots = scenario.fleet.members()
        self._left_alone = [i for i, robot in enumerate(robots) if robot.sim.driver != "iort"]
        routes = None
        if scenario.site.map:
            from iort.mobility.map_routes import MapRoutes  # it brings scipy

            routes = MapRoutes(scenario)
        self._tours = {
            index: _Tour(scenario, index, routes if robot.kind == "ugv" else None)
            for index, robot in enumerate(robots)
            if robot.sim.waypoints_m
        }

    def open(self, links: Links) -> None:
        desired_mps = links.wanted_velocity_mps.copy()
        desired_mps[self._left_alone] = 0
        for robot, tour in self._tours.items():
            desired_mps[robot] = tour.desired_mps(links.position_m[robot], links.time_s)
        super().open(replace(links, wanted_velocity_mps=desired_mps))


class _Tour:
    """One robot's waypoints. Held up, as in a door, it backs off for a while and tries again."""

    def __init__(
        self, scenario: OpenGroundScenario, robot: int, routes: "MapRoutes | None"
    ) -> None:
        self._keys, self._routes = scenario.fleet.members()[robot].sim, routes
        self._rng = generator(scenario.seed, Stream.TASKS, robot)
        self._speed_mps = scenario.mobility.speed_mps
        self._body_m = routes.body_m if routes else scenario.fleet.limits.radius_m
        self._reach_m = 1.5 * self._body_m if scenario.site.map else _OPEN_GROUND_REACH_M
        self._visited, self._least_to_go_m = 0, np.inf
        self._patient_until_s = self._giving_way_until_s = 0.0
        self._away_mps = np.zeros(2)

    def desired_mps(self, position_m: Floats, time_s: float) -> Floats:
        """[3]. A drone climbs as it goes, and keeps its altitude for a waypoint that has none."""
        if (waypoint_m := self._keys.waypoint_m(self._visited)) is None:
            return np.zeros(3)
        goal_m = np.array(waypoint_m[:2])
        rise_m = waypoint_m[2] - position_m[2] if len(waypoint_m) > 2 else 0.0
        climb_mps = np.clip(rise_m, -self._speed_mps, self._speed_mps)
        if time_s < self._giving_way_until_s:
            return np.append(self._away_mps, climb_mps)
        if np.linalg.norm(goal_m - position_m[:2]) >= self._reach_m:
            return np.append(self._toward_mps(goal_m, position_m[:2], time_s), climb_mps)
        if abs(rise_m) < _ALTITUDE_REACH_M:
            self._visited, self._least_to_go_m = self._visited + 1, np.inf
        return np.array([0, 0, climb_mps])

    def _toward_mps(self, goal_m: Floats, position_m: Floats, time_s: float) -> Floats:
        apart_m = float(np.linalg.norm(goal_m - position_m))
        aim_m, to_go_m = (
            self._routes.ahead(position_m, goal_m) if self._routes else (goal_m, apart_m)
        )
        heading_rad = np.arctan2(*(aim_m - position_m)[::-1])
        if to_go_m < self._least_to_go_m - min(self._body_m, self._speed_mps):
            self._least_to_go_m = to_go_m
            self._patient_until_s = time_s + self._rng.uniform(*_PATIENCE_S)
        elif time_s > self._patient_until_s:
            self._away_mps = _along(heading_rad + self._rng.uniform(1.8, 3.0), self._speed_mps)
            self._giving_way_until_s = time_s + self._rng.uniform(*_GIVING_WAY_S)
            self._least_to_go_m = np.inf
        # Slower near the waypoint, or a turn could be too wide to reach it.
        return _along(heading_rad, min(self._speed_mps, apart_m))


def _along(heading_rad: float, speed_mps: float) -> Floats:
    return speed_mps * np.array([np.cos(heading_rad), np.sin(heading_rad)])
