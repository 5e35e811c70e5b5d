"""Bends a wanted course round ruins, other robots and the edge. Leading axes are batch axes.

Each robot casts a fan of rays, takes the clear one nearest its wish, and goes no faster than it
can brake on the rays that it is about to sweep through.
"""

from dataclasses import dataclass

import numpy as np

from iort.arrays import Bools, Floats
from iort.fleet import Limits
from iort.units import wrap_rad

_SIDE_RAD = np.array([0.06, 0.13, 0.22, 0.35, 0.5, 0.75, 1.0, 1.3, 1.6, 2.1, 2.6])
_FAN_RAD = np.concatenate([[0.0], -_SIDE_RAD, _SIDE_RAD, [np.pi]])
_SWEEP_RAD = 0.5  # the most that one command turns a robot under way
_NEAREST = 8  # obstacles and robots that each robot minds
_MARGIN_M = 2.0  # kept from everything: it absorbs a late command and a skid
_BLOCKED_COST_RAD = 8.0  # a ray blocked at once is worse than any detour
_SWEEP_COST_RAD = 30.0
_TURN_COST = 0.3  # favours the present course, so that a robot does not dither
_CREEP_MPS = 0.2  # gives a blocked robot a direction to turn to
_BRAKING_SHARE = 0.6  # of the acceleration limit, leaving the rest for delay


@dataclass(frozen=True, kw_only=True)
class Ground:
    radius_m: float
    obstacles_m: Floats  # [obstacle, 3]: x, y and radius
    grounded: Bools  # [robot]: drones mind only the edge
    limits: Limits


def lookahead_m(speed_mps: Floats, limits: Limits) -> Floats:
    """How far ahead a turn must start: one and a half turning radii, and three seconds more."""
    return 1.5 * speed_mps**2 / limits.lateral_acceleration_mps2 + 3 * speed_mps + _MARGIN_M


def steer(
    position_m: Floats,
    velocity_mps: Floats,
    yaw_rad: Floats,
    wanted_heading_rad: Floats,
    wanted_speed_mps: Floats,
    ground: Ground,
) -> tuple[Floats, Floats]:
    """The velocity to command [..., robot, 2], and the heading that it is turning to.

    Positions and velocities are [..., robot, 2], and the rest [..., robot].
    """
    course_rad = np.where(ground.grounded, yaw_rad, wanted_heading_rad)
    wish_rad = wrap_rad(wanted_heading_rad - course_rad)[..., None]
    fan_rad = np.broadcast_to(_FAN_RAD, (*yaw_rad.shape, len(_FAN_RAD)))
    turn_rad = np.concatenate([wish_rad, fan_rad], axis=-1)  # [..., robot, ray]
    ray = np.exp(1j * (course_rad[..., None] + turn_rad))

    # Plane vectors are complex numbers from here on.
    position, velocity = position_m @ (1, 1j), velocity_mps @ (1, 1j)
    speed_mps = np.maximum(np.maximum(wanted_speed_mps, np.abs(velocity)), _CREEP_MPS)
    free_m = _free_to_edge_m(position, ray, ground)
    to_things_m = _free_to_things_m(position, velocity, ray, speed_mps, ground)
    free_m = np.where(ground.grounded[:, None], np.minimum(free_m, to_things_m), free_m)

    stoppable_mps = np.sqrt(2 * _BRAKING_SHARE * ground.limits.acceleration_mps2 * free_m)
    blocked = np.maximum(1 - free_m / lookahead_m(speed_mps, ground.limits)[..., None], 0)
    # A clear ray is no use to a wheeled robot that would hit something while turning to it.
    on_the_way_mps = _least_swept(stoppable_mps, turn_rad, turn_rad)
    too_fast = np.maximum(1 - on_the_way_mps / np.maximum(np.abs(velocity), 1e-9)[..., None], 0)
    cost = np.abs(wrap_rad(turn_rad - wish_rad)) + _TURN_COST * np.abs(turn_rad)
    cost += _BLOCKED_COST_RAD * blocked + _SWEEP_COST_RAD * too_fast * ground.grounded[:, None]
    best = np.argmin(cost, axis=-1)[..., None]
    chosen_rad = np.take_along_axis(turn_rad, best, axis=-1)

    next_rad = np.clip(chosen_rad, -_SWEEP_RAD, _SWEEP_RAD)
    sweeping_mps = _least_swept(stoppable_mps, turn_rad, next_rad)[..., 0]
    chosen_mps = np.take_along_axis(stoppable_mps, best, axis=-1)[..., 0]
    under_way = ground.grounded & (sweeping_mps > _CREEP_MPS)
    safe_mps = np.where(ground.grounded, np.minimum(chosen_mps, _CREEP_MPS), chosen_mps)
    safe_mps = np.where(under_way, sweeping_mps, safe_mps)
    heading_rad = course_rad + np.where(under_way, next_rad[..., 0], chosen_rad[..., 0])
    direction = np.stack([np.cos(heading_rad), np.sin(heading_rad)], axis=-1)
    command_mps = np.minimum(wanted_speed_mps, safe_mps)[..., None] * direction
    return command_mps, course_rad + chosen_rad[..., 0]


