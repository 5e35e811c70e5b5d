"""The keys of a warehouse on either shared access, where a planner works beside the allocator."""

from dataclasses import dataclass, replace
from typing import ClassVar

from iort.access.shared_keys import SharedRobot
from iort.scenario.keys import AllocatorChoice
from iort.scenario.schema import key
from iort.scenario.sections import MAX_ROBOTS, Cell
from iort.warehouse import scenario


@dataclass(frozen=True, kw_only=True)
class Robot(scenario.Robot, SharedRobot):
    pass


@dataclass(frozen=True, kw_only=True)
class Fleet(scenario.Fleet):
    robots: tuple[Robot, ...] = key("Robots with settings of their own.", (), maxItems=MAX_ROBOTS)


@dataclass(frozen=True, kw_only=True)
class SharedFloorScenario(scenario.FloorScenario):
    DEFAULT_CELL: ClassVar[Cell]  # stands in the middle of a floor that lists none

    fleet: Fleet = key("The robots.", lambda: Fleet(size=25))
    planner: AllocatorChoice = key("The planner, which routes the robots.", AllocatorChoice)

    def __post_init__(self) -> None:
        if not self.cells:
            x_m, y_m = self.middle_m
            object.__setattr__(self, "cells", (replace(self.DEFAULT_CELL, x_m=x_m, y_m=y_m),))
        super().__post_init__()

    @property
    def planner_choice(self) -> AllocatorChoice:
        return self.planner
