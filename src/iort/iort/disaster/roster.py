"""Where the robots of a disaster start."""

import numpy as np

from iort.arrays import Floats
from iort.disaster.scenario import DisasterScenario
from iort.errors import InputError
from iort.fleet import Roster
from iort.seeds import Stream, generator
from iort.slot import Poses

_CLEARANCE_RADII = 4  # room to turn away from whatever is nearest
_TRIES = 1000


def roster(scenario: DisasterScenario) -> Roster:
    """Robots with no start of their own are spread evenly over the free ground."""
    robots, mobility = scenario.fleet.members(), scenario.mobility
    rng = generator(scenario.seed, Stream.START)
    obstacles = np.array(scenario.obstacles())
    placed_m = np.array([robot.start_m or (np.inf, np.inf) for robot in robots])
    for index, robot in enumerate(robots):
        if robot.start_m is None:
            placed_m[index] = _free_spot(scenario, obstacles, placed_m, rng)
    altitude_m = rng.uniform(mobility.min_altitude_m, mobility.max_altitude_m, len(robots))
    flying = np.array([robot.kind == "drone" for robot in robots])
    start = Poses(
        time_s=0.0,
        robot=tuple(robot.name for robot in robots),
        position_m=np.column_stack([placed_m, altitude_m * flying]),
        velocity_mps=np.zeros((len(robots), 3)),
        yaw_rad=rng.uniform(-np.pi, np.pi, len(robots)) * ~flying,
    )
    return Roster(kind=tuple(r.kind for r in robots), start=start, limits=scenario.fleet.limits)


def _free_spot(
    scenario: DisasterScenario, obstacles: Floats, placed_m: Floats, rng: np.random.Generator
) -> Floats:
    clearance_m = _CLEARANCE_RADII * scenario.fleet.limits.radius_m
    for _ in range(_TRIES):
        distance_m = (scenario.site.radius_m - clearance_m) * np.sqrt(rng.random())
        bearing_rad = rng.uniform(-np.pi, np.pi)
        spot_m = distance_m * np.array([np.cos(bearing_rad), np.sin(bearing_rad)])
        to_obstacle_m = np.hypot(*(obstacles[:, :2] - spot_m).T) - obstacles[:, 2]
        if min(to_obstacle_m.min(), np.hypot(*(placed_m - spot_m).T).min()) > clearance_m:
            return spot_m
    raise InputError(
        f"{scenario.name}: fleet.size: the site has no room for {len(placed_m)} robots. "
        "Raise site.radius_m, or take some ruins away."
    )
