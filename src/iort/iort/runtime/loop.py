"""The closed loop without ROS: fleet, radio, allocator, mobility, and round again."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from iort.allocator import Allocator
from iort.core.copying import allow_typed_views
from iort.core.slot import Links, Motion
from iort.core.user_code import copy_for
from iort.mobility.kinematics import KinematicFleet
from iort.runtime.allocators import make_allocator, make_planner
from iort.runtime.setting import setting_named
from iort.scenario.keys import Scenario


@dataclass(frozen=True)
class Outcome:
    """One slot, once it has been round the loop."""

    links: Links
    motion: Motion
    decision_s: float | None  # None where the allocator was not called, or was late


class Loop:
    """For a caller that makes the radio's decisions. Call `open` and then `close` in each slot."""

    def __init__(self, scenario: Scenario, planner: Allocator[Any, Any] | None = None) -> None:
        setting = setting_named(scenario.setting)
        self._planner = planner or make_planner(scenario)
        self._fleet = KinematicFleet(setting.roster(scenario), scenario.slot_s)
        self._radio, self._mobility = setting.radio(scenario), setting.mobility(scenario)

    def __getstate__(self) -> dict[str, Any]:
        allow_typed_views()
        return vars(self)

    def open(self) -> Any | None:
        """The radio's observation, or None if it has nothing to decide."""
        return self._radio.open(self._fleet.poses)

    def close(self, action: Any | None, decision_s: float | None = None) -> Outcome:
        links = self._radio.close(action)
        moves, planning_s = _decide(self._planner, self._mobility.open(links))
        motion = self._mobility.close(moves)
        self._fleet.step(motion)
        return Outcome(links, motion, decision_s or planning_s)


def run_slots(
    scenario: Scenario,
    allocator: Allocator[Any, Any] | None = None,
    planner: Allocator[Any, Any] | None = None,
) -> Iterator[Outcome]:
    """Each slot of the scenario in turn, under its own policies unless others are given.

    A scenario that cannot run is refused by this call, and not by the first slot.
    """
    scenario.refuse_unworkable()  # loading does too, but `dataclasses.replace` does not
    chosen = allocator or make_allocator(scenario)
    loop = Loop(scenario, planner or make_planner(scenario) or chosen)
    return (loop.close(*_decide(chosen, loop.open())) for _ in range(scenario.slots))


def _decide(policy: Allocator[Any, Any] | None, observation: Any) -> tuple[Any, float | None]:
    """The policy's action and how long it took, if there is an observation to act on."""
    if policy is None or observation is None:
        return None, None
    observation = copy_for(policy, observation)
    started_s = time.perf_counter()
    return policy.allocate(observation), time.perf_counter() - started_s
