"""Where the robots of a disaster start."""

import math

import numpy as np

from iort.core.arrays import vectors
from iort.core.seeds import Stream, generator
from iort.core.slot import Poses
from iort.core.units import wrap_rad
from iort.errors import InputError
from iort.mobility.ground import Ground
from iort.mobility.keys import OpenGroundScenario
from iort.mobility.kinematics import Roster


def roster(scenario: OpenGroundScenario, batch: tuple[int, ...] = ()) -> Roster:
    """Robots with no start of their own are spread evenly over the free ground.

    `batch` is the shape of a batch of worlds, each with starts of its own.
    """
    robots, mobility = scenario.fleet.members(), scenario.mobility
    rng, shape = generator(scenario.seed, Stream.START), (*batch, len(robots))
    flying = np.array([robot.kind == "drone" for robot in robots])
    radius_m, obstacles_m = scenario.fleet.limits.radius_m, np.array(scenario.obstacles())
    ground = Ground(scenario.site.radius_m, obstacles_m, ~flying, radius_m)
    carried = {robot: scenario.cells[cell] for cell, robot in scenario.cell_carriers.items()}
    given = [complex(*robot.start_m or (np.inf, 0)) for robot in robots]
    for index, cell in carried.items():
        given[index] = complex(cell.x_m, cell.y_m)
    placed = np.tile(given, (math.prod(batch), 1))  # [world, robot], as x + iy
    placed_m = placed.view(float).reshape(*placed.shape, 2)
    for index, robot in enumerate(robots):
        if index in carried:
            continue
        if robot.start_m is None and scenario.site.map:
            from iort.mobility.map_starts import free_spots  # it brings scipy

            placed[:, index] = free_spots(scenario, robot.kind, placed, rng)
        elif robot.start_m is None and not ground.place(placed_m, index, rng):
            raise InputError(
                f"{scenario.name}: fleet.size: the site has no room for {len(robots)} robots. "
                "Raise site.radius_m, or take some ruins away."
            )
    placed = placed.reshape(shape)
    altitude_m = rng.uniform(mobility.min_altitude_m, mobility.max_altitude_m, shape)
    for index, cell in carried.items():
        altitude_m[..., index] = cell.z_m
    position_m = vectors(placed.real, placed.imag, altitude_m * flying)
    given_rad = np.radians(np.array([robot.pose.start_yaw_deg for robot in robots], dtype=float))
    drawn_rad = rng.uniform(-np.pi, np.pi, shape) * ~flying
    start = Poses(
        time_s=0.0,
        robot=tuple(robot.name for robot in robots),
        position_m=position_m,
        velocity_mps=np.zeros_like(position_m),
        yaw_rad=np.where(np.isnan(given_rad), drawn_rad, wrap_rad(given_rad)),
    )
    return Roster(kind=tuple(r.kind for r in robots), start=start, limits=scenario.fleet.limits)
