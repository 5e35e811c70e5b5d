"""A planner's observation and action, and what makes an action valid.

Tile (i, j) has the number `j * columns + i`. Moves 0 to 4 are wait, east, north, west and south.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from iort.core.arrays import Bools, Floats, Ints, clipped
from iort.core.validation import InvalidActionError, action_array, refuse_robots
from iort.warehouse.grid import MOVES, WAIT


@dataclass(frozen=True, kw_only=True)
class Floor:
    """All that an action needs beyond the scenario. Arrays are [robot] unless marked."""

    slot: int
    time_s: float
    robot: tuple[str, ...]
    tile: Ints  # where it stands; for a late robot, where it is going
    leaving: Ints  # the tile that a late robot still holds as well; -1 for a robot on time
    goal: Ints  # its own tile, for a robot without a task
    has_task: Bools
    steps_to_go: Ints  # [robot, move] after that move, round stuck robots; -1 at a wall or a rack
    steps_stalled: Ints  # since it last came nearer to its goal than ever before
    queue_packets: Ints
    # What the links last reported, on shared access alone.
    cell: Ints | None = None  # -1 for none
    qos_met: Bools | None = None
    cell_load: Floats | None = None  # [cell] the share of the slot in which its air was in use
    cell_up: Bools | None = None  # [cell]; also None until a cell has been down

    @property
    def steps_lost(self) -> Ints:
        """[robot, move]: 0 on a shortest path or if impossible, 1 to wait, 2 to move away."""
        lost = self.steps_to_go + 1 - self.steps_to_go[..., WAIT, None]
        return clipped(lost, 0, 2) * (self.steps_to_go >= 0)


def stacked(floors: Sequence[Floor]) -> Floor:
    """Floors of one fleet size as one, whose arrays have a leading axis of worlds."""
    fields = vars(floors[0]).copy()
    for name, value in fields.items():
        if isinstance(value, np.ndarray):
            fields[name] = np.array([getattr(floor, name) for floor in floors])
    return Floor(**fields)


@dataclass(frozen=True)
class Moves:
    ranking: Ints  # [robot, 5]: each robot's five moves, the most wanted first

    @classmethod
    def by_cost(cls, cost: Floats | Ints) -> "Moves":
        """From a cost [robot, move]. Of equal moves, the lower number comes first."""
        return cls(np.asarray(cost).argsort(kind="stable"))


def validated(action: object, floor: Floor) -> Moves:
    """A copy of `action` in a proper array, or `InvalidActionError` with the rule it breaks."""
    if not isinstance(action, Moves):
        raise InvalidActionError(f"the action is a {type(action).__name__}, not Moves")
    ranking = action_array(action.ranking, "ranking", (len(floor.robot), len(MOVES)), np.int64)
    incomplete = (np.sort(ranking) != np.arange(len(MOVES))).any(axis=-1)
    refuse_robots(incomplete, floor.robot, "does not rank each of the moves 0 to 4 once")
    return Moves(ranking)