def _least_swept(values: Floats, turn_rad: Floats, until_rad: Floats) -> Floats:
    """For each turn in `until_rad`, the least of `values` on the rays that it passes."""
    until_rad, turn_rad = until_rad[..., None], turn_rad[..., None, :]
    passed = turn_rad * (until_rad - turn_rad) >= 0
    return np.where(passed, values[..., None, :], np.inf).min(axis=-1)


def _free_to_edge_m(position: np.ndarray, ray: np.ndarray, ground: Ground) -> Floats:
    inner_m = ground.radius_m - ground.limits.radius_m - _MARGIN_M
    outward_m = (position[..., None] * ray.conj()).real
    room_m2 = inner_m**2 - np.abs(position[..., None]) ** 2
    return np.maximum(np.sqrt(np.maximum(outward_m**2 + room_m2, 0)) - outward_m, 0)


def _free_to_things_m(
    position: np.ndarray, velocity: np.ndarray, ray: np.ndarray, speed_mps: Floats, ground: Ground
) -> Floats:
    """[..., robot, ray]: the way to the first contact, if others hold their velocity."""
    own_m, fixed = ground.limits.radius_m, ground.obstacles_m
    centres = np.broadcast_to(fixed[:, :2] @ (1, 1j), (*position.shape[:-1], len(fixed)))
    thing = np.concatenate([centres, position[..., ground.grounded]], axis=-1)
    thing_velocity = np.concatenate([0 * centres, velocity[..., ground.grounded]], axis=-1)
    reach_m = np.append(fixed[:, 2], np.full(ground.grounded.sum(), own_m)) + own_m + _MARGIN_M

    offset = thing[..., None, :] - position[..., None]  # [..., robot, thing]
    gap_m = np.where(offset == 0, np.inf, np.abs(offset) - reach_m)  # a robot is not in its own way
    count = min(_NEAREST, gap_m.shape[-1])
    near = np.argpartition(gap_m, count - 1, axis=-1)[..., :count]
    offset = np.take_along_axis(offset, near, axis=-1)[..., None, :]  # [..., robot, 1, near]
    near_velocity = np.take_along_axis(thing_velocity[..., None, :], near, axis=-1)

    closing = (speed_mps[..., None] * ray)[..., None] - near_velocity[..., None, :]
    closing_squared = closing.real**2 + closing.imag**2
    approach = (offset * closing.conj()).real
    clear_m2 = np.abs(offset) ** 2 - reach_m[near][..., None, :] ** 2
    discriminant = approach**2 - closing_squared * clear_m2
    # What comes from behind is the other robot's to avoid: braking for it would not help.
    hit = (discriminant > 0) & (approach > 0) & ((offset * ray[..., None].conj()).real > 0)
    contact_s = np.full(hit.shape, np.inf)
    np.divide(approach - np.sqrt(np.abs(discriminant)), closing_squared, out=contact_s, where=hit)
    return np.maximum(contact_s.min(axis=-1), 0) * speed_mps[..., None]
