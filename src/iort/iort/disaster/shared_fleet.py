"""The keys of a disaster's fleet on either shared access, where each robot has its own traffic."""

from dataclasses import dataclass

from iort.access.shared_keys import SharedRobot
from iort.disaster.scenario import GroundFleet, GroundRobot
from iort.scenario.schema import key
from iort.scenario.sections import MAX_ROBOTS


@dataclass(frozen=True, kw_only=True)
class Robot(GroundRobot, SharedRobot):
    pass


@dataclass(frozen=True, kw_only=True)
class Fleet(GroundFleet[Robot]):
    member_type = Robot
    robots: tuple[Robot, ...] = key("Robots with settings of their own.", (), maxItems=MAX_ROBOTS)
