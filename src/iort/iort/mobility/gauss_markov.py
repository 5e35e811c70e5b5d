"""Gauss-Markov mobility, or desired velocities, with collision avoidance.

Speed, heading and a drone's altitude each take this step every `mobility.step_s`:

    x[n] = m * x[n - 1] + (1 - m) * mean + sqrt(1 - m^2) * sigma * N(0, 1)

`m` is the memory, and 0 gives a random walk. Near the edge, the mean heading turns inward. Kabir et
al., Sensors 23(14), 6448, 2023, give only a heading increment; this is the model's usual form.
"""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from iort.core import user_code
from iort.core.arrays import Floats
from iort.core.seeds import Stream, generator
from iort.core.slot import Links, Motion, Poses
from iort.core.units import wrap_rad
from iort.errors import RunError
from iort.mobility import Mobility, own_model
from iort.mobility.drive import Courses
from iort.mobility.keys import OpenGroundScenario
from iort.mobility.kinematics import Roster, rows
from iort.mobility.starts import roster
from iort.mobility.steering import Steering

if TYPE_CHECKING:
    from iort.mobility.map_steering import MapSteering

_EDGE_BAND_M = 25.0  # on top of the turning distance, the edge starts to turn robots inward


def gauss_markov(
    value: Floats,
    mean: Floats | float,
    sigma: Floats | float,
    memory: float,
    rng: np.random.Generator,
) -> Floats:
    """`x = m * x + (1 - m) * mean + sqrt(1 - m^2) * sigma * N(0, 1)`, for any shape."""
    noise = np.sqrt(1 - memory**2) * sigma * rng.standard_normal(value.shape)
    return memory * value + (1 - memory) * mean + noise


class SteeredMobility:
    """The mobility `Stage` on open ground or a map. Call `close` or `motion` once a slot."""

    def __init__(self, scenario: OpenGroundScenario, robots: Roster | None = None) -> None:
        """`robots` may be a batch of worlds, and then so are the poses and the motion."""
        robots = robots or roster(scenario)
        start, grounded, keys = robots.start, robots.of_kind("ugv"), scenario.mobility
        self._keys, radius_m = keys, scenario.site.radius_m
        steering = Steering(radius_m, np.array(scenario.obstacles()), grounded, robots.limits)
        self._steering: Steering | MapSteering = steering
        band_m = steering.lookahead_m(keys.speed_mps) + _EDGE_BAND_M
        self._inward_from_m = radius_m - min(band_m, radius_m / 2)
        if scenario.site.map is not None:
            from iort.mobility import map_steering  # it brings scipy

            self._steering = map_steering.MapSteering(scenario, grounded)
            self._inward_from_m = np.inf  # walls turn robots back
        self._rng = generator(scenario.seed, Stream.MOTION)
        self._slots_per_step = max(1, round(keys.step_s / scenario.slot_s))
        low_m, high_m = keys.min_altitude_m, keys.max_altitude_m
        self._state = np.full((2, 3, grounded.size), keys.speed_mps)  # as `Courses` takes it
        drawn_rad = self._rng.uniform(-np.pi, np.pi, grounded.shape)
        self._state[:, 1] = np.where(grounded, start.yaw_rad, drawn_rad).ravel()
        self._state[0, 2] = start.position_m[..., 2].ravel()
        self._state[1, 2] = (low_m + high_m) / 2
        self._sigma = np.array(
            [
                [keys.speed_spread * keys.speed_mps],
                [keys.heading_spread_rad],
                [(high_m - low_m) / 4],
            ]
        )
        self._courses = Courses(keys, scenario.slot_s, robots.limits, grounded, self._state)
        worlds = np.ndindex(grounded.shape[:-1])
        self._own = [own_model(scenario, Mobility, *world) for world in worlds]
        self._unknown = np.full(start.position_m.shape, np.nan)
        self._standstill = Motion.standstill(start.robot)

    def open(self, links: Links) -> None:
        self._links = links

    def close(self, action: None) -> Motion:
        links = self._links
        return self.motion(links.slot, links, links.wanted_velocity_mps)

    def motion(self, slot: int, poses: Poses, desired_mps: Floats | None = None) -> Motion:
        """This slot's motion. A robot whose desired velocity is NaN wanders."""
        desired_mps = self._unknown if desired_mps is None else desired_mps
        if self._nobody_moves(poses, desired_mps):
            velocity_mps = np.zeros(self._unknown.shape)
        else:
            velocity_mps = self._velocity_mps(slot, poses, desired_mps)
        return Motion(
            slot=slot,
            robot=self._standstill.robot,
            velocity_mps=velocity_mps,
            target_m=self._unknown,
            tasks_done=self._standstill.tasks_done,
            task_time_s=self._standstill.task_time_s,
        )

    def _velocity_mps(self, slot: int, poses: Poses, desired_mps: Floats) -> Floats:
        position_m = rows(poses.position_m)
        if slot % self._slots_per_step == 0:
            self._wander(position_m)
        if self._own[0]:
            wanders = np.isnan(desired_mps).all(-1, keepdims=True)
            desired_mps = np.where(wanders, self._own_velocity_mps(poses), desired_mps)
        course = self._courses.desired(position_m, rows(desired_mps))
        yaw_rad = np.asarray(poses.yaw_rad, float).ravel()
        self._steering.steer(position_m, rows(poses.velocity_mps), yaw_rad, course)
        return self._courses.velocity_mps(course).reshape(self._unknown.shape)

    def _nobody_moves(self, poses: Poses, desired_mps: Floats) -> bool:
        if self._keys.speed_kmh or self._own[0] or np.count_nonzero(poses.velocity_mps):
            return False
        return bool(np.isnan(desired_mps).all())

    def _own_velocity_mps(self, poses: Poses) -> Floats:
        """From the user's model of each world, which sees a copy of that world alone."""
        name, velocity_mps = self._keys.model, np.empty(poses.position_m.shape)
        arrays = {n: value for n, value in vars(poses).items() if isinstance(value, np.ndarray)}
        for model, world in zip(self._own, np.ndindex(velocity_mps.shape[:-2]), strict=True):
            own: Any = {field: value[world].copy() for field, value in arrays.items()}
            call = partial(model.velocity_mps, replace(poses, **own))
            velocity_mps[world] = user_code.array_from(name, velocity_mps.shape[-2:], call)
        if np.isinf(velocity_mps).any():
            raise RunError(f"{name} returned an infinite velocity.")
        return velocity_mps

    def _wander(self, position_m: Floats) -> None:
        (value, mean), x_m, y_m = self._state, position_m[:, 0], position_m[:, 1]
        inward_rad = value[1] + wrap_rad(np.arctan2(-y_m, -x_m) - value[1])
        np.putmask(mean[1], np.hypot(x_m, y_m) > self._inward_from_m, inward_rad)
        value[:] = gauss_markov(value, mean, self._sigma, self._keys.memory, self._rng)
