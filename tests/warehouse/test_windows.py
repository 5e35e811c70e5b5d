"""Routes found in a robot's window are those of the whole floor."""

import numpy as np
import pytest

from iort.warehouse.contract import Moves
from iort.warehouse.grid import Grid
from iort.warehouse.planners.windows import Windows
from iort.warehouse.traffic import Traffic

ROBOTS = 6


def floors(grid, steps, rng):
    """Robots that mostly head for their goals, and sometimes stray."""
    traffic = Traffic(grid, rng.permutation(grid.reachable_tiles)[:ROBOTS], [rng] * ROBOTS)
    for _ in range(steps):
        floor = traffic.floor(0, 0.0, (), np.zeros(ROBOTS, dtype=int))
        yield floor
        traffic.move(Moves.by_cost(floor.steps_to_go + 5 * rng.random((ROBOTS, 5))))
        traffic.finish_step()


@pytest.mark.parametrize("rack_share", [0.0, 0.3])
def test_a_window_gives_the_whole_floors_costs_beside_its_robot(rack_share):
    rng = np.random.default_rng(0)
    grid = Grid(rng.random((14, 23)) >= rack_share, 1.0)
    tile_cost, goal = rng.random(grid.tiles), np.full(ROBOTS, -1)
    windows, searches = Windows(grid, ROBOTS, np.float64, spare_steps=1), 0
    for floor in floors(grid, 80, rng):
        for robot, window, values in windows.renew(floor, floor.goal != goal):
            values[:] = grid.cheapest_shortest_routes_to(floor.goal[robot], tile_cost, window)[0]
            searches += 1
        goal = floor.goal
        for robot, beside in enumerate(grid.neighbour[floor.tile]):
            tiles = beside[beside >= 0]
            whole, _ = grid.cheapest_shortest_routes_to(goal[robot], tile_cost)
            assert windows.values[windows.index(robot, tiles)].tolist() == whole[tiles].tolist()
    assert ROBOTS < searches < 80 * ROBOTS / 4


def test_abandoned_windows_take_no_more_memory_as_a_run_goes_on():
    rng = np.random.default_rng(1)
    grid = Grid(np.ones((60, 60), dtype=bool), 1.0)
    windows, most = Windows(grid, ROBOTS, bool, spare_steps=0), 0
    for floor in floors(grid, 100, rng):
        size = 0
        for _, _, values in windows.renew(floor, np.ones(ROBOTS, dtype=bool)):
            values[:] = True
            size += len(values)
        most = max(most, size)
    assert most <= windows.values.sum() < 1.5 * most
