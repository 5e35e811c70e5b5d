"""Collision avoidance among a map's walls and other robots. Leading axes are batch axes.

Doors leave no room for the open ground's margin and sweeping turns, so here a robot goes only as
fast as it can stop on every heading that it is turning through, which may mean turning on the spot.
"""

import numpy as np

from iort.core.arrays import Bools, Floats, clipped
from iort.core.units import wrap_rad
from iort.mobility.keys import OpenGroundScenario
from iort.site.clearance import clearance_of

MARGIN_M = 0.1  # kept from walls and from other robots
_FAN_RAD = np.linspace(-np.pi, np.pi, 24, endpoint=False)  # about the present heading
_STRIDES = 14
_BRAKING_SHARE = 0.5
_DELAY_S = 0.3  # from a pose to the command's effect
_BLOCKED_COST_RAD = 4.0
_TURN_COST = 0.3  # favours the present heading, so that a robot does not dither
_TURNING_MPS = 1e-4  # gives a robot that must stand a direction to turn to
_NEAREST_ROBOTS = 6


def body_m(scenario: OpenGroundScenario) -> float:
    """A ground robot's radius with the margin, and with the pose error of any real one."""
    errors_m = [robot.pose.error_m for robot in scenario.fleet.robots if robot.motion != "self"]
    return scenario.fleet.limits.radius_m + MARGIN_M + max(errors_m, default=0)


def stoppable_mps(free_m: Floats, acceleration_mps2: float) -> Floats:
    """The highest speed `v` with `v * delay + v^2 / (2 * braking) <= free_m`."""
    braking_mps2 = _BRAKING_SHARE * acceleration_mps2
    lag_mps = braking_mps2 * _DELAY_S
    return np.sqrt(lag_mps**2 + 2 * braking_mps2 * free_m) - lag_mps


