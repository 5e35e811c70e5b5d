"""On a floor too large to keep whole, robots are told the same distances."""

import numpy as np

from iort.warehouse.contract import Moves
from iort.warehouse.grid import Grid
from iort.warehouse.traffic import Traffic


def test_distances_stay_true_as_robots_cross_a_large_floor_or_are_carried_off():
    rng = np.random.default_rng(0)
    grid = Grid(rng.random((60, 1500)) > 0.1, 1.0)
    ends = grid.reachable_tiles[[5, -5]]
    traffic = Traffic(grid, ends.copy())
    goals = grid.reachable_tiles[[-1300, 1300]].tolist()
    for robot, goal in enumerate(goals):
        traffic.set_goal(robot, goal)
    for step in range(110):
        if step == 60:
            traffic.tile = ends.copy()
            traffic.route_round({int(grid.reachable_tiles[7])})
        floor = traffic.floor(0, 0.0, (), np.zeros(2, dtype=int))
        ahead = grid.neighbour[floor.tile]
        obstacles = frozenset({int(grid.reachable_tiles[7])} if step >= 60 else ())
        for robot, goal in enumerate(goals):
            whole = grid.steps_to(goal, obstacles)[ahead[robot]].astype(int)
            assert (floor.steps_to_go[robot] == np.where(ahead[robot] >= 0, whole, -1)).all()
        north_and_south_first = floor.steps_to_go - np.array([0, 0, 0.5, 0, 0.5])
        traffic.move(Moves.by_cost(north_and_south_first))
        traffic.finish_step()
    assert (np.abs(grid.row[traffic.tile] - grid.row[ends]) > 25).all()
