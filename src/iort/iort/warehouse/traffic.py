"""The fleet step by step: who is on which tile, their tasks, and who gives way to whom."""

from collections.abc import Sequence, Set

import numpy as np

from iort.arrays import Bools, Ints
from iort.warehouse.contract import Floor, Moves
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
        self._steps = np.zeros((robots, grid.tiles), dtype=np.uint16)  # to each robot's goal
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
            self._obstacles = frozenset(obstacles)
            for robot in np.flatnonzero(self.has_task).tolist():
                self._route(robot)

    def floor(self, slot: int, time_s: float, names: tuple[str, ...], queue_packets: Ints) -> Floor:
        ahead = self._grid.neighbour[self.tile]
        steps = self._steps[self._robots[:, None], ahead].astype(np.int64)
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
        working = self.has_task
        if self._obstacles:  # a robot that cannot get through must not stand in others' way
            working = working & (self._steps[self._robots, self.tile] < self._grid.closed_steps)
        order = np.argsort(np.where(working, -self._task_steps, 1), kind="stable")
        goal = np.where(working & ~late, self.goal, -1)
        goal, ranking, order = self._jams.overrule(
            self.tile, goal, self._steps, self._stalled, moves.ranking, order
        )
        rows = self._robots if placed is None else np.flatnonzero(placed)
        order = order if placed is None else rows.searchsorted(order[placed[order]])
        self.tile = self.tile.copy()
        self.tile[rows] = shielded(
            self._grid, self.tile[rows], goal[rows], ranking[rows], order, late[rows], closed
        )

    def finish_step(self) -> None:
        """Ends a step, once `leaving` says who is late. A robot on its goal gets its next."""
        steps = self._steps[self._robots, self.tile]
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
        self._steps[robot] = self._grid.steps_to(int(self.goal[robot]), self._obstacles)
        self._nearest[robot] = self._steps[robot, self.tile[robot]]
        self._stalled[robot] = 0