class MapSteering:
    """Drones fly over the walls, and keep within the map's edge."""

    def __init__(self, scenario: OpenGroundScenario, grounded: Bools) -> None:
        assert scenario.site.map is not None
        self._clearance, self._grounded = clearance_of(scenario.site.map), grounded
        self._low_m, self._high_m = np.reshape(scenario.site.map.bounds_m, (2, 2))
        self._body_m = body_m(scenario)
        own = [r.limits.acceleration_mps2 for r in scenario.fleet.robots if r.motion != "self"]
        self._acceleration_mps2 = min([scenario.fleet.limits.acceleration_mps2, *filter(None, own)])
        self._delay_s = max(_DELAY_S, 3 * scenario.slot_s)

    def steer(
        self, position_m: Floats, velocity_mps: Floats, yaw_rad: Floats, course: Floats
    ) -> None:
        """As `Steering.steer`."""
        shape = self._grounded.shape
        steered_rad, allowed_mps = self._safe_course(
            position_m[:, :2].reshape(*shape, 2),
            velocity_mps[:, :2].reshape(*shape, 2),
            yaw_rad.reshape(shape),
            course[0].reshape(shape),
            course[1].reshape(shape),
        )
        course[0] = course[2] = steered_rad.ravel()
        course[1] = allowed_mps.ravel()

    def _safe_course(
        self,
        position_m: Floats,
        velocity_mps: Floats,
        yaw_rad: Floats,
        heading_rad: Floats,
        speed_mps: Floats,
    ) -> tuple[Floats, Floats]:
        """Its heading and speed. Rays are [..., robot, ray], and ray 0 is the desired heading."""
        course_rad = np.where(self._grounded, yaw_rad, heading_rad)[..., None]
        desired_rad = wrap_rad(heading_rad[..., None] - course_rad)
        turn_rad = np.concatenate([desired_rad, _FAN_RAD + 0 * desired_rad], axis=-1)
        ray = np.stack([np.cos(course_rad + turn_rad), np.sin(course_rad + turn_rad)], axis=-1)
        fastest_mps = np.maximum(speed_mps, np.linalg.norm(velocity_mps, axis=-1))
        braking_s = fastest_mps / (2 * _BRAKING_SHARE * self._acceleration_mps2) + self._delay_s
        reach_m = (fastest_mps * braking_s + self._body_m)[..., None]
        on_ground_m = np.minimum(
            self._to_wall_m(position_m, ray), self._to_robot_m(position_m, ray)
        )
        free_m = np.where(self._grounded[..., None], on_ground_m, self._to_edge_m(position_m, ray))
        # Where no ray is long enough for the speed, the longest counts as clear.
        reach_m = np.minimum(reach_m, free_m.max(axis=-1, keepdims=True) + 1e-9)
        cost = np.abs(wrap_rad(turn_rad - desired_rad)) + _TURN_COST * np.abs(turn_rad)
        cost += _BLOCKED_COST_RAD * np.maximum(1 - free_m / reach_m, 0)
        chosen_rad = np.take_along_axis(turn_rad, cost.argmin(axis=-1)[..., None], axis=-1)
        swept = turn_rad * (chosen_rad - turn_rad) >= 0
        swept &= self._grounded[..., None] | (turn_rad == chosen_rad)
        room_m = np.where(swept, free_m, np.inf).min(axis=-1)
        safe_mps = np.minimum(
            stoppable_mps(room_m, self._acceleration_mps2), room_m / self._delay_s
        )
        allowed_mps = np.minimum(speed_mps, np.fmax(safe_mps, _TURNING_MPS))
        return (course_rad + chosen_rad)[..., 0], allowed_mps

    def _to_wall_m(self, position_m: Floats, ray: Floats) -> Floats:
        """Each ray's free length, by sphere tracing. A robot in its margin may go no deeper."""
        clearance, least_stride_m = self._clearance, MARGIN_M / 2
        here_m = clearance.at(position_m)[..., None]
        needed_m = np.minimum(self._body_m, here_m + 1e-6)
        free_m, room_m = np.zeros(ray.shape[:-1]), here_m - needed_m
        for _ in range(_STRIDES):
            tried_m = free_m + np.maximum(room_m, least_stride_m)
            there_m = clearance.at(position_m[..., None, :] + tried_m[..., None] * ray) - needed_m
            clear = there_m >= -1e-9 * (here_m >= self._body_m)
            free_m = np.where(clear, tried_m, free_m + np.maximum(room_m, 0))
            room_m = np.where(clear, there_m, 0)
        return free_m

    def _to_robot_m(self, position_m: Floats, ray: Floats) -> Floats:
        """Each ray's free length among robots. Each keeps to its own half of the gap to another."""
        place = position_m[..., 0] + 1j * position_m[..., 1]
        offset = place[..., None, :] - place[..., None]
        matters = self._grounded[..., None, :] & (np.abs(offset) > 0)
        offset = np.where(matters, offset, 1e9)
        if offset.shape[-1] > _NEAREST_ROBOTS:
            nearest = np.abs(offset).argpartition(_NEAREST_ROBOTS)[..., :_NEAREST_ROBOTS]
            offset = np.take_along_axis(offset, nearest, axis=-1)
        offset = offset[..., None, :]
        toward = (offset.real * ray[..., :1] + offset.imag * ray[..., 1:]) / np.abs(offset)
        own_half_m = np.maximum(np.abs(offset) / 2 - self._body_m, 0)
        return np.where(toward > 0, own_half_m / np.maximum(toward, 1e-9), np.inf).min(axis=-1)

    def _to_edge_m(self, position_m: Floats, ray: Floats) -> Floats:
        place_m = position_m[..., None, :]
        gap_m = np.where(ray > 0, self._high_m - place_m, place_m - self._low_m) - self._body_m
        return clipped(gap_m / np.maximum(np.abs(ray), 1e-9), 0, 1e9).min(axis=-1)
