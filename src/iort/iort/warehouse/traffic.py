"""The fleet step by step: who is on which tile, their tasks, and who gives way to whom."""

from collections.abc import Sequence, Set

import numpy as np

from iort.arrays import Bools, Ints
from iort.warehouse.contract import Floor, Moves
from iort.warehouse.distances import Distances
from iort.warehouse.grid import Grid
from iort.warehouse.jams import JamClearer
from iort.warehouse.shield import shielded


class Traffic:
    """Knows nothing of slots or poses, so that a run and training share it."""

    def __init__(
        self, grid: Grid, tile: Ints, task_rngs: Sequence[np.random.Generator] = ()
    ) -> None:
        """Each robot draws goals from its own generator. With none, it waits to be given one."""
        robots = len(tile)
        self.tile, self.goal = tile, tile.copy()
        self.leaving: Ints = np.full(robots, -1)  # as in Floor
        self.has_task: Bools = np.zeros(robots, dtype=bool)
        self.tasks_done, self.finished_task_steps = np.zeros((2, robots), dtype=np.int64)
        self._grid, self._task_rngs = grid, task_rngs
        self._robots, self._jams = np.arange(robots), JamClearer(grid)
        self._obstacles: frozenset[int] = frozenset()
        self._distances = Distances(grid, robots)
        self._task_steps, self._stalled, self._nearest = np.zeros((3, robots), dtype=np.int64)
        for robot in range(len(task_rngs)):
            self.draw_goal(robot)

    def set_goal(self, robot: int, goal: int) -> None:
        self.goal[robot], self.has_task[robot] = goal, True
        self._task_steps[robot] = 0
        self._route(robot)

    def route_round(self, obstacles: Set[int]) -> None:
        """Distances from now on avoid these tiles."""
        if obstacles != self._obstacles:
            self._obstacles = self._jams.obstacles = frozenset(obstacles)
            for robot in np.flatnonzero(self.has_task).tolist():
                self._route(robot)

    def floor(self, slot: int, time_s: float, names: tuple[str, ...], queue_packets: Ints) -> Floor:
        ahead = self._grid.neighbour[self.tile]
        steps = self._steps_from(ahead)
        steps = np.where(self.has_task[:, None], steps, ahead != self.tile[:, None])
        return Floor(
            slot=slot,
            time_s=time_s,
            robot=names,
            tile=self.tile.copy(),
            leaving=self.leaving.copy(),
            goal=np.where(self.has_task, self.goal, self.tile),
            has_task=self.has_task.copy(),
            steps_to_go=np.where(ahead >= 0, steps, -1),
            steps_stalled=self._stalled * self.has_task,
            queue_packets=queue_packets,
        )

    def move(self, moves: Moves, placed: Bools | None = None) -> None:
        """Starts a step. The oldest task has priority, so every task has it in the end.

        A robot that is not `placed` holds no tile: it is absent, or one of the obstacles.
        """
        late = self.leaving >= 0
        holding = late if placed is None else late & placed
        closed = {*self.tile[holding].tolist(), *self.leaving[holding].tolist(), *self._obstacles}
        # From each robot's tile, and from the one that it most wants.
        wanted = self._grid.neighbour[self.tile, moves.ranking[:, 0]]
        steps, steps_after = self._steps_from(np.array([self.tile, wanted]).T).T
        working = self.has_task
        if self._obstacles:  # a robot that cannot get through must not stand in others' way
            working = working & (steps < self._grid.closed_steps)
        order = np.argsort(np.where(working, -self._task_steps, 1), kind="stable")
        goal = np.where(working & ~late, self.goal, -1)
        trying = (goal >= 0) & (wanted >= 0) & (steps_after < steps)
        goal, ranking, order = self._jams.overrule(
            self.tile, goal, trying, self._stalled, moves.ranking, order
        )
        rows = self._robots if placed is None else np.flatnonzero(placed)
        order = order if placed is None else rows.searchsorted(order[placed[order]])
        self.tile = self.tile.copy()
        self.tile[rows] = shielded(
            self._grid, self.tile[rows], goal[rows], ranking[rows], order, late[rows], closed
        )

    def finish_step(self) -> None:
        """Ends a step, once `leaving` says who is late. A robot on its goal gets its next."""
        steps = self._steps_from(self.tile[:, None])[:, 0]
        self._task_steps += 1
        self._stalled = np.where(steps < self._nearest, 0, self._stalled + 1)
        self._nearest = np.minimum(self._nearest, steps)
        arrived = self.has_task & (self.tile == self.goal) & (self.leaving < 0)
        self.tasks_done = self.tasks_done + arrived
        self.finished_task_steps = self.finished_task_steps + self._task_steps * arrived
        self.has_task &= ~arrived
        for robot in np.flatnonzero(arrived).tolist() if self._task_rngs else ():
            self.draw_goal(robot)

    def draw_goal(self, robot: int) -> None:
        tiles, goal = self._grid.reachable_tiles, self.tile[robot]
        while goal == self.tile[robot]:
            goal = tiles[self._task_rngs[robot].integers(len(tiles))]
        self.set_goal(robot, int(goal))

    def _route(self, robot: int) -> None:
        self._nearest[robot], self._stalled[robot] = self._search(robot), 0

    def _search(self, robot: int) -> int:
        """Renews the robot's distances, and gives that from its own tile."""
        tile, goal = int(self.tile[robot]), int(self.goal[robot])
        steps = self._grid.steps_to(goal, self._obstacles)
        self._distances.keep(robot, tile, goal, steps)
        return int(steps[tile])

    def _steps_from(self, tile: Ints) -> Ints:
        """[robot, n]: to the goal of a robot with a task, from tiles on or beside its own."""
        for robot in self._distances.strayed(self.tile):
            if self.has_task[robot]:
                self._search(robot)
        return self._distances.at(tile)
